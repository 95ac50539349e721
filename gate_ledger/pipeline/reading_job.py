"""A worker's share of `extract`: some log files in, spooled facts out."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from gate_ledger.records.facts import Cursor
from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import LogFile
from gate_ledger.sources.rows import Rows
from gate_ledger.store import spool


class ReadingJob(Struct):
    files: list[tuple[LogFile, Cursor | None]]
    folder: Path


class Read(Struct):
    folder: Path
    cursors: list[Cursor] = []
    sessions: dict[str, set[str]] = {}  # by path, those that its new lines belong to


def read_logs(job: ReadingJob) -> Read:
    rows, read = Rows(), Read(job.folder)
    sessions: set[str] = set()

    def flush(tables: Iterable[str] = tuple(vars(rows))) -> None:
        sessions.update(setting.session_id for setting in rows.settings.values())
        for table in tables:
            facts = getattr(rows, table)
            spool.append(job.folder, table, facts.values())
            facts.clear()

    for file, old in job.files:
        read.cursors.append(read_file(file, rows, old, flush))
        flush(["settings"])
        read.sessions[file.path] = sessions.copy()
        sessions.clear()
    flush()
    return read
