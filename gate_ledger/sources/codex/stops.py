"""What stopped or let through a call: the person, a hook, or the guardian."""

import re
import shlex
from collections.abc import Iterator
from datetime import datetime, timedelta

from gate_ledger.records.actions import HookRun, Intervention
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Kind, Message, Result, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.codex import outputs
from gate_ledger.sources.codex.answers import GUARDIAN_DENIAL, HOOK_BLOCK, failure
from gate_ledger.sources.codex.records import text_field, texts_of
from gate_ledger.sources.codex.subagents import Subagents
from gate_ledger.sources.codex.talk import STOP_HOOK
from gate_ledger.sources.codex.thread import GUARDIAN
from gate_ledger.sources.decoding import json_object
from gate_ledger.sources.stops import stops_of
from gate_ledger.sources.timeline import with_next_times
from gate_ledger.text.patterns import compile_lazily

_GUARDIAN_EVENT = "PermissionRequest"
_OUTCOMES = {"allow": AnswerState.ANSWERED, "deny": AnswerState.BLOCKED}
# The client denies an action when its guardian breaks, too.
_GUARDIAN_BROKE = compile_lazily(r"Automatic approval review (?:failed|timed out)", re.I)
_RETRY_DELAY = timedelta(seconds=2)  # within which the client asks again a guardian that failed


def interventions_of(session: Session) -> list[Intervention]:
    refusals = [
        Intervention(call.tool_use_id, result.logged_at, "refusal")
        for call, result in _failures(session)
        if failure(result).state is AnswerState.DENIED
    ]
    return stops_of(session, refusals)


def hook_runs_of(session: Session) -> list[HookRun]:
    """The guardian judges a call before it runs, so it is counted as a hook is."""
    assessments = list(_assessments(session))
    runs = [*assessments, *_stop_hooks(session)]
    for call, result in _failures(session):
        text, at = result.text or "", result.logged_at
        if block := HOOK_BLOCK.match(text):
            answer = Answer(AnswerState.BLOCKED, block[2], at)
            runs.append(_run_for(call, block[1], "", answer))
        # Without the guardian's own file, only its denials show.
        elif (denial := GUARDIAN_DENIAL.search(text)) and not assessments:
            state = AnswerState.FAILED if _GUARDIAN_BROKE.search(denial[1]) else AnswerState.BLOCKED
            command = _guardian_command(call.arguments)
            runs.append(_run_for(call, _GUARDIAN_EVENT, command, Answer(state, denial[1], at)))
    return runs


def _failures(session: Session) -> Iterator[tuple[Call, Result]]:
    for call in session.calls:
        result = session.results.get(call.tool_use_id)
        if result and result.status == outputs.FAILED:
            yield call, result


def _stop_hooks(session: Session) -> Iterator[HookRun]:
    for notice in session.of_kind(Kind.NOTIFICATION):
        if notice.name == STOP_HOOK:
            answer = Answer(AnswerState.BLOCKED, notice.text, notice.logged_at)
            event = "SubagentStop" if notice.agent_id else "Stop"
            run = _run(notice.message_key, notice.logged_at, event, "", answer)
            run.is_at_stop, run.agent_id = True, notice.agent_id
            yield run


def _assessments(session: Session) -> Iterator[HookRun]:
    subagents = Subagents(session)
    for guardian in filter(None, (agent.agent_id for agent in subagents.of_role(GUARDIAN))):
        asked = [m for m in session.of_kind(Kind.INSTRUCTION) if m.agent_id == guardian]
        for request, answer in _after_retries(asked, guardian, subagents):
            command = _guardian_command(json_object(request.text))
            run = _run(request.message_key, request.logged_at, _GUARDIAN_EVENT, command, answer)
            run.logs_passes, run.judged_by = True, guardian
            if answer.answered_at:
                run.duration_ms = (answer.answered_at - request.logged_at).total_seconds() * 1000
            yield run


def _after_retries(
    asked: list[Message], guardian: str, subagents: Subagents
) -> list[tuple[Message, Answer]]:
    """Each action's first request, with the answer to its last."""
    judged: list[tuple[Message, Answer]] = []
    for request, end in with_next_times(asked):
        first = judged.pop()[0] if judged and _is_retry(request, *judged[-1]) else request
        judged.append((first, _verdict(subagents.answer_of(guardian, request.logged_at, end))))
    return judged


def _is_retry(request: Message, earlier: Message, answer: Answer) -> bool:
    if answer.state is not AnswerState.FAILED or request.text != earlier.text:
        return False
    return request.logged_at - (answer.answered_at or earlier.logged_at) < _RETRY_DELAY


def _verdict(answer: Answer) -> Answer:
    if answer.state is not AnswerState.ANSWERED:
        return answer
    reply = json_object(answer.text[answer.text.find("{") : answer.text.rfind("}") + 1])
    state = _OUTCOMES.get(text_field(reply, "outcome"), AnswerState.FAILED)
    return Answer(state, text_field(reply, "rationale") or answer.text, answer.answered_at)


def _guardian_command(action: dict[str, object]) -> str:
    words = texts_of(action.get("cmd") or action.get("command"))
    line = words[0] if len(words) == 1 else shlex.join(words)
    return f"codex-guardian: {line or text_field(action, 'tool')}"


def _run_for(call: Call, event: str, command: str, answer: Answer) -> HookRun:
    run = _run(call.tool_use_id, call.logged_at, event, command, answer)
    run.tool_use_id, run.agent_id = call.tool_use_id, call.agent_id
    return run


def _run(key: str, at: datetime, event: str, command: str, answer: Answer) -> HookRun:
    return HookRun(
        event_id=key,
        tool_use_id=None,
        agent_id=None,
        event=event,
        is_at_stop=False,
        logs_passes=False,
        stands_for_event=True,
        started_at=at,
        ended_at=answer.answered_at or at,
        state=answer.state,
        duration_ms=None,
        command=command,
        feedback=answer.text,
    )
