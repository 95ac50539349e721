"""Hands out the facts of sessions that changed, and takes their derived rows back."""

from collections.abc import Iterator
from pathlib import Path

from gate_ledger import spool
from gate_ledger.store.database import Database, columns_of, literal, spooled
from gate_ledger.tables import DERIVED_TABLES

_BATCH_BYTES = 24 * 2**20
_INPUTS = ("calls", "results", "messages", "responses", "settings")
# The few facts that a session needs although they were logged in another, by that session.
_STRAYS = {
    "results": """
        select c.session_id as needed_by, r.rowid as row
        from _private.results as r join stale_calls as c using (tool_use_id)
        where r.session_id <> c.session_id
    """,
    "messages": """
        with linked as (
            select rowid as row, session_id, kind, ref, name from _private.messages
            where kind in ('notification', 'plan')
        )
        select needed_by, row from (
            select c.session_id as needed_by, m.* from linked as m
            join stale_calls as c on m.ref = c.tool_use_id
            union all select c.session_id, m.* from linked as m
            join stale_calls as c on m.ref = c.plan_digest
            union all select name, * from linked where kind = 'plan'
        )
        where session_id <> needed_by
    """,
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
            select session_id, weight, null as position from _private.calls
            union all select session_id, weight, null from _private.results
            union all select session_id, weight, rowid from _private.messages
        )
        select session_id, coalesce(sum((weight >> 32) + 400), 0)
        from (select distinct session_id from _private.stale_sessions)
        left join texts using (session_id)
        group by session_id
        order by min(position), session_id  -- neighbours in the file are fetched together
    """)
    _find_inputs(db)
    for table in DERIVED_TABLES:
        db.rows(f"delete from _private.{table} where session_id in (from _private.stale_sessions)")
    db.rows("delete from _private.stale_sessions")
    return list(spool.batches(sizes, _BATCH_BYTES))


def _find_inputs(db: Database) -> None:
    for table in _INPUTS:
        db.rows(f"""
            create or replace temp table own_{table} as
            select session_id, rowid as row from _private.{table}
            where session_id in (from _private.stale_sessions)
        """)
    db.rows("""
        create or replace temp table stale_calls as
        select session_id, tool_use_id, plan_digest from _private.calls
        where session_id in (from _private.stale_sessions)
    """)
    for table, query in _STRAYS.items():
        db.rows(f"create or replace temp table stray_{table} as {query}")


def spool_inputs(db: Database, session_ids: list[str]) -> Path:
    """Rows are picked by rowid, since only then does DuckDB skip the other rows' text."""
    folder, ids = db.new_folder(), ", ".join(map(literal, session_ids))
    own = "from _private.{0} where rowid in (select row from own_{0} where session_id in ({1}))"
    queries = {table: own.format(table, ids) for table in _INPUTS}
    for table in _STRAYS:
        if rows := db.column(f"select row from stray_{table} where needed_by in ({ids})"):
            queries[table] += (
                f" union all from _private.{table}"
                f" where rowid in ({', '.join(map(str, rows))}) and session_id not in ({ids})"
            )
    for table, query in (queries | {"judgments": "from _private.judgments"}).items():
        db.rows(f"copy ({query}) to {literal(spool.file_of(folder, table))} (format json)")
    return folder


def load_derived(db: Database, folder: Path) -> None:
    for table, source in _sources(folder):
        db.rows(f"insert into _private.{table} by name {source}")


def _sources(folder: Path) -> Iterator[tuple[str, str]]:
    for table, row in DERIVED_TABLES.items():
        if source := spooled(folder, table, row):
            yield table, source
