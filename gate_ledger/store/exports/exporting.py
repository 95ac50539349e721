"""Writes a ledger as Parquet, whole or not at all."""

import platform
from pathlib import Path

import duckdb

from gate_ledger.errors import LedgerError
from gate_ledger.records.stamps import digest, now
from gate_ledger.store import damage, drafts, opening, state, tables, views
from gate_ledger.store.database import Database, identifier, literal
from gate_ledger.store.exports import manifest, overwriting, text_free
from gate_ledger.store.exports.manifest import Manifest, Part

# Small groups keep memory low, for the writer and for a merge.
_PARQUET = "format parquet, compression zstd, row_group_size 4096, row_group_size_bytes '16MB'"
_STREAMING = """
    set memory_limit = '400MB'; set threads = 1; set preserve_insertion_order = false;
    set disabled_optimizers = 'build_side_probe_side'  -- or a join would hold every result
"""
# By folder, each table of a full export that is no view.
STORED_TABLES = {
    **{folder: f"_private.{name}" for folder, name in manifest.STORED.items()},
    **{f"internal/{name}": f"_private.{name}" for name in (*tables.READ_BY_VIEWS, *tables.ERRANDS)},
    "internal/prices": "_internal.prices",
}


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
            public = {f"views/{view}": view for view in views.public(db)}
            relations = text_free.queries(db) if no_text else public | STORED_TABLES
            for table, relation in relations.items():
                written.tables[table] = write_table(db, relation, written.file(draft, table))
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


def write_table(db: Database, relation: str, file: Path) -> Part:
    columns = ", ".join(
        # Other engines take a time with no zone for local time.
        f"{identifier(name)}{'::timestamptz' if kind == 'TIMESTAMP' else ''} as {identifier(name)}"
        for name, kind in db.column_types(relation).items()
    )
    db.rows(_STREAMING)
    file.parent.mkdir(parents=True, exist_ok=True)
    rows = db.value(f"copy (select {columns} from {relation}) to {literal(file)} ({_PARQUET})")
    return Part(rows, manifest.checksum(file))
