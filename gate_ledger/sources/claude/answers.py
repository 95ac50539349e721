"""Follows each call to its final answer, however late and by whatever route that arrives."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cached_property

from msgspec.structs import replace

from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Kind, Message, Result, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude import framing
from gate_ledger.sources.claude.plans import Plans
from gate_ledger.sources.claude.task_files import with_output
from gate_ledger.sources.claude.tools import PLAN_TOOLS, SHELL_TOOLS, SUBAGENT_TOOLS
from gate_ledger.sources.claude.transcripts import (
    Transcripts,
    is_sign_off,
    is_waiting,
    longest,
    summarised_report,
    teammate_report,
)
from gate_ledger.sources.timeline import since
from gate_ledger.text.patterns import compile_lazily

_OUTPUT_TOOLS = {"TaskOutput", "BashOutput", "AgentOutputTool", "AgentOutput"}
_OUTPUT_FILE = compile_lazily(r"tasks[/\\]([\w-]{1,100})\.output")
_EXIT_CODE = compile_lazily(r"exit code (\d{1,4})")
_STATE_BY_STATUS = {
    "completed": AnswerState.ANSWERED,
    "failed": AnswerState.FAILED,
    "killed": AnswerState.CANCELLED,
    "stopped": AnswerState.CANCELLED,
}
_PENDING = Answer(AnswerState.PENDING)


class Answers:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._transcripts = Transcripts(session)
        self.plans = Plans(session)

    def to(self, call: Call) -> Answer:
        result = self._session.results.get(call.tool_use_id)
        answer = framing.refusal(result) if result else None
        if call.tool in PLAN_TOOLS:
            return self.plans.answer(call, answer or (_as_given(result) if result else _PENDING))
        if answer:
            return answer
        if call.tool in SUBAGENT_TOOLS or call.tool == "SendMessage":
            return self._with_usage(self._from_agent(call, result), call, result)
        if result is None:
            return _PENDING
        if framing.is_receipt(result):
            return self._from_task(call, framing.task_id_of(result))
        if call.tool in SHELL_TOOLS:
            return framing.command_answer(result, call.logged_at)
        return _as_given(result)

    def of_agent(self, agent_id: str) -> Answer:
        """The first report of a subagent or teammate."""
        first = _earliest(self._reports(agent_id, datetime.min))
        return self._completed(first, agent_id, datetime.min)

    def of_finder(self, agent_id: str) -> Answer:
        """Its first finished report, since one that was cut off can be resumed."""
        times = (notice.logged_at for notice in self._late[agent_id])
        reports = (report for at in times for report in self._notified(agent_id, at))
        finished = (report for report in reports if report.state is AnswerState.ANSWERED)
        return replace(_earliest(report for report in finished if report.text), agent_id=agent_id)

    def after_waiting(self, answer: Answer, agent_id: str | None) -> Answer:
        """An agent that only says that it waits has not answered, unless it reports later."""
        while is_waiting(answer):
            after = (answer.answered_at or datetime.min) + timedelta(microseconds=1)
            reports = self._reports(agent_id, after) if agent_id else ()
            later = _earliest([*reports, *self._transcripts.endings(agent_id, after)])
            answer = later if later.text else replace(answer, state=AnswerState.PENDING)
        return replace(answer, agent_id=agent_id)

    def of_workflow_agent(self, agent_id: str) -> Answer:
        """Its structured output or its last words, since only the script is told of them."""
        endings = self._transcripts.endings(agent_id, datetime.min)
        structured = [ending for ending in endings if ending.text.startswith("{")]
        if structured:
            return replace(structured[-1], agent_id=agent_id)
        return self._completed(endings[-1] if endings else _PENDING, agent_id, datetime.min)

    def agent_of(self, call: Call) -> str | None:
        """The subagent or teammate that a call started or wrote to."""
        result = self._session.results.get(call.tool_use_id)
        if call.tool == "SendMessage":
            name = call.argument("to", "recipient").partition("@")[0]
            return self._agents_by_name.get(name, name) or None
        if result and framing.starts_teammate(result):
            return call.argument("name") or None
        linked = self._agents_by_call.get(call.tool_use_id) or call.argument("resume")
        return (framing.task_id_of(result) if result else None) or linked or None

    def _with_usage(self, answer: Answer, call: Call, result: Result | None) -> Answer:
        """The answer with what the client said of the subagent's time, tokens and model."""
        notices = [*self._late[call.tool_use_id], *self._late[answer.agent_id]]
        facts = [result, *(m for m in notices if m.logged_at == answer.answered_at)]
        told = {k: v for fact in facts if fact for k, v in json.loads(fact.extras or "{}").items()}
        model = told.get("model") or call.argument("model")
        return replace(
            answer,
            duration_ms=told.get("duration_ms"),
            tokens=told.get("tokens"),
            model=model.removesuffix("[1m]") if model not in ("", "inherit") else None,
        )

    def _from_agent(self, call: Call, result: Result | None) -> Answer:
        agent_id = self.agent_of(call)
        if result and result.is_error:
            return replace(_as_given(result), agent_id=agent_id)
        direct = result and call.tool != "SendMessage" and not framing.is_receipt(result)
        if result and direct:
            handed = self._handbacks(agent_id, call.logged_at, until=result.logged_at)
            return self._completed(
                next(handed, None) or _as_given(result), agent_id, call.logged_at
            )
        notified = self._notified(call.tool_use_id, call.logged_at)
        reports = self._reports(agent_id, call.logged_at) if agent_id else ()
        answer = _earliest([*notified, *reports])
        if not answer.text and answer.state in (AnswerState.PENDING, AnswerState.ANSWERED):
            sender = self._agents_by_call.get(call.tool_use_id) or agent_id
            sent = self._sent_report(sender, call.logged_at)
            notices = since(self._late[agent_id], call.logged_at)
            answer = sent or summarised_report(notices, call.logged_at) or answer
        return self._completed(answer, agent_id, call.logged_at)

    def _completed(self, answer: Answer, agent_id: str | None, after: datetime) -> Answer:
        """The report in the agent's own file, where the parent got none or only a sign-off.

        A hook that restarts an agent leaves the parent with only the reply to that hook.
        """
        if answer.state is AnswerState.PENDING:
            answer = self._transcripts.report(agent_id, after) or answer
        elif (
            answer.state is AnswerState.ANSWERED and answer.answered_at and is_sign_off(answer.text)
        ):
            report = longest(self._transcripts.endings(agent_id, after, answer.answered_at))
            if report and not is_sign_off(report.text):
                answer = replace(answer, text=report.text)
        return self.after_waiting(answer, agent_id)

    def _sent_report(self, agent_id: str | None, after: datetime) -> Answer | None:
        """A report that never reached the parent's log is still in the call that sent it."""
        senders = [agent_id, *self._transcripts.files_of(agent_id)] if agent_id else []
        return longest(
            Answer(AnswerState.ANSWERED, text, call.logged_at)
            for sender in senders
            for call in since(self._sent["SendMessage", sender], after)
            if (text := call.argument("message", "content"))
        )

    def _reports(self, agent_id: str, after: datetime) -> Iterator[Answer]:
        yield from self._handbacks(agent_id, after)
        yield from self._notified(agent_id, after)
        yield from self._polled(agent_id, after)
        yield from self._peer_reports(agent_id, after)

    def _handbacks(
        self, agent_id: str | None, after: datetime, until: datetime = datetime.max
    ) -> Iterator[Answer]:
        call = next(since(self._sent["SubagentHandback", agent_id], after), None)
        if call and call.logged_at <= until:
            yield Answer(AnswerState.ANSWERED, call.argument("message"), call.logged_at)

    def _peer_reports(self, name: str, after: datetime) -> Iterator[Answer]:
        sent = (message for message in since(self._late[name], after) if message.kind is Kind.PEER)
        if report := teammate_report(name, sent, after, self._transcripts):
            yield report

    def _notified(self, key: str | None, after: datetime) -> Iterator[Answer]:
        for message in since(self._late[key], after) if key else ():
            summary, state = message.detail or "", _STATE_BY_STATUS.get(message.status or "")
            interim = summary.endswith("is waiting on its own background work")
            if state and not interim:
                text = framing.report(framing.unescaped(message.text))
                text = text if state is AnswerState.ANSWERED else text or framing.unescaped(summary)
                code = _EXIT_CODE.search(summary[-60:])
                yield Answer(state, text, message.logged_at, int(code[1]) if code else None)
                if text:
                    return

    def _polled(self, task_id: str | None, after: datetime) -> Iterator[Answer]:
        """Polls of a running command each give a part, so the parts are joined."""
        parts: list[str] = []
        for call, result in self._reads[task_id]:
            if call.tool in _OUTPUT_TOOLS and call.logged_at >= after:
                status, code, output = framing.task_output(result.text or "")
                if call.tool != "BashOutput":
                    parts.clear()
                parts.append(framing.report(output))
                if state := _STATE_BY_STATUS.get(status or ""):
                    yield Answer(state, "\n".join(parts), result.logged_at, code)

    def _from_task(self, call: Call, task_id: str | None) -> Answer:
        after = call.logged_at
        ends = [*self._notified(call.tool_use_id, after), *self._notified(task_id, after)]
        answer = _earliest([*self._polled(task_id, after), *ends])
        if call.tool not in SHELL_TOOLS:
            return answer
        lacks_output = answer in (*ends, _PENDING) and answer.state is not AnswerState.CANCELLED
        if answer.state is AnswerState.FAILED and answer.exit_code is not None:
            answer = replace(answer, state=AnswerState.ANSWERED)
        reads = [read for read in self._reads[task_id] if read[0].tool not in _OUTPUT_TOOLS]
        if reads and lacks_output:
            return with_output(answer, reads)
        return replace(answer, is_excerpt=lacks_output)

    @cached_property
    def _late(self) -> dict[str | None, list[Message]]:
        """Notifications and peers' messages, by task, call and sender."""
        late = defaultdict(list)
        for message in self._session.of_kind(Kind.NOTIFICATION, Kind.PEER):
            for key in {message.name, message.ref} - {None}:
                late[key].append(message)
        return late

    @cached_property
    def _reads(self) -> dict[str | None, list[tuple[Call, Result]]]:
        """Calls that read a task's output, by task."""
        reads: dict[str | None, list[tuple[Call, Result]]] = defaultdict(list)
        for call in self._session.calls:
            result = self._session.results.get(call.tool_use_id)
            if result is None or result.is_error:
                continue
            if call.tool in _OUTPUT_TOOLS:
                task_id = call.argument("task_id", "bash_id", "agentId", "shell_id")
                reads[task_id].append((call, result))
            elif ".output" in call.input and (
                file := _OUTPUT_FILE.search(call.argument("file_path", "command"))
            ):
                reads[file[1]].append((call, result))
        return reads

    @cached_property
    def _sent(self) -> dict[tuple[str, str | None], list[Call]]:
        """Calls that can carry a report, by tool and sender."""
        sent = defaultdict(list)
        for call in self._session.calls:
            if call.tool in ("SubagentHandback", "SendMessage"):
                sent[call.tool, call.agent_id].append(call)
        return sent

    @cached_property
    def _agents_by_call(self) -> dict[str | None, str | None]:
        return {link.ref: link.name for link in self._session.of_kind(Kind.SPAWN)}

    @cached_property
    def _agents_by_name(self) -> dict[str, str | None]:
        spawns = (call for call in self._session.calls if call.tool in SUBAGENT_TOOLS)
        return {name: self.agent_of(call) for call in spawns if (name := call.argument("name"))}


def _as_given(result: Result) -> Answer:
    state = AnswerState.FAILED if result.is_error else AnswerState.ANSWERED
    return Answer(state, framing.report(result.text or ""), result.logged_at)


def _earliest(answers: Iterable[Answer]) -> Answer:
    """Of several routes to one answer, the first that carries its text."""
    return min(answers, key=lambda a: (not a.text, a.answered_at), default=_PENDING)
