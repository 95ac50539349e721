"""Writes a command for a person to paste into their own shell."""

import re
import shlex
import sys
from collections.abc import Iterable


def command_line(words: Iterable[str]) -> str:
    if sys.platform == "win32":
        return " ".join(map(_quoted_for_windows, words))
    return shlex.join(words)


def _quoted_for_windows(word: str) -> str:
    """In double quotes, the only kind that cmd.exe, PowerShell and Git Bash all know."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    # Backslashes are literal, except before a quote.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
