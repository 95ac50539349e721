"""A Stop hook that makes the agent go on, though it then only talks."""

from collections.abc import Iterator
from datetime import datetime

from gate_ledger.derive.arcs import LONGEST_PAUSE
from gate_ledger.gates.hooks import hook_name
from gate_ledger.prices import USUAL_SPEED, price_of
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind, Response
from gate_ledger.records.vocabulary import Judge
from gate_ledger.remedies.broken.hooks import may_guard
from gate_ledger.remedies.broken.recurring import recurs
from gate_ledger.remedies.kind import Advice, Case
from gate_ledger.remedies.signs import PROMPTS, Seen, Sign, occurrence, opportunity
from gate_ledger.remedies.words import counted

_LEAST_EMPTY = 0.8  # of the turns that it forced
_TURN_STARTS = (Kind.PROMPT, Kind.INTERRUPT, Kind.NOTIFICATION, Kind.PEER)


def observe(seen: Seen) -> Iterator[Sign]:
    blocks = [c for c in seen.derived.checks if c.gate.judge is Judge.HOOK and c.is_rejection]
    if not blocks:
        return
    stops = {run.started_at for run in seen.source.hook_faults(seen.session) if run.is_at_stop}
    starts = [m.logged_at for m in seen.session.of_kind(*_TURN_STARTS) if not m.agent_id]
    for check in blocks:
        if check.checked_at not in stops or check.agent_id or not check.request:
            continue
        start = check.checked_at
        end = min((at for at in (*stops, *starts) if at > start), default=datetime.max)
        turn = [r for r in seen.session.responses if not r.agent_id and start < r.logged_at < end]
        name = hook_name(check.request)
        if turn:
            yield opportunity(check, _forced_by(name))
            if not any(start < a.started_at < end for a in seen.derived.actions if not a.agent_id):
                yield _empty_turn(check, name, turn[0])


def _forced_by(name: str) -> str:
    return f"turns forced by {name}"


def _empty_turn(check: Check, name: str, reply: Response) -> Sign:
    minutes = min(reply.logged_at - check.checked_at, LONGEST_PAUSE).total_seconds() / 60
    return occurrence(check, name, "empty_turns", PROMPTS, minutes=minutes, cost_usd=_price(reply))


def _price(reply: Response) -> float | None:
    """At the lowest list price."""
    tiers = price_of(reply.model or "", reply.logged_at.date(), USUAL_SPEED, []).tiers
    if not tiers:
        return None
    rates = tiers[0]
    fresh = reply.input_tokens * rates.input + reply.output_tokens * rates.output
    cache = (
        reply.cache_read_tokens * rates.cache_read + reply.cache_write_tokens * rates.cache_write
    )
    return (fresh + cache) / 1e6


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
