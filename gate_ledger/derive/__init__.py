"""Rounds, cycles, follow-ups and arcs: plain functions on one session."""
