"""The final answer to a call. A long command gives it in pieces, to the calls that poll it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property

from gate_ledger.masking.masks import MAX_TEXT, head_and_tail
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Kind, Result, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.codex import outputs
from gate_ledger.sources.codex.scripts import read_script
from gate_ledger.sources.decoding import json_object
from gate_ledger.sources.timeline import since
from gate_ledger.text.colours import plain
from gate_ledger.text.patterns import compile_lazily

GUARDIAN_DENIAL = compile_lazily(
    r"This action was rejected due to unacceptable risk\.(?:\\*n|\s)+Reason: (.*?)(?:\\+n|\n|\Z)"
)
HOOK_BLOCK = compile_lazily(
    r"(?:Command|Tool call) blocked by (\w+) hook: (.*?)(?:\. (?:Command|Tool): |\Z)", re.S
)
_KILL_CODES = (129, 137, 143)
_DEFAULT_WAIT_MS = 10_000  # after which `exec_command` returns, finished or not


class Answers:
    def __init__(self, session: Session) -> None:
        self._session = session

    def to(self, call: Call) -> Answer:
        first = self._session.results.get(call.tool_use_id)
        if first is None:
            return Answer(AnswerState.PENDING)
        if first.status == outputs.FAILED:
            return failure(first)
        pieces = self._pieces(call, first)
        last, exit_code = pieces[-1], _exit_code(pieces[-1])
        text = head_and_tail(plain("".join(piece.text or "" for piece in pieces)), MAX_TEXT)
        if last.status == outputs.FAILED:
            return Answer(AnswerState.FAILED, text, last.logged_at)
        if exit_code is None and _may_be_running(call, pieces):
            return Answer(AnswerState.PENDING, text)
        is_killed = exit_code is not None and exit_code < 0
        is_killed = is_killed or (exit_code in _KILL_CODES and self._outlived_turn(call, last))
        state = AnswerState.CANCELLED if is_killed else AnswerState.ANSWERED
        return Answer(state, text, last.logged_at, exit_code)

    def _outlived_turn(self, call: Call, end: Result) -> bool:
        """Whether the agent had said its last words. Codex kills what still runs when it exits."""
        said = since(self._session.of_kind(Kind.ASSISTANT), call.logged_at, end.logged_at)
        times = [message.logged_at for message in said if message.agent_id == call.agent_id]
        if not times:
            return False
        later = since(self._session.calls, times[-1], end.logged_at)
        return all(other is call or other.agent_id != call.agent_id for other in later)

    def _pieces(self, call: Call, first: Result) -> list[Result]:
        pieces = [first, *self._rest_of_script(call, first)]
        if task := pieces[-1].task_id:
            for poll, result in self._polls(call, task):
                if result.status != outputs.FAILED:
                    pieces += [result, *self._rest_of_script(poll, result)]
                if _exit_code(pieces[-1]) is not None:
                    break
        return pieces

    def _rest_of_script(self, call: Call, first: Result) -> Iterator[Result]:
        if first.task_id and first.task_id.startswith(outputs.script("")):
            for _, result in self._polls(call, first.task_id):
                yield result
                if result.task_id != first.task_id:
                    return

    def _polls(self, call: Call, task: str) -> Iterator[tuple[Call, Result]]:
        """The later calls that asked after a task, until its number is given to another."""
        for later in since(self._calls_by_task[call.agent_id, task], call.logged_at):
            if later is not call and _polled(later) != task:
                return
            if later is not call and (result := self._session.results.get(later.tool_use_id)):
                yield later, result

    @cached_property
    def _calls_by_task(self) -> dict[tuple[str | None, str], list[Call]]:
        """The calls that polled each task, and those that started a script."""
        calls = defaultdict(list)
        for call in self._session.calls:
            result = self._session.results.get(call.tool_use_id)
            started = result.task_id if result and call.tool != "wait" else None
            for task in {_polled(call), started}:
                if task:
                    calls[call.agent_id, task].append(call)
        return calls


def _polled(call: Call) -> str | None:
    if call.tool == "wait" and "cell_id" in call.arguments:
        return outputs.script(call.arguments["cell_id"])
    if call.tool == "write_stdin":
        return outputs.process(call.arguments.get("session_id"))
    if call.tool == "exec" and "write_stdin" in call.input:
        script = read_script(call.argument("input"))
        if set(script.tools) == {"write_stdin"}:
            return outputs.process(script.arguments.get("session_id"))
    return None


def _exit_code(result: Result) -> int | None:
    exit_code: int | None = json_object(result.extras or "").get("exit_code")
    return exit_code


def _may_be_running(call: Call, pieces: list[Result]) -> bool:
    """A script that prints only the output does not show it, except by the time that it waited."""
    if pieces[-1].status == outputs.RUNNING:
        return True
    if any((piece.task_id or "").startswith(outputs.process("")) for piece in pieces):
        return True
    if call.tool != "exec":
        return False
    script = read_script(call.argument("input"))
    wait_ms = script.arguments.get("yield_time_ms", "")
    wait = timedelta(milliseconds=int(wait_ms[:9]) if wait_ms.isdecimal() else _DEFAULT_WAIT_MS)
    return bool(script.commands) and pieces[-1].logged_at - call.logged_at >= wait


def failure(result: Result) -> Answer:
    """The answer to a call that the client did not carry out, or broke off."""
    text, at = result.text or "", result.logged_at
    if denial := GUARDIAN_DENIAL.search(text):
        return Answer(AnswerState.BLOCKED, denial[1], at)
    if block := HOOK_BLOCK.match(text):
        return Answer(AnswerState.BLOCKED, block[2], at)
    if "rejected by user" in text:
        return Answer(AnswerState.DENIED, "", at)
    is_stopped = text.startswith(("aborted", "failed to parse")) or "Rejected(" in text
    return Answer(AnswerState.CANCELLED if is_stopped else AnswerState.FAILED, text, at)
