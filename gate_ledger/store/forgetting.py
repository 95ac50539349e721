"""Removes sessions by writing a new file without them: deleted rows would stay in the old one."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from gate_ledger.sources.place import COPIED
from gate_ledger.store import forks, helpers, opening, state, tables, tombstones
from gate_ledger.store.database import Database, literal

if TYPE_CHECKING:
    import polars as pl

_CHOSEN = "in (select unnest($1::varchar[]))"


def judgments_lost(
    db: Database, session_ids: list[str], shared: Sequence[forks.Shared]
) -> "pl.DataFrame":
    """How many rows each table of judgments would lose with these sessions."""
    query = " union all ".join(
        f"""
        select '{name}' as "table", count(*) as rows from _private.{name}
        where (session_id {_CHOSEN} or (session_id is null and len($1::varchar[]) > 0))
            and {table.check_id or "''"} not in (select unnest($2::varchar[]))
        """
        for name, table in tables.JUDGMENTS.items()
    )
    return db.frame(query, session_ids, [row.id for row in shared])


def erase(path: Path, session_ids: Sequence[str], shared: Sequence[forks.Shared]) -> None:
    """Leaves no derived tables, since those of one session can quote another."""
    with (
        opening.exclusive(path),
        opening.replacing(path) as draft,
        opening.writing(draft) as db,
    ):
        present = db.column("""
            select table_name from duckdb_tables()
            where schema_name = '_private' and table_name not in ('format', 'forgotten')
        """)
        db.rows(f"attach {literal(path)} as old_ledger (read_only)")
        db.rows("insert into _private.forgotten from old_ledger._private.forgotten")
        _hand_over(db, shared, [*present, "checks"])
        _bury_records(db, list(session_ids))
        _bury_logs(db, set(session_ids))
        for table in set(present) - {"state", "stale_sessions"}:
            db.rows(f"""
                insert into _private.{table}
                from handed._private.{table} where not {tombstones.is_forgotten(table)}
            """)
        _carry_state(db)
        db.rows("detach old_ledger")
        db.rows("checkpoint ledger")


def _hand_over(db: Database, shared: Sequence[forks.Shared], names: list[str]) -> None:
    """Makes `handed` show the old tables, with shared history under the sessions that keep it."""
    db.rows("attach ':memory:' as handed; create schema handed._private")
    db.rows(
        """
        create table handed._private.shared as
        select unnest(?::varchar[]) as table_name, unnest(?::varchar[]) as id,
            unnest(?::varchar[]) as keeper
        """,
        *([getattr(row, field) for row in shared] for field in forks.Shared._fields),
    )
    keys = {name: (name, key) for name, key in forks.KEYS.items()}
    keys |= {"judgments": ("judgments", "subject"), "checks": ("judgments", "check_id")}
    for name in names:
        rows = f"from old_ledger._private.{name} as stored"
        if shared and name in keys:
            listed_as, key = keys[name]
            rows = f"""
                select stored.* replace (coalesce(keeper, session_id) as session_id) {rows}
                left join handed._private.shared on id = {key} and table_name = '{listed_as}'
            """
        db.rows(f"create view handed._private.{name} as {rows}")


def _bury_records(db: Database, session_ids: list[str]) -> None:
    queries = [
        "select unnest($1::varchar[])",
        f"select check_id from handed._private.checks where session_id {_CHOSEN}",
    ]
    # A marked copy is the record of another session, whose log may be read later.
    queries += [
        f"select {column} from handed._private.{table} "
        f"where session_id {_CHOSEN} and copy_rank < {COPIED}"
        for table, column in [*forks.KEYS.items(), ("results", "task_id")]
    ]
    queries += [
        f"select {table.key_columns} from handed._private.{name} "
        f"where session_id is null or session_id {_CHOSEN}"
        for name, table in tables.JUDGMENTS.items()
    ]
    queries.append(f"""
        select plan_digest || value from {tables.PLANS.format("handed.")}
        join handed._private.settings using (session_id)
        where name = 'project' and session_id {_CHOSEN}
    """)
    tombstones.add(db, " union all ".join(queries), session_ids)


def _bury_logs(db: Database, session_ids: set[str]) -> None:
    """A log's path names its project, or when the session began."""
    paths = db.column("select path from old_ledger._private.cursors")
    logs = {path: PurePath(path) for path in paths}
    agents = helpers.subagents_of(db, sorted(session_ids), "old_ledger.")
    agent_names = {*agents, *(f"agent-{agent}" for agent in agents)}
    gone = tombstones.named_after_forgotten(db, paths)
    gone |= {
        path
        for path, log in logs.items()
        if "subagents" not in log.parts and agent_names & tombstones.ids_in_path(path)
    }
    # Old subagents' logs lie beside their sessions' and go with the last of them.
    subagents = {path for path, log in logs.items() if log.name.startswith("agent-")}
    in_use = {logs[path].parent for path in logs.keys() - gone - subagents}
    emptied = {logs[path].parent for path in gone} - in_use
    gone |= {path for path in subagents if logs[path].parent in emptied}
    tombstones.add(db, "select unnest(?::varchar[])", sorted(gone))


def _carry_state(db: Database) -> None:
    projects = "select value from {}_private.settings where name = 'project'"
    gone = db.column(f"{projects.format('old_ledger.')} except {projects.format('')}")
    carried = "insert into _private.state from old_ledger._private.state where name in ?"
    db.rows(carried, state.CARRIED)
    files = db.column(
        """
        select unnest(from_json(value, '["varchar"]'))
        from old_ledger._private.state where name = ?
    """,
        state.PROJECT_FILES.name,
    )
    db.set_state(state.PROJECT_FILES, [f for f in files if str(PurePath(f).parent) not in gone])
    db.raise_revision()
