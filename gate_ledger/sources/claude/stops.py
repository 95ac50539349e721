"""What stopped or let through a call: the person, or each hook at each event."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from gate_ledger.records.actions import HookRun, Intervention
from gate_ledger.records.facts import HookStatus, Kind, Message, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude import framing
from gate_ledger.sources.claude.hook_outcomes import (
    GUARD_MARK,
    GUARD_PROGRAM,
    WORST_FIRST,
    Outcome,
    is_repeated_in,
    named_in,
    outcomes_of,
)
from gate_ledger.sources.claude.rewakes import UNKNOWN_EVENT, background_blocks
from gate_ledger.sources.claude.tools import PLAN_TOOLS
from gate_ledger.sources.stops import stops_of

_STOP_EVENTS = ("Stop", "SubagentStop")
# Hooks on other events, such as SessionStart, have no work to judge.
_JUDGING_EVENTS = (
    *_STOP_EVENTS,
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "UserPromptSubmit"),
    *("TaskCompleted", "TeammateIdle", UNKNOWN_EVENT),
)
_FAULTS = (AnswerState.BLOCKED, AnswerState.FAILED, AnswerState.WARNED)
_UNEVENTFUL = (HookStatus.PASSED, HookStatus.CONTEXT)
_TIMEOUT_STEP_MS, _TIMEOUT_SLACK_MS = 5000, 200


def hook_runs_of(session: Session) -> list[HookRun]:
    feedback = list(session.of_kind(Kind.HOOK_FEEDBACK))
    told = list({message.text for message in feedback})
    call_ids = {call.tool_use_id for call in session.calls}
    runs: list[HookRun] = []
    for (event, event_id), records in _records_by_event(session).items():
        call_id = event_id if event_id in call_ids else None
        runs += _runs(event, event_id, call_id, records, outcomes_of(records, told))
    return [*runs, *_told_only(feedback, runs)]


def hook_faults_of(session: Session) -> list[HookRun]:
    told = list({message.text for message in session.of_kind(Kind.HOOK_FEEDBACK)})
    call_ids = {call.tool_use_id for call in session.calls}
    events: dict[tuple[str, str], list[Message]] = defaultdict(list)
    for record in (*_blocked_calls(session), *session.of_kind(Kind.HOOK)):
        if record.status not in _UNEVENTFUL and (fault := _as_fault(record)):
            # Failures in the background have no id of their run.
            event_id = record.message_key if record.status == HookStatus.BACKGROUND else record.ref
            events[(record.name or "").partition(":")[0], event_id or ""].append(fault)
    runs: list[HookRun] = []
    for (event, event_id), records in events.items():
        faults = [outcome for outcome in outcomes_of(records, told) if outcome.state in _FAULTS]
        runs += _runs(event, event_id, event_id if event_id in call_ids else None, records, faults)
    return runs


def _as_fault(record: Message) -> Message | None:
    extras = json.loads(record.extras or "{}")
    if record.status == HookStatus.BACKGROUND:
        if extras.get("exit_code") in (None, 0, 2):  # 2 is an objection
            return None
        text = f"status code {extras['exit_code']}: {extras.get('stderr') or record.text}"
        return replace(record, status=HookStatus.CRASHED, text=text)
    if record.status == HookStatus.CANCELLED and extras.get("timed_out") is None:
        # Older clients log a time-out as they do an interrupt, but it comes at a round time.
        steps, over = divmod(extras.get("duration_ms") or 0, _TIMEOUT_STEP_MS)
        is_round = steps > 0 and over < _TIMEOUT_SLACK_MS
        return replace(record, extras=json.dumps(extras | {"timed_out": is_round}))
    return record


def _records_by_event(session: Session) -> dict[tuple[str, str], list[Message]]:
    events: dict[tuple[str, str], list[Message]] = defaultdict(list)
    for record in (
        *_blocked_calls(session),
        *background_blocks(session),
        *session.of_kind(Kind.HOOK),
    ):
        event = (record.name or "").partition(":")[0]  # as in "PostToolUse:Edit"
        if GUARD_MARK in record.text[:300]:  # asking, warning and advising are all interventions
            record = replace(record, status=HookStatus.BLOCKED)
        is_aside = record.status in (HookStatus.CONTEXT, HookStatus.BACKGROUND)
        if event in _JUDGING_EVENTS and not is_aside:
            events[event, record.ref or record.message_key].append(record)
    return events


def _blocked_calls(session: Session) -> Iterator[Message]:
    """A block before a call is logged only as that call's result."""
    for call in session.calls:
        result = session.results.get(call.tool_use_id)
        if result and result.is_error and (block := framing.hook_block(result)):
            command, reason = block
            yield Message(
                session_id=call.session_id,
                agent_id=call.agent_id,
                logged_at=call.logged_at,
                message_key=call.tool_use_id,
                kind=Kind.HOOK,
                text=reason,
                name="PreToolUse",
                ref=call.tool_use_id,
                status=HookStatus.CRASHED if framing.hook_crashed(result) else HookStatus.BLOCKED,
                detail=command,
            )


def _told_only(feedback: list[Message], runs: list[HookRun]) -> Iterator[HookRun]:
    """Blocks that left no record but the agent's feedback, as at a subagent's stop."""
    blocks = {(run.agent_id, run.feedback) for run in runs if run.state is AnswerState.BLOCKED}
    for message in feedback:
        reasons = (reason for agent_id, reason in blocks if agent_id == message.agent_id)
        if not any(is_repeated_in(reason, message.text) for reason in reasons):
            event = message.name or "Stop"
            if event == "Stop" and message.agent_id:
                event = "SubagentStop"
            block = Outcome(named_in(message.text), AnswerState.BLOCKED, message.text)
            for run in _runs(event, message.message_key, None, [message], [block]):
                yield replace(run, logs_passes=False)


def _runs(
    event: str, event_id: str, call_id: str | None, records: list[Message], outcomes: list[Outcome]
) -> list[HookRun]:
    counted = [outcome for outcome in outcomes if _counts(outcome, event)]
    worst = min(counted, key=lambda outcome: WORST_FIRST.index(outcome.state), default=None)
    return [
        HookRun(
            event_id=event_id,
            tool_use_id=call_id,
            agent_id=records[0].agent_id,
            event=event,
            is_at_stop=event in _STOP_EVENTS,
            logs_passes=event == "Stop",
            stands_for_event=outcome is worst,
            started_at=records[0].logged_at,
            ended_at=records[-1].logged_at,
            duration_ms=outcome.duration_ms,
            state=outcome.state,
            command=outcome.command,
            feedback=outcome.text,
            is_prompt=outcome.is_prompt,
        )
        for outcome in counted
    ]


def _counts(outcome: Outcome, event: str) -> bool:
    if outcome.state in _FAULTS:
        return True
    return event in _STOP_EVENTS and GUARD_PROGRAM not in outcome.command  # its silence is no pass


def interventions_of(session: Session) -> list[Intervention]:
    return stops_of(session, _refusals(session), _other_stops(session))


def _refusals(session: Session) -> list[Intervention]:
    marks = []
    for call in session.calls:
        result = session.results.get(call.tool_use_id)
        answer = framing.refusal(result) if result and call.tool not in PLAN_TOOLS else None
        if result and answer and answer.state is AnswerState.DENIED:
            marks.append(Intervention(call.tool_use_id, result.logged_at, "refusal", answer.text))
    return marks


def _other_stops(session: Session) -> list[datetime]:
    """When a plan was turned down, a hook stopped a call, or a command was killed as it started."""
    moments = []
    for call in session.calls:
        result = session.results.get(call.tool_use_id)
        if not result or not result.is_error:
            continue
        is_instant = timedelta() < result.logged_at - call.logged_at < timedelta(seconds=1)
        is_killed = is_instant and (result.text or "").startswith("Exit code 137")
        if call.tool in PLAN_TOOLS or is_killed or framing.hook_block(result):
            moments.append(result.logged_at)
    return moments
