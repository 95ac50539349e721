"""The plain figures before and after a date, for when no difference can be called."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from gate_ledger.questions.commits.rates import rated_commits
from gate_ledger.questions.common.scope import (
    IS_APPROVED,
    IS_DECIDED,
    IS_FAILED,
    IS_FIRST_TRY,
    IS_RATED,
    IS_REVIEW,
    NEVER_JUDGES,
    Inputs,
)
from gate_ledger.records.vocabulary import Checked, GateType, Judge
from gate_ledger.render.page import Section, Table, Text, right, wrapped
from gate_ledger.render.wording import NOTHING, Row, percent
from gate_ledger.text.counts import counted

_IS_RUN = IS_RATED & (pl.col("judge") == Judge.TOOL.value)
# Which checks each share is of, and which of those it counts.
_SHARES = {
    "test runs passed": (_IS_RUN & (pl.col("gate_type") == GateType.TEST.value), IS_APPROVED),
    "lint runs passed": (_IS_RUN & (pl.col("gate_type") == GateType.LINT.value), IS_APPROVED),
    "first reviews approved": (IS_RATED & IS_REVIEW & IS_FIRST_TRY, IS_APPROVED),
    "checks that failed to run": ((IS_DECIDED | IS_FAILED) & ~NEVER_JUDGES, IS_FAILED),
}
_MEDIANS = {"tool_calls": "median tool calls a run", "cost_usd": "median dollars a run"}
_COLUMNS = pl.Schema(
    {
        "figure": pl.String(),
        "period": pl.String(),
        "count": pl.Int64(),
        "total": pl.Int64(),
        "value": pl.Float64(),
    }
)
_PERIODS = ("before", "after")


def period_figures(given: Inputs, runs: pl.DataFrame, at: datetime) -> pl.DataFrame:
    """A figure's value is a share where it has a count, and otherwise a median."""
    rows = [
        (figure, period, *numbers)
        for period, is_after in zip(_PERIODS, (False, True), strict=True)
        for figure, *numbers in _figures(
            rated_commits(given).filter((pl.col("committed_at") >= at) == is_after),
            given.checks.filter((pl.col("checked_at") >= at) == is_after),
            runs.filter((pl.col("started_at") >= at) == is_after),
        )
    ]
    table = pl.DataFrame(rows, schema=_COLUMNS, orient="row")
    return table.filter(pl.col("total").sum().over("figure") > 0)


def _figures(
    commits: pl.DataFrame, checks: pl.DataFrame, runs: pl.DataFrame
) -> Iterator[tuple[str, int | None, int, object]]:
    passed = commits["tests"] == Checked.PASSED.value
    yield "commits that had passed tests", int(passed.sum()), commits.height, passed.mean()
    for figure, (among, hit) in _SHARES.items():
        count, total = checks.filter(among).select(hit.sum(), pl.len()).row(0)
        yield figure, count, total, count / total if total else None
    for column, figure in _MEDIANS.items():
        values = runs[column].cast(pl.Float64, strict=False)  # outcomes may replace one with text
        yield figure, None, values.count(), values.median()


def present_periods(figures: pl.DataFrame) -> Section:
    rows = [
        [own["figure"][0], *map(_cell, own.to_dicts())] for own in figures.partition_by("figure")
    ]
    note = Text("These are of all the work on each side, and may differ by chance.", quiet=True)
    return Section("Before and after", [Table(wrapped("figure") + right(*_PERIODS), rows), note])


def _cell(row: Row) -> str:
    if row["value"] is None:
        return NOTHING
    if row["count"] is None:
        return f"{round(row['value'], 2):,g} ({counted(row['total'], 'run')})"
    return f"{row['count']:,}/{row['total']:,} {percent(row['value'])}"
