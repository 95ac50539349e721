"""Splits a session into arcs: the work that each human request starts."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from gate_ledger.languages import cue
from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Arc
from gate_ledger.records.facts import UNDATED, Fact, HookStatus, Kind, Message, Session
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState, ArcType
from gate_ledger.text.patterns import pattern

# A longer silence is a break, or a wait for a permission, and not work.
LONGEST_PAUSE = timedelta(minutes=30)
_TYPE_UNDER_MINUTES = {15: ArcType.QUICK, 60: ArcType.BUILD, 240: ArcType.FEATURE}
_LONGEST_FOLLOW_UP = 120
_ASIDES = (Kind.HOOK, Kind.HOOK_FEEDBACK, Kind.OUTPUT, Kind.AGENT)  # no part of the conversation
_FOLLOW_UP = pattern(
    r"(?:(?:please|now|and|then),? )?"
    r"(?:y(?:es|ep|eah)?|no(?:pe)?|ok(?:ay)?|sure|good|great|thanks|lgtm|approved|agreed|done"
    r"|go(?: on| ahead| for it|$)|continue|proceed|carry on|keep going|next$|retry|try again"
    r"|(?:sounds|looks) good|option \w|\d{1,2}$|commit|push"
    r"|(?:do|fix|address|apply|ship|implement) (?:it|that|them|this|these|those|all|both)"
    r"|(?:fix|address|apply) the (?:review(?:er's)? )?(?:findings?|feedback))\b"
    rf"|{cue('carries_on')}",
    "Yes, go ahead",
    re.I,
)
# In "Thanks. Now add an export", only what comes after this says whether the work is new.
_TURN = pattern(
    r"\A(?:(?:ok(?:ay)?|good|great|thanks|done)\W{1,3}){1,2}(?:now|next)\W{1,3}",
    "Thanks. Now add an export",
    re.I,
)


class Arcs:
    def __init__(self, session: Session, actions: Sequence[Action]) -> None:
        self._session = session
        self._actions = actions
        self._starts = _starts(session)
        self._spawns = [action for action in actions if action.kind is ActionKind.DELEGATE]
        self._logged_agents = {call.agent_id for call in session.calls} - {None}
        # A subagent can still be at work when the next request comes.
        self._by_agent: dict[str | None, int] = {}
        for spawn in self._spawns:
            if spawn.worker:
                self._by_agent.setdefault(
                    spawn.worker, self._index(spawn.agent_id, spawn.started_at)
                )

    def id_at(self, agent_id: str | None, moment: datetime) -> str:
        return self._id(self._index(agent_id, moment))

    def all(self) -> list[Arc]:
        session, moments = self._session, defaultdict(list)
        messages = filter(_marks_work, session.messages)
        facts: list[Fact] = [*session.calls, *session.results.values(), *messages]
        for fact in facts:
            moments[self._index(fact.agent_id, fact.logged_at)].append(fact.logged_at)
        spawns = defaultdict(list)
        for spawn in self._spawns:
            if spawn.answer.state is not AnswerState.FAILED or spawn.worker:
                spawns[self._index(spawn.agent_id, spawn.started_at)].append(spawn)
        waits, workers = self._ends_of_waits(), defaultdict(set)
        for call in session.calls:
            if call.agent_id is not None:
                workers[self._index(call.agent_id, call.logged_at)].add(call.agent_id)
        arcs = []
        for index, times in sorted(moments.items()):
            agents = max(len(spawns[index]), len(workers[index]))
            dated = sorted(time for time in times if time != UNDATED)
            minutes = _active_minutes(dated, waits, self._unseen_work(spawns[index]))
            started_at = dated[0] if dated else UNDATED
            kind = _type(agents, minutes)
            arcs.append(Arc(self._id(index), session.session_id, kind, agents, minutes, started_at))
        return arcs

    def _index(self, agent_id: str | None, moment: datetime) -> int:
        return self._by_agent.get(agent_id, bisect_right(self._starts, moment))

    def _id(self, index: int) -> str:
        return digest(self._session.session_id, "arc", str(index))

    def _ends_of_waits(self) -> set[datetime]:
        """The moments at which a person spoke; the time just before them was theirs."""
        answered = {a.returned_at for a in self._actions if a.waits_for_person and a.returned_at}
        return answered | {prompt.logged_at for prompt in self._session.of_kind(Kind.PROMPT)}

    def _unseen_work(self, spawns: list[Action]) -> list[tuple[datetime, datetime]]:
        """The spans of subagents whose own records are missing, so that they look like silence."""
        return [
            (spawn.started_at, spawn.answer.answered_at)
            for spawn in spawns
            if spawn.answer.answered_at and spawn.answer.agent_id not in self._logged_agents
        ]


def _marks_work(message: Message) -> bool:
    """A command's output and a late hook come in the person's time. A description has no time."""
    is_late_hook = message.status in (HookStatus.BACKGROUND, HookStatus.CANCELLED)
    return message.kind not in (Kind.OUTPUT, Kind.AGENT) and not is_late_hook


def _starts(session: Session) -> list[datetime]:
    """When each arc but the first begins."""
    main = [m for m in session.messages if m.agent_id is None and m.kind not in _ASIDES]
    work = [response.logged_at for response in session.responses if response.agent_id is None]
    prompts = [m.logged_at for m in main if m.kind in (Kind.PROMPT, Kind.PLAN)] + [datetime.max]
    starts = []
    for before, message in pairwise(main):
        if message.kind in (Kind.PROMPT, Kind.PLAN) and not _follows_up(message, before):
            until = prompts[bisect_right(prompts, message.logged_at)]
            done_before, done_by_then = (bisect_right(work, t) for t in (message.logged_at, until))
            # A local command such as /model starts no work.
            if done_before and (done_by_then > done_before or not message.name):
                starts.append(message.logged_at)
    return starts


def _follows_up(prompt: Message, before: Message) -> bool:
    text = _TURN.sub("", prompt.text.strip().rstrip(".!"))
    if prompt.name or len(text) > _LONGEST_FOLLOW_UP:
        return False
    was_asked = before.kind is Kind.ASSISTANT and before.text.rstrip().endswith(("?", "？"))
    return was_asked or before.kind is Kind.INTERRUPT or bool(_FOLLOW_UP.match(text))


def _active_minutes(
    moments: list[datetime], waits: set[datetime], unseen: list[tuple[datetime, datetime]]
) -> float:
    active = timedelta()
    for start, end in pairwise(moments):
        is_work = end - start <= LONGEST_PAUSE and end not in waits
        if is_work or any(first <= start and end <= last for first, last in unseen):
            active += end - start
    return active / timedelta(minutes=1)


def _type(agents: int, minutes: float) -> ArcType:
    if not agents:
        return ArcType.INTERACTIVE
    return next(
        (kind for top, kind in _TYPE_UNDER_MINUTES.items() if minutes < top), ArcType.RELEASE
    )
