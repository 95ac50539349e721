"""Whether the last run of the tests has left a failure."""

from datetime import datetime

from gate_ledger.classify.runners.runner import FAILURES, Meaning
from gate_ledger.classify.runners.signs import read_signs, strongest
from gate_ledger.derive.session import Derived
from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Decision, GateType, Resolution
from gate_ledger.text.colours import plain
from gate_ledger.work.history import History

_NEVER_JUDGED = (Decision.NO_VERDICT, Decision.API_ERROR)


def ends_in_failure(checks: list[Check]) -> bool:
    """Quick to tell, and only if so can there be `last_failures`."""
    return bool(_failed_in_last_line(_test_runs(checks)))


def last_failures(derived: Derived, checks: list[Check]) -> list[Check]:
    """Of the last command whose tests ran. The failures must have been resolved."""
    ran = _test_runs(checks)
    in_earnest = [run for run in ran if not _was_provoked(run, ran, derived.history)]
    return [run for run in _failed_in_last_line(in_earnest) if not _may_be_gone(run, derived)]


def _test_runs(checks: list[Check]) -> list[Check]:
    """Those that ran. One whose verdict could not be read is given the benefit of the doubt."""
    tests = (check for check in checks if check.is_run and check.gate.gate_type is GateType.TEST)
    return [check for check in tests if check.label.decision not in _NEVER_JUDGED]


def _failed_in_last_line(runs: list[Check]) -> list[Check]:
    return [run for run in runs if run.tool_use_id == runs[-1].tool_use_id and run.is_rejection]


def _was_provoked(run: Check, runs: list[Check], history: History) -> bool:
    """Whether it failed on a fault that was put in on purpose, and may have been taken out."""
    ending = run.ending
    if not (ending and ending.resolution is Resolution.EXPECTED and ending.gone_at == run.ran_at):
        return False
    has_passed = any(later.ran_at > run.ran_at and later.is_green for later in runs)
    return has_passed or bool(history.edits.after(run.ran_at, 1))


def _may_be_gone(run: Check, derived: Derived) -> bool:
    """Whether the tests passed later in its line, or under a command that is no known gate."""
    if run.ending and run.ending.gone_at and run.ending.gone_at > run.ran_at:
        return True
    history = derived.history
    # A call that repeats an earlier one has no command of its own.
    repeats = [a for a in derived.actions if a.started_at > run.ended_at and not a.command]
    return any(
        line.kind is ActionKind.SHELL and not history.is_check(line) and _shows_a_pass(line)
        for line in (*history.deeds(run.ended_at, datetime.max), *repeats)
    )


def _shows_a_pass(line: Action) -> bool:
    signs = read_signs(plain(line.answer.text))
    of_tests = (sign for sign in signs if sign.runner.gate_type is GateType.TEST)
    return bool(strongest(of_tests, Meaning.PASSED)) and not strongest(signs, *FAILURES)
