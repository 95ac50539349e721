"""What hooks, tasks and scripts show of the tests and linters that ran inside them."""

import re
from typing import NamedTuple

from gate_ledger.classify.runners.runner import FAILURES, PASSES, Meaning
from gate_ledger.classify.runners.signs import Sign, kinds_that_failed, read_signs
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Checked, GateType
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.history import only_looks
from gate_ledger.work.steps import steps_of

_LINTERS = (
    r"\w*lint\w*|type-?check|check[-:]types|clippy|tsc|mypy|pyright|ruff|flake8|biome|(?:go)?vet"
    r"|rubocop|shellcheck|credo|phpstan|detekt"
)
_NAMES = {
    GateType.LINT: caseless(rf"(?<![a-z])(?:{_LINTERS})(?![a-z]|-staged)", "npm run lint"),
    GateType.TEST: caseless(
        r"(?<![a-z])(?:tests?(?! naming)|pytest|vitest|jest|rspec)(?![a-z])", "npm test"
    ),
}
# Formatters, and linters of other things than code.
_NO_LINTER = caseless(
    r"^(?:\S+ ){0,3}(?:\w*fmt|(?:ruff-)?format|prettier|black|isort|spotless\w*"
    r"|(?:markdown|yaml|action|commit)lint|lint:(?:md|markdown|docs))\b",
    "ruff format --check",
)
_RUNS_EVERYTHING = pattern(
    r"(?:\w\S* ){0,3}(?:\w+[:-])?x?(?:ci|verify|validate|checks?|all|quality|qa|preflight|gate)\b",
    "make ci",
)
# The lines in which a hook, or a task that runs others, names what it runs.
_ANNOUNCES = pattern(
    r"^(?:.{1,80}\.{3}(?:Passed|\[\w+\] OK)|\S{1,60}:(?:lint|typecheck): .{0,80}"
    r"|\s*(?:[$>✔✓▶]\ufe0f?|==>|\[(?:COMPLETED|SUCCESS)\]|Running) .{1,400})\r?$",
    "ruff.....Passed",
    re.M,
)
_SHOWS_OTHER_RUNS = pattern(r"\bgh (?:run|api|pr (?:view|checks))|\bglab ci\b", "gh run view")
_BUILDS_AND_TESTS = pattern(
    r"(?!.*(?: -x |skipTests|test\.skip))"
    r"(?:gradlew? (?:\S+ )*build|mvnw? (?:\S+ )*(?:install|package))(?: |$)",
    "gradlew build",
)
_TEST_FILE = pattern(r"(?:test_\w+|[\w-]+[._](?:test|spec))\.\w+$", "test_cart.py")


class Verdict(NamedTuple):
    checked: Checked | None
    check: Check | None = None  # the run that it rests on


def looks_at_code(run: Check) -> bool:
    return not (run.gate.gate_type is GateType.LINT and _NO_LINTER.search(run.title))


def said_on_the_way(look: Check, kind: GateType) -> Verdict | None:
    """What a git hook, or a task of the other kind, shows of this kind of gate."""
    is_all_in_one = look.is_run and kind is GateType.LINT and _RUNS_EVERYTHING.match(look.title)
    is_task = look.gate.reason.startswith("named as") or look.gate.name == "pre-commit"
    if not (look.is_git_hook or is_all_in_one or (is_task and look.sharing == 1)):
        return None
    output = look.answer.text
    meanings = {sign.meaning for sign in _signs(output, kind)}
    has_failed = not meanings.isdisjoint(FAILURES)
    if look.is_git_hook and look.ending and has_failed:
        return Verdict(Checked.FAILED, look)  # and then the hook was skipped
    is_shown = _announces(output, kind) or not meanings.isdisjoint(PASSES)
    is_past = look.is_green or (look.is_run and bool(look.failures.tests))
    if (is_shown or (is_all_in_one and look.is_green)) and is_past and not has_failed:
        return Verdict(Checked.PASSED, look)
    may_be_hidden = kind is GateType.LINT and look.is_git_hook and look.is_green and _is_cut(look)
    return Verdict(None) if is_all_in_one or may_be_hidden else None


def _is_cut(hook: Check) -> bool:
    command = split_commands(hook.request, hook.shell)[hook.position]
    return hook.answer.is_cut or command.operator == "|"


def said_by_line(action: Action, kind: GateType) -> Verdict | None:
    """What a line that is no check shows: a project's own script, or a hook that has no name."""
    if not action.command or _SHOWS_OTHER_RUNS.search(action.command):
        return None
    output = action.answer.text
    # A script may well print "PASS" by itself, and a build what a linter of Rust does.
    signs = [s for s in _signs(output, kind) if " " in s.line and s.runner.name != "clippy"]
    if any(sign.meaning is Meaning.FAILED for sign in signs):
        # Other programs count their failures too, but name none as a test runner does.
        return Verdict(Checked.FAILED if any(s.meaning is Meaning.FAULT for s in signs) else None)
    if kinds_that_failed(output):
        return None
    is_hooks = only_looks(action) and _announces(output, kind)
    if is_hooks or any(sign.meaning in PASSES for sign in signs):
        return Verdict(Checked.PASSED)
    for step in steps_of(action) if kind is GateType.TEST else ():
        is_test_file = _TEST_FILE.match(step.argv[0]) and "/tmp/" not in action.command
        if is_test_file or _BUILDS_AND_TESTS.match(" ".join(step.argv)):
            return Verdict(Checked.PASSED if step.has_succeeded else None)
    return None


def _signs(output: str, kind: GateType) -> list[Sign]:
    """A hook runner's "Passed" may be of any check, so only the hook's name can tell."""
    signs = (sign for sign in read_signs(output) if sign.runner.gate_type is kind)
    return [s for s in signs if s.runner.name != "pre-commit" or s.meaning not in PASSES]


def _announces(output: str, kind: GateType) -> bool:
    tasks = (task for line in _ANNOUNCES.findall(output) for task in line.split(" && "))
    return any(_NAMES[kind].search(task) and not _NO_LINTER.search(task) for task in tasks)
