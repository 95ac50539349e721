"""Some facts of one session, as they travel between executors."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from gate_ledger.derive.groups import POINTING
from gate_ledger.records.facts import Call, Kind, Message, Response, Result, Setting
from gate_ledger.sources.rows import Rows
from gate_ledger.store import tables


class Facts(msgspec.Struct):
    calls: list[Call] = []
    results: list[Result] = []
    messages: list[Message] = []
    responses: list[Response] = []
    settings: list[Setting] = []

    def add_to(self, rows: Rows) -> None:
        for call in self.calls:
            rows.add_call(call)
        for result in self.results:
            rows.add_result(result)
        for message in self.messages:
            rows.add_message(message)
        for response in self.responses:
            rows.add_response(response)
        for setting in self.settings:
            for at in (setting.first_at, setting.last_at):
                rows.add_setting(setting.session_id, setting.name, setting.value, at)


class Piece(NamedTuple):
    session_id: str
    ids: set[str]  # a session that has one of these too must be labelled together with this one
    encoded: bytes

    def facts(self) -> Facts:
        return msgspec.msgpack.decode(self.encoded, type=Facts)


def take_pieces(rows: Rows) -> Iterator[Piece]:
    """Empties the rows."""
    sessions: dict[str, Facts] = defaultdict(Facts)
    for table in tables.FACTS:
        for row in getattr(rows, table).values():
            getattr(sessions[row.session_id], table).append(row)
        getattr(rows, table).clear()
    for session_id, facts in sessions.items():
        ids = {session_id, *filter(None, _ids(facts))}
        yield Piece(session_id, ids, msgspec.msgpack.encode(facts))


def _ids(facts: Facts) -> Iterator[str | None]:
    for call in facts.calls:
        yield from (call.tool_use_id, call.plan_digest)
    yield from (result.tool_use_id for result in facts.results)
    yield from (response.message_id for response in facts.responses)
    for message in facts.messages:
        yield message.message_key
        if message.kind in POINTING:
            yield message.ref
        if message.kind is Kind.PLAN:
            yield message.name
