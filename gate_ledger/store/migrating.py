"""The last step of a migration: copies the ledger into a new file, masking its text again.

Changing the rows in place would leave their secrets in the file's free blocks.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from gate_ledger.masking.masks import mask
from gate_ledger.records.judgments import Judgment, TrialRun
from gate_ledger.sources import remasking
from gate_ledger.store import spool, state, tables, twins
from gate_ledger.store.database import Database, literal

_PIECE_BYTES = 16 * 2**20
_TEXT_TABLES = [name for name, table in tables.FACTS.items() if table.has_log_text]
_COPIED_APART = ("judgments", "trial_runs", "state", "stale_sessions")


def copy_masked(db: Database, migrated: Path) -> None:
    """Fills an empty ledger from one of the same format. Derived tables are left to be rebuilt."""
    present = db.column("select table_name from duckdb_tables() where schema_name = '_private'")
    db.rows(f"attach {literal(migrated)} as old_ledger (read_only)")
    for table in sorted({*present} - {*_TEXT_TABLES, *_COPIED_APART}):
        db.rows(f"delete from _private.{table}")
        db.rows(f"insert into _private.{table} by name from old_ledger._private.{table}")
    db.rows(
        "insert into _private.state from old_ledger._private.state where name in ?",
        [*state.CARRIED, state.PROJECT_FILES.name],
    )
    for table in _TEXT_TABLES:
        row: type[Any] = tables.FACTS[table].row
        for piece in _pieces(db, table):
            db.insert(table, [remasking.masked(fact) for fact in db.structs(row, piece)])
    judgments = db.structs(Judgment, "from old_ledger._private.judgments")
    # A model's answer quotes the text that it saw.
    db.insert("judgments", [replace(j, answer=remasking.masked_json(j.answer)) for j in judgments])
    runs = db.structs(TrialRun, "from old_ledger._private.trial_runs")
    db.insert("trial_runs", [replace(run, error=run.error and mask(run.error)) for run in runs])
    db.rows("detach old_ledger")
    twins.drop_stored_twins(db)


def _pieces(db: Database, table: str) -> Iterator[str]:
    """Queries for runs of rows that fit in memory."""
    source = f"from old_ledger._private.{table}"
    sizes: list[tuple[int, int]] = db.rows(
        f"select rowid, (weight >> 32) + 400 {source} order by rowid"
    )
    for rows in spool.batches(sizes, _PIECE_BYTES):
        yield f"{source} where rowid between {rows[0]} and {rows[-1]}"
