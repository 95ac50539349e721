"""Given the same task and set-up again, does the agent do the same?"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, zip_longest
from operator import itemgetter
from statistics import fmean
from typing import Any

import polars as pl

from gate_ledger.estimates import risk
from gate_ledger.estimates.rates import RATE_COLUMNS, banded, rate
from gate_ledger.questions.common.runs import HAS_OUTCOME, PASSED, SET_UP, Runs
from gate_ledger.records.vocabulary import Decision
from gate_ledger.render.result import Tables

PASS_K = (2, 3, 5)
_PATHS = {"paths": pl.Int64, "edit_distance": pl.Float64, "first_divergence": pl.Int64}
_REGIMES = {
    "measure": pl.String,
    "low_runs": pl.Int64,
    "low_mean": pl.Float64,
    "high_runs": pl.Int64,
    "high_mean": pl.Float64,
}
# The columns that stand beside those of the factors.
_RESULTS = [
    *(*RATE_COLUMNS, *_PATHS, *_REGIMES, *(f"pass_{k}" for k in PASS_K)),
    *("instability", "disagreement", "bias", "variance", "inferred"),
]
_MEASURES = ["steps", "tokens", "minutes"]
# Two regimes: at least this many runs each, a gap of this share of the range, and this ratio.
_REGIME_RUNS, _REGIME_GAP, _REGIME_RATIO = 3, 0.6, 1.5
_MOST_COMPARED = 30  # runs of a group; all pairs of more would be slow and tell no more


def stability(runs: Runs, by: Sequence[str] | None = None) -> Tables:
    repeats, keys = repeats_of(runs, by)
    groups = group_table(repeats, keys)
    actions = repeats.group_by(keys).agg("actions").sort(keys, nulls_last=True)["actions"]
    paths = [_paths(own) for own in actions.to_list()]
    groups = groups.hstack(pl.DataFrame(paths, schema=_PATHS, orient="row"))
    band = banded("paths", {2: "1–2", 5: "3–5"}, "6+")
    rows, group_of = repeats.to_dicts(), itemgetter(*keys)
    return {
        "groups": groups,
        "overall": _pooled(groups, []),
        "by_shape": _pooled(groups.drop_nulls("length"), ["length", "tangle"]),
        "by_paths": _pooled(groups.drop_nulls("paths").with_columns(paths=band), ["paths"]),
        "risk": risk.risk_by_step(rows, group_of),
        "risk_by_length": risk.risk_by_length(rows, group_of),
        "regimes": _regimes(repeats, keys, [*_MEASURES, *runs.numeric]),
        "escapes": _escapes(runs.frame),
        "coverage": coverage(runs.frame, repeats),
    }


def brief(runs: Runs) -> Tables:
    """The quick part, for the report."""
    repeats, keys = repeats_of(runs, None)
    groups = group_table(repeats, keys)
    sessions = repeats.group_by(keys).agg(session_ids="session_id")
    return {
        "groups": groups.join(sessions, on=keys, nulls_equal=True, maintain_order="left"),
        "overall": _pooled(groups, []),
        "escapes": _escapes(runs.frame),
        "coverage": coverage(runs.frame, repeats),
    }


def repeats_of(runs: Runs, by: Sequence[str] | None) -> tuple[pl.DataFrame, list[str]]:
    """The runs that have an outcome and a repeat, and the columns that group them."""
    for name in by or ():
        runs.require_factor(name, taken=_RESULTS)
    judged = runs.frame.filter(HAS_OUTCOME, pl.col("task").is_not_null())
    keys = list(dict.fromkeys(["task", *(by or _varying(judged))]))
    return judged.filter(pl.len().over(keys) > 1), keys


def _varying(runs: pl.DataFrame) -> list[str]:
    """The set-up factors that change within a task. The prompt's hash differs by folder."""
    factors = [name for name in [*SET_UP, "arm"] if name != "shape"]
    levels = runs.group_by("task").agg(pl.col(factors).n_unique())
    return [name for name in factors if (levels[name] > 1).any()]


def group_table(repeats: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    passes, n = pl.col("count"), pl.col("total")
    fails = n - passes
    shapes = repeats.group_by(keys).agg(
        pl.col("length", "tangle").drop_nulls().mode().min(),
        inferred=(pl.col("outcome_source") == "rule").sum(),
    )
    variance = passes * fails / (n * (n - 1))  # unbiased
    groups = rate(repeats, keys, PASSED).with_columns(
        instability=pl.min_horizontal(passes, fails) / n,
        disagreement=2 * variance,
        **{f"pass_{k}": _all_pass(k) for k in PASS_K},
        bias=fails / n - variance,
        variance=variance,
    )
    return groups.join(shapes, on=keys, nulls_equal=True, maintain_order="left")


def _all_pass(k: int) -> pl.Expr:
    """pass^k: the chance that k runs, drawn from the group, all pass."""
    chance = pl.lit(1.0)
    for drawn in range(k):
        chance *= (pl.col("count") - drawn).clip(0) / (pl.col("total") - drawn)
    return pl.when(pl.col("total") >= k).then(chance)


def _pooled(groups: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Runs of one group are alike, so for the interval each group stands in for a session."""
    runs = (
        groups.with_row_index("session_id").with_columns(run=pl.int_ranges("total")).explode("run")
    )
    error = (pl.col("bias") + pl.col("variance")).sum()
    figures = groups.group_by(*by, _all=pl.lit(0)).agg(
        pl.col("instability", "disagreement", *(f"pass_{k}" for k in PASS_K)).mean(),
        groups=pl.len(),
        always_pass=(pl.col("rate") == 1).sum(),
        always_fail=(pl.col("rate") == 0).sum(),
        bias_share=pl.when(error > 0).then(pl.col("bias").sum() / error),
        variance_share=pl.when(error > 0).then(pl.col("variance").sum() / error),
    )
    rates = rate(runs, by, pl.col("run") < pl.col("count")).with_columns(_all=pl.lit(0))
    return rates.join(figures, on=[*by, "_all"], maintain_order="left").drop("_all")


def _regimes(repeats: pl.DataFrame, keys: list[str], measures: list[str]) -> pl.DataFrame:
    rows = [
        (*key, measure, *split)
        for key, group in repeats.sort(keys, nulls_last=True).group_by(keys, maintain_order=True)
        for measure in measures
        if measure not in keys
        for split in _two_regimes(sorted(group[measure].drop_nulls()))
    ]
    schema: dict[str, Any] = {**repeats.select(keys).schema, **_REGIMES}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _two_regimes(values: list[float]) -> Iterator[tuple[int, float, int, float]]:
    for below, (last, following) in enumerate(pairwise(values), start=1):
        above = len(values) - below
        is_wide = following - last > _REGIME_GAP * (values[-1] - values[0])
        if is_wide and min(below, above) >= _REGIME_RUNS:
            low, high = fmean(values[:below]), fmean(values[below:])
            if high >= _REGIME_RATIO * low:
                yield below, low, above, high


def _escapes(runs: pl.DataFrame) -> pl.DataFrame:
    """Of the runs that are known to have failed, the share whose own last tests passed."""
    failed = runs.filter(pl.col("outcome") == "fail", pl.col("outcome_source") != "rule")
    failed = failed.filter(pl.col("project").is_not_null())  # its log is in the ledger
    return rate(failed, [], pl.col("last_test") == Decision.APPROVED.value)


def coverage(runs: pl.DataFrame, repeats: pl.DataFrame) -> pl.DataFrame:
    return runs.select(
        runs=pl.len(),
        repeats=repeats.height,
        inferred=pl.lit((repeats["outcome_source"] == "rule").sum()),
        no_outcome=(~HAS_OUTCOME).fill_null(True).sum(),
        unrepeated=HAS_OUTCOME.sum() - repeats.height,
    )


def _paths(sequences: Sequence[list[str] | None]) -> tuple[float | None, ...]:
    """How many differ, their mean edit distance, and the first step, from 1, at which any part."""
    from rapidfuzz.distance import Levenshtein

    known = [tuple(actions) for actions in sequences if actions is not None]
    if len(known) < 2:
        return None, None, None
    distinct = len(set(known))
    distance = fmean(Levenshtein.distance(a, b) for a, b in combinations(known[:_MOST_COMPARED], 2))
    steps = enumerate(zip_longest(*known), start=1)
    return distinct, distance, next((n for n, done in steps if len(set(done)) > 1), None)
