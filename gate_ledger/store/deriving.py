"""Hands out the facts of sessions that changed, and takes their derived rows back."""

from collections.abc import Iterator
from pathlib import Path

from gate_ledger import spool
from gate_ledger.store.database import Database, columns_of, literal, spooled
from gate_ledger.tables import DERIVED_TABLES

_BATCH_BYTES = 24 * 2**20
_IN_BATCH = "session_id in (from batch)"
_INPUTS = {
    "calls": f"from _private.calls where {_IN_BATCH}",
    "results": "from _private.results where tool_use_id in (select tool_use_id from batch_calls)",
    "messages": f"""
        from _private.messages
        where message_key in (
            select message_key from _private.messages
            where {_IN_BATCH}
                or (kind = 'notification' and ref in (select tool_use_id from batch_calls))
                or (kind = 'plan' and ref in (select plan_digest from batch_calls))
                or (kind = 'plan' and name in (from batch))
        )
    """,
    "responses": f"from _private.responses where {_IN_BATCH}",
    "judgments": "from _private.judgments",
    "settings": f"from _private.settings where {_IN_BATCH}",
}


def has_stale_sessions(db: Database) -> bool:
    return bool(db.value("select count(*) from _private.stale_sessions"))


def start_afresh(db: Database) -> None:
    """Makes the derived tables and the views anew, and marks every session for deriving."""
    for table, row in DERIVED_TABLES.items():
        columns = ", ".join(f'"{name}" {kind}' for name, kind in columns_of(row).items())
        db.rows(f"create or replace table _private.{table} ({columns})")
    db.rows((Path(__file__).parent / "views.sql").read_text(encoding="utf-8"))
    db.rows("delete from _private.stale_sessions")
    db.rows("""
        insert into _private.stale_sessions
        select session_id from _private.settings union select session_id from _private.messages
    """)


def take_stale_sessions(db: Database) -> list[list[str]]:
    """Removes their derived rows, and returns them in batches that fit in memory."""
    sizes = db.rows("""
        with texts as (
            select session_id, weight, rowid as position from _private.calls
            union all select session_id, weight, null from _private.results
            union all select session_id, weight, null from _private.messages
        )
        select session_id, coalesce(sum((weight >> 32) + 400), 0)
        from (select distinct session_id from _private.stale_sessions)
        left join texts using (session_id)
        group by session_id
        order by min(position), session_id  -- neighbours in the file are fetched together
    """)
    for table in DERIVED_TABLES:
        db.rows(f"delete from _private.{table} where session_id in (from _private.stale_sessions)")
    db.rows("delete from _private.stale_sessions")
    return list(spool.batches(sizes, _BATCH_BYTES))


def spool_inputs(db: Database, session_ids: list[str]) -> Path:
    folder = db.new_folder()
    db.rows("create or replace temp table batch as select unnest(?::varchar[])", session_ids)
    db.rows(f"""
        create or replace temp table batch_calls as
        select tool_use_id, plan_digest from _private.calls where {_IN_BATCH}
    """)
    for table, query in _INPUTS.items():
        db.rows(f"copy ({query}) to {literal(spool.file_of(folder, table))} (format json)")
    return folder


def load_derived(db: Database, folder: Path) -> None:
    for table, source in _sources(folder):
        db.rows(f"insert into _private.{table} by name {source}")


def _sources(folder: Path) -> Iterator[tuple[str, str]]:
    for table, row in DERIVED_TABLES.items():
        if source := spooled(folder, table, row):
            yield table, source
