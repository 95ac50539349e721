"""Failures that the user can act on. The guard's quick path imports this, so it stays light."""

import errno
import sys


class LedgerError(Exception):
    """A failure that the user can act on. The message names the cause and the fix."""


def refuse_blank(filters: dict[str, object]) -> None:
    """Takes values by their options' names. An unset shell variable must not widen a filter."""
    for option, value in filters.items():
        if isinstance(value, str) and not value.strip():
            raise LedgerError(f"{option} is empty. Give it a value, or leave it out.")


def is_closed_pipe(error: BaseException) -> bool:
    """Windows reports one as an invalid argument. So it does a bad path, but then it names it."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)
