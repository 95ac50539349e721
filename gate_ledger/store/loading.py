"""Adds facts to the ledger, once each, with the same outcome in whatever order they come."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from gate_ledger.records.facts import MERGED_BY_MAXIMUM, Cursor
from gate_ledger.records.stamps import STAMP
from gate_ledger.store import tables, tombstones, twins
from gate_ledger.store.database import Database, columns_of, spooled

# The same order as Fact.precedence.
_PRECEDENCE = "copy_rank, reader desc, weight desc, session_id, logged_at, agent_id nulls first"
# A newer reader may mask this many more characters. If it has fewer still, the text has been
# lost since it was stored, as when a long result's own file is gone.
_MASKED_AWAY = 200


def cursors(db: Database) -> dict[str, Cursor]:
    columns = ", ".join(columns_of(Cursor))
    return {row[0]: Cursor(*row) for row in db.rows(f"select {columns} from _private.cursors")}


def load_spooled(db: Database, folders: Sequence[Path], read: Sequence[Cursor]) -> None:
    """Facts and the cursors past them land together or not at all. Removes the folders."""
    sources = {
        name: " union all ".join(filter(None, (spooled(f, name, table.row) for f in folders)))
        for name, table in tables.FACTS.items()
    }
    with db.transaction():
        add_facts(db, sources)
        paths = [cursor.path for cursor in read]
        db.rows("delete from _private.cursors where path in (select unnest(?::varchar[]))", paths)
        db.insert("cursors", read)
    for folder in folders:
        shutil.rmtree(folder)


def add_facts(db: Database, sources: Mapping[str, str]) -> None:
    """Adds the rows of a query for each table, and marks the sessions that they touch."""
    for table in filter(sources.get, tables.FACTS):
        db.rows(f"create or replace temp table incoming as {sources[table]}")
        tombstones.drop_from_incoming(db, table)
        twins.drop_twins(db, table)
        if table == "responses":
            _keep_largest_counts(db)
        elif table == "settings":
            _keep_widest_spans(db)
            twins.drop_empty_sessions_of_subagents(db)
        else:
            _keep_best(db, table, tables.FACTS[table].key_columns)
        db.rows("drop table incoming")
        if column := tables.FACTS[table].stamped_id:
            _drop_collapsed(db, table, column)


def _drop_collapsed(db: Database, table: str, column: str) -> None:
    """The first reader made one row of all that share a gateway's id. Their own rows replace it."""
    if db.rows(f"select reader from _private.{table} where reader = 1 limit 1"):
        db.rows(f"""
            create or replace temp table collapsed as
            select rowid as row, session_id from _private.{table}
            where reader = 1 and {is_collapsed(table, column)}
        """)
        db.rows(f"delete from _private.{table} where rowid in (select row from collapsed)")
        _mark_stale(db, "select session_id from collapsed")


def is_collapsed(table: str, column: str) -> str:
    """A condition on a row, never NULL: the ledger holds the same record with a stamped id."""
    return f"""coalesce((session_id, logged_at, {column}) in (
        select (session_id, logged_at, regexp_replace({column}, '{STAMP}', ''))
        from _private.{table} where regexp_matches({column}, '{STAMP}')
    ), false)"""


def _mark_stale(db: Database, sessions: str) -> None:
    db.rows(f"insert into _private.stale_sessions ({sessions}) except from _private.stale_sessions")


def _keep_best(db: Database, table: str, key: str) -> None:
    # Ranked without their text, which is most of the bytes.
    slim = f"rowid as row, {key}, copy_rank, reader, weight, session_id, logged_at, agent_id"
    slim += ", concat(cwd, ' ', branch) as place" if table == "calls" else ", '' as place"
    db.rows(f"""
        create or replace temp table ranked as
        with copies as (
            select true as is_new, {slim} from incoming
            union all
            select false, {slim} from _private.{table} semi join incoming using ({key})
        ), measured as (
            select *, max(weight >> 32) over (partition by {key}, copy_rank) - (weight >> 32)
                > {_MASKED_AWAY} as has_lost_text
            from copies
        )
        select is_new, row, session_id, row_number() over (
            partition by {key} order by copy_rank, has_lost_text, {_PRECEDENCE}, place, is_new
        ) = 1 as wins
        from measured
    """)
    db.rows(
        "delete from incoming where rowid in (select row from ranked where is_new and not wins)"
    )
    db.rows(f"""
        delete from _private.{table}
        where rowid in (select row from ranked where not is_new and not wins)
    """)
    _mark_stale(db, "select session_id from ranked where is_new = wins")
    _AFTER_RANKING[table](db)
    db.rows(f"insert into _private.{table} by name from incoming")


def _drop_results_of_new_calls(db: Database) -> None:
    db.rows("""
        update _private.results set text = null
        where not is_error
            and tool_use_id in (select tool_use_id from incoming where not keeps_result)
    """)


def _join_results_to_calls(db: Database) -> None:
    db.rows("""
        update incoming set text = null
        where not is_error and text is not null
            and tool_use_id in (select tool_use_id from _private.calls where not keeps_result)
    """)
    _mark_stale(db, "select session_id from _private.calls semi join incoming using (tool_use_id)")


def _join_messages_to_calls(db: Database) -> None:
    """A late answer, or an approved plan, can be logged in another session than its call."""
    _mark_stale(
        db,
        f"""
        select session_id from _private.calls
        where tool_use_id in (select ref from incoming where kind = 'notification')
        union select session_id from {tables.PLANS.format("")}
        where plan_digest in (select ref from incoming where kind = 'plan')
        union select name from incoming where kind = 'plan' and name is not null
        """,
    )


_AFTER_RANKING = {
    "calls": _drop_results_of_new_calls,
    "results": _join_results_to_calls,
    "messages": _join_messages_to_calls,
}


def _move_to_incoming(db: Database, table: str, key: str) -> None:
    """Takes out the stored rows that the incoming ones will be combined with."""
    known = f"from _private.{table} where {key} in (select {key} from incoming)"
    db.rows(f"insert into incoming by name {known}")
    db.rows(f"delete {known}")
    _mark_stale(db, "select session_id from incoming")


def _keep_largest_counts(db: Database) -> None:
    _move_to_incoming(db, "responses", "message_id")
    largest = ", ".join(f"max({name}) over copies as {name}" for name in MERGED_BY_MAXIMUM)
    repeated = "select message_id from incoming group by all having count(*) > 1"
    db.rows(f"""
        insert into _private.responses by name
        from incoming where message_id not in ({repeated})
        union all
        select * replace ({largest})
        from incoming where message_id in ({repeated})
        window copies as (partition by message_id)
        qualify row_number() over (partition by message_id order by {_PRECEDENCE}) = 1
    """)


def _keep_widest_spans(db: Database) -> None:
    _move_to_incoming(db, "settings", "session_id")
    db.rows("""
        insert into _private.settings
        select session_id, name, value, min(first_at), max(last_at) from incoming group by all
    """)
