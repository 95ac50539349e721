"""Brings sessions that bear on each other to one task, so that it needs no other's facts.

They do if they share a fact, as forks do, if one holds the other's answer or plan, or if one may
have started the other. Whatever else joins sessions is left to the views.
"""

import operator
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gate_ledger.derive.groups import Link, group_names
from gate_ledger.derive.matching import possible_pairs
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.sources.registry import launches_in, source_of
from gate_ledger.sources.rows import Rows
from gate_ledger.spark.pieces import Piece

if TYPE_CHECKING:
    from pyspark import RDD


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
        with suppress(Exception):  # labelling meets the same fault, and sets the session aside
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
