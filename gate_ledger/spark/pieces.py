"""Facts as they travel between executors, so that related sessions meet in one task.

Sessions are related if they share a fact, as forks do, if one holds the other's answer or plan, or
if one may have started the other. Whatever else joins sessions is left to the views.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec.structs import replace

from gate_ledger.derive.groups import POINTING, Link, group_names
from gate_ledger.derive.matching import possible_pairs
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.records.facts import Call, Kind, Message, Response, Result, Setting
from gate_ledger.sources.registry import launches_in, source_of
from gate_ledger.sources.rows import Rows
from gate_ledger.store import tables

if TYPE_CHECKING:
    from pyspark import RDD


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
    """Some facts of one session."""

    session_id: str
    ids: set[str]  # a session that has one of these too must be derived together with this one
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


def related_together(pieces: "RDD[Piece]", tasks: int) -> "RDD[Piece]":
    links = _sharing_ids(pieces, tasks).distinct().collect()
    # What a session started is read from its facts, so those must first be whole.
    sides = _by_group(pieces, links).groupByKey(tasks).values().flatMap(_launches_and_errands)
    by_day = sides.flatMap(lambda side: [(day, side) for day in _days(side)]).groupByKey(tasks)
    links += by_day.values().flatMap(_starts).distinct().collect()
    return _by_group(pieces, links).partitionBy(tasks).values()


def _sharing_ids(pieces: "RDD[Piece]", tasks: int) -> "RDD[Link]":
    holders = pieces.flatMap(lambda piece: ((id_, {piece.session_id}) for id_ in piece.ids))
    sessions = holders.reduceByKey(operator.or_, tasks).values()
    return sessions.filter(lambda ids: len(ids) > 1).map(lambda ids: tuple(sorted(ids)))


def _by_group(pieces: "RDD[Piece]", links: list[Link]) -> "RDD[tuple[str, Piece]]":
    groups = pieces.context.broadcast(group_names(links))
    return pieces.map(
        lambda piece: (
            groups.value.get(piece.session_id, piece.session_id),
            piece._replace(ids=set()),
        )
    )


def _launches_and_errands(group: Iterable[Piece]) -> Iterator[Launch | Errand]:
    rows = Rows()
    for piece in group:
        piece.facts().add_to(rows)
    for session in rows.sessions():
        with suppress(Exception):  # deriving meets the same fault, and sets the session aside
            source = source_of(session)
            actions = source.actions(session)
            yield from launches_in(session, actions)
            for errand in source.errands(session, actions):
                yield replace(errand, answer=None, response_ids=[])


def _days(side: Launch | Errand) -> range:
    if isinstance(side, Errand):
        return range(side.started_at.toordinal(), side.started_at.toordinal() + 1)
    first = side.earliest.toordinal()
    return range(first, max(first, side.latest.toordinal()) + 1)


def _starts(of_one_day: Iterable[Launch | Errand]) -> Iterator[Link]:
    launches = [side for side in of_one_day if isinstance(side, Launch)]
    errands = [side for side in of_one_day if isinstance(side, Errand)]
    for launch in launches:
        if launch.named_session:  # which may be of another day
            yield launch.session_id, launch.named_session
    for launch, errand in possible_pairs(launches, errands):
        yield launch.session_id, errand.session_id
