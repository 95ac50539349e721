"""Finds and masks the secrets in text, before any of it is stored."""
