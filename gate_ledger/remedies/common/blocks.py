"""The times that a hook, a permission rule or a remote stopped the agent, and what it did next."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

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
    call: Action | None = None  # None at the end of a turn
    later: list[Action] = []  # of the same agent; after a stop, those of the turn that it forced
    notice: str = ""  # what the hook showed to the person alone
    minutes: float | None = None  # of the turn that it forced
    cost_usd: float | None = None


def blocks_of(seen: Seen) -> Iterator[Block]:
    failed = {a.tool_use_id: a for a in seen.derived.actions if a.has_failed}
    for block in _blocks_by_hooks(seen, "hook:PreToolUse"):
        if call := failed.get(block.where.tool_use_id):
            yield replace(block, call=call, later=_after(seen, call), notice=_notice(seen, call))
    yield from forced_turns(seen)
    yield from _refused_shipments(seen)
    for call in failed.values():
        result = seen.session.results.get(call.tool_use_id or "")
        if result and seen.source.is_denied_by_rule(result.text or ""):
            yield Block(call, RULE, "", call, _after(seen, call))


def forced_turns(seen: Seen) -> Iterator[Block]:
    for block in _blocks_by_hooks(seen, "hook:Stop", "hook:SubagentStop"):
        if isinstance(stop := block.where, Check) and block.blocker != "prompt":
            end = _end_of_turn(seen, stop)
            later = [action for action in _after(seen, stop) if action.started_at <= end]
            responses = since(seen.session.responses, stop.ended_at, end)
            turn = [response for response in responses if response.agent_id == stop.agent_id]
            yield replace(block, later=later, minutes=_minutes(stop, turn), cost_usd=_dollars(turn))


def _blocks_by_hooks(seen: Seen, *events: str) -> Iterator[Block]:
    for check in (check for check in seen.derived.checks if check.gate.judge is Judge.HOOK):
        if check.answer.state is AnswerState.BLOCKED and check.gate.name.startswith(events):
            name, text = hook_name(check.request), check.answer.text
            said = text.removeprefix(f"[{check.request}]:").strip()
            # A hook that cannot start may block as well, but that is a broken gate.
            if not _BROKE.search(text.strip().partition("\n")[0]):
                reason = "" if _NO_REASON.match(said) else said
                yield Block(check, UNNAMED if name == "inline" else name, reason)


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
            reason = re.sub(r"\.{4,}", ": ", line.strip())
            yield Block(call, blocker, reason, call, _after(seen, call))


def _after(seen: Seen, where: Check | Action) -> list[Action]:
    """What the same agent did later."""
    start = where.checked_at if isinstance(where, Check) else where.started_at
    own = (action for action in seen.derived.actions if action.agent_id == where.agent_id)
    return [action for action in own if action.started_at > start]


def _notice(seen: Seen, call: Action) -> str:
    records = (m for m in seen.session.of_kind(Kind.HOOK) if m.ref == call.tool_use_id)
    return "\n".join(record.text for record in records if record.status == HookStatus.CONTEXT)


def _end_of_turn(seen: Seen, stop: Check) -> datetime:
    hooks = (check for check in seen.derived.checks if check.gate.judge is Judge.HOOK)
    stops = [c.checked_at for c in hooks if not c.tool_use_id and c.agent_id == stop.agent_id]
    starts = [m.logged_at for m in seen.session.of_kind(*_TURN_STARTS) if not m.agent_id]
    return min((at for at in (*stops, *starts) if at > stop.ended_at), default=datetime.max)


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
