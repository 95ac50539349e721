"""Compares two sides, and says whether the difference is more than noise or another factor."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, comb, inf, sqrt
from statistics import fmean

import polars as pl

from gate_ledger.estimates.difference import Cell, Difference, Value, difference, shared_strata
from gate_ledger.estimates.distributions import NORMAL, Z

SMALLEST_DIFFERENCE = 0.1  # of a rate; for a measure, this share of side A's mean
_MOST_RUNS = 10**12
_POWER = NORMAL.inv_cdf(0.8)
OF_RUNS = ["pass-rate", "instability"]
OF_CHECKS = ["first-pass", "recovery"]
COSTS = [
    "steps",
    "tool_calls",
    "retries",
    "branches",
    "rollbacks",
    "compactions",
    "tokens",
    "minutes",
    "cost_usd",
]


@dataclass(frozen=True)
class Metric:
    """What two sides can be compared on, and which way is better."""

    name: str
    lower_is_better: bool = False

    @property
    def is_rate(self) -> bool:
        return self.name in OF_RUNS + OF_CHECKS

    @property
    def direction(self) -> int:
        return -1 if self.lower_is_better or self.name in ["instability", *COSTS] else 1


@dataclass(frozen=True)
class Design:
    metric: Metric
    strata: Sequence[str]
    rivals: Sequence[str] = ()  # other factors, any of which could explain a difference
    smallest_difference: float | None = None
    level: float = 0.95


@dataclass
class Comparison:
    """B against A. The values and counts are of the strata that both sides share."""

    a: str
    b: str
    metric: str
    verdict: str = "not_enough_evidence"
    reason: str | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    probability_better: float | None = None
    noise_floor: float | None = None
    smallest_difference: float | None = None
    more_runs: int | None = None
    paired: bool = False
    value_a: float | None = None
    value_b: float | None = None
    count_a: int = 0
    count_b: int = 0
    unshared: int = 0
    strata: int = 0
    differing: list[str] = field(default_factory=list)
    mixed_with: list[str] = field(default_factory=list)  # why the sides are not comparable
    next_command: str | None = None


def compare_sides(rows: pl.DataFrame, a: str, b: str, design: Design) -> Comparison:
    """`rows` has a `_value`, and a `_side` that is a or b."""
    found = Comparison(a, b, design.metric.name)
    if empty := [side for side in (a, b) if side not in rows["_side"]]:
        found.reason = f"{empty[0]} has no runs with a value"
        return found
    shared = rows.filter(_on_both_sides(design.strata))
    found.unshared = rows.height - shared.height
    if shared.is_empty():
        apart = [name for name in design.strata if rows.filter(_on_both_sides([name])).is_empty()]
        return _not_comparable(found, [name.removeprefix("_") for name in apart or design.strata])
    cells = _cells(shared, b, design.strata, design.metric)
    if not cells:
        found.reason = "instability needs at least two runs of one task on each side"
        return found
    estimated = difference(cells, is_rate=design.metric.is_rate)
    _record(found, estimated, cells, design)
    _judge(found, estimated, design)
    if rival := next((r for r in design.rivals if _explains(r, shared, found, design)), None):
        return _not_comparable(found, [rival])
    return found


def differing(rows: pl.DataFrame, factors: Sequence[str]) -> list[str]:
    """The factors with a known value that only one side has."""
    return [
        name
        for name in factors
        if (known := rows.drop_nulls(name))["_side"].n_unique() == 2
        and known.filter(~_on_both_sides([name])).height
    ]


def _on_both_sides(strata: Sequence[str]) -> pl.Expr:
    sides = pl.col("_side").n_unique()
    return (sides.over(strata) if strata else sides) == 2


def _cells(rows: pl.DataFrame, b: str, strata: Sequence[str], metric: Metric) -> list[Cell]:
    own = rows.select(pl.col("_side") == b, "session_id", "_value").rows()
    keys = rows.select(strata).rows() if strata else [()] * rows.height
    cells = shared_strata(Value(key, *row) for key, row in zip(keys, own, strict=True))
    return _as_instability(cells) if metric.name == "instability" else cells


def _record(found: Comparison, estimated: Difference, cells: list[Cell], design: Design) -> None:
    a, b = ([value.value for cell in cells for value in cell[side]] for side in (0, 1))
    found.value_a, found.value_b, found.count_a, found.count_b = fmean(a), fmean(b), len(a), len(b)
    found.strata, found.paired = len(cells), estimated.exact_p is not None
    found.difference, found.p_value = estimated.estimate, estimated.p_value
    if interval := estimated.interval(design.level):
        most = 1.0 if design.metric.is_rate else inf
        found.low, found.high = max(interval[0], -most), min(interval[1], most)
    found.noise_floor = estimated.noise_floor
    if (higher := estimated.probability_higher) is not None:
        found.probability_better = higher if design.metric.direction > 0 else 1 - higher
    scale = 1 if design.metric.is_rate else abs(found.value_a or found.value_b) or 1
    found.smallest_difference = design.smallest_difference or SMALLEST_DIFFERENCE * scale


def _judge(found: Comparison, estimated: Difference, design: Design) -> None:
    matters, needed = found.smallest_difference or 0, None
    if found.low is None or found.high is None or estimated.error is None:
        found.reason = "each side needs at least two sessions"
        # With nothing to go by, a rate is taken to be as noisy as one can be.
        needed = _runs_needed(1, matters) if design.metric.is_rate else 4
    elif (found.p_value or 0) < 1 - design.level and abs(estimated.estimate) >= matters - 1e-9:
        found.verdict = "better" if estimated.estimate * design.metric.direction > 0 else "worse"
    elif -matters < found.low and found.high < matters:
        found.verdict = "equivalent"
    else:
        needed = _runs_needed(estimated.error * sqrt(estimated.sessions), matters)
    found.more_runs = needed and max(needed - estimated.sessions, 1)


def _runs_needed(noise: float, matters: float) -> int | None:
    """To find this difference, where one run has this noise. None if no one could make so many."""
    spread = (Z + _POWER) * noise
    return ceil((spread / matters) ** 2) if spread < matters * sqrt(_MOST_RUNS) else None


def _explains(rival: str, rows: pl.DataFrame, found: Comparison, design: Design) -> bool:
    """The sides never share its value, or most of their difference is gone where they do."""
    known = rows.drop_nulls(rival)
    if not differing(known, [rival]) and found.verdict not in ("better", "worse"):
        return False
    if known.filter(_on_both_sides(design.strata)).height < rows.height / 2:
        return False  # it is mostly unknown, which is not the same as changed
    cells = _cells(known, found.b, [*design.strata, rival], design.metric)
    if not cells:
        return True
    within = difference(cells, is_rate=design.metric.is_rate)
    is_noise = within.p_value is None or within.p_value > 0.05
    has_faded = within.estimate / (found.difference or 1) < 0.5 and is_noise
    return found.verdict in ("better", "worse") and has_faded


def _not_comparable(found: Comparison, factors: list[str]) -> Comparison:
    """A figure here would be read as an effect, so there is none."""
    reason = f"the sides cannot be told apart from {' and '.join(factors)}"
    return Comparison(found.a, found.b, found.metric, "not_comparable", reason, mixed_with=factors)


def _as_instability(cells: Sequence[Cell]) -> list[Cell]:
    """Outcomes, recoded so that each side's mean is its instability.

    More runs show more of it, so both sides are taken as if they had the smaller one's number.
    """
    sized = ((a, b, min(len(a), len(b))) for a, b in cells)
    return [(_unstable(a, size), _unstable(b, size)) for a, b, size in sized if size > 1]


def _unstable(values: list[Value], size: int) -> list[Value]:
    passes = round(sum(value.value for value in values))
    fails = len(values) - passes
    draws = (min(k, size - k) * comb(passes, k) * comb(fails, size - k) for k in range(size + 1))
    expected = sum(draws) / comb(len(values), size) / size
    rarer, count = (1.0, passes) if passes < fails else (0.0, fails)
    share = expected * len(values) / count if count else 0.0
    return [value._replace(value=share * (value.value == rarer)) for value in values]
