"""Did an arm do better than the control, and at which step could a run still be steered?"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import combinations

import polars as pl

from gate_ledger.errors import LedgerError
from gate_ledger.estimates.rates import RATE_COLUMNS, rate
from gate_ledger.estimates.verdicts import OF_RUNS, Comparison, Design, Metric, compare_sides
from gate_ledger.questions.common.runs import HAS_OUTCOME, LARGEST_MEASURE, PASSED
from gate_ledger.questions.common.scope import require
from gate_ledger.questions.compare.tables import COMPARISON_COLUMNS
from gate_ledger.questions.stability.tables import group_table
from gate_ledger.render.result import Tables
from gate_ledger.store.database import Database
from gate_ledger.trials.states import divergence

WHOLE = "whole"  # the spec's own runs, as against forks
RISK, RECOVERABILITY = "failure risk", "recoverability"
_HIGH = 0.5  # the steering window is where both of those reach this

_RUNS = """
    with paths as (
        select session_id, list(source order by step) as path, count(tool_use_id) as steps
        from _internal.trial_states group by session_id
    )
    select
        t.session_id, t.task, t.arm, t.is_control, t.parent_id, t.fork_step, t.cost, t.error,
        t.recipe_digest, o.outcome, o.source as outcome_source, r.length, r.tangle,
        try_cast(o.attributes ->> 'measure' as double) as measure,
        p.path, coalesce(p.steps, 0) as steps, origin.source, origin.untracked,
        row_number() over (partition by t.slot order by t.made_at desc, t.session_id) = 1
            as is_latest
    from _internal.trial_runs as t
    left join _internal.latest_outcomes as o using (session_id)
    left join main.runs as r using (session_id)
    left join paths as p using (session_id)
    left join _internal.trial_states as origin
        on origin.session_id = t.parent_id and origin.step = t.fork_step
    where t.trial = ?
    order by t.parent_id nulls first, t.fork_step, t.task, t.is_control desc, t.arm, t.repeat,
        t.session_id
"""


def trial(db: Database, name: str | None, task: str | None = None) -> Tables:
    name = _chosen(db, name)
    every = _of_task(db.frame(_RUNS, name), task)
    every = every.with_columns(pl.when(pl.col("measure").abs() < LARGEST_MEASURE).then("measure"))
    runs = every.filter("is_latest")
    judged = runs.filter(HAS_OUTCOME)
    return {
        "trial": every.select(
            name=pl.lit(name),
            runs=runs.height,
            errors=runs.height - judged.height,
            retried=every.height - runs.height,
            cost=pl.when(pl.col("cost").count() > 0).then(pl.col("cost").sum()),
            no_cost=pl.col("cost").null_count(),
        ),
        "arms": _arms(runs),
        "comparison": _comparison(runs),
        **divergence(judged),
        "history": _history(judged),
        "steering": _steering(judged),
        "runs": runs.select(
            pl.col("session_id").alias("run_id"), "task", "arm", "outcome", "steps", "cost", "error"
        ),
    }


def _chosen(db: Database, name: str | None) -> str:
    names: list[str] = db.column(
        "select trial from _internal.trial_runs group by trial order by max(made_at) desc, trial"
    )
    if not names:
        raise LedgerError("The ledger has no trials. Start one: `gate-ledger trial run SPEC.toml`.")
    name = names[0] if name is None else name
    require(name, names, "trial")
    return name


def _of_task(runs: pl.DataFrame, task: str | None) -> pl.DataFrame:
    """A task brings its forks along."""
    if task is None:
        return runs
    require(task, runs["task"].to_list(), "task in this trial named")
    is_its_fork = pl.col("parent_id").is_not_null() & pl.col("task").str.starts_with(f"{task}@")
    return runs.filter((pl.col("task") == task) | is_its_fork)


def _arms(runs: pl.DataFrame) -> pl.DataFrame:
    keys = ["task", "arm"]
    figures = runs.group_by(keys, maintain_order=True).agg(
        pl.col("is_control").first(),
        errors=pl.len() - HAS_OUTCOME.sum(),
        # A run that broke off has spent less than it would have.
        mean_cost=pl.col("cost").filter(HAS_OUTCOME).mean(),
        mean_measure=pl.col("measure").filter(HAS_OUTCOME).mean(),
    )
    rates = group_table(runs.filter(HAS_OUTCOME), keys)
    return (
        figures.join(rates, on=keys, how="left", maintain_order="left")
        .with_columns(
            pl.col("count", "total").fill_null(0),
            instability=pl.when(pl.col("total") > 1).then("instability"),
        )
        .select(
            *keys, *RATE_COLUMNS, "instability", "errors", "mean_cost", "mean_measure", "is_control"
        )
    )


def _comparison(runs: pl.DataFrame) -> pl.DataFrame:
    point = pl.when(pl.col("parent_id").is_null()).then(pl.lit(WHOLE)).otherwise("task")
    groups = runs.with_columns(_side="arm").group_by(point.alias("runs"), maintain_order=True)
    rows = [{"runs": name} | row for (name,), own in groups for row in _against_control(own)]
    return pl.DataFrame(
        rows, schema={"runs": pl.String, **COMPARISON_COLUMNS, "extra_cost": pl.Float64}
    )


def _against_control(runs: pl.DataFrame) -> Iterator[dict[str, object]]:
    judged = runs.filter(HAS_OUTCOME)
    metrics = [*OF_RUNS, "measure"] if judged["measure"].count() else OF_RUNS
    for control in runs.filter("is_control")["arm"].head(1):
        for arm in runs.filter(pl.col("arm") != control)["arm"].unique(maintain_order=True):
            extra_cost = _compared(judged, control, arm, "cost", ["task"]).difference
            for metric in metrics:
                found = _compared(judged, control, arm, metric, ["task"])
                yield asdict(found) | {"extra_cost": extra_cost}


def _compared(judged: pl.DataFrame, a: str, b: str, name: str, strata: list[str]) -> Comparison:
    """With no rival factors: arms are assigned by chance, so what differs is part of the arm."""
    metric = Metric(name)
    value = PASSED if metric.is_rate else pl.col(name)
    rows = judged.filter(pl.col("_side").is_in([a, b])).with_columns(_value=value.cast(pl.Float64))
    found = compare_sides(rows.drop_nulls("_value"), a, b, Design(metric, strata))
    if metric.is_rate:
        return found
    # Nothing says whether more of a measure is good.
    verdict = {"better": "higher", "worse": "lower"}.get(found.verdict, found.verdict)
    return replace(found, verdict=verdict, probability_better=None)


def _history(judged: pl.DataFrame) -> pl.DataFrame:
    """The files, task and set-up are the same, so only the conversation so far differs."""
    forks = judged.filter("is_control").drop_nulls("source").with_columns(_side="task")
    rows = [
        {"source": source, "untracked": untracked} | asdict(_compared(own, a, b, "pass-rate", []))
        for (source, untracked, _), own in forks.group_by(
            "source", "untracked", "recipe_digest", maintain_order=True
        )
        for (a, parent_a), (b, parent_b) in combinations(
            own.select("task", "parent_id").unique(maintain_order=True).rows(), 2
        )
        if parent_a != parent_b
    ]
    return pl.DataFrame(
        rows, schema={"source": pl.String, "untracked": pl.String, **COMPARISON_COLUMNS}
    )


def _steering(judged: pl.DataFrame) -> pl.DataFrame:
    """Two rates for each step of a run that was forked at several."""
    point = ["run_id", "step"]
    forks = (
        judged.drop_nulls("parent_id")
        .with_columns(run_id="parent_id", step="fork_step")
        .filter(pl.col("step").n_unique().over("run_id") > 1)
    )
    risk = rate(forks.filter("is_control"), [*point, "arm"], ~PASSED)
    best = (
        rate(forks.filter(~pl.col("is_control")), [*point, "arm"], PASSED)
        .sort("rate", "total", descending=True, maintain_order=True)
        .unique(point, keep="first")
    )
    both = pl.concat(
        table.select(*point, pl.lit(chance).alias("chance"), *RATE_COLUMNS, "arm")
        for chance, table in ((RISK, risk), (RECOVERABILITY, best))
    )
    in_window = (pl.col("rate") >= _HIGH).sum().over(point) == 2
    return both.with_columns(in_window=in_window).sort(*point, "chance")
