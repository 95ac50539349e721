"""Reads a folder of exports in place, as if it were one ledger."""
