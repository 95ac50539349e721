"""What stood behind each commit."""
