"""Exports a ledger, with its views up to date."""

from pathlib import Path

import polars as pl

from gate_ledger.config import AnyPath
from gate_ledger.pipeline import derive
from gate_ledger.render.result import Tables
from gate_ledger.store.exports import exporting


def export(ledger: Path, given: AnyPath, *, no_text: bool) -> Tables:
    folder = Path(given).expanduser().resolve()
    with derive.current(ledger) as db:
        written = exporting.export(db, ledger, folder, no_text=no_text)
    rows = [(t, part.rows, str(written.file(folder, t))) for t, part in written.tables.items()]
    return {"exported": pl.DataFrame(rows, ["table", "rows", "file"], orient="row")}
