"""`commits`: what stood behind each commit."""
