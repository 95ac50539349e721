"""Cuts what was said into list items, table rows and sentences, each with its stance."""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import Enum, auto
from functools import cached_property, lru_cache

from msgspec import Struct

from gate_ledger.derive.fates.stances import Stance, stance_of
from gate_ledger.derive.fates.terms import Terms, terms_of
from gate_ledger.records.actions import Action
from gate_ledger.records.vocabulary import AnswerState, Fate
from gate_ledger.text.patterns import compile_lazily

_HEADING = compile_lazily(r"(#{1,6}) |\*\*[^*]{2,120}\*\*[^*]{0,60}$|[^-*|\d].{0,200}[:：]\W{0,2}$")
_ITEM = compile_lazily(r"[-*•|] ?|\d{1,2}[.)] ")
_SENTENCE_END = compile_lazily(r" (?<=[a-z)`*][.!?] ) *(?=[A-Z`*])")  # a literal first, for speed
_CODE = compile_lazily(r"`[^`]{1,200}`")
_TEXT_READ = 12_000
_LINE_READ = 800
_ITEM_READ = 400  # past this, an item has wandered from its subject
_LEAD_IN = 7  # the depth of a line that ends in a colon or is bold: below any heading's
# Briefs, reports and posts repeat each other's lines.
_terms_of = lru_cache(maxsize=4096)(terms_of)
_stance_of = lru_cache(maxsize=4096)(stance_of)


class Voice(Enum):
    AGENT = auto()
    PERSON = auto()
    BRIEF = auto()  # the agent, to another that is to do the work
    WORKER = auto()  # that other, in its reply
    POST = auto()  # the agent, on a pull request or an issue
    COMMIT = auto()
    REVIEWER = auto()  # in a later review


class Speech(Struct, dict=True):
    """One message, brief or commit message. It is cut up only when a finding needs it."""

    at: datetime
    voice: Voice
    text: str
    agent_id: str | None = None
    asked_at: datetime | None = None  # when its speaker was set to work, if not the main agent
    errand: Action | None = None  # of a brief that asks for changes

    @cached_property
    def statements(self) -> list["Statement"]:
        return list(_statements(self))

    @cached_property
    def reply(self) -> list["Statement"]:
        """What the agent that was to make the changes answered."""
        if not self.errand or self.errand.answer.state is not AnswerState.ANSWERED:
            return []
        answer = self.errand.answer
        return Speech(answer.answered_at or self.at, Voice.WORKER, answer.text).statements


class Statement(Struct, dict=True):
    speech: Speech
    text: str
    terms: Terms
    is_item: bool
    headings: list["Statement"]  # those above it, the nearest last

    @cached_property
    def stance(self) -> Stance | None:
        """Its own or its heading's. It is read only when needed, since few are about a finding."""
        if self.own_stance and not self.is_item:
            return self.own_stance
        for heading in reversed(self.headings):
            if over := heading.own_stance:
                over = over._replace(heading=heading.text.strip("#*:： "))
                return _prevailing(self.own_stance, over)
        return self.own_stance

    @cached_property
    def own_stance(self) -> Stance | None:
        return _stance_of(_CODE.sub("`", self.text))


def _statements(speech: Speech) -> Iterator[Statement]:
    outline: dict[int, Statement] = {}  # the headings in force, by depth
    headings: list[Statement] = []
    was_item = False
    for line in _prose_lines(speech.text[:_TEXT_READ]):
        heading, is_item = _heading(line), bool(_ITEM.match(line)) and line[:2] != "**"
        depth = len(heading[1]) if heading and heading[1] else _LEAD_IN
        if heading or (was_item and not is_item):
            outline = {above: text for above, text in outline.items() if above < depth}
            headings = list(outline.values())
        for text in [line[:_ITEM_READ]] if is_item else _sentences(line):
            statement = Statement(speech, text, _terms_of(text), is_item, headings)
            yield statement
        if heading:
            outline[depth] = statement
            headings = list(outline.values())
        was_item = is_item


def _heading(line: str) -> re.Match[str] | None:
    may_be_one = line[0] in "#*" or ":" in line[-3:] or "：" in line[-3:]
    return _HEADING.match(line) if may_be_one else None


def _sentences(line: str) -> list[str]:
    return _SENTENCE_END.sub("\n", line).replace("。", "。\n").splitlines()


def _prevailing(own: Stance | None, over: Stance) -> Stance:
    if not own:
        return over
    # Under "Skipped", a word such as "added" is part of the reason.
    is_reason = own.fate is not Fate.DISPUTED and own.cue != "fixed"
    if over.is_firm and over.fate in (Fate.DEFERRED, Fate.DISPUTED) and is_reason:
        return over
    return own if own.is_firm else over


def _prose_lines(text: str) -> Iterator[str]:
    is_code = False
    for raw in text.splitlines():
        line = raw.strip()[:_LINE_READ]
        if line.startswith("```"):
            is_code = not is_code
        elif line and not is_code:
            yield line
