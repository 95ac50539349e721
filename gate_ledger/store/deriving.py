"""Hands out the facts of sessions that changed, and takes their derived rows back."""

from pathlib import Path
from typing import NamedTuple

import duckdb

from gate_ledger.derive.matching import match
from gate_ledger.records import facts
from gate_ledger.records.errands import Errand, Launch, Match
from gate_ledger.records.tables import Mark, SetAsideRow
from gate_ledger.store import spool, tables, views
from gate_ledger.store.database import Database, columns_of, literal, marks_of, spooled

_BATCH_BYTES = 12 * 2**20
# DuckDB writes JSON fastest, but needs ten times its size in memory. Past this, rows are streamed.
_COPIED_BYTES = 16 * 2**20
# The few facts that a session needs although they were logged in another, by that session.
_STRAYS = {
    "results": """
        select c.session_id as needed_by, r.rowid as row
        from _private.results as r join stale_calls as c using (tool_use_id)
        where r.session_id <> c.session_id
    """,
    "messages": f"""
        with linked as (
            select rowid as row, session_id, kind, ref, name from _private.messages
            where kind in ('notification', 'plan')
        )
        select needed_by, row from (
            select c.session_id as needed_by, m.* from linked as m
            join stale_calls as c on m.ref = c.tool_use_id
            union all select c.session_id, m.* from linked as m
            join {tables.PLANS.format("")} as c on m.ref = c.plan_digest
            union all select name, * from linked where kind = 'plan'
        )
        where session_id <> needed_by
    """,
}
_WITHOUT_ANSWERS = """
    select * replace (null as answer, [] as response_ids, left(prompt, 2000) as prompt)
    from _private.errands
"""
_OWN = "from _private.{} where session_id = $1"
# An answer, or a plan that was handed on, can be logged in another session.
_RESULTS = """
    from _private.results
    where tool_use_id in (select tool_use_id from _private.calls where session_id = $1)
"""
_MESSAGES = f"""
    from _private.messages where session_id = $1
    union all
    from _private.messages
    where session_id <> $1 and kind in ('notification', 'plan') and (
        name = $1
        or ref in (select tool_use_id from _private.calls where session_id = $1)
        or ref in (select plan_digest from {tables.PLANS.format("")} where session_id = $1)
    )
"""


class Batch(NamedTuple):
    session_ids: list[str]
    is_large: bool


def has_stale_sessions(db: Database) -> bool:
    return bool(db.value("select count(*) from _private.stale_sessions"))


def stale_sessions(db: Database) -> list[str]:
    """With their callers, whose checks bear the labels that a person gave in these."""
    return db.column("""
        from _private.stale_sessions
        union select caller_id from _internal.matches
        semi join _private.stale_sessions using (session_id)
        order by all
    """)


def start_afresh(db: Database) -> None:
    """Makes the derived tables and the views anew, and marks every session for deriving."""
    for name, table in tables.DERIVED.items():
        marks = marks_of(table.row)
        columns = ", ".join(
            f'"{column}" {kind}{" using compression zstd" if marks[column] is Mark.LONG else ""}'
            for column, kind in columns_of(table.row).items()
        )
        db.rows(f"create or replace table _private.{name} ({columns})")
    views.create(db)
    db.rows("delete from _private.stale_sessions")
    db.rows("insert into _private.stale_sessions from _internal.session_ids")


def take(db: Database, session_ids: list[str]) -> list[Batch]:
    """Removes the sessions' derived rows and their marks, and returns them in batches."""
    _clear(db, session_ids)
    sizes = db.rows("""
        with texts as (
            select session_id, weight, null as position from _private.calls
            union all select session_id, weight, null from _private.results
            union all select session_id, weight, rowid from _private.messages
        )
        select session_id, coalesce(sum((weight >> 32) + 400), 0)
        from taken
        left join texts using (session_id)
        group by session_id
        order by min(position), session_id  -- neighbours in the file are fetched together
    """)
    _find_inputs(db)
    size_of: dict[str, int] = dict(sizes)
    return [
        Batch(ids, is_large=sum(size_of[id_] for id_ in ids) >= _BATCH_BYTES)
        for ids in spool.batches(size_of.items(), _BATCH_BYTES)
    ]


def _clear(db: Database, session_ids: list[str]) -> None:
    db.rows(
        "create or replace temp table taken as select unnest(?::varchar[]) as session_id",
        session_ids,
    )
    for table in (*tables.DERIVED, "stale_sessions"):
        db.rows(f"delete from _private.{table} where session_id in (from taken)")


def _find_inputs(db: Database) -> None:
    for name, table in tables.FACTS.items():
        db.rows(f"""
            create or replace temp table own_{name} as
            select session_id, rowid as row, {table.text_bytes} as bytes from _private.{name}
            where session_id in (from taken)
        """)
    db.rows("""
        create or replace temp table stale_calls as
        select session_id, tool_use_id from _private.calls
        where session_id in (from taken)
    """)
    for name, query in _STRAYS.items():
        db.rows(f"create or replace temp table stray_{name} as {query}")


def spool_inputs(db: Database, session_ids: list[str]) -> Path:
    """Rows are picked by rowid, since only then does DuckDB skip the other rows' text."""
    folder, ids = db.new_folder(), ", ".join(map(literal, session_ids))
    for table in tables.FACTS:
        query, file = _needed(db, table, ids), spool.file_of(folder, table)
        size = db.value(f"select sum(bytes) from own_{table} where session_id in ({ids})")
        if (size or 0) > _COPIED_BYTES:
            db.stream(query, file)
        else:
            db.rows(f"copy ({query}) to {literal(file)} (format json)")
    others = {"judgments": "from _private.judgments", "matches": _matches_of(ids)}
    for table, query in others.items():
        db.rows(f"copy ({query}) to {literal(spool.file_of(folder, table))} (format json)")
    return folder


def _needed(db: Database, table: str, ids: str) -> str:
    """A query for the rows that these sessions need of a table."""
    query = f"""
        from _private.{table}
        where rowid in (select row from own_{table} where session_id in ({ids}))
    """
    if table in _STRAYS and (
        rows := db.column(f"select row from stray_{table} where needed_by in ({ids})")
    ):
        query += f"""
            union all from _private.{table}
            where rowid in ({", ".join(map(str, rows))}) and session_id not in ({ids})
        """
    return query


def load_derived(db: Database, folder: Path) -> None:
    parts = spool.parts_in(folder)
    for part in parts:
        for name, table in tables.DERIVED.items():
            if source := spooled(part, name, table.row):
                db.rows(f"insert into _private.{name} by name {source}")
    if any(spool.file_of(part, "set_aside").exists() for part in parts):
        # A rule can fail after some of its session's rows are written.
        failed = "select session_id from _private.set_aside"
        for name in tables.DERIVED.keys() - {"set_aside"}:
            db.rows(f"delete from _private.{name} where session_id in ({failed})")


def put_aside(db: Database, session_id: str, cause: str) -> None:
    """Until it is marked for deriving again, by a change to its facts or to the code."""
    _clear(db, [session_id])
    db.insert("set_aside", [SetAsideRow(session_id, cause)])


def set_aside(db: Database) -> list[SetAsideRow]:
    return db.structs(SetAsideRow, "from _private.set_aside order by session_id")


def is_no_fault_of_a_session(error: Exception) -> bool:
    """Whether the disk or the database as a whole failed, or a person pressed Ctrl-C."""
    if isinstance(error, duckdb.OutOfMemoryException):
        return "max_temp_directory_size" in str(error)  # no room on the disk to spill to
    if isinstance(error, duckdb.TransactionException):  # a failed commit, whatever its cause
        return "memory" not in str(error).lower() and "allocate" not in str(error)
    whole = OSError | duckdb.IOException | duckdb.FatalException | duckdb.InterruptException
    return isinstance(error, whole) or str(error) == "Query interrupted"


def renew_matches(db: Database) -> None:
    """Keeps which launch started which errand, and has both sessions derived when that changes.

    Launches and errands rest on facts alone, so deriving once more settles every match.
    """
    if not db.row_count("errands") and not db.value("select count(*) from _internal.matches"):
        return
    pairs = match(
        db.structs(Launch, "from _private.launches"), db.structs(Errand, _WITHOUT_ANSWERS)
    )
    db.rows(
        """
        create or replace temp table found as
        select errands.*, check_id, launches.session_id as caller_id
        from (select unnest($1::varchar[]) as check_id, unnest($2::varchar[]) as errand_id)
        join _private.errands using (errand_id)
        join _private.launches using (check_id)
        """,
        list(pairs),
        list(pairs.values()),
    )
    changed = db.column("""
        select distinct unnest([session_id, caller_id]) from (
            (from found except from _internal.matches)
            union all (from _internal.matches except from found)
        )
    """)
    if changed:
        db.rows("delete from _internal.matches; insert into _internal.matches from found")
        # Trying again a session that its match made fail would bring the match back, for ever.
        db.rows(
            """
            insert into _private.stale_sessions
            select unnest(?::varchar[]) except select session_id from _private.set_aside
            """,
            changed,
        )


def _matches_of(session_ids: str) -> str:
    """A query for the matches that these sessions, given as SQL, are either side of."""
    return f"""
        from _internal.matches
        where session_id in ({session_ids}) or caller_id in ({session_ids})
    """


def load_session(db: Database, session_id: str) -> facts.Session:
    """One session's facts, for a reader, who cannot spool them."""
    sessions = facts.assemble(
        db.structs(facts.Call, _OWN.format("calls"), session_id),
        db.structs(facts.Result, _RESULTS, session_id),
        db.structs(facts.Message, _MESSAGES, session_id),
        db.structs(facts.Response, _OWN.format("responses"), session_id),
        db.structs(facts.Setting, _OWN.format("settings"), session_id),
        db.structs(Match, _matches_of("$1"), session_id),
    )
    own = (session for session in sessions if session.session_id == session_id)
    return next(own, facts.Session(session_id=session_id))
