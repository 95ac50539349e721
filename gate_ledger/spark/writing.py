"""Has Spark write the executors' Parquet files, and makes one export of them."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from gate_ledger.errors import LedgerError
from gate_ledger.records.stamps import digest, now
from gate_ledger.spark.deriving import TableFile
from gate_ledger.spark.storage import Entry, Storage, as_pattern
from gate_ledger.store import opening, state
from gate_ledger.store.exports import manifest
from gate_ledger.store.exports.manifest import Manifest, Part

if TYPE_CHECKING:
    from pyspark import RDD
    from pyspark.sql import SparkSession

_AT_ONCE = 16
_PARQUET_END = "PAR1"


class _Draft(NamedTuple):
    table: str
    rows: int
    sha256: str
    path: str


def refuse_unless_empty(target: Storage) -> None:
    if target.exists(target.root) and target.entries(target.root):
        raise LedgerError(f"{target.root} is not empty, so it is left as it is. Name a new folder.")


def write(
    spark: "SparkSession", files: "RDD[TableFile]", target: Storage, gates: state.Definitions
) -> Manifest:
    staging = f"{target.root}/drafts"
    try:
        _write_drafts(spark, files, staging)
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            tables = _put_in_place(_drafts(target, staging, threads), target, threads)
    finally:
        target.delete(staging)
    written = Manifest(
        kind="gate-ledger export",
        format=len(opening.MIGRATIONS),
        origin=digest(target.root),
        has_text=True,
        is_demo=False,
        gates=gates,
        tables=tables,
        written_at=now(),
    )
    target.write(f"{target.root}/{manifest.NAME}", manifest.encoded(written))
    return written


def _write_drafts(spark: "SparkSession", files: "RDD[TableFile]", folder: str) -> None:
    """Only Spark's writers reach any storage, and keep one attempt of a task that is run again.

    None of them writes bare bytes. The one for text copies a row unchanged and then ends the line,
    so each file is one row, and the bytes that close every Parquet file serve as the line's end.
    """
    rows = files.map(
        lambda file: (f"{file.table} {file.rows} {file.sha256}", file.content[: -len(_PARQUET_END)])
    )
    frame = spark.createDataFrame(rows, "about string, content binary")
    writer = frame.selectExpr("about", "cast(content as string)").write.partitionBy("about")
    writer.text(folder, compression="none", lineSep=_PARQUET_END)


def _drafts(target: Storage, staging: str, threads: ThreadPoolExecutor) -> list[_Draft]:
    def drafts_in(folder: Entry) -> list[_Draft]:
        table, rows, sha256 = unquote(folder.name.removeprefix("about=")).split()
        files = [file for file in target.entries(folder.path) if file.name.startswith("part-")]
        drafts = [_Draft(table, int(rows), sha256, file.path) for file in files]
        return drafts if int(rows) else drafts[:1]  # one empty file is enough to show the columns

    folders = [entry for entry in target.entries(staging) if entry.name.startswith("about=")]
    return sorted(chain.from_iterable(threads.map(drafts_in, folders)))


def _put_in_place(
    drafts: list[_Draft], target: Storage, threads: ThreadPoolExecutor
) -> dict[str, Part]:
    named: dict[str, dict[str, _Draft]] = defaultdict(dict)
    moves = []
    for draft in drafts:
        name = f"{digest(target.root)}-{len(named[draft.table]):05}.parquet"
        named[draft.table][name] = draft
        moves.append(threads.submit(target.move, draft.path, f"{target.root}/{draft.table}", name))
    for move in moves:
        move.result()
    return {
        table: Part(sum(d.rows for d in own.values()), {n: d.sha256 for n, d in own.items()})
        for table, own in named.items()
    }


def set_aside(spark: "SparkSession", target: Storage, written: Manifest) -> list[tuple[str, str]]:
    """Each session that could not be derived, with the cause."""
    table = "internal/set_aside"
    if not written.tables[table].rows:
        return []
    rows = spark.read.parquet(as_pattern(f"{target.root}/{table}"))
    return sorted((row.session_id, row.cause) for row in rows.collect())
