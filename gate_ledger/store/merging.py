"""Adds another ledger's facts and judgments, a piece at a time."""

from collections.abc import Iterable, Iterator

import msgspec

from gate_ledger.store import loading, spool, tables, tombstones
from gate_ledger.store.database import Database
from gate_ledger.store.merge_inputs import MergeInput
from gate_ledger.store.state import Definitions
from gate_ledger.store.tables import Table

_PIECE_BYTES = 48 * 2**20
_BLOCK_ROWS = 64


def add(db: Database, source: MergeInput) -> None:
    """Each piece lands whole, and adding it again changes nothing, so a rerun ends a cut merge."""
    for name, table in tables.FACTS.items():
        for piece in _pieces(db, table, source.tables[name]):
            with db.transaction():
                loading.add_facts(db, {name: piece})
    with db.transaction():
        for name, table in tables.JUDGMENTS.items():
            _add_judgments(db, name, table, source.tables[name])


def in_fixed_order(lists: Iterable[Definitions]) -> list[Definitions]:
    """Order matters within a list of gates. Between lists it must not depend on that of merging."""
    unique = {msgspec.json.encode(gates, order="sorted"): gates for gates in lists if gates}
    return [unique[key] for key in sorted(unique)]


def _pieces(db: Database, table: Table, rows: str) -> Iterator[str]:
    blocks: list[tuple[int, int]] = db.rows(f"""
        select row_position // {_BLOCK_ROWS}, sum({table.text_bytes} + 400)
        from ({rows}) group by 1 order by 1
    """)
    for piece in spool.batches(blocks, _PIECE_BYTES):
        start, end = piece[0] * _BLOCK_ROWS, (piece[-1] + 1) * _BLOCK_ROWS
        yield f"""
            select * exclude (row_position) from ({rows})
            where row_position >= {start} and row_position < {end}
        """


def _add_judgments(db: Database, name: str, table: Table, rows: str) -> None:
    """Two machines can give one key different answers. The least row wins on both."""
    key = table.key_columns
    db.rows(
        f"create or replace temp table incoming as select * exclude (row_position) from ({rows})"
    )
    tombstones.drop_from_incoming(db, name)
    db.rows(f"""
        create or replace temp table winners as
        select distinct on ({key}) *
        from (from incoming union all by name from _private.{name}) as candidate
        order by candidate
    """)
    db.rows(f"create or replace temp table incoming as from winners except from _private.{name}")
    db.rows(f"delete from _private.{name} where {key} in (select {key} from incoming)")
    db.rows(f"insert into _private.{name} by name from incoming")
    # A check can be in another session here than where it was labelled.
    db.rows(f"""
        insert into _private.stale_sessions
        select session_id from incoming where session_id is not null
        union select session_id from _private.checks
        where check_id in (select {table.check_id or "null"} from incoming)
    """)
    if db.value("select count(*) from incoming"):
        db.raise_revision()
    db.rows("drop table incoming")
    db.rows("drop table winners")
