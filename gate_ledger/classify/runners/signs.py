"""Finds the lines of an output that say how a run went, and the runners that a command names."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from gate_ledger.classify.runners.known import RUNNERS
from gate_ledger.classify.runners.known.general import SHELL
from gate_ledger.classify.runners.runner import Line, Meaning, Runner
from gate_ledger.text.patterns import compile_lazily


class Sign(NamedTuple):
    """A line of output that was recognised."""

    runner: Runner
    meaning: Meaning
    line: str
    opening: str


def _lines_by_group() -> dict[str, tuple[Runner, Line]]:
    """Every known line, in the order in which they are tried, under a name for its regex group."""
    lines = [(runner, line) for runner in RUNNERS for line in runner.lines]
    # A usage error can look like a diagnostic, so the shell's patterns are tried first.
    lines.sort(key=lambda pair: (pair[0] is not SHELL, pair[1].meaning))
    return {f"line{number}": pair for number, pair in enumerate(lines)}


_LINES = _lines_by_group()
# What mise, Turborepo, pnpm and Docker Compose put before each line of a task's output:
# "[test] ", "web:test: ", "packages/web test: " and "web-1  | ". "cargo test: " is rtk's summary.
_TASK_PREFIX = compile_lazily(
    r"\n(?!(?:cargo|dotnet) )(?:\[[a-z][\w:./-]{0,60}+\] |[@a-z][\w/.-]{0,60}+"
    r"(?:[: ](?:test|lint|type|check|format|e2e)[\w:-]{0,30}:|(?<=-\d) {1,20}\|) )"
)
_COMMANDS = {
    runner.name: compile_lazily(rf"[^\w.](?:{runner.command.pattern})(?![\w/.])")
    for runner in RUNNERS
    if runner.command
}
_SILENT_PROGRAMS = [program for runner in RUNNERS for program in runner.silent_programs]
_SILENT_PROGRAM = compile_lazily(rf"\b(?:{'|'.join(_SILENT_PROGRAMS)})\b")


@cache  # compiled on first use, so that the guard waits for it only in a session that ran a check
def _any_line() -> re.Pattern[str]:
    """One pattern for all known lines. An empty group after each tells which of them matched."""
    padding = r"[ \t\u2009=]{0,100}+"  # pnpm pads its error codes with a thin space
    lines = "|".join(f"{line.pattern}(?P<{group}>)" for group, (_, line) in _LINES.items())
    return re.compile(rf"\n{padding}(?!\n)(?:{lines})", re.MULTILINE)


@lru_cache(maxsize=1)  # the checks of one command line share its output
def read_signs(output: str) -> list[Sign]:
    """The lines of an output that say how a run went, in order. Do not change the list."""
    text = "\n" + output.replace("\r\n", "\n").replace("\r", "\n")
    text = _TASK_PREFIX.sub("\n", text) + "\n"
    signs = []
    for match in _any_line().finditer(text):
        runner, known = _LINES[str(match.lastgroup)]
        line = text[match.start() : text.index("\n", match.end())]
        signs.append(Sign(runner, known.meaning, line.strip("\n\t\u2009 ="), known.opening))
    return signs


def strongest(signs: Iterable[Sign], *meanings: Meaning) -> Sign | None:
    """Of the signs with these meanings, the first with the one that `Meaning` lists earliest."""
    wanted = (sign for sign in signs if sign.meaning in meanings)
    return min(wanted, key=lambda sign: sign.meaning, default=None)


@lru_cache(maxsize=1024)
def runners_in(command: str) -> frozenset[str]:
    """The names of the runners that a command starts by name. `make test` has none."""
    padded = f" {command}"
    return frozenset(name for name, words in _COMMANDS.items() if words.search(padded))


def names_silent_program(command: str) -> bool:
    """Whether a command names a linter that prints nothing when it finds nothing."""
    return bool(_SILENT_PROGRAM.search(command))
