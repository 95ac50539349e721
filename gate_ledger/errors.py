"""Apart from model.py, so that the guard's quick path can raise it without importing msgspec."""


class LedgerError(Exception):
    """A failure that the user can act on. The message names the cause and the fix."""
