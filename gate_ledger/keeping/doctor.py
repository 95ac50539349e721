"""Examines the logs and the ledger, and changes neither."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import polars as pl

from gate_ledger.config import Config
from gate_ledger.errors import LedgerError
from gate_ledger.pipeline import derive, extract
from gate_ledger.records.facts import Cursor
from gate_ledger.records.stamps import now
from gate_ledger.render.result import Tables
from gate_ledger.sources.files import source_of_file
from gate_ledger.sources.locating import LogFile, find_logs
from gate_ledger.sources.registry import SOURCES
from gate_ledger.store import consistency, loading, merge_inputs, opening
from gate_ledger.store.database import Database

_SOON = timedelta(days=7)
_FOREVER_DAYS = 100 * 365


@dataclass
class _Examined:
    unread: list[LogFile]
    format: int | None = None
    bytes: int | None = None
    undelivered: int | None = None
    fully_checked: bool = False
    cursors: list[Cursor] = field(default_factory=list)
    faults: dict[str, int | None] = field(default_factory=dict)


def doctor(ledger: Path, config: Config, given: extract.Sources) -> Tables:
    folders = extract.sources_of(given, config)
    found = find_logs(folder for folder in folders if folder.exists())
    examined = _examine(ledger, found.files)
    logs, unread = _transcripts(found.files), _transcripts(examined.unread)
    writers = _writers(logs, examined.cursors)
    days_kept = {source.name: source.days_kept() for source in SOURCES}
    written = Counter(writers.values())
    expiring = sorted(
        (_expires_at(file, days), file.path)
        for file in unread
        if (days := days_kept.get(writers.get(file.path, ""))) is not None
    )
    summary = {
        "log_files": len(logs),
        "unread_files": len(unread),
        "days_kept": days_kept[SOURCES[0].name],
        "format": examined.format,
        "bytes": examined.bytes,
        "undelivered_notifications": examined.undelivered,
        "fully_checked": examined.fully_checked,
    }
    return {
        "places": _places(folders, ledger, config),
        "summary": pl.DataFrame([summary]),
        "skipped": _frame(_skipped(examined.cursors, found.unreadable), path=str, cause=str),
        "unknown_types": _frame(_unknown(examined.cursors), type=str, records=int, source=str),
        "expiring": _frame(
            [row for row in expiring if row[0] < now() + _SOON], expires_at=pl.Datetime, path=str
        ),
        "faults": _frame(list(examined.faults.items()), fault=str, rows=int),
        "sources": _frame(
            [(name, written[name], days) for name, days in days_kept.items() if written[name]],
            source=str,
            log_files=int,
            days_kept=float,
        ),
    }


def _places(folders: Sequence[Path], ledger: Path, config: Config) -> pl.DataFrame:
    places = [("logs", folder) for folder in folders]
    places += [("ledger", ledger), ("settings", config.user_file)]
    places += [("project settings", config.project_file)] if config.project_file else []
    places += [(f"{s.title} settings", file) for s in SOURCES if (file := s.settings_file())]
    rows = [(what, str(path), path.exists()) for what, path in places]
    return _frame(rows, what=str, path=str, exists=bool)


def _examine(ledger: Path, files: list[LogFile]) -> _Examined:
    examined = _Examined(unread=files)
    try:
        if opening.exists(ledger):
            examined.bytes, examined.format = ledger.stat().st_size, merge_inputs.format_of(ledger)
            # Opening an older format would migrate it.
            if examined.format is None or examined.format >= len(opening.MIGRATIONS):
                with opening.reading(ledger) as db:
                    _look_inside(db, examined)
    except (LedgerError, OSError) as error:
        examined.faults[str(error)] = None
    return examined


def _look_inside(db: Database, examined: _Examined) -> None:
    examined.unread = [file for file, _ in extract.changed_files(db, examined.unread)]
    examined.cursors = list(loading.cursors(db).values())
    examined.undelivered = consistency.undelivered_notifications(db)
    examined.fully_checked = derive.is_current(db)
    examined.faults |= consistency.faults(db, derived=examined.fully_checked)
    if examined.fully_checked:
        examined.faults |= dict.fromkeys(derive.set_aside_notes(db))


def _transcripts(files: list[LogFile]) -> list[LogFile]:
    return [file for file in files if not file.path.endswith(".json")]


def _writers(files: list[LogFile], cursors: list[Cursor]) -> dict[str, str]:
    """The source of each log, by its path. Only a file that was never read is opened."""
    known = {cursor.path: cursor.source for cursor in cursors}
    writers = {}
    for file in files:
        if name := known.get(file.path):
            writers[file.path] = name
        elif source := source_of_file(file):
            writers[file.path] = source.name
    return writers


def _expires_at(file: LogFile, days: float) -> datetime:
    modified = datetime.fromtimestamp(file.modified_ns // 10**9, UTC).replace(tzinfo=None)
    return modified + timedelta(days=min(days, _FOREVER_DAYS))


def _unknown(cursors: list[Cursor]) -> list[tuple[str, int, str | None]]:
    records: Counter[tuple[str | None, str]] = Counter()
    for cursor in cursors:
        for kind, count in msgspec.json.decode(cursor.unknown_types).items():
            records[cursor.source, kind] += count
    return [(kind, count, source) for (source, kind), count in sorted(records.items())]


def _skipped(cursors: list[Cursor], unreadable: dict[str, str]) -> list[tuple[str, str]]:
    rows = set(unreadable.items())
    for cursor in cursors:
        causes = (
            cursor.skipped,
            cursor.error,
            cursor.bad_lines and f"unreadable lines: {cursor.bad_lines}",
            cursor.oversized_lines and f"lines too long or deep: {cursor.oversized_lines}",
        )
        rows |= {(cursor.path, cause) for cause in causes if cause}
    return sorted(rows)


def _frame(rows: Sequence[tuple[object, ...]], /, **columns: type) -> pl.DataFrame:
    return pl.DataFrame(rows, columns, orient="row")
