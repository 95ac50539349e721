"""The store's part in merging some of a folder's exports into one more, in a scratch folder."""

from pathlib import Path

from msgspec.structs import replace

from gate_ledger.records.stamps import now
from gate_ledger.store import merge_inputs, merging, opening, tables
from gate_ledger.store.database import Database, literal
from gate_ledger.store.exports import exporting
from gate_ledger.store.exports.folder.locating import Export


def add(db: Database, export: Export) -> None:
    """Merges the export's `replaced` sessions, or all if it names none, and all its judgments."""
    source = merge_inputs.attach(db, export.path, export.manifest.format, "merge_source")
    if export.replaced:
        ids = ", ".join(map(literal, export.replaced))
        for name in tables.FACTS:
            source.tables[name] = f"from ({source.tables[name]}) where session_id in ({ids})"
    merging.add(db, source)
    db.rows("detach database if exists merge_source")
    db.empty_folders()


def as_export(db: Database, folder: Path, like: Export) -> Export:
    written = replace(
        like.manifest,
        format=len(opening.MIGRATIONS),
        origin="merged",
        tables={},
        written_at=now(),
    )
    for table, query in exporting.STORED_TABLES.items():
        written.tables[table] = exporting.write_table(db, query, written.file(folder, table))
    return Export(folder, written)
