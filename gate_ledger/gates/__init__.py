"""What counts as a gate, and which events are its checks."""
