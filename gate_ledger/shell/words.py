"""A command as a list of words, and ways to look at them."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import NamedTuple


class Shell(StrEnum):
    """The language of a command line."""

    POSIX = "posix"
    POWERSHELL = "powershell"
    CMD = "cmd"


class Command(NamedTuple):
    """One simple command."""

    argv: list[str]
    operator: str  # what follows it: "&&", "||", "|", "&", ";", or "" at the end
    nested: bool = False  # inside brackets or `bash -c`
    outputs: Sequence[str] = ()  # the files that its output is sent to
    stdin: str = ""  # its here-document
    written: Sequence[str] = ()  # its words with their wrappers
    assignments: Sequence[str] = ()  # each NAME=value that it, or its line so far, has made


def without_options(words: list[str], taking_values: str = "") -> list[str]:
    """The words from the first one that is neither an option nor an option's value."""
    valued = taking_values.split()
    start = 0
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in valued else 1
    return words[start:]


def has_argument(arguments: Sequence[str], patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(word, pattern) for pattern in patterns for word in arguments)


def starts_with(arguments: Sequence[str], patterns: Sequence[str]) -> bool:
    """Whether the arguments start with the patterns. Options, and the patterns after `...`, may
    come anywhere."""
    operands: Iterator[str] = (word for word in arguments if not word.startswith(("-", "+")))
    anywhere = False
    for pattern in patterns:
        if pattern == "...":
            anywhere = True
        elif anywhere or pattern.startswith("-"):
            if not has_argument(arguments, [pattern]):
                return False
        elif not fnmatchcase(next(operands, ""), pattern):
            return False
    return True
