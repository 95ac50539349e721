"""The driver's part: the order of the steps. It sees paths and ids, and never a log's text."""

import logging
import os
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from gate_ledger.config import AnyPath, load_config
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.render.page import Section, Text
from gate_ledger.render.result import Result, Tables
from gate_ledger.spark import deriving, pieces, reading, writing
from gate_ledger.spark.storage import Storage
from gate_ledger.text.counts import counted

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_TASK_BYTES = 512 * 2**20  # of logs, for one task at most

log = logging.getLogger(__name__)


def build(spark: "SparkSession", source: AnyPath, target: AnyPath) -> Result:
    """Reads the logs below `source`, and writes an export to the new folder `target`.

    Both are paths that Spark can use. The gates and prices are those of the driver's settings.
    """
    from pyspark import StorageLevel

    config = load_config(None)
    gates = config.gates
    load_catalog(gates)  # reports a bad one
    output = Storage(spark, os.fspath(target))
    writing.refuse_unless_empty(output)
    found = reading.find_logs(Storage(spark, os.fspath(source)))
    tasks = max(spark.sparkContext.defaultParallelism, found.bytes // _TASK_BYTES + 1)
    read = reading.read_logs(spark, found, tasks).persist(StorageLevel.DISK_ONLY)
    try:
        problems = found.problems | reading.problems_in(read, found)
        for path, problem in sorted(problems.items()):
            log.warning("%s %s.", path, problem)
        derive = partial(deriving.derive_tables, gates=gates, prices=config.prices)
        files = pieces.related_together(reading.pieces_in(read), tasks).mapPartitions(derive)
        written = writing.write(spark, files, output, gates)
    finally:
        read.unpersist()
    for session_id, cause in writing.set_aside(spark, output, written):
        problems[session_id] = f"is set aside, so its checks are in no figure: {cause}"
        log.warning("Session %s %s.", session_id, problems[session_id])
    rows = [(table, part.rows) for table, part in written.tables.items()]
    tables = {
        "exported": pl.DataFrame(rows, ["table", "rows"], orient="row"),
        "problems": pl.DataFrame(
            sorted(problems.items()), {"subject": pl.String, "problem": pl.String}, orient="row"
        ),
    }
    return Result(tables, partial(_present, target=output.root, logs=len(found.logs)))


def _present(tables: Tables, target: str, logs: int) -> list[Section]:
    calls = tables["exported"].filter(table="facts/calls")["rows"].item()
    said = f"Wrote {counted(calls, 'tool call')} from {counted(logs, 'file')} to {target}."
    if problems := tables["problems"].height:
        said += f" The table `problems` has {counted(problems, 'row')}."
    return [Section("", [Text(said)])]
