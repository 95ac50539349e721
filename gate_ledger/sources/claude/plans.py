"""A plan's text, and what the person made of it."""

from bisect import bisect_right
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Kind, Message, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude.tools import EDIT_TOOLS, PLAN_TOOLS
from gate_ledger.sources.plan_replies import is_feedback
from gate_ledger.sources.timeline import TIME, since
from gate_ledger.text.patterns import compile_lazily

_COMMAND = compile_lazily(r"/([\w:-]{1,200})(?:\s|$)")
_STARTS_AFRESH = ("clear", "new", "reset")
_FILLER = "No response requested."  # the client writes this in the agent's name


class Plans:
    def __init__(self, session: Session) -> None:
        self._session = session

    def text(self, call: Call) -> str:
        """Newer clients leave the input empty, and keep the plan in a file that the agent wrote."""
        result = self._session.results.get(call.tool_use_id)
        approved = (
            ((result and result.text) or "").partition("## Approved Plan")[2].partition("\n")[2]
        )
        written = bisect_right(self._files, call.logged_at, key=TIME)
        latest = self._files[written - 1].argument("content") if written else ""
        return call.argument("plan") or approved or latest

    def answer(self, call: Call, given: Answer) -> Answer:
        """What the person meant, where `given` is what the call itself returned."""
        if given.state is AnswerState.ANSWERED:
            return replace(given, text=given.text.partition("\n")[0])
        if given.state is AnswerState.BLOCKED or (given.state is AnswerState.DENIED and given.text):
            return given
        # "Approve and clear context" is logged as a bare rejection.
        if self._was_handed_over(call):
            text = "The same plan was handed to a new session to implement."
            return Answer(AnswerState.ANSWERED, text, given.answered_at)
        by_person = given.state is AnswerState.DENIED or given.text.startswith("[Request interr")
        reply = self._next_prompt(call) if by_person and call.agent_id is None else None
        if reply and is_feedback(reply.text):
            return Answer(AnswerState.DENIED, reply.text, reply.logged_at)
        return given

    def _next_prompt(self, call: Call) -> Message | None:
        """What the person typed next, past local commands, unless the work had moved on."""
        moves = (move for move in since(self._moves, call.logged_at) if move is not call)
        moved_at = next(map(TIME, moves), datetime.max)
        follows_command = False
        for message in since(self._talk, self._session.results[call.tool_use_id].logged_at):
            if message.logged_at > moved_at or message.kind is Kind.PLAN:
                return None
            if message.kind is Kind.ASSISTANT:
                # The agent answers a skill, but never a local command.
                if follows_command and message.text != _FILLER:
                    return None
            elif command := _COMMAND.match(message.text):
                if command[1] in _STARTS_AFRESH:
                    return None
                follows_command = True
            else:
                return message
        return None

    def _was_handed_over(self, call: Call) -> bool:
        """A hand-over belongs to the last call with its text, or else to the session's last."""
        last_at = self._last_times
        projects = {s.value for s in self._session.settings if s.name == "project"}
        return any(
            (plan.ref == call.plan_digest and call.logged_at == last_at.get(plan.ref))
            or (plan.name == call.session_id and call.logged_at == self._calls[-1].logged_at)
            for plan in self._session.handovers
            # Another project's plan can have the same text.
            if plan.name == call.session_id or plan.detail is None or plan.detail in projects
        )

    @cached_property
    def _talk(self) -> list[Message]:
        talk = self._session.of_kind(Kind.PROMPT, Kind.ASSISTANT, Kind.PLAN)
        return [message for message in talk if message.agent_id is None]

    @cached_property
    def _moves(self) -> list[Call]:
        """The main agent's plans and edits."""
        tools = PLAN_TOOLS | EDIT_TOOLS
        return [c for c in self._session.calls if c.tool in tools and c.agent_id is None]

    @cached_property
    def _calls(self) -> list[Call]:
        return [call for call in self._session.calls if call.tool in PLAN_TOOLS]

    @cached_property
    def _last_times(self) -> dict[str | None, datetime]:
        return {call.plan_digest: call.logged_at for call in self._calls}

    @cached_property
    def _files(self) -> list[Call]:
        return [
            call
            for call in self._session.calls
            if call.tool == "Write" and "/plans/" in call.argument("file_path").replace("\\", "/")
        ]
