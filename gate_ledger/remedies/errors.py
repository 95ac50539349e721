"""Tells when two failures are the same one, with no list of errors or of tools."""

import re

from gate_ledger.text.patterns import caseless, pattern

_CAUSE = caseless(
    r"not found|no such|no module|(?:can ?not|can't) find|could(?: not|n't)|unable to|unknown"
    r"|not (?:a )?recogni|unexpected|unrecogni|invalid|missing|require[ds]|refused|denied"
    r"|not (?:set|installed|running|allowed|permitted|defined|supported|initiali|configured)"
    r"|unsupported|incompatible|deprecated|does not exist|must be|killed|timed out|limit"
    r"|validation failed",
    "pytest: command not found",
)
_MISHAP = caseless(r"\b(?:\w*error|\w*exception|fatal|panic|fail\w*|cannot|usage)\b", "fatal: bad")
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
_LONGEST = 160


def error_line(output: str) -> str | None:
    """The line that best says why a command failed."""
    return cause_line(output) or _first_line(output, _MISHAP)


def cause_line(output: str) -> str | None:
    """A line that names a cause, and does not just say that something went wrong."""
    return _first_line(output, _CAUSE)


def thrown_in(output: str) -> str:
    """The first error that the code under test raised, where that is no failed assertion."""
    return next((e.strip() for e in _THROWN.findall(output) if not _NO_CAUSE.search(e)), "")


def first_line(output: str) -> str | None:
    return _first_line(output, re.compile(r"\w \w"))


def _first_line(output: str, words: re.Pattern[str]) -> str | None:
    text = output if len(output) <= 2 * _READ else f"{output[:_READ]}\n{output[-_READ:]}"
    lines = (line.strip() for line in text.splitlines() if not _SAYS_NOTHING.match(line))
    line = next((line for line in lines if words.search(line[: 2 * _LONGEST])), None)
    return _SHELL_PREFIX.sub("", line)[:_LONGEST] if line else None


def without_quotations(line: str) -> str:
    return _QUOTED.sub("", line)


def signature(line: str) -> str:
    """The line without the paths, hashes and numbers that differ from one time to the next."""
    return " ".join(re.findall(r"[\w-]+", _VARIES.sub(" ", line[:_LONGEST]).lower())[:12])
