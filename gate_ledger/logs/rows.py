"""Collects the facts of some lines, once each, by the same precedence as the ledger."""

import zlib
from datetime import datetime
from typing import TypeVar

from gate_ledger.facts import Call, Fact, Message, Response, Result, Session, Setting, assemble

F = TypeVar("F", bound=Fact)


class Rows:
    def __init__(self) -> None:
        self.calls: dict[str, Call] = {}
        self.results: dict[str, Result] = {}
        self.messages: dict[str, Message] = {}
        self.responses: dict[str, Response] = {}
        self.settings: dict[tuple[str, str, str], Setting] = {}

    def add_call(self, call: Call) -> None:
        call.weight = _weight(call.input, call.tool, call.message_id)
        _keep(self.calls, call.tool_use_id, call)

    def add_result(self, result: Result) -> None:
        marks = (result.is_error, result.status, result.task_id, result.denial)
        result.weight = _weight(result.text or "", *marks)
        _keep(self.results, result.tool_use_id, result)

    def add_message(self, message: Message) -> None:
        marks = (message.kind.value, message.name, message.ref, message.status, message.detail)
        message.weight = _weight(message.text, *marks)
        _keep(self.messages, message.message_key, message)

    def add_response(self, new: Response) -> None:
        old = self.responses.setdefault(new.message_id, new)
        if old is not new:
            kept = _keep(self.responses, new.message_id, new)
            kept.input_tokens = max(old.input_tokens, new.input_tokens)
            kept.output_tokens = max(old.output_tokens, new.output_tokens)
            kept.cache_read_tokens = max(old.cache_read_tokens, new.cache_read_tokens)
            kept.cache_write_tokens = max(old.cache_write_tokens, new.cache_write_tokens)
            kept.complete = old.complete or new.complete
            kept.model = max(old.model or "", new.model or "") or None
            kept.effort = max(old.effort or "", new.effort or "") or None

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


def _weight(text: str, *marks: object) -> int:
    return len(text) << 32 | zlib.crc32(text.encode(), zlib.crc32(repr(marks).encode()))
