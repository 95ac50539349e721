"""Tells when two failures are the same one, with no list of errors or of tools."""

import re

from gate_ledger.text.patterns import caseless, pattern

# Best first: what names a cause, and then what only says that something went wrong.
_ERRORS = (
    caseless(
        r"not found|no such|no module|cannot find|can't find|could not|unable to|not (?:a )?recogni"
        r"|unknown|unexpected|unrecogni|invalid|missing|not (?:set|installed|running|allowed)"
        r"|required|refused|denied|does not exist|must be|killed|timed out|limit",
        "pytest: command not found",
    ),
    caseless(r"\b(?:\w*error|\w*exception|fatal|panic|fail\w*|cannot|usage)\b", "fatal: bad"),
)
_SAYS_NOTHING = caseless(r"\W*(?:exit code|warn|npm warn|hint|note|traceback|at |file \")", "hint:")
_VARIES = pattern(
    r"(?:[A-Za-z]:)?[\w.@~$-]*(?:[/\\][\w.@~$()\[\]-]+)+/?|\b[0-9a-f]{7,}\b|\d+(?:\.\d+)*",
    "/work/shop/cart.py",
)
_SHELL_PREFIX = pattern(r"^(?:\(eval\)|\S*sh)(?::\d+|: line \d+|: \d+)?: ", "bash: line 1: ")
_READ = 4000  # characters at each end of an output
_LONGEST = 160


def error_line(output: str) -> str | None:
    """The line that best says why a command failed."""
    text = output if len(output) <= 2 * _READ else f"{output[:_READ]}\n{output[-_READ:]}"
    lines = [line.strip() for line in text.splitlines() if not _SAYS_NOTHING.match(line)]
    found = (line for words in _ERRORS for line in lines if words.search(line[: 2 * _LONGEST]))
    line = next(found, None)
    return _SHELL_PREFIX.sub("", line)[:_LONGEST] if line else None


def signature(line: str) -> str:
    """The line without the paths, hashes and numbers that differ from one time to the next."""
    return " ".join(re.findall(r"[\w-]+", _VARIES.sub(" ", line[:_LONGEST]).lower())[:12])
