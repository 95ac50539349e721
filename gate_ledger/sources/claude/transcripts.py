"""Finds a subagent's or a teammate's report, for when the parent was told less."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import pairwise

import msgspec

from gate_ledger.languages import cue
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import UNDATED, Call, Kind, Message, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude import framing
from gate_ledger.sources.claude.records import OpenCamel
from gate_ledger.sources.place import time_of
from gate_ledger.sources.timeline import TIME, since
from gate_ledger.text.patterns import compile_lazily, pattern

_LONGEST_SIGN_OFF = 300
_JUDGES = pattern(
    r"\b(?:approved?|lgtm|looks good|needs.(?:revision|attention|changes|work)|reject(?:ed)?"
    r"|request.changes|changes.requested|(?-i:PASS|FAIL)|no (?:issues|bugs|problems)"
    r"|critical|must be fixed)\b|verdict\W{0,3}:|\w\.\w{1,5}:\d"
    rf"|{cue('approves')}|{cue('rejects')}|{cue('all_clear')}",
    "Approved.",
    re.I,
)
_LONGEST_WAITING = 600
_HELPERS = r"(?:(?:sub)?agents?|finders?|(?:verifi|review)ers?|angles|reviews?|results|reports)"
_WAITS = pattern(
    r"(?:^|[.;!] |\bI(?:['’]m| am|['’]ll| will) )(?:still |now )?"
    r"(?:wait(?:ing)? (?:on|for|until)|await(?:ing)?|standing by for) "
    rf"[^.\n]{{0,60}}\b(?:{_HELPERS}|background|notifications?)\b"
    rf"|\b{_HELPERS} (?:is|are) (?:(?:still|now) (?:running|working)|running in the background)",
    "Waiting on three finder agents.",
    re.I | re.M,
)
_TEAMMATE_ID = compile_lazily(r"a(.+)-[0-9a-f]{16}")
_STARTS_A_TURN = (Kind.INSTRUCTION, Kind.PEER, Kind.HOOK_FEEDBACK, Kind.NOTIFICATION)


def is_sign_off(text: str) -> bool:
    """Whether it is a few words that judge nothing, such as "Done." or "I have sent it."."""
    return len(text) <= _LONGEST_SIGN_OFF and not _JUDGES.search(text)


def is_waiting(answer: Answer) -> bool:
    """Whether it says only that the agent waits for its own helpers."""
    text = answer.text
    is_short = answer.state is AnswerState.ANSWERED and len(text) <= _LONGEST_WAITING
    return is_short and bool(_WAITS.search(text)) and not _JUDGES.search(text)


def longest(answers: Iterable[Answer]) -> Answer | None:
    return max(answers, key=lambda answer: len(answer.text), default=None)


class Transcripts:
    def __init__(self, session: Session) -> None:
        self._session = session

    def report(
        self, agent_id: str | None, after: datetime, until: datetime = datetime.max
    ) -> Answer | None:
        """The agent's first words at the end of a turn that are more than a sign-off."""
        endings = self.endings(agent_id, after, until)
        return next((ending for ending in endings if not is_sign_off(ending.text)), None)

    def endings(
        self, agent_id: str | None, after: datetime, until: datetime = datetime.max
    ) -> list[Answer]:
        """The last words of each turn, and any structured output, by time."""
        return [
            _as_answer(ending)
            for ending in since(self._endings.get(agent_id, []), after, until)
            if agent_id
        ]

    def files_of(self, teammate: str) -> list[str]:
        """The ids under which a teammate wrote. Its side file names no call."""
        return sorted(self._teammates.get(teammate, ()))

    @cached_property
    def _endings(self) -> dict[str | None, list[Call | Message]]:
        messages = self._session.of_kind(Kind.ASSISTANT, Kind.HOOK, *_STARTS_A_TURN)
        facts: list[Call | Message] = [*filter(_marks_turn, messages), *self._session.calls]
        steps = defaultdict(list)
        for fact in sorted(facts, key=TIME):
            if fact.agent_id:
                steps[fact.agent_id].append(fact)
        return {
            agent_id: [
                step
                for step, following in pairwise([*own, None])
                if step and self._ends_turn(step, following)
            ]
            for agent_id, own in steps.items()
        }

    def _ends_turn(self, step: Call | Message, following: Call | Message | None) -> bool:
        if isinstance(step, Call):
            result = self._session.results.get(step.tool_use_id)
            return step.tool == "StructuredOutput" and not (result and result.is_error)
        return step.kind is Kind.ASSISTANT and not isinstance(following, Call)

    @cached_property
    def _teammates(self) -> dict[str | None, set[str]]:
        files = defaultdict(set)
        for message in self._session.of_kind(Kind.AGENT, Kind.PEER):
            if not message.agent_id:
                continue
            if message.kind is Kind.AGENT:
                # Older side files give a teammate's name as its type.
                files[message.name or message.detail].add(message.agent_id)
            elif named := _TEAMMATE_ID.fullmatch(message.agent_id):
                files[named[1]].add(message.agent_id)
        return files


def _marks_turn(message: Message) -> bool:
    return message.kind is not Kind.HOOK or (message.name or "").endswith("Stop")


def _as_answer(ending: Call | Message) -> Answer:
    if isinstance(ending, Call):
        return Answer(AnswerState.ANSWERED, ending.input, ending.logged_at)
    state = AnswerState.FAILED if ending.status == "error" else AnswerState.ANSWERED
    return Answer(state, ending.text, ending.logged_at)


class _Notice(OpenCamel):
    """A message that the client sent in a teammate's name."""

    type: str
    timestamp: str | None = None
    result: str | None = None
    summary: str | None = None  # of its last message to another teammate
    idle_reason: str | None = None
    failure_reason: str | None = None


def teammate_report(
    name: str, messages: Iterable[Message], after: datetime, transcripts: Transcripts
) -> Answer | None:
    """The report of its first turn that has one. `messages` are those that it sent since."""
    for said, noted, until in _turns(messages, after):
        own = [
            ending
            for file in transcripts.files_of(name)
            for ending in transcripts.endings(file, after, until)
        ]
        sent = longest(said)
        if sent and not is_sign_off(sent.text):
            return sent
        unsent = [a for a in (*own, *noted) if _is_failure(a) or not is_sign_off(a.text)]
        if report := longest(a for a in unsent if not _is_failure(a)) or sent or longest(unsent):
            return report
    return None


def summarised_report(messages: Iterable[Message], after: datetime) -> Answer | None:
    """Of a report to another teammate, the lead sees only a summary, which may give the verdict."""
    for message in messages:
        notice = _notice(message.text)
        if notice and notice.summary and not _is_stale(notice, after):
            summary = notice.summary.partition("] ")[2]  # after "[to name] "
            if not is_sign_off(summary):
                return Answer(AnswerState.ANSWERED, summary, message.logged_at)
    return None


def _is_failure(answer: Answer) -> bool:
    return answer.state is AnswerState.FAILED


def _turns(
    messages: Iterable[Message], after: datetime
) -> Iterator[tuple[list[Answer], list[Answer], datetime]]:
    """For each turn: what the teammate sent, what its idle notice says, and when it ended."""
    said: list[Answer] = []
    for message in messages:
        at, notice = message.logged_at, _notice(message.text)
        if notice is None:
            said.append(Answer(AnswerState.ANSWERED, framing.report(message.text), at))
        elif notice.type == "idle_notification" and not _is_stale(notice, after):
            yield said, list(_told_by(notice, at)), at
            said = []
    yield said, [], datetime.max


def _is_stale(notice: _Notice, after: datetime) -> bool:
    """A notice of an earlier turn can be delivered after the next request."""
    return UNDATED < time_of(notice.timestamp) < after


def _told_by(notice: _Notice, at: datetime) -> Iterator[Answer]:
    if notice.idle_reason == "failed":
        yield Answer(AnswerState.FAILED, notice.failure_reason or "", at)
    elif notice.result:
        yield Answer(AnswerState.ANSWERED, notice.result, at)


def _notice(text: str) -> _Notice | None:
    try:
        return msgspec.json.decode(text, type=_Notice)
    except (msgspec.DecodeError, RecursionError):
        return None
