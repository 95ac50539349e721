"""Reads what is new in the logs into the ledger."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from gate_ledger.config import AnyPath, Config
from gate_ledger.errors import LedgerError
from gate_ledger.pipeline.reading_job import Read, ReadingJob, read_logs
from gate_ledger.pipeline.workers import run_jobs, with_progress
from gate_ledger.records.facts import READER_VERSION, Cursor
from gate_ledger.sources.locating import LogFile, find_logs
from gate_ledger.sources.registry import SOURCES, default_folders, default_sources
from gate_ledger.store import loading, spool, tombstones
from gate_ledger.store.database import Database

Sources = AnyPath | Sequence[AnyPath] | None

_JOB_BYTES = 32 * 2**20
_JOBS_A_LOAD = 6

log = logging.getLogger(__name__)


class Extracted(Struct):
    files_found: int
    files_read: int
    new_calls: int
    bad_lines: int
    skipped_files: int


def paths_in(given: Sources) -> Sequence[AnyPath]:
    return [given] if isinstance(given, str | os.PathLike) else given or []


def sources_of(given: Sources, config: Config | None) -> list[Path]:
    named = paths_in(given)
    sources = [Path(source).expanduser() for source in named] or default_folders(config)
    if named and (missing := [str(s) for s in sources if not os.path.lexists(s)]):
        raise LedgerError(f"There is no {', '.join(missing)}. Check the path after --source-dir.")
    return sources


def is_all_read(db: Database, given: Sources, config: Config) -> bool:
    """Whether `extract` would read nothing, and have nothing to warn of."""
    found = find_logs(filter(os.path.lexists, sources_of(given, config)))
    return bool(found.files) and not found.unreadable and not changed_files(db, found.files)


def logs_in(given: Sources, config: Config | None, *, required: bool) -> list[LogFile]:
    """Finding none is an error only if they are required: a ledger outlives its logs."""
    sources = sources_of(given, config)
    found = find_logs(filter(os.path.lexists, sources))
    problems = [f"Could not read {path}: {cause}." for path, cause in found.unreadable.items()]
    if not found.files:
        places = ", ".join(map(str, sources))
        agents = SOURCES if paths_in(given) else default_sources(config)
        titles = " or ".join(agent.title for agent in agents)
        problems.insert(0, f"No {titles} logs (*.jsonl) were found in {places}.")
        problems.append("Name their folder with --source-dir, or try `gate-ledger demo`.")
        if required:
            raise LedgerError(" ".join(problems))
    for problem in problems:
        log.warning("%s", problem)
    return found.files


def left_for_later(given: Sources) -> list[str]:
    """The agents whose logs are here, and are not read while the settings have a mistake."""
    read = SOURCES if paths_in(given) else default_sources(None)
    waiting = (source for source in SOURCES if source not in read)
    return [source.title for source in waiting if any(map(Path.exists, source.default_folders()))]


def changed_files(db: Database, files: list[LogFile]) -> list[tuple[LogFile, Cursor | None]]:
    cursors = loading.cursors(db)
    return [
        (file, old)
        for file in tombstones.without_forgotten_logs(db, files)
        if not (old := cursors.get(file.path))
        or old.error
        or old.reader < READER_VERSION
        or (old.size, old.modified_ns) != (file.size, file.modified_ns)
    ]


def extract(db: Database, files: list[LogFile]) -> Extracted:
    changed = changed_files(db, files)
    calls_before = db.row_count("calls")
    batches = list(spool.batches(((pair, pair[0].size) for pair in changed), _JOB_BYTES))
    jobs = (ReadingJob(batch, db.new_folder()) for batch in batches)
    outputs = with_progress(run_jobs(read_logs, jobs, len(batches)), "Reading", len(batches))
    read: list[Cursor] = []
    for load in spool.batches(((output, 1) for output in outputs), _JOBS_A_LOAD):
        read += _store(db, load)
    lost_before = sum(old.lost_lines for _, old in changed if old)
    bad_lines = max(sum(cursor.lost_lines for cursor in read) - lost_before, 0)
    _warn(read, bad_lines)
    return Extracted(
        files_found=sum(not file.path.endswith(".json") for file in files),
        files_read=sum(not (c.skipped or c.error or c.path.endswith(".json")) for c in read),
        new_calls=db.row_count("calls") - calls_before,
        bad_lines=bad_lines,
        skipped_files=sum(bool(cursor.skipped or cursor.error) for cursor in read),
    )


def _store(db: Database, load: list[Read]) -> list[Cursor]:
    """Returns the cursors that it stored. A forgotten session's log gets none, wherever it lies."""
    cursors = [cursor for read in load for cursor in read.cursors]
    sessions = {path: ids for read in load for path, ids in read.sessions.items()}
    forgotten = tombstones.logs_of_forgotten(db, sessions)
    kept = [cursor for cursor in cursors if cursor.path not in forgotten]
    loading.load_spooled(db, [read.folder for read in load], kept)
    tombstones.pass_over(db, [cursor for cursor in cursors if cursor.path in forgotten])
    return kept


def _warn(read: list[Cursor], bad_lines: int) -> None:
    for cursor in read:
        if cursor.error:
            log.warning("Could not read %s: %s.", cursor.path, cursor.error)
    kinds = Counter(cursor.skipped for cursor in read if cursor.skipped)
    if kinds["empty"] < len(read):  # Claude Code leaves empty files behind all the time
        del kinds["empty"]
    for kind, count in sorted(kinds.items()):
        first = next(Path(cursor.path).name for cursor in read if cursor.skipped == kind)
        others = f", and {count - 1} more like it" if count > 1 else ""
        log.warning("Skipped %s, which is %s%s.", first, kind, others)
    if bad_lines:
        log.warning("Skipped %d unreadable line%s.", bad_lines, "s" * (bad_lines > 1))
