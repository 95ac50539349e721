"""A gate does not do its job.

A hook crashes, is missing, times out, deletes new imports or forces turns without tool calls. A
reviewer, tool or subagent is refused. A linter cannot run or checks nothing. This needs three
sessions, or one for a hook's relative path. Spend and rate limits do not count.

Change: the mended setting, the arguments that worked, or what to repair.
"""

from collections.abc import Iterator

from gate_ledger.remedies.counting import sessions_in
from gate_ledger.remedies.kind import Advice, Case, Kind
from gate_ledger.remedies.kinds.broken_gate import empty_turns, fixers, hooks, refusals, runs
from gate_ledger.remedies.signs import Seen, Sign

_FEWEST_SESSIONS = 3
_LEAST_SHARE = 0.1  # of the sessions that had the opportunity
# Each form has a file, and the keys of its signs open with its name.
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
    fewest = max(_FEWEST_SESSIONS, _LEAST_SHARE * sessions_in(case.meanwhile))
    may_be_accident = case.sessions < fewest and case.key != hooks.RELATIVE
    return None if may_be_accident else _FORMS[case.key.split()[0]].advise(case)


KIND = Kind(observe=observe, advise=advise, fewest_sessions=1)
