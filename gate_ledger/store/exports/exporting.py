"""Writes a ledger as Parquet, whole or not at all."""

import platform
from pathlib import Path

import duckdb

from gate_ledger.errors import LedgerError
from gate_ledger.records.stamps import digest, now
from gate_ledger.store import damage, drafts, opening, state, tables, views
from gate_ledger.store.database import Database, literal
from gate_ledger.store.exports import internal_tables, manifest, overwriting, text_free
from gate_ledger.store.exports.manifest import Manifest, Part

# Small groups keep memory low, for the writer and for a merge.
_PARQUET = "format parquet, compression zstd, row_group_size 4096, row_group_size_bytes '16MB'"
_STREAMING = """
    set memory_limit = '400MB'; set threads = 1; set preserve_insertion_order = false;
    set disabled_optimizers = 'build_side_probe_side'  -- or a join would hold every result
"""


def export(db: Database, ledger: Path, folder: Path, *, no_text: bool) -> Manifest:
    written = Manifest(
        kind="gate-ledger export",
        format=len(opening.MIGRATIONS),
        origin=digest(platform.node(), str(ledger)),
        has_text=not no_text,
        is_demo=bool(db.state(state.DEMO)),
        gates=[] if no_text else db.state(state.CONFIGURED) or [],
        tables={},
        written_at=now(),
    )
    try:
        with drafts.folder_for(folder, ledger) as scratch:
            overwriting.check(db, ledger, folder, written)
            draft = scratch / "new"
            draft.mkdir(mode=0o700)
            _write_tables(db, draft, written)
            manifest.write(draft, written)  # last: without it, nothing merges
            if folder.exists():
                folder.rename(scratch / drafts.REPLACED)
            draft.rename(folder)
        drafts.warn_of_unnoted(folder.parent)
    except (OSError, duckdb.OperationalError) as error:
        if damage.shown_by(error):
            raise
        raise LedgerError(
            f"Could not write the export {folder}: {error}. "
            "Check the free space and permissions, or name another folder."
        ) from None
    return written


def _write_tables(db: Database, draft: Path, written: Manifest) -> None:
    for table, query in _queries(db, written.has_text).items():
        written.tables[table] = write_table(db, query, written.file(draft, table))


def write_table(db: Database, query: str, file: Path) -> Part:
    db.rows(_STREAMING)
    file.parent.mkdir(parents=True, exist_ok=True)
    rows = db.value(f"copy ({query}) to {literal(file)} ({_PARQUET})")
    return Part(rows, manifest.checksum(file))


def _queries(db: Database, has_text: bool) -> dict[str, str]:
    if not has_text:
        public = {f"views/{view}": query for view, query in text_free.queries(db).items()}
        return public | internal_tables.without_text(db)
    public = {f"views/{view}": text_free.select(db, view) for view in views.public(db)}
    return public | stored_tables(db)


def stored_tables(db: Database) -> dict[str, str]:
    """By folder, a query for each table of a full export that is no view."""
    relations = {f"facts/{table}": f"_private.{table}" for table in tables.FACTS}
    relations |= {f"judgments/{table}": f"_private.{table}" for table in tables.JUDGMENTS}
    relations |= internal_tables.RELATIONS
    return {table: text_free.select(db, relation) for table, relation in relations.items()}
