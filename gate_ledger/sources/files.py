"""Reads what is new in one log file."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gate_ledger.records.facts import Cursor
from gate_ledger.sources.formats import READ_ERRORS, open_log, other_format
from gate_ledger.sources.locating import LogFile
from gate_ledger.sources.log import Log
from gate_ledger.sources.registry import SOURCES
from gate_ledger.sources.rows import Rows
from gate_ledger.sources.source import Source


def read_file(
    file: LogFile, rows: Rows, old: Cursor | None = None, flush: Callable[[], None] | None = None
) -> Cursor:
    """Adds the facts past the old cursor to `rows`, calling `flush` after each few megabytes."""
    path, cursor = Path(file.location), Cursor(file.path, file.size, file.modified_ns)
    try:
        with open_log(path) as stream:
            _read(Log(path, stream, cursor, old, flush), rows)
    except READ_ERRORS as error:
        cursor.error = getattr(error, "strerror", None) or str(error)
    return cursor


def source_of_file(file: LogFile) -> Source | None:
    """The agent that wrote it, by its first records. None if it is no log that we can read."""
    path = Path(file.location)
    with suppress(*READ_ERRORS), open_log(path) as stream:
        log = Log(path, stream, Cursor(file.path), None, None)
        return None if other_format(log) else _writer_of(log)
    return None


def _writer_of(log: Log) -> Source | None:
    """The first source is asked last, since it reads to the end of a file that is not its own."""
    return next((source for source in reversed(SOURCES) if source.recognises(log)), None)


def _read(log: Log, rows: Rows) -> None:
    if other := other_format(log):
        log.cursor.skipped = other
    elif source := _writer_of(log):
        log.cursor.source = source.name
        source.read(log, rows)
    elif log.start().strip():
        titles = " or ".join(source.title for source in SOURCES)
        log.cursor.skipped = f"a file with no {titles} record"
    else:
        log.cursor.skipped = "empty"
