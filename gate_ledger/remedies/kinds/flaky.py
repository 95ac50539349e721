"""A test that fails by chance.

Tests of one file or group failed in three sessions, and were excused or passed unchanged. In two,
the same test, or any end-to-end one, passed at once or was called flaky. A pass
after a build, a started service or another environment does not count.

Change: a rule that has the test made reliable, or moved to a command of its own.
"""

from collections.abc import Iterator

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import GateType, Resolution
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common import runs
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.signs import Seen, Sign, occurrence, opportunity
from gate_ledger.remedies.words import quoted
from gate_ledger.text.counts import counted
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import is_source
from gate_ledger.work.history import History
from gate_ledger.work.steps import steps_of

_MOST_TESTS = 5  # when more fail together, the cause is in none of them
_FEWEST_BY_CHANCE = 2  # sessions
_LIVE = pattern(r"(?<![a-z])(?:e2e|integration)(?![a-z])", "tests/e2e/cart.ts")
_ANY = "*"  # in place of a test's name
_HARMLESS = {"cd", "echo", "tail", "head", "grep", "rg", "tee", "cat", "sleep", "wc", "sort"}
_RULE = (
    "{} fails by chance. Do not just run it again: "
    "offer to make it reliable, or to move it to a test command of its own."
)


def observe(seen: Seen) -> Iterator[Sign]:
    tests = [run for run in runs.of_type(seen, GateType.TEST) if run.is_decided]
    for run in tests:
        yield opportunity(run, runs.TEST_RUNS)
        names = [name for name in run.failures.tests if not is_source(name)] or run.failures.tests
        if not names or max(len(names), run.failures.count or 0) > _MOST_TESTS:
            continue
        is_by_chance = runs.is_called_flaky(run) or _passed_as_it_was(run, tests, seen)
        if is_by_chance or runs.is_excused(run):
            for suite in dict.fromkeys(map(runs.suite_of, names)):
                own = [own_name(name) for name in names if runs.suite_of(name) == suite]
                details = {"by_chance": "\n".join(own) if is_by_chance else ""}
                yield occurrence(run, runs.TESTS, suite, runs.TEST_RUNS, details)
            # Which of these fails is itself a matter of chance.
            if all(live := [_LIVE.search(name) for name in names]) and live[0]:
                details = {"by_chance": _ANY if is_by_chance else ""}
                yield occurrence(run, runs.TESTS, live[0][0], runs.TEST_RUNS, details)


def _passed_as_it_was(run: Check, tests: list[Check], seen: Seen) -> bool:
    if not (run.ending and run.ending.resolution is Resolution.RERUN):
        return False
    history = seen.derived.history
    later = next((each for each in tests if each.ran_at == run.ending.gone_at), None)
    if not later or _setting(later, history) != _setting(run, history):
        return False
    # Any other command may have built or started what the test needed.
    checked = {(check.tool_use_id, check.position) for check in seen.derived.checks}
    return all(
        action.command
        and all(
            (action.tool_use_id, step.position) in checked or step.argv[0] in _HARMLESS
            for step in steps_of(action)
        )
        for action in history.deeds(run.ended_at, later.checked_at)
    )


def _setting(run: Check, history: History) -> tuple[str, ...]:
    step = history.step_of(run)
    return (runs.wrapper_of(step), step.folder, *step.command.assignments) if step else ()


def advise(case: Case) -> Advice | None:
    sessions = case.tally("by_chance", "\n")
    test = max(sessions, key=sessions.__getitem__, default="")
    if sessions[test] < _FEWEST_BY_CHANCE:
        return None
    name, group = pasting.identifier(test), pasting.identifier(case.key)
    what = f"`{name}`" if name else f"One of the `{group}` tests" if group else "A test"
    shown = f"One of the {case.key} tests" if test == _ANY else f"The test {quoted(test)}"
    count = counted(min(sessions[test], case.sessions), "session")
    problem = f"{shown} passed on a rerun, or was called flaky, in {count}."
    return add_rule(case, problem, _RULE.format(what), risk=5)


KIND = Kind(observe=observe, advise=advise)
