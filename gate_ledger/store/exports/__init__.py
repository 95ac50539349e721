"""Writes exports, and reads a folder of them."""
