"""Formatters: how each is called, how it complains, and which files it takes."""

import re
from typing import NamedTuple

from gate_ledger.text.patterns import pattern

_WEB = "js jsx ts tsx css json"
_FAILED_HOOK = pattern(r"Failed\n- hook id: (\S+)", "Failed\n- hook id: black")


class Formatter(NamedTuple):
    name: str
    call: re.Pattern[str]  # opens a command that checks or mends formatting
    complaint: re.Pattern[str] | None = None
    endings: str = ""  # of the files that it can be given one at a time
    also_lints: bool = False


FORMATTERS = (
    Formatter(
        "biome",
        pattern(r"biome\b", "biome check"),
        pattern(r"Formatter would have printed|/organizeImports", "Formatter would have printed"),
        _WEB,
        also_lints=True,
    ),
    Formatter(
        "prettier",
        pattern(r"prettier\b", "prettier --check"),
        pattern(r"Code style issues found", "Code style issues found in 2 files"),
        f"{_WEB} md yml yaml",
    ),
    Formatter(
        "ruff format",
        pattern(r"ruff format\b", "ruff format --check"),
        pattern(r"Would reformat: ", "Would reformat: cart.py"),
        "py",
    ),
    Formatter(
        "black",
        pattern(r"black\b", "black --check"),
        pattern(r"would reformat \S", "would reformat cart.py"),
        "py",
    ),
    Formatter("gofmt", pattern(r"go(?:fmt|fumpt|imports)\b", "gofmt -l ."), endings="go"),
    Formatter(
        "cargo fmt",
        pattern(r"cargo (?:\+\S+ )?fmt\b", "cargo fmt --check"),
        pattern(r"Diff in \S+\.rs", "Diff in src/cart.rs:3:"),
    ),
)
# Any other, and a project's own task.
ANY_OTHER = Formatter(
    "The formatter",
    pattern(r"(?:[^\s-]\S* ){0,2}(?!-)[\w:-]*(?:fmt|format)(?![\w./])", "npm run format:check"),
)


def called_by(command: str) -> Formatter | None:
    return next((each for each in (*FORMATTERS, ANY_OTHER) if each.call.match(command)), None)


def rewriting_in(output: str) -> Formatter | None:
    """The formatter with which pre-commit changed the files, if no other of its hooks failed."""
    failed = [called_by(name.replace("-", " ", 1)) for name in _FAILED_HOOK.findall(output)]
    is_only_format = failed and all(failed) and "files were modified by this hook" in output
    return failed[0] if is_only_format else None


def complaining_in(output: str) -> Formatter | None:
    return next((f for f in FORMATTERS if f.complaint and f.complaint.search(output)), None)
