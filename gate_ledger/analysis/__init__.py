"""One module a question. Returns frames and prints nothing."""
