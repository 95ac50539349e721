"""Reads why a command failed, and tells when two failures are the same one, whatever the tool."""

import re
from enum import StrEnum

from gate_ledger.text.patterns import caseless, pattern


class Trouble(StrEnum):
    USAGE = "usage"  # the program does not take these arguments
    MISSING = "missing"  # a program or a package is not there
    DENIED = "denied"  # it may not open a file, a port or the network, as in a sandbox
    PLACE = "place"  # a file is not there
    EMPTY = "empty"  # it ran no tests
    OTHER = "other"  # it may be the work that is wrong


_COMPLAINTS = {
    Trouble.USAGE: caseless(
        r"\b(?:unknown|unrecogni[sz]ed|unexpected|invalid|illegal|unsupported|no such|bad) "
        r"(?:\w+ )?(?:flag|option|argument|(?:sub)?command|switch|choice|task)s?\b"
        r"|invalid value .{1,60} for '-|flag provided but not defined|missing script"
        r"|is not a \S+ command|no rule to make target|(?:script|task|command) \S+ not found",
        "unknown flag: --stat",
    ),
    Trouble.MISSING: caseless(
        r"command not found|: not found$|is not recognized as|no module named|failed to spawn"
        r"|(?:cannot|could not|can't|failed to) (?:find|locate|resolve|load) "
        r"(?:module|package|executable|gem|entry)|^\S+ ?permission denied: \w+$"
        r"|^permission denied: \w+$|executable doesn't exist|not installed",
        "pytest: command not found",
    ),
    Trouble.DENIED: caseless(
        r"operation not permitted|permission denied|\bE(?:PERM|ACCES|NOTFOUND|AI_AGAIN)\b"
        r"|read-only file system|error connecting to|could not resolve host|no such host|dns error",
        "listen EPERM: operation not permitted",
    ),
    Trouble.PLACE: caseless(
        r"no such file|(?:file|directory|path) not found|did not match any file|\bENOENT\b"
        r"|(?:no|could not find) \S+\.\w+\W? (?:found|in|file)|cannot find path|not a git repo"
        r"|does not contain (?:main module|a project)|no configuration file",
        "cd: no such file or directory: web",
    ),
}
# Every complaint holds one of these, which are found many times faster.
_COMPLAINT_HINT = pattern(
    r"no |not |n't |bad |unknown|unrecogni|unexpected|unsupported|invalid|illegal|missing"
    r"|failed to|denied|enoent|error|read-only",
    "not found",
)
# These two are sought in lower case, which is several times faster.
_CAUSE = pattern(
    r"not found|no such|no module|(?:can ?not|can't) find|could(?: not|n't)|unable to|unknown"
    r"|not (?:a )?recogni|unexpected|unrecogni|invalid|missing|require[ds]|refused|denied"
    r"|not (?:set|installed|running|allowed|permitted|defined|supported|initiali|configured)"
    r"|unsupported|incompatible|deprecated|does not exist|must be|killed|timed out|limit"
    r"|validation failed",
    "pytest: command not found",
)
_MISHAP = pattern(r"(?:error|exception|\b(?:fatal|panic|fail\w*|cannot|usage))\b", "fatal: bad")
# The account or the service is at fault, and no change to the set-up would help.
PASSING_TROUBLE = caseless(
    r"(?:rate|usage|spend\w*|session|weekly|monthly|hour|your)[ _-]?limit|quota|credit|billing"
    r"|out of (?:extra )?usage|too many requests|overloaded|capacity|temporar|try again"
    r"|\b(?:429|5\d\d)\b|api error(?!: 40[0-4])|connection (?:reset|error|closed)"
    r"|econnreset|etimedout",
    "You've hit your limit",
)
_THROWN = pattern(
    r"(?m)^(?:\S{1,60}: |E)? {0,9}((?:[\w.]{0,60}(?:Error|Exception)|error|panic|fatal): .{8,150})",
    "shop:test: error: Missing DATABASE_URL",
)
# Any failure at all may say these.
_NO_CAUSE = caseless(
    r"assert|expect|exit|(?:tests?|command|run|build) failed|could not compile",
    "error: test failed",
)
_QUOTED = pattern(r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'", "`rm a`")
_SAYS_NOTHING = caseless(
    r"\W*(?:exit code|warn|npm warn|hint|note|traceback|at |file \")|[>$] ", "hint:"
)
_VARIES = pattern(
    r"(?:[A-Za-z]:)?[\w.@~$-]*(?:[/\\][\w.@~$()\[\]-]+)+/?|\b[0-9a-f]{7,}\b|\d+(?:\.\d+)*",
    "/work/shop/cart.py",
)
_SHELL_PREFIX = pattern(r"^(?:\(eval\)|\S*sh)(?::\d+|: line \d+|: \d+)?: ", "bash: line 1: ")
_READ = 4000  # characters at each end of an output
_READ_FOR_COMPLAINT = 1200
_LONGEST = 160


def error_line(output: str) -> str | None:
    """The line that best says why a command failed."""
    return cause_line(output) or _first_line(output, _MISHAP)


def cause_line(output: str) -> str | None:
    """A line that names a cause, and does not just say that something went wrong."""
    return _first_line(output, _CAUSE)


def complaint_in(output: str) -> tuple[Trouble, str] | None:
    """The line in which a program says that it cannot start."""
    for line in _lines_at_ends(output, _READ_FOR_COMPLAINT):
        lower = line.lower()
        if "warn" in lower or not _COMPLAINT_HINT.search(lower):
            continue
        for trouble, words in _COMPLAINTS.items():
            if words.search(line[:300]):
                return trouble, error_line(line) or line.strip()[:_LONGEST]
    return None


def thrown_in(output: str) -> str:
    """The first error that the code under test raised, where that is no failed assertion."""
    return next((e.strip() for e in _THROWN.findall(output) if not _NO_CAUSE.search(e)), "")


def first_line(output: str) -> str | None:
    return _first_line(output, re.compile(r"\w \w"))


def _first_line(output: str, words: re.Pattern[str]) -> str | None:
    lines = (s.strip() for s in _lines_at_ends(output, _READ) if not _SAYS_NOTHING.match(s))
    line = next((line for line in lines if words.search(line[: 2 * _LONGEST].lower())), None)
    return _SHELL_PREFIX.sub("", line)[:_LONGEST] if line else None


def _lines_at_ends(output: str, read: int) -> list[str]:
    text = output if len(output) <= 2 * read else f"{output[:read]}\n{output[-read:]}"
    return text.splitlines()


def words_in(error: str) -> set[str]:
    return {word.rstrip(".") for word in re.findall(r"[\w./@=-]+", error)}


def without_quotations(line: str) -> str:
    return _QUOTED.sub("", line)


def signature(line: str) -> str:
    """The line without the paths, hashes and numbers that differ from one time to the next."""
    return " ".join(re.findall(r"[\w-]+", _VARIES.sub(" ", line[:_LONGEST]).lower())[:12])
