"""Synthetic logs, and the means to write them."""
