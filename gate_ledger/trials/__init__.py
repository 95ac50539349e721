"""Runs an agent repeatedly, and archives and forks its states."""
