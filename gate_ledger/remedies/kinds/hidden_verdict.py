"""Tests are run again, unchanged, only to see another part of their output.

A filter such as `tail` or `grep`, or the client's own limit, hid what the first run found. This
needs three sessions, and reruns that took five minutes in all.

Change: a rule to send the output to a file, and search that.
"""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import AnswerState, Decision
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.signs import Seen, Sign, occurrence, opportunity
from gate_ledger.remedies.words import how_often
from gate_ledger.work.edits import EditKind
from gate_ledger.work.history import History
from gate_ledger.work.steps import Step

_RUNS = "runs"
_FEWEST_MINUTES = 5
_RULE = (
    "Send the output of tests and linters to a temporary file, print the exit code, and then "
    "search the file. Never run them again only to see other lines."
)


def observe(seen: Seen) -> Iterator[Sign]:
    runs = [check for check in seen.derived.checks if check.is_run]
    yield from (opportunity(run, _RUNS) for run in runs)
    for first, again in pairwise(sorted(runs, key=lambda run: (run.agent_id or "", run.ran_at))):
        if _is_rerun(first, again) and _only_shows_more(first, again, seen.derived.history):
            # Either may have waited for the person's consent, or shared its line.
            took = min(run.ended_at - run.checked_at for run in (first, again))
            minutes, details = took.total_seconds() / 60, {"gate": again.gate.name}
            yield occurrence(again, "reruns", "", _RUNS, details, minutes)


def _is_rerun(first: Check, again: Check) -> bool:
    return (
        (first.agent_id, first.title) == (again.agent_id, again.title)
        and first.request != again.request
        and first.ended_at <= again.checked_at
        and first.answer.state is AnswerState.ANSWERED
        and first.label.decision is not Decision.API_ERROR
    )


def _only_shows_more(first: Check, again: Check, history: History) -> bool:
    before, after = history.step_of(first), history.step_of(again)
    if not (before and after) or before.command.written != after.command.written:
        return False
    was_hidden = first.answer.is_cut or "truncated" in first.answer.text or _filters(before)
    if not was_hidden or _filters(before) == _filters(after):
        return False
    own = (before.action, after.action)
    others = [deed for deed in history.deeds(first.ran_at, again.ran_at) if deed not in own]
    is_prepared = any(
        c.argv[0] not in ("cd", "echo", "export") for c in after.line[: after.position]
    )
    return not (others or is_prepared or history.first(first.ran_at, again.ran_at, set(EditKind)))


def _filters(step: Step) -> list[list[str]]:
    piped = takewhile(lambda pair: pair[0].operator == "|", pairwise(step.line[step.position :]))
    return [reader.argv for _, reader in piped]


def advise(case: Case) -> Advice | None:
    if (minutes := case.minutes or 0) < _FEWEST_MINUTES:
        return None
    gate = case.commonest("gate")
    what = f"{gate} and other checks were" if len(case.tally("gate")) > 1 else f"{gate} was"
    cost = f"{how_often(case)}, which took {minutes:.0f} minutes"
    return add_rule(case, f"{what} rerun only to see other lines of output, {cost}.", _RULE, risk=1)


KIND = Kind(observe=observe, advise=advise)
