"""Skills, slash commands and workflows, which run in the agent's own turn or in subagents."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property, partial
from itertools import islice

from msgspec.structs import replace

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Kind, Message, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude.answers import Answers
from gate_ledger.sources.claude.tools import GENERAL_AGENTS
from gate_ledger.sources.claude.transcripts import is_waiting

_ENDING_A_TURN = (Kind.PROMPT, Kind.INSTRUCTION, Kind.INTERRUPT)


class Skills:
    def __init__(self, session: Session, answers: Answers) -> None:
        self._session = session
        self._answers = answers
        self._followed: set[str] = set()  # forks that have an action

    def describe_call(self, action: Action, call: Call) -> None:
        """Fills in the action of a skill that the agent called."""
        action.kind, action.name = ActionKind.SKILL, call.argument("skill", "command").lstrip("/")
        action.title = call.argument("args")
        action.request = f"/{action.name} {action.title}".strip()
        self._follow(action)
        action.find_answer = partial(self._answer_to_call, call, action.worker, action.find_answer)

    def typed(self) -> Iterator[Action]:
        """An action for each slash command that the person typed."""
        for prompt in self._session.of_kind(Kind.PROMPT):
            if prompt.name:
                skill = prompt.name.lstrip("/")
                action = _typed(prompt, skill, prompt.text)
                self._follow(action)
                yield action
        # The launch of a fork in the background can be the only record of its command.
        for spawn in self._spawns:
            if spawn.detail and spawn.name and spawn.name not in self._followed:
                action = _typed(spawn, spawn.detail, "")
                action.worker, action.turn_ends_at = spawn.name, spawn.logged_at
                action.find_answer = partial(self._answers.of_agent, spawn.name)
                yield action

    def _follow(self, action: Action) -> None:
        """Sets when its turn ended, the fork that it ran in, and where its answer is."""
        last, action.turn_ends_at = self._end_of_turn(action)
        action.worker = self._fork(action)
        if action.worker:
            self._followed.add(action.worker)
            action.find_answer = partial(self._answers.of_agent, action.worker)
        else:
            action.find_answer = partial(_as_answer, last)

    def _end_of_turn(self, action: Action) -> tuple[Message | None, datetime]:
        """The agent's last words or its interruption, and when it was given something else."""
        talk, last = self._talk[action.agent_id], None
        start = bisect_right(talk, action.started_at, key=lambda message: message.logged_at)
        for message in islice(talk, start, None):
            # A fork's report is the command's output, but the agent's own words come first.
            is_report = message.kind is Kind.OUTPUT and last is None
            if is_report or message.kind in (Kind.ASSISTANT, Kind.INTERRUPT):
                last = message
            if message.kind in _ENDING_A_TURN:
                return last, message.logged_at
        return last, datetime.max

    def _fork(self, action: Action) -> str | None:
        result = self._session.results.get(action.action_id)
        if result and result.task_id:
            return result.task_id
        for spawn in self._spawns:
            if action.tool_use_id and spawn.ref == action.tool_use_id:
                return spawn.name
            is_same_skill = _without_plugin(spawn.detail or "") == _without_plugin(action.name)
            if is_same_skill and action.started_at <= spawn.logged_at < action.turn_ends_at:
                return spawn.name
        return None

    def _answer_to_call(
        self, call: Call, fork: str | None, find_later: Callable[[], Answer]
    ) -> Answer:
        answer = self._answers.to(call)
        is_receipt = answer.text.startswith("Launching skill") or not answer.text
        result = self._session.results.get(call.tool_use_id)
        is_running = answer.state is AnswerState.PENDING and result and result.task_id
        if is_running or (answer.state is AnswerState.ANSWERED and is_receipt):
            return find_later()
        return self._answers.after_waiting(answer, fork) if is_waiting(answer) else answer

    @cached_property
    def _talk(self) -> dict[str | None, list[Message]]:
        talk = defaultdict(list)
        for message in self._session.of_kind(Kind.ASSISTANT, Kind.OUTPUT, *_ENDING_A_TURN):
            talk[message.agent_id].append(message)
        return talk

    @cached_property
    def _spawns(self) -> list[Message]:
        return self._session.of_kind(Kind.SPAWN)


def _typed(record: Message, skill: str, line: str) -> Action:
    return Action(
        action_id=record.message_key,
        tool_use_id=None,
        kind=ActionKind.SKILL,
        agent_id=record.agent_id,
        started_at=record.logged_at,
        find_answer=partial(Answer, AnswerState.PENDING),
        name=skill,
        request=line or f"/{skill}",
    )


def _without_plugin(skill: str) -> str:
    return skill.rpartition(":")[2]


def _as_answer(last: Message | None) -> Answer:
    if last is None:
        return Answer(AnswerState.PENDING)
    if last.kind is Kind.INTERRUPT:
        return Answer(AnswerState.CANCELLED, answered_at=last.logged_at)
    state = AnswerState.FAILED if last.status == "error" else AnswerState.ANSWERED
    answer = Answer(state, last.text, last.logged_at)
    return replace(answer, state=AnswerState.PENDING) if is_waiting(answer) else answer


def workflow_agents(session: Session, answers: Answers) -> Iterator[Action]:
    """An action for each, dated by its first instruction."""
    instructions: dict[str | None, Message] = {}
    for instruction in session.of_kind(Kind.INSTRUCTION):
        instructions.setdefault(instruction.agent_id, instruction)
    for agent in session.of_kind(Kind.AGENT):
        if agent.ref and agent.agent_id and (first := instructions.get(agent.agent_id)):
            yield Action(
                action_id=agent.message_key,
                tool_use_id=None,
                kind=ActionKind.DELEGATE,
                agent_id=None,
                started_at=first.logged_at,
                find_answer=partial(answers.of_workflow_agent, agent.agent_id),
                name=agent.detail or "",
                title=agent.text.replace(":", " "),  # a label, such as "review:security"
                request=first.text,
                is_general=(agent.detail or "") in GENERAL_AGENTS,
                worker=agent.agent_id,
            )
