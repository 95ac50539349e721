"""A Stop hook that makes the agent go on, though it then only talks."""

from collections.abc import Iterator

from gate_ledger.remedies.blocks import UNNAMED, blocks_of
from gate_ledger.remedies.broken.hooks import may_guard
from gate_ledger.remedies.broken.recurring import recurs
from gate_ledger.remedies.kind import Advice, Case
from gate_ledger.remedies.signs import PROMPTS, Seen, Sign, occurrence, opportunity
from gate_ledger.remedies.words import counted

_LEAST_EMPTY = 0.8  # of the turns that it forced


def observe(seen: Seen) -> Iterator[Sign]:
    for block in blocks_of(seen):
        name, stop = block.blocker, block.where
        if block.minutes and name != UNNAMED and not stop.agent_id:
            yield opportunity(stop, _forced_by(name))
            if not block.later:
                minutes, dollars = block.minutes, block.cost_usd
                yield occurrence(
                    stop, name, "empty_turns", PROMPTS, minutes=minutes, cost_usd=dollars
                )


def _forced_by(name: str) -> str:
    return f"turns forced by {name}"


def advise(case: Case) -> Advice | None:
    forced = sum(sign.times for sign in case.noted[_forced_by(case.subject)])
    is_usual = case.times >= _LEAST_EMPTY * forced
    if not (recurs(case) and is_usual) or may_guard(case.subject, "Stop"):
        return None
    return Advice(
        problem=f"The {case.subject} Stop hook forced {counted(case.times, 'turn')} in "
        f"{counted(case.sessions, 'session')} in which the agent called no tool.",
        change_file="",
        how="Ask your agent once:",
        change=f"Make the Stop hook {case.subject} block only when there is work left to do, "
        "and never while `stop_hook_active` is true.",
        risk=2,
    )
