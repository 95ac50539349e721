"""The runs that a question is about, with all that is known of each."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import polars as pl

from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.questions.common.scope import Inputs, Scope, require
from gate_ledger.store.database import Database

SET_UP = ["model", "version", "effort", "route", "shape", "source"]
FACTORS = [*SET_UP, "project", "repository", "arm", "task"]
# A column of outcomes with one of these names takes the place of what the logs say.
OVERRIDABLE = (*SET_UP, "project", "repository", "arm")
# The names that no further column of outcomes may take.
OWN_COLUMNS = frozenset(
    """run_id started_at trial outcome_source steps tool_calls retries branches rollbacks
    compactions tokens minutes length tangle actions stumbles last_test
    task_is_given""".split()  # noqa: SIM905
)
LARGEST_MEASURE = 1e100  # so that sums of squares stay finite
HAS_OUTCOME = pl.col("outcome").is_in(["pass", "fail"])
PASSED = pl.col("outcome") == "pass"


@dataclass(frozen=True)
class Runs:
    frame: pl.DataFrame
    of_any_period: pl.DataFrame  # a check in the period may be of a run that began before it
    extra: list[str]  # the further columns of the outcomes
    numeric: list[str]  # those of them that are measures
    task: str | None = None  # the one task that was asked for

    def require_factor(self, name: str, taken: Collection[str] = ()) -> None:
        """`taken` are the result's own columns, beside which a factor's would stand."""
        require(name, [*FACTORS, *self.extra], "factor")
        if name in taken:
            raise LedgerError(
                f"The result has a {name!r} of its own, so --by cannot take that column. "
                f"Rename it in the outcomes, say to my_{name}, and give them with --outcomes again."
            )


def load_runs(
    db: Database, scope: Scope, task: str | None = None, factors: Iterable[str | None] = ()
) -> Runs:
    """Trials' runs are left out, unless the question is about a task or about arms."""
    refuse_blank({"--task": task})
    frame = db.frame("""
        select v.*, r.actions, r.stumbles, r.last_test,
            o.task is not null as task_is_given, o.attributes as _attributes
        from main.runs as v
        left join _internal.logged_runs as r using (session_id)
        left join _internal.latest_outcomes as o using (session_id)
        where session_id not in (from _internal.partial_sessions)
        order by v.started_at nulls last, v.session_id
    """)
    if task is None and "arm" not in factors:
        frame = frame.filter(pl.col("trial").is_null())
    # Typed before narrowing, so that a column is of one kind in every scope.
    further = _further_columns(frame["_attributes"])
    frame = frame.drop("_attributes").with_columns(further)
    if task is not None:
        require(task, frame["task"].drop_nulls().to_list(), "task")
        frame = frame.filter(pl.col("task") == task)
    if scope.gate:  # the runs that used it
        frame = frame.filter(pl.col("session_id").is_in(scope.checks(db)["session_id"].to_list()))
    return Runs(
        _narrow(db, scope, frame),
        _narrow(db, replace(scope, since=None, until=None), frame),
        extra=[column.name for column in further],
        numeric=[column.name for column in further if column.dtype == pl.Float64],
        task=task,
    )


def _narrow(db: Database, scope: Scope, frame: pl.DataFrame) -> pl.DataFrame:
    """A project that only the outcomes name is unknown to `Scope`."""
    given = db.column("""
        select distinct unnest([attributes ->> 'project', attributes ->> 'repository'])
        from _internal.latest_outcomes
    """)
    if scope.project and scope.project in given:
        frame = frame.filter(pl.any_horizontal(pl.col("project", "repository") == scope.project))
        scope = replace(scope, project=None)
    return scope.narrow(db, frame, "started_at")


def _further_columns(attributes: pl.Series) -> list[pl.Series]:
    rows = [json.loads(text or "{}") for text in attributes]
    columns = []
    for name in sorted({name for row in rows for name in row} - {*OVERRIDABLE}):
        texts = pl.Series(name, [row.get(name) for row in rows], pl.String, strict=False)
        numbers = texts.cast(pl.Float64, strict=False)
        is_measure = (numbers.abs() < LARGEST_MEASURE).sum() == texts.count()
        columns.append(numbers if is_measure else texts)
    return columns


def runs_in(given: Inputs) -> Runs:
    return load_runs(given.db, given.scope)
