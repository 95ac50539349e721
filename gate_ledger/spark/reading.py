"""Has Spark fetch the files, and runs the usual reader on them on the executors."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gate_ledger.pipeline.workers import cause_of
from gate_ledger.records.facts import Cursor
from gate_ledger.render.wording import counted
from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import SIDE_FOLDER, LogFile
from gate_ledger.sources.rows import Rows
from gate_ledger.spark.listing import Found
from gate_ledger.spark.pieces import Piece, take_pieces
from gate_ledger.spark.storage import as_pattern

if TYPE_CHECKING:
    from pyspark import RDD
    from pyspark.sql import DataFrame, SparkSession

_LOOKING_TASKS = "spark.sql.sources.parallelPartitionDiscovery.parallelism"


class Receipt(NamedTuple):
    """A file reached an executor."""

    path: str
    problem: str | None = None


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
    if lost := cursor.bad_lines + cursor.oversized_lines:
        return f"has {counted(lost, 'unreadable line')}"
    return None
