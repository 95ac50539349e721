"""An executor's share: builds an ordinary ledger of some sessions, and gives back its tables."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gate_ledger.pipeline import derive, workers
from gate_ledger.spark.pieces import Piece
from gate_ledger.store import loading, opening, spool, state, tables
from gate_ledger.store.database import Database
from gate_ledger.store.exports import exporting

_LOAD_BYTES = 48 * 2**20


class TableFile(NamedTuple):
    table: str
    rows: int
    sha256: str
    content: bytes


def derive_tables(
    pieces: Iterable[Piece], gates: state.Definitions, prices: state.Definitions
) -> Iterator[TableFile]:
    workers.MAX_WORKERS = 1  # Spark gives a task one core
    with (
        tempfile.TemporaryDirectory(prefix="gate-ledger-") as scratch,
        opening.writing(Path(scratch, "ledger.duckdb")) as db,
    ):
        db.rows("set threads = 1")
        db.set_state(state.CONFIGURED, gates)
        db.set_state(state.PRICES, prices)
        derive.prepare(db)
        for load in spool.batches(((piece, len(piece.encoded)) for piece in pieces), _LOAD_BYTES):
            _load(db, load)
        derive.derive(db)
        file = Path(scratch, "table.parquet")
        for table, relation in exporting.STORED_TABLES.items():
            part = exporting.write_table(db, relation, file)
            yield TableFile(table, part.rows, str(part.sha256), file.read_bytes())


def _load(db: Database, pieces: list[Piece]) -> None:
    folder = db.new_folder()
    for piece in pieces:
        facts = piece.facts()
        for name in tables.FACTS:
            spool.append(folder, name, getattr(facts, name))
    loading.load_spooled(db, [folder], read=[])
