"""Whether there is a person to ask."""

import io
import sys


def can_ask() -> bool:
    # Windows calls NUL a terminal too. Python reads it as a file, which it never does a console.
    raw = getattr(getattr(sys.stdin, "buffer", None), "raw", None)
    if sys.platform == "win32" and isinstance(raw, io.FileIO):
        return False
    return sys.stdin is not None and sys.stdin.isatty()
