"""Exports a ledger, and merges other ledgers and exports into it."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from gate_ledger.config import AnyPath
from gate_ledger.errors import LedgerError
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.pipeline import derive
from gate_ledger.render.result import Tables
from gate_ledger.store import merge_inputs, merging, opening, state, tables
from gate_ledger.store.database import Database
from gate_ledger.store.exports import exporting
from gate_ledger.store.merge_inputs import MergeInput

log = logging.getLogger(__name__)


def export(ledger: Path, given: AnyPath, *, no_text: bool) -> Tables:
    folder = Path(given).expanduser().resolve()
    with derive.current(ledger) as db:
        written = exporting.export(db, ledger, folder, no_text=no_text)
    rows = [(t, part.rows, str(written.file(folder, t))) for t, part in written.tables.items()]
    return {"exported": pl.DataFrame(rows, ["table", "rows", "file"], orient="row")}


def merge(ledger: Path, given: Sequence[AnyPath]) -> Tables:
    """Every source is checked before any is merged."""
    if not given:
        raise LedgerError("Name at least one ledger or export to merge.")
    paths = [Path(path).expanduser().resolve() for path in given]
    formats = {path: merge_inputs.check(path, ledger) for path in paths}
    with opening.writing(ledger) as db:
        attached = [
            merge_inputs.attach(db, path, version, f"merge_source_{number}")
            for number, (path, version) in enumerate(formats.items())
        ]
        before = _row_counts(db)
        with db.transaction():
            _keep_demo_apart(db, attached, is_empty=not any(before.values()))
            _adopt_gates(db, attached)
        derive.prepare(db)
        for source in attached:
            merging.add(db, source)
        derive.prepare(db)  # merged judgments can confirm gates
        derive.derive(db)
        rows = [(table, n - before[table], n) for table, n in _row_counts(db).items()]
    return {"merged": pl.DataFrame(rows, ["table", "added", "rows"], orient="row")}


def _row_counts(db: Database) -> dict[str, int]:
    return {table: db.row_count(table) for table in tables.KEPT}


def _keep_demo_apart(db: Database, attached: list[MergeInput], *, is_empty: bool) -> None:
    is_demo = attached[0].is_demo if is_empty else bool(db.state(state.DEMO))
    for source in attached:
        if source.is_demo != is_demo:
            kinds = ("real logs", "the demo's synthetic logs")
            raise LedgerError(
                f"{source.path} holds {kinds[source.is_demo]}, which must not be mixed with "
                f"{kinds[is_demo]}. Leave it out, or give --ledger another file."
            )
    db.set_state(state.DEMO, is_demo)


def _adopt_gates(db: Database, attached: list[MergeInput]) -> None:
    """A ledger made by merging alone takes its sources' definitions. Any other keeps its own."""
    own, adopted = db.state(state.CONFIGURED), db.state(state.ADOPTED_GATES)
    differing = [s for s in attached if any(gate not in (own or []) for gate in s.gates)]
    if own is None or (adopted and own == _flat(adopted)):
        _adopt(db, [*(adopted or []), *(source.gates for source in attached)])
        outcome = "They apply here until the next build step, which reads your settings."
    else:
        outcome = "This ledger keeps its own."
    for source in differing:
        log.warning(
            "%s has gate definitions of its own. %s To keep them, add them to your "
            "gate-ledger.toml.",
            source.path,
            outcome,
        )


def _adopt(db: Database, lists: list[list[dict[str, Any]]]) -> None:
    if adopted := merging.in_fixed_order(lists):
        load_catalog(_flat(adopted))  # reports a bad one
        db.set_state(state.ADOPTED_GATES, adopted)
        db.set_state(state.CONFIGURED, _flat(adopted))


def _flat(lists: list[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    return [gate for gates in lists for gate in gates]
