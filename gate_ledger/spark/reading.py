"""Lists the logs, has Spark fetch them, and runs the usual reader on them on the executors."""

import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gate_ledger.errors import LedgerError
from gate_ledger.pipeline.workers import cause_of
from gate_ledger.records.facts import Cursor
from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import SIDE_FOLDER, LogFile, is_log_or_holds_logs
from gate_ledger.sources.rows import Rows
from gate_ledger.spark.pieces import Piece, take_pieces
from gate_ledger.spark.storage import Entry, Storage, StorageError, as_pattern
from gate_ledger.text.counts import counted

if TYPE_CHECKING:
    from pyspark import RDD
    from pyspark.sql import DataFrame, SparkSession

_LOOKING_TASKS = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
_AT_ONCE = 16  # folders, since object storage is slow to answer
_MOST_BYTES = 2**31 - 1024  # Spark holds a file in one array


@dataclass
class Found:
    logs: list[str] = field(default_factory=list)
    side_files: list[str] = field(default_factory=list)
    bytes: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # by path


class Receipt(NamedTuple):
    """A file reached an executor."""

    path: str
    problem: str | None = None


def find_logs(source: Storage) -> Found:
    """Spark's own listing would pass over a hidden folder, such as `.claude`."""
    if not source.exists(source.root):
        raise LedgerError(f"There is no {source.root}. Name the folder that holds the logs.")
    found, folders = Found(), [source.root]

    def entries(folder: str) -> list[Entry]:
        try:
            return source.entries(folder)
        except StorageError as error:
            found.problems[folder] = f"could not be listed: {error.cause}"
            return []

    with ThreadPoolExecutor(_AT_ONCE) as threads:
        while folders:
            level = [entry for some in threads.map(entries, folders) for entry in some]
            wanted = list(filter(_is_wanted, level))
            folders = [entry.path for entry in wanted if entry.is_folder]
            for entry in wanted:
                if entry.bytes and not entry.is_folder:
                    _add(found, entry)
    if not found.logs:
        problems = "".join(f" {path} {problem}." for path, problem in found.problems.items())
        raise LedgerError(f"No logs (*.jsonl) were found in {source.root}.{problems}")
    return found


def _is_side_file(entry: Entry) -> bool:
    return entry.path.endswith(f"/{SIDE_FOLDER}/{entry.name}")


def _is_wanted(entry: Entry) -> bool:
    if _is_side_file(entry):
        return not entry.is_folder
    if entry.is_folder and entry.name == SIDE_FOLDER:
        return True
    return is_log_or_holds_logs(entry.name, is_folder=entry.is_folder)


def _add(found: Found, file: Entry) -> None:
    if file.bytes > _MOST_BYTES:
        found.problems[file.path] = "is over 2 GB, which Spark cannot read"
    else:
        (found.side_files if _is_side_file(file) else found.logs).append(file.path)
        found.bytes += file.bytes


def read_logs(spark: "SparkSession", found: Found, tasks: int) -> "RDD[Piece | Receipt]":
    owners = spark.sparkContext.broadcast({path.rsplit("/", 2)[0] for path in found.side_files})
    files = _files(spark, [*found.logs, *found.side_files], tasks)
    keyed = files.select("path", "content").rdd.map(
        lambda file: (_bundle_of(file.path, owners.value), (file.path, bytes(file.content)))
    )
    return keyed.groupByKey(tasks).values().flatMap(_read_bundle)


def _files(spark: "SparkSession", paths: list[str], tasks: int) -> "DataFrame":
    """A file that Spark passes over leaves no receipt, and so is reported."""
    reader = spark.read.options(ignoreCorruptFiles=True, ignoreMissingFiles=True)
    usual = spark.conf.get(_LOOKING_TASKS)
    spark.conf.set(_LOOKING_TASKS, tasks)  # or it would start a task to look at each file
    try:
        return reader.load(list(map(as_pattern, paths)), "binaryFile")
    finally:
        spark.conf.set(_LOOKING_TASKS, str(usual))


def pieces_in(read: "RDD[Piece | Receipt]") -> "RDD[Piece]":
    return read.flatMap(lambda item: [item] if isinstance(item, Piece) else [])


def problems_in(read: "RDD[Piece | Receipt]", found: Found) -> dict[str, str]:
    """By path."""
    receipts = dict(
        read.flatMap(lambda item: [item] if isinstance(item, Receipt) else []).collect()
    )
    lost = "could not be fetched by Spark, whose executors' logs may say why"
    problems = {path: receipts.get(path, lost) for path in (*found.logs, *found.side_files)}
    return {path: problem for path, problem in problems.items() if problem}


def _bundle_of(path: str, owners: set[str]) -> str:
    """Side files travel with the logs that may name them: their session's and its subagents'."""
    folder, _, name = path.rpartition("/")
    steps = [*folder.split("/"), name.partition(".")[0]]
    above = ("/".join(steps[:count]) for count in range(1, len(steps) + 1))
    return next((place for place in above if place in owners), path)


def _read_bundle(files: Iterable[tuple[str, bytes]]) -> Iterator[Piece | Receipt]:
    """The reader takes some things from where a file lies, so the copies lie the same way."""
    with tempfile.TemporaryDirectory(prefix="gate-ledger-") as scratch:
        copies = {}
        for path, content in files:
            steps = [step for step in path.split("/")[1:] if step != ".."]
            copies[path] = Path(scratch, *steps)
            copies[path].parent.mkdir(parents=True, exist_ok=True)
            copies[path].write_bytes(content)
        for path, copy in copies.items():
            yield from [Receipt(path)] if copy.parent.name == SIDE_FOLDER else _read(path, copy)


def _read(path: str, copy: Path) -> list[Piece | Receipt]:
    rows = Rows()
    read: list[Piece | Receipt] = []

    def flush() -> None:
        read.extend(take_pieces(rows))

    try:
        cursor = read_file(LogFile(path, copy.stat().st_size, 0, str(copy)), rows, None, flush)
        flush()
    except Exception as error:  # it would fail again in each retry, and then end the whole job
        return [Receipt(path, f"could not be read: {cause_of(error)}")]
    return [*read, Receipt(path, _problem(cursor))]


def _problem(cursor: Cursor) -> str | None:
    if cursor.error:
        return f"could not be read to its end: {cursor.error}"
    if cursor.skipped and cursor.skipped != "empty":
        return f"was skipped, since it is {cursor.skipped}"
    if cursor.lost_lines:
        return f"has {counted(cursor.lost_lines, 'unreadable line')}"
    return None
