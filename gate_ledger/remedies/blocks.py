"""The times that a hook, a permission rule or a remote stopped the agent, and what it did next."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from msgspec import Struct

from gate_ledger.derive.arcs import LONGEST_PAUSE
from gate_ledger.gates.hooks import hook_name
from gate_ledger.prices import USUAL_SPEED, price_of
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import HookStatus, Kind, Response
from gate_ledger.records.vocabulary import AnswerState, Judge
from gate_ledger.remedies.signs import Seen
from gate_ledger.sources.timeline import since
from gate_ledger.text.patterns import caseless

UNNAMED = "hook"
RULE = "permission rule"
GIT_HOOK = "git hook"
REMOTE = "remote"
ON_WRONG_BRANCH = caseless(
    r"protected branch|commit.to.branch|(?:feature|new|create a) branch|branch first"
    r"|\b(?:on|to) (?:the |branch )?\W?(?:main|master|trunk)\b(?!\.\w)",
    "No commits on main",
)
_OF_MESSAGE = caseless(
    r"commit.msg|commitlint|commitizen|conventional.commit|commit message", "commit-msg failed"
)
_REFUSES = caseless(r"fail|error|not |n't|never|block|refus|must|invalid|prohibit|forbid", "Failed")
_TURN_STARTS = (Kind.PROMPT, Kind.INTERRUPT, Kind.NOTIFICATION, Kind.PEER)
_NO_REASON = caseless(r"\W*(?:blocked by hook|no stderr output)?\W*\Z", "Blocked by hook")
_BROKE = caseless(
    r"can't open file|no such file|command not found|traceback|failed to spawn|syntax error",
    "python3: can't open file",
)


class Block(Struct):
    where: Check | Action
    blocker: str  # a hook's name, UNNAMED, RULE, GIT_HOOK or REMOTE
    reason: str  # "" if the agent was given none
    call: Action | None  # None at the end of a turn
    later: list[Action]  # of the same agent; after a stop, those of the turn that it forced
    notice: str = ""  # what the hook showed to the person alone
    minutes: float | None = None  # of the turn that it forced
    cost_usd: float | None = None


def blocks_of(seen: Seen) -> Iterator[Block]:
    failed = {a.tool_use_id: a for a in seen.derived.actions if a.has_failed}
    hooks = [check for check in seen.derived.checks if check.gate.judge is Judge.HOOK]
    for check in filter(_is_block, hooks):
        name = hook_name(check.request) if check.request else "inline"
        blocker = UNNAMED if name == "inline" else name
        said = check.answer.text.removeprefix(f"[{check.request}]:").strip()
        reason = "" if _NO_REASON.match(said) else said
        if check.gate.name.startswith("hook:PreToolUse") and check.tool_use_id in failed:
            call = failed[check.tool_use_id]
            later = _between(seen, call.agent_id, call.started_at)
            yield Block(check, blocker, reason, call, later, _notice(seen, call))
        elif check.gate.name.startswith(("hook:Stop", "hook:SubagentStop")) and name != "prompt":
            end = _end_of_turn(seen, check, hooks)
            later = _between(seen, check.agent_id, check.checked_at, end)
            turn = _forced_turn(seen, check, end)
            yield Block(
                check, blocker, reason, None, later, "", _minutes(check, turn), _dollars(turn)
            )
    yield from _refused_shipments(seen)
    for call in failed.values():
        result = seen.session.results.get(call.tool_use_id or "")
        if result and seen.source.is_denied_by_rule(result.text or ""):
            later = _between(seen, call.agent_id, call.started_at)
            yield Block(call, RULE, "", call, later)


def _refused_shipments(seen: Seen) -> Iterator[Block]:
    """For their branch or their message. A git hook that finds faults is doing its job."""
    shipments = seen.derived.history.shipments
    for call in seen.derived.actions:
        if not any(attempt.has_happened is False for attempt in shipments.attempts_by(call)):
            continue
        lines = call.answer.text.splitlines() if call.answer.state is AnswerState.ANSWERED else []
        refusals = (line for line in lines if _REFUSES.search(line) and "...Passed" not in line)
        about = (s for s in refusals if ON_WRONG_BRANCH.search(s) or _OF_MESSAGE.search(s))
        if line := next(about, None):
            blocker = REMOTE if line.startswith("remote:") or "[remote" in line else GIT_HOOK
            later = _between(seen, call.agent_id, call.started_at)
            yield Block(call, blocker, re.sub(r"\.{4,}", ": ", line.strip()), call, later)


def _is_block(check: Check) -> bool:
    """A hook that cannot start may block as well, but that is a broken gate."""
    is_blocked = check.answer.state is AnswerState.BLOCKED
    return is_blocked and not _BROKE.search(check.answer.text.strip().partition("\n")[0])


def _between(
    seen: Seen, agent_id: str | None, start: datetime, end: datetime = datetime.max
) -> list[Action]:
    own = (action for action in seen.derived.actions if action.agent_id == agent_id)
    return [action for action in own if start < action.started_at <= end]


def _notice(seen: Seen, call: Action) -> str:
    records = (m for m in seen.session.of_kind(Kind.HOOK) if m.ref == call.tool_use_id)
    return "\n".join(record.text for record in records if record.status == HookStatus.CONTEXT)


def _end_of_turn(seen: Seen, stop: Check, hooks: list[Check]) -> datetime:
    stops = [c.checked_at for c in hooks if not c.tool_use_id and c.agent_id == stop.agent_id]
    starts = [m.logged_at for m in seen.session.of_kind(*_TURN_STARTS) if not m.agent_id]
    return min((at for at in (*stops, *starts) if at > stop.ended_at), default=datetime.max)


def _forced_turn(seen: Seen, stop: Check, end: datetime) -> list[Response]:
    responses = since(seen.session.responses, stop.ended_at, end)
    return [response for response in responses if response.agent_id == stop.agent_id]


def _minutes(stop: Check, turn: list[Response]) -> float:
    moments = [stop.ended_at, *(response.logged_at for response in turn)]
    steps = (later - earlier for earlier, later in pairwise(moments))
    return sum(step / timedelta(minutes=1) for step in steps if step <= LONGEST_PAUSE)


def _dollars(turn: list[Response]) -> float | None:
    """At the lowest list price, of the responses whose model has one."""
    known = []
    for reply in turn:
        if tiers := price_of(reply.model or "", reply.logged_at.date(), USUAL_SPEED, []).tiers:
            rates = tiers[0]
            known.append(
                reply.input_tokens * rates.input
                + reply.output_tokens * rates.output
                + reply.cache_read_tokens * rates.cache_read
                + reply.cache_write_tokens * rates.cache_write
            )
    return sum(known) / 1e6 if known else None
