"""A gate does not do its job.

A hook crashes, is missing, times out, deletes new imports or forces turns without tool calls. A
reviewer, tool or subagent is refused. A linter cannot run or checks nothing. This needs three
sessions, or one for a hook's relative path. Spend and rate limits do not count.

Change: the mended setting, the arguments that worked, or what to repair.
"""

from collections.abc import Iterator

from gate_ledger.remedies.broken import empty_turns, fixers, hooks, refusals, runs
from gate_ledger.remedies.kind import Advice, Case, Kind
from gate_ledger.remedies.signs import Seen, Sign

_FORMS = {
    "hooks": Kind(observe=hooks.observe, advise=hooks.advise),
    "refusals": Kind(observe=refusals.observe, advise=refusals.advise),
    "runs": Kind(observe=runs.observe, advise=runs.advise),
    "fixers": Kind(observe=fixers.observe, advise=fixers.advise),
    "empty_turns": Kind(observe=empty_turns.observe, advise=empty_turns.advise),
}


def observe(seen: Seen) -> Iterator[Sign]:
    for form in _FORMS.values():
        yield from form.observe(seen)


def advise(case: Case) -> Advice | None:
    return _FORMS[case.key.split()[0]].advise(case)


KIND = Kind(observe=observe, advise=advise, fewest_sessions=1)
