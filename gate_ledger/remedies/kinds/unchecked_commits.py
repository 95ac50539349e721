"""The agent commits code without running its tests.

This needs three sessions that tested no commit of a language or package that has tests. They must
be over half of the last ten that committed to it, or two thirds if the latest did test.

Change: a rule that names the test command, and tells the agent to pass it before committing.
"""

from collections import defaultdict
from collections.abc import Iterator

from gate_ledger.records.checks import Check
from gate_ledger.records.tables import CommitRow
from gate_ledger.records.vocabulary import Checked, GateType
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common.areas import area_of_file, area_of_run
from gate_ledger.remedies.common.folders import from_top, is_elsewhere, outside_worktree
from gate_ledger.remedies.common.runs import how_to_repeat, of_type, usual
from gate_ledger.remedies.counting import SURELY_GONE
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.signs import Seen, Sign, note, occurrence, opportunity
from gate_ledger.text.patterns import pattern

_RECENT = 10  # sessions
_RUNS_TESTS = pattern(r"\b(?:(?:py|vi)test|jest|rspec|[a-z]+ (?:run )?test)\b", "go test ./...")


def observe(seen: Seen) -> Iterator[Sign]:
    by_area = _commits_by_area(seen)
    yield from _test_runs(seen, by_area)
    for area, commits in by_area.items():
        # An untested follow-up to tested work is no habit.
        is_untested = all(commit.tests == Checked.UNTESTED for commit in commits)
        if is_untested and _may_have_tested_elsewhere(seen):
            continue
        for commit in commits:
            yield opportunity(commit, area)
            if is_untested:
                yield occurrence(commit, area, "", area)


def _commits_by_area(seen: Seen) -> dict[str, list[CommitRow]]:
    history = seen.derived.history
    others = {c.at for c in history.shipments.commits if is_elsewhere(c.step.folder, history.home)}
    by_area = defaultdict(list)
    for commit in seen.commits:
        if not (commit.is_replaced or commit.committed_at in others):
            areas = {area_of_file(outside_worktree(path)) for path in commit.files}
            for area in sorted(filter(None, areas)):
                by_area[area].append(commit)
    return by_area


def _may_have_tested_elsewhere(seen: Seen) -> bool:
    """A shell that the user added, such as an MCP server's, leaves no checks."""
    external = (action for action in seen.derived.actions if action.is_external)
    return any(_RUNS_TESTS.search(str(action.arguments)) for action in external)


def _test_runs(seen: Seen, by_area: dict[str, list[CommitRow]]) -> Iterator[Sign]:
    """They show that an area has tests, and how to run them."""
    history = seen.derived.history
    for run in filter(_shows_tests, of_type(seen, GateType.TEST)):
        step = history.step_of(run)
        if folder := step and from_top(step.folder, history.home):
            own = area_of_run(run.gate.name, folder)
            details = {"run": how_to_repeat(run, history), "runner": run.gate.name if own else ""}
            for area in [own] if own else _only_area_tested(run, by_area):
                yield note(run, _tests_of(area), details)


def _only_area_tested(run: Check, by_area: dict[str, list[CommitRow]]) -> list[str]:
    """A task such as `make test` does not say which language it is for."""
    areas = [
        area
        for area, commits in by_area.items()
        if any(commit.tests_check_id == run.check_id for commit in commits)
    ]
    return areas if len(areas) == 1 else []


def _shows_tests(run: Check) -> bool:
    return run.is_green or bool(run.failures.names or run.failures.count)


def _tests_of(area: str) -> str:
    return f"tests of {area}"


def advise(case: Case) -> Advice | None:
    runs = case.noted.get(_tests_of(case.subject), [])
    recent = _recent_sessions(case)
    untested = len({sign.session_id for sign in case.occurrences}.intersection(recent))
    # A bare majority says little of now, if the latest session did run the tests.
    is_latest = recent[-1] == case.occurrences[-1].session_id
    if not runs or untested / len(recent) <= (1 / 2 if is_latest else 2 / 3):
        return None
    runner = pasting.identifier(runs[-1].details["runner"])
    how = usual(runs) or (runner or "").replace("-", " ")
    sessions = f"{untested} of {len(recent)} recent sessions that changed it"
    rule = (
        f"Before you commit {case.subject}, run its tests{how and f' with {how}'} and see them "
        "pass. If they cannot run, tell me why."
    )
    problem = f"{case.subject} was committed with no passing test in {sessions}."
    return add_rule(case, problem, rule, risk=15)


def _recent_sessions(case: Case) -> list[str]:
    """Once the habit has ended, the last ones that had it, so that it can be shown as gone."""
    later = {sign.session_id for sign in case.later}
    left_out = later if len(later) >= SURELY_GONE else set()
    sessions = dict.fromkeys(sign.session_id for sign in case.opportunities)
    return [session for session in sessions if session not in left_out][-_RECENT:]


KIND = Kind(observe=observe, advise=advise)
