"""What to do about each gate, and the figures behind that."""
