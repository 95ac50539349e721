"""Finds the lines of an output that say how a run went, and which command printed each."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from gate_ledger.classify.runners.known import RUNNERS
from gate_ledger.classify.runners.known.general import COMPILER, MONOREPO, SHELL, TASK
from gate_ledger.classify.runners.position import OUT_OF_ORDER, Place
from gate_ledger.classify.runners.runner import FAILURES, PASSES, Line, Meaning, Runner
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import GateType
from gate_ledger.text.patterns import compile_lazily

_WORDS = compile_lazily(r"[\w./-]{2,200}")
_TIMED = compile_lazily(r" in \d[\d.]{0,12}s")
_LINT_JOBS = {"types": "tsc|tsgo|type|mypy|pyright", "format": "fmt|format|prettier|black"}
_ONLY_COLLECTS = {"--collect-only", "--co"}
_CHOOSES_TESTS = compile_lazily(r" (?:-k |[^\s-]\S{0,300}\.py\b)")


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
    lines = "|".join(f"(?:{line.pattern})(?P<{group}>)" for group, (_, line) in _LINES.items())
    return re.compile(rf"\n{padding}(?!\n)(?:{lines})", re.MULTILINE)


def plain_lines(output: str) -> str:
    """Without the names of tasks before them, and with a line feed on either side of each."""
    text = "\n" + output.replace("\r\n", "\n").replace("\r", "\n")
    return _TASK_PREFIX.sub("\n", text) + "\n"


@lru_cache(maxsize=1)  # the checks of one command line share its output
def read_signs(output: str) -> list[Sign]:
    """The lines of an output that say how a run went, in order. Do not change the list."""
    text = plain_lines(output)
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


def starts(runner: str, command: str) -> bool:
    """The same for one runner, which spares the guard from compiling the others' patterns."""
    return runner in _COMMANDS and bool(_COMMANDS[runner].search(f" {command}"))


def lint_job(command: str) -> str:
    """What a linter looks for: "types", "format", or else "lint"."""
    return next((job for job, words in _LINT_JOBS.items() if re.search(words, command)), "lint")


def kinds_that_failed(output: str) -> set[GateType | None]:
    return {sign.runner.gate_type for sign in read_signs(output) if sign.meaning in FAILURES}


def names_silent_program(command: str) -> bool:
    """Whether a command names a linter that prints nothing when it finds nothing."""
    return bool(_SILENT_PROGRAM.search(command))


def attribute(check: Check, elsewhere: str, signs: list[Sign]) -> tuple[list[Sign], list[Sign]]:
    """Splits the signs into this command's own and those of the line's other commands."""
    command = f"{check.gate.name} {check.title}"
    my_words, other_words = set(_WORDS.findall(check.title)), set(_WORDS.findall(elsewhere))
    # A linter's diagnostics look like a compiler's, and tests that passed did compile.
    compiled_for_tests = not any(
        sign.runner.gate_type is (GateType.TEST if sign.meaning in PASSES else GateType.LINT)
        for sign in signs
    )
    totals = [sign.meaning for sign in signs if sign.runner is MONOREPO]

    def is_own(sign: Sign) -> bool:
        runner = sign.runner
        if runner is MONOREPO and check.sharing > 1:
            # Its totals name no task, so they tell only when every check has the same.
            return totals.count(sign.meaning) == len(totals) >= check.sharing
        if runner is SHELL or runner is TASK:
            # These name the program or script that they are about.
            words = set(_WORDS.findall(sign.line))
            if words & (my_words - other_words):
                return True
            # A program that cannot start stops every check of the line that uses it.
            stops_all = sign.meaning is Meaning.BROKEN and bool(words & my_words)
            return (check.sharing == 1 or stops_all) and not words & (other_words - my_words)
        if sign.meaning in PASSES and runner.gate_type not in (check.gate.gate_type, None):
            return False
        if check.sharing == 1:
            return True
        if starts(runner.name, command):
            return True
        if starts(runner.name, elsewhere):
            return False
        if runner is COMPILER and check.gate.gate_type is GateType.TEST:
            return compiled_for_tests
        return runner.gate_type in (check.gate.gate_type, None) and not runners_in(command)

    own: list[Sign] = []
    others: list[Sign] = []
    for sign in signs:
        (own if is_own(sign) else others).append(sign)
    return own, others


def of_this_run(check: Check, place: Place, own: list[Sign]) -> list[Sign]:
    """Where a line runs pytest several times, each run ends with one summary, in order."""
    is_repeated = starts("pytest", check.title) and starts("pytest", place.elsewhere)
    if not is_repeated or OUT_OF_ORDER.search(check.request):
        return own
    summaries = [sign for sign in own if sign.runner.name == "pytest" and _TIMED.search(sign.line)]
    runs = sum(map(_runs_pytest, place.elsewhere.split(" ; "))) + 1
    number = sum(map(_runs_pytest, place.earlier))
    return [summaries[number]] if len(summaries) == runs else own


def _runs_pytest(command: str) -> bool:
    """One that only collects the tests may print errors, but no summary of a run."""
    return starts("pytest", command) and _ONLY_COLLECTS.isdisjoint(command.split())


def without_coverage_floor(check: Check, own: list[Sign]) -> list[Sign]:
    """A few chosen tests cannot reach the coverage that is asked of the whole suite."""
    if not _CHOOSES_TESTS.search(check.title) or "fail-under" in check.title:
        return own
    return [sign for sign in own if not sign.line.startswith("FAIL Required test coverage")]


def has_mixed_runs(check: Check, place: Place, own: list[Sign]) -> bool:
    """Whether the line runs this tool twice, and it is unclear which run failed."""
    if not (strongest(own, *FAILURES) and strongest(own, *PASSES)):
        return False
    same_tool = runners_in(check.title) & runners_in(place.elsewhere)
    return bool(same_tool) or check.title in place.elsewhere.split(" ; ")


def stopped_by(check: Check, place: Place, signs: list[Sign]) -> Sign | None:
    """The failure of what had to pass before these tests, which is easily taken for theirs."""
    may_be_stopped = check.answer.exit_code != 0 and check.sharing > 1 and place.conditions
    if not (may_be_stopped and signs and (named := runners_in(check.title))):
        return None
    theirs = [sign for sign in signs if sign.runner.name in named]
    if _program(check.title) in map(_program, place.conditions.split(" && ")):
        has_passed = strongest(theirs, *PASSES, Meaning.EMPTY)  # as the first run would have shown
        return None if has_passed else strongest(theirs, *FAILURES)
    return signs[-1] if signs[-1].runner is TASK and not theirs else None


def _program(command: str) -> list[str]:
    """With its subcommand, as in `cargo test`."""
    words = command.split()[:2]
    return words if words[-1].isalpha() else words[:1]


def failure_in(commands: str, signs: list[Sign]) -> Sign | None:
    """A failure that one of these commands may have printed."""
    if not commands:
        return None
    words = set(_WORDS.findall(commands))

    def is_theirs(sign: Sign) -> bool:
        if sign.runner is SHELL or sign.runner is TASK:
            return bool(words.intersection(_WORDS.findall(sign.line)))
        kind = sign.runner.gate_type
        return starts(sign.runner.name, commands) or (kind is not None and kind.value in commands)

    return strongest(filter(is_theirs, signs), *FAILURES, Meaning.BROKEN)
