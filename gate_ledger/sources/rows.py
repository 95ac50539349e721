"""Collects the facts of some lines, once each, by the same precedence as the ledger."""

import zlib
from datetime import datetime
from typing import TypeVar

from gate_ledger.records.facts import (
    MERGED_BY_MAXIMUM,
    Call,
    Fact,
    Message,
    Response,
    Result,
    Session,
    Setting,
    assemble,
)

F = TypeVar("F", bound=Fact)
T = TypeVar("T", Call, Result, Message)


class Rows:
    is_stored = True  # or else the guard reads them, and is spared what only the ledger needs

    def __init__(self) -> None:
        self.calls: dict[str, Call] = {}
        self.results: dict[str, Result] = {}
        self.messages: dict[str, Message] = {}
        self.responses: dict[str, Response] = {}
        self.settings: dict[tuple[str, str, str], Setting] = {}

    def add_call(self, call: Call) -> None:
        self._add(self.calls, call.tool_use_id, call)

    def add_result(self, result: Result) -> None:
        self._add(self.results, result.tool_use_id, result)

    def add_message(self, message: Message) -> None:
        self._add(self.messages, message.message_key, message)

    def _add(self, facts: dict[str, T], key: str, fact: T) -> None:
        """A weight serves only to choose between copies, here or in the ledger."""
        if self.is_stored:
            weigh(fact)
        elif key in facts:
            weigh(fact)
            weigh(facts[key])
        _keep(facts, key, fact)

    def add_response(self, new: Response) -> None:
        old = self.responses.setdefault(new.message_id, new)
        if old is not new:
            kept = _keep(self.responses, new.message_id, new)
            for name in MERGED_BY_MAXIMUM:
                first, second = getattr(old, name), getattr(new, name)
                if first != second:
                    setattr(kept, name, max(v for v in (first, second) if v is not None))

    def add_setting(self, session_id: str, name: str, value: str, at: datetime | None) -> None:
        setting = self.settings.get((session_id, name, value))
        if setting is None:
            self.settings[session_id, name, value] = Setting(session_id, name, value, at, at)
        elif at is not None:
            if setting.first_at is None or at < setting.first_at:
                setting.first_at = at
            if setting.last_at is None or at > setting.last_at:
                setting.last_at = at

    def sessions(self) -> list[Session]:
        return assemble(*(facts.values() for facts in vars(self).values()))

    def wants_result(self, tool_use_id: str) -> bool:
        """Only a short cut: text that passes here is dropped when its call reaches the ledger."""
        call = self.calls.get(tool_use_id)
        return call is None or call.keeps_result


def _keep(facts: dict[str, F], key: str, fact: F) -> F:
    old = facts.setdefault(key, fact)
    if old is not fact and fact.precedence < old.precedence:
        facts[key] = fact
    return facts[key]


def weigh(fact: Call | Result | Message) -> None:
    """Sets its weight: the length of its text, then a checksum of what copies can differ in."""
    marks: tuple[object, ...]
    if isinstance(fact, Call):
        text, marks = fact.input, (fact.tool, fact.message_id)
    elif isinstance(fact, Result):
        text = (fact.text or "") + (fact.extras or "")
        marks = (fact.is_error, fact.status, fact.task_id, fact.denial)
    else:
        text = fact.text + (fact.extras or "")
        marks = (fact.kind.value, fact.name, fact.ref, fact.status, fact.detail)
    fact.weight = len(text) << 32 | zlib.crc32(text.encode(), zlib.crc32(repr(marks).encode()))
