"""Did it get better or worse, and is that more than noise?"""

import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations, pairwise
from types import UnionType
from typing import get_args, get_type_hints

import polars as pl

from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.estimates.distributions import t_quantile
from gate_ledger.estimates.rates import RATE_COLUMNS, rate
from gate_ledger.estimates.verdicts import (
    COSTS,
    OF_CHECKS,
    OF_RUNS,
    Comparison,
    Design,
    Metric,
    compare_sides,
    differing,
)
from gate_ledger.questions.common.blocks import command
from gate_ledger.questions.common.period import Moment, start_of
from gate_ledger.questions.common.recovery import IS_RECOVERED
from gate_ledger.questions.common.runs import FACTORS, HAS_OUTCOME, PASSED, SET_UP, Runs
from gate_ledger.questions.common.scope import (
    IS_APPROVED,
    IS_FIRST_TRY,
    IS_RATED,
    IS_REJECTED,
    IS_REVIEW,
    Inputs,
    Subject,
    nothing_matches,
    project_name,
    require,
)
from gate_ledger.questions.compare.periods import period_figures
from gate_ledger.render.result import Tables
from gate_ledger.sources.registry import SOURCES, sources_named

_PLACES = ("project", "repository")
PERIOD = "period"
_ALL_PAIRS_UP_TO = 4  # levels; beyond that, each is compared with the one before
COMPARISON_COLUMNS = {
    name: get_args(kind)[0] if isinstance(kind, UnionType) else kind  # without its `| None`
    for name, kind in get_type_hints(Comparison).items()
}
TRIAL = "gate-ledger trial --help"
GIVE_OUTCOMES = "gate-ledger stability --outcomes FILE.csv"


@dataclass(frozen=True)
class Contrast:
    """What to compare with what, and by which metric."""

    a: str | None = None
    b: str | None = None
    by: str | None = None
    at: Moment = None
    metric: Metric = Metric("pass-rate")  # noqa: RUF009 - it is frozen
    strata: Sequence[str] | None = None
    smallest_difference: float | None = None

    def __post_init__(self) -> None:
        refuse_blank({"--at": self.at})
        is_half_a_pair = (self.a is None) != (self.b is None)
        if bool(self.by) == bool(self.at) or is_half_a_pair or (self.at and self.a):
            raise LedgerError("Give `A B --by FACTOR`, `--by FACTOR` alone, or `--at DATE`.")
        if self.a is not None and self.a == self.b:
            raise LedgerError(f"A and B are both {self.a!r}. Give two different levels.")
        if self.smallest_difference is not None:
            _check_smallest(self.smallest_difference, self.metric)


def _check_smallest(difference: float, metric: Metric) -> None:
    if not 0 < difference <= sys.float_info.max:
        raise LedgerError(f"--min-difference takes a finite number above 0, not {difference}.")
    if metric.is_rate and difference > 1:  # or any two sides would be called equivalent
        raise LedgerError(
            f"Rates differ by at most 1, so --min-difference cannot be {difference:g}. "
            "For 5 points, give 0.05."
        )


def compare(given: Inputs, runs: Runs, contrast: Contrast, *, suggests: bool = True) -> Tables:
    """`suggests` seeks a next command for sides that cannot be compared, which is slow."""
    factor = contrast.by or PERIOD
    if contrast.by:
        figures = RATE_COLUMNS if contrast.metric.is_rate else [*RATE_COLUMNS, "mean"]
        runs.require_factor(contrast.by, taken=figures)
    for name in filter(None, contrast.strata or []):
        runs.require_factor(name)
    every = _measured_rows(contrast.metric, given, runs).with_columns(_side=_side(contrast))
    if contrast.a and every.is_empty() and given.scope.is_narrowed:  # so the levels cannot be there
        raise LedgerError(nothing_matches(given.db, subject(contrast.metric).plural))
    rows = every.drop_nulls(["_side", "_value"])
    pairs = _pairs(every.drop_nulls("_side"), rows, contrast)
    rows = rows.filter(pl.col("_side").is_in(pairs[0])) if contrast.a else rows
    rows, design = _designed(rows, contrast, len(pairs))
    comparisons = []
    for a, b in pairs:
        sides = rows.filter(pl.col("_side").is_in([a, b]))
        found = compare_sides(sides, a, b, design)
        found.differing = _also_differing(sides, factor)
        if found.mixed_with and suggests:
            looser = _looser_strata(found, sides, contrast, design)
            question = [*_question(a, b, contrast, runs.task), *looser, *given.scope.flags()]
            found.next_command = command("compare", *question) if looser else _way_out(found, sides)
        comparisons.append(found)
    strata = [name.removeprefix("_") for name in design.strata]
    inferred = (rows["outcome_source"] == "rule").sum() if contrast.metric.name in OF_RUNS else 0
    method = {
        "factor": factor,
        "metric": contrast.metric.name,
        "strata": pl.Series([strata], dtype=pl.List(pl.String)),
        "confidence": design.level,
        "no_value": every["_value"].null_count(),
        "no_level": every.drop_nulls("_value")["_side"].null_count(),
        "inferred": inferred,
    }
    tables = {
        "comparison": pl.DataFrame(map(asdict, comparisons), schema=COMPARISON_COLUMNS),
        "levels": _levels(rows, factor, contrast.metric),
        "levels_by_length": _levels(rows.drop_nulls("length"), factor, contrast.metric, "length"),
        "method": pl.DataFrame(method),
    }
    if contrast.at:
        tables["periods"] = period_figures(given, runs.frame, start_of(contrast.at, "--at"))
    return tables


def subject(metric: Metric) -> Subject:
    return Subject("checks for this metric" if metric.name in OF_CHECKS else "runs", _measured)


def _measured(tables: Tables) -> int:
    method = tables["method"].row(0, named=True)
    return int(tables["levels"]["total"].sum() + method["no_value"] + method["no_level"])


def _also_differing(sides: pl.DataFrame, factor: str) -> list[str]:
    """The other factors that differ. The folders of one repository count as one project."""
    skipped = _PLACES if factor in _PLACES else (factor, "repository")
    # Repeats of a given task often run in a folder each, which makes no project of it.
    own = sides.with_columns(project=pl.when(~pl.col("task_is_given")).then("repository"))
    return differing(own, [name for name in FACTORS if name not in skipped])


def _question(a: str, b: str, contrast: Contrast, task: str | None) -> list[str]:
    """The arguments that ask for this pair again."""
    words = [a, b, "--by", contrast.by] if contrast.by else ["--at", str(contrast.at)]
    words += ["--metric", contrast.metric.name]
    if contrast.metric != Metric(contrast.metric.name):
        words.append("--lower-is-better")
    if contrast.smallest_difference:
        words += ["--min-difference", str(contrast.smallest_difference)]
    return [*words, "--task", task] if task else words


def _looser_strata(
    found: Comparison, sides: pl.DataFrame, contrast: Contrast, design: Design
) -> list[str]:
    """The options for the strictest other strata within which the sides can be compared, if any."""
    if found.mixed_with == ["outcome_source"]:
        return []
    names = ["repository" if name == "_task" else name for name in design.strata]
    kept = [name for name in names if name not in found.mixed_with]
    for strata in filter(None, [names, kept, [name for name in kept if name != "repository"]]):
        rows, looser = _designed(sides, replace(contrast, strata=strata), 1)
        if not compare_sides(rows, found.a, found.b, looser).mixed_with:
            return [word for name in strata for word in ("--strata", name)]
    return []


def _way_out(found: Comparison, sides: pl.DataFrame) -> str | None:
    """A command that gets better runs."""
    if found.mixed_with == ["outcome_source"]:
        return GIVE_OUTCOMES
    return TRIAL if all(source.has_trials for source in sources_named(sides["source"])) else None


def _side(contrast: Contrast) -> pl.Expr:
    if contrast.by:
        # A whole number that was read as a measure keeps the spelling it had.
        return pl.col(contrast.by).cast(pl.String).str.replace(r"^(-?\d+)\.0$", "$1")
    is_after = pl.col("_at") >= start_of(contrast.at, "--at")
    return pl.when(is_after).then(pl.lit("after")).when(~is_after).then(pl.lit("before"))


def _pairs(every: pl.DataFrame, valued: pl.DataFrame, contrast: Contrast) -> list[tuple[str, str]]:
    if not contrast.by:
        return [("before", "after")]
    if contrast.a is None or contrast.b is None:
        levels = _in_order(valued)
        if contrast.by == "version":  # an old client can be used after a newer one
            levels.sort(key=lambda level: [int(part) for part in re.findall(r"\d{1,9}", level)])
        elif contrast.by not in FACTORS:  # such levels have no order in time, so the best goes last
            means = dict(valued.group_by("_side").agg(pl.col("_value").mean()).rows())
            levels.sort(key=lambda level: means[level] * contrast.metric.direction)
        are_few = len(levels) <= _ALL_PAIRS_UP_TO
        return list(combinations(levels, 2) if are_few else pairwise(levels))
    known = _in_order(every)
    a, b = (_level(given, known, contrast.by) for given in (contrast.a, contrast.b))
    return [(a, b)]


def _in_order(rows: pl.DataFrame) -> list[str]:
    """The levels, by when each was first seen."""
    by_time = rows.sort("_at", nulls_last=True, maintain_order=True)
    return by_time["_side"].unique(maintain_order=True).to_list()


def _level(given: str, known: list[str], factor: str) -> str:
    named = [level for level in known if factor == "project" and project_name(level) == given]
    level = named[0] if len(named) == 1 else given
    require(level, known, f"{factor} with runs here named")
    return level


def _designed(rows: pl.DataFrame, contrast: Contrast, pairs: int) -> tuple[pl.DataFrame, Design]:
    factor = contrast.by or PERIOD
    work: pl.Expr
    if factor in _PLACES:  # only a given task can be shared by two projects
        work = pl.when("task_is_given").then("task")
    else:
        work = pl.coalesce("task", "repository")
    # A trial assigns its arms by chance, so whatever differs between them is part of the arm.
    is_trial = factor == "arm" and rows["trial"].null_count() == 0
    # An agent brings its own models, versions and prompt, so they are part of the source.
    is_of_agents = factor == "source" and set(rows["_side"]) <= {agent.name for agent in SOURCES}
    usual = ["_task"] if is_of_agents else ["_task", "trial" if is_trial else "model"]
    if contrast.metric.name in OF_CHECKS:
        usual.append("gate")
    wanted = list(contrast.strata or usual)
    if contrast.metric.name == "instability":  # it is only ever of one task's repeats
        work = pl.col("task")
        wanted = ["_task", *(name for name in wanted if name.removeprefix("_") != "task")]
    strata = [name for name in wanted if name.removeprefix("_") != factor]
    # The prompt's hash follows from the rest of the set-up, and a date brings new versions.
    follows = list(SET_UP) if is_of_agents else ["shape", factor]
    if factor in (PERIOD, "shape"):
        follows.append("version")
    rivals = [name for name in SET_UP if not is_trial and name not in follows + strata]
    if contrast.metric.name in OF_RUNS and not is_trial:
        rivals.append("outcome_source")  # an inferred outcome is kinder than a given one
    level = 1 - 0.05 / max(pairs, 1)
    design = Design(contrast.metric, strata, rivals, contrast.smallest_difference, level)
    return rows.with_columns(_task=work), design


def _levels(rows: pl.DataFrame, factor: str, metric: Metric, *more: str) -> pl.DataFrame:
    """Raw figures, over all strata. For instability they are the pass rates behind it."""
    by, value = ["_side", *more], pl.col("_value")
    if metric.is_rate:
        table = rate(rows, by, value == 1)
    else:
        table = rows.group_by(by).agg(
            total=pl.len(), mean=value.mean(), half=value.std() / pl.len().sqrt()
        )
        t = pl.Series([t_quantile(max(n - 1, 1)) for n in table["total"]], dtype=pl.Float64)
        mean, half = pl.col("mean"), pl.col("half") * t
        # The mean of a cost cannot be below zero, so leaving that out loses no confidence.
        least = None if (rows["_value"] < 0).any() else 0
        table = table.with_columns(low=(mean - half).clip(least), high=mean + half).drop("half")
    order = pl.col("_side").cast(pl.Enum(_in_order(rows)))
    return table.sort(order, *more).rename({"_side": factor})


def _measured_rows(metric: Metric, given: Inputs, runs: Runs) -> pl.DataFrame:
    """The runs or checks, each with its run's factors, `_at` and a `_value` that may be null."""
    costs = [name for name in COSTS if name not in runs.extra]  # outcomes may replace one with text
    require(metric.name, [*OF_RUNS, *OF_CHECKS, *costs, *runs.numeric], "metric")
    if metric.name in OF_CHECKS:
        return _of_checks(metric, given.checks, runs, one_gate=bool(given.scope.gate))
    value = pl.when(HAS_OUTCOME).then(PASSED) if metric.is_rate else pl.col(metric.name)
    # A run that broke off has spent less than it would have.
    value = pl.when(pl.col("outcome").ne_missing("error")).then(value)
    if metric.name == "instability":  # unrelated runs that end differently are not flaky
        value = pl.when(pl.col("task").is_not_null()).then(value)
    return runs.frame.with_columns(_at=pl.col("started_at"), _value=value.cast(pl.Float64))


def _of_checks(metric: Metric, checks: pl.DataFrame, runs: Runs, one_gate: bool) -> pl.DataFrame:
    is_first = metric.name == "first-pass"
    counted = checks.filter(
        IS_RATED & (IS_REVIEW | one_gate), IS_FIRST_TRY if is_first else IS_REJECTED
    )
    value = (IS_APPROVED if is_first else IS_RECOVERED).cast(pl.Float64)
    values = counted.select("session_id", "gate", _at="checked_at", _value=value)
    factors = runs.of_any_period.drop("gate", strict=False)
    return values.join(factors, on="session_id", maintain_order="left")
