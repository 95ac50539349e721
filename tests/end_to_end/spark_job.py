"""Builds an export while one session cannot be derived, and a task fails after it has written."""

import json
import sys
from pathlib import Path

from pyspark import TaskContext
from pyspark.sql import SparkSession

from gate_ledger import LedgerError
from gate_ledger.spark import build, deriving

source, target, notes = sys.argv[1:]


def derive_with_faults(pieces, gates, prices):
    from gate_ledger.pipeline import session_rows as rows
    from gate_ledger.spark.deriving import derive_tables

    def derive_session(session, *others):
        if session.session_id == "doomed":
            raise ValueError("no rule for this")
        return usual(session, *others)

    usual, rows.derive_session = rows.derive_session, derive_session
    yield from derive_tables(pieces, gates, prices)
    rows.derive_session = usual
    task = TaskContext.get()
    Path(notes, f"attempt-{task.partitionId()}-{task.attemptNumber()}").touch()
    if (task.partitionId(), task.attemptNumber()) == (0, 0):
        raise OSError("the executor's disk failed")


def refusal(*paths):
    try:
        build(spark, *paths)
    except LedgerError as error:
        return str(error)


deriving.derive_tables = derive_with_faults
with SparkSession.builder.getOrCreate() as spark:
    result = build(spark, source, target)
    outcome = {
        "said": repr(result),
        "problems": dict(result.tables["problems"].rows()),
        "executors": len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) - 1,
        "refusals": [
            refusal(source, target),
            refusal(f"{notes}/nowhere", f"{notes}/new"),
            refusal(notes, f"{notes}/new"),
        ],
    }
Path(notes, "outcome.json").write_text(json.dumps(outcome))
