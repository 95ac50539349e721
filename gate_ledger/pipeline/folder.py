"""Opens a folder of exports so that it gives the figures of their merge.

An export's derived rows are used as they are, unless a merge could give others. Those sessions go
through the real merge, in a scratch ledger, whose export then takes their place.
"""

import logging
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from gate_ledger.errors import LedgerError
from gate_ledger.pipeline import derive
from gate_ledger.records.judgments import Judgment
from gate_ledger.store import judgments, merging, opening, state
from gate_ledger.store.database import Database
from gate_ledger.store.exports.folder import overlaps, remerging, union
from gate_ledger.store.exports.folder.locating import Export, find_exports

_SCRATCH = "gate-ledger-folder-"

log = logging.getLogger(__name__)


@dataclass
class _Gates:
    """What all exports together say of gates."""

    configured: state.Definitions
    judged: list[Judgment]


@contextmanager
def opened(folder: Path) -> Iterator[Database]:
    found = find_exports(folder)
    for path, reason in found.left_out.items():
        log.warning("Left out %s: %s.", path, reason)
    if not found.exports:
        raise LedgerError(
            f"{folder} holds no export that can be read. Write one into it with "
            "`gate-ledger export`, or give --ledger the name of a ledger's file."
        )
    full = [export for export in found.exports if export.manifest.has_text]
    without_text = [export for export in found.exports if not export.manifest.has_text]
    with _scratch_folder() as scratch, union.empty(folder, scratch) as db:
        full, gates = _derived_alike(db, full, scratch)
        union.fill(db, found, [*_with_overlaps_merged(db, full, gates, scratch), *without_text])
        yield db


def _derived_alike(
    db: Database, exports: list[Export], scratch: Path
) -> tuple[list[Export], _Gates]:
    """Merges those that an earlier release wrote, or that lack some of the others' gates."""
    said = overlaps.on_gates(db, exports)
    lists = merging.in_fixed_order(export.manifest.gates for export in exports)
    judged = {judgment.judgment_id: judgment for own in said for judgment in own}
    gates = _Gates([gate for own in lists for gate in own], list(judged.values()))
    definitions = derive.definitions_of(gates.judged, gates.configured)
    current, outdated = [], []
    for export, own in zip(exports, said, strict=True):
        has_all_gates = derive.definitions_of(own, export.manifest.gates) == definitions
        if export.has_current_tables and has_all_gates:
            current.append(export)
        else:
            outdated.append(export)
    if outdated:
        log.info(
            "Exports of an earlier release or with other gates, which are derived again for each "
            "command: %s. `gate-ledger merge` would do that once.",
            f"{len(outdated):,}",
        )
        current.append(_merged(outdated, gates, scratch / "outdated"))
    return current, gates


def _with_overlaps_merged(
    db: Database, exports: list[Export], gates: _Gates, scratch: Path
) -> list[Export]:
    if len(exports) < 2:
        return exports
    unsettled = overlaps.unsettled_sessions(db, exports)
    exports = [replace(each, replaced=ids) for each, ids in zip(exports, unsettled, strict=True)]
    if overlapping := [export for export in exports if export.replaced]:
        exports.append(_merged(overlapping, gates, scratch / "overlaps"))
    return exports


def _merged(exports: Sequence[Export], gates: _Gates, folder: Path) -> Export:
    with opening.writing(folder / "ledger.duckdb") as db:
        db.set_state(state.CONFIGURED, gates.configured)
        derive.prepare(db)
        for export in exports:
            remerging.add(db, export)
        judgments.add(db, gates.judged)
        derive.prepare(db)
        derive.derive(db)
        return remerging.as_export(db, folder / "export", like=exports[0])


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """It holds text from logs, so any that a killed command left behind is removed first."""
    for held in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*/held"):
        with suppress(OSError):  # another user's, or still in use
            with FileLock(held.with_name("lock"), blocking=False):
                pass
            shutil.rmtree(held.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as name,
        FileLock(Path(name, "lock")),
    ):
        Path(name, "held").touch()  # only now, or another command could take the lock first
        yield Path(name)
