"""A Stop hook that makes the agent go on, though it then only talks."""

from collections.abc import Iterator

from gate_ledger.remedies.common.blocks import UNNAMED, forced_turns
from gate_ledger.remedies.kind import ASK_AGENT, Advice, Case
from gate_ledger.remedies.kinds.broken_gate.hooks import may_guard
from gate_ledger.remedies.signs import PROMPTS, Seen, Sign, note, occurrence
from gate_ledger.text.counts import counted

_KEY = "empty_turns"
_LEAST_EMPTY = 0.8  # of the turns that it forced


def observe(seen: Seen) -> Iterator[Sign]:
    for block in forced_turns(seen):
        name, stop = block.blocker, block.where
        if block.minutes and name != UNNAMED and not stop.agent_id:
            yield note(stop, _forced_by(name))
            if not block.later:
                yield occurrence(stop, name, _KEY, PROMPTS, {}, block.minutes, block.cost_usd)


def _forced_by(name: str) -> str:
    return f"turns forced by {name}"


def advise(case: Case) -> Advice | None:
    forced = sum(sign.times for sign in case.noted[_forced_by(case.subject)])
    if case.times < _LEAST_EMPTY * forced or may_guard(case.subject, "Stop"):
        return None
    turns = f"{counted(case.times, 'turn')} in {counted(case.sessions, 'session')}"
    problem = f"The {case.subject} Stop hook forced {turns} in which the agent called no tool."
    change = (
        f"Make the Stop hook {case.subject} block only when there is work left to do, "
        "and never while `stop_hook_active` is true."
    )
    return Advice(problem, change, risk=2, how=ASK_AGENT)
