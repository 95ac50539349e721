"""Reads a metric from the ledger: one value for each run or check."""

import polars as pl

from gate_ledger.estimates.metrics import COSTS, OF_CHECKS, OF_RUNS, Metric
from gate_ledger.questions.recovery import IS_RECOVERED
from gate_ledger.questions.runs import Runs
from gate_ledger.questions.scope import (
    IS_APPROVED,
    IS_RATED,
    IS_REJECTED,
    IS_REVIEW,
    Scope,
    require,
)
from gate_ledger.store.database import Database

HAS_OUTCOME = pl.col("outcome").is_in(["pass", "fail"])
PASSED = pl.col("outcome") == "pass"


def measured_rows(metric: Metric, db: Database, scope: Scope, runs: Runs) -> pl.DataFrame:
    """The runs or checks, each with its run's factors, `_at` and a `_value` that may be null."""
    costs = [name for name in COSTS if name not in runs.extra]  # outcomes may replace one with text
    require(metric.name, [*OF_RUNS, *OF_CHECKS, *costs, *runs.numeric], "metric")
    if metric.name in OF_CHECKS:
        return _of_checks(metric, scope.checks(db), runs, one_gate=bool(scope.gate))
    value = pl.when(HAS_OUTCOME).then(PASSED) if metric.is_rate else pl.col(metric.name)
    # A run that broke off has spent less than it would have.
    value = pl.when(pl.col("outcome").ne_missing("error")).then(value)
    if metric.name == "instability":  # unrelated runs that end differently are not flaky
        value = pl.when(pl.col("task").is_not_null()).then(value)
    return runs.frame.with_columns(_at=pl.col("started_at"), _value=value.cast(pl.Float64))


def _of_checks(metric: Metric, checks: pl.DataFrame, runs: Runs, one_gate: bool) -> pl.DataFrame:
    is_first = metric.name == "first-pass"
    counted = checks.filter(
        IS_RATED & (IS_REVIEW | one_gate), pl.col("round") == 1 if is_first else IS_REJECTED
    )
    value = (IS_APPROVED if is_first else IS_RECOVERED).cast(pl.Float64)
    values = counted.select("session_id", "gate", _at="checked_at", _value=value)
    factors = runs.of_any_period.drop("gate", strict=False)
    return values.join(factors, on="session_id", maintain_order="left")
