"""Rates and their intervals.

A table of rates has one shape: its grouping columns, then count, total, rate, low and high.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

import polars as pl

from gate_ledger.estimates.distributions import Z, t_quantile

RATE_COLUMNS = ["count", "total", "rate", "low", "high"]


def rate(rows: pl.DataFrame, by: Sequence[str], hit: pl.Expr) -> pl.DataFrame:
    """The share of rows that are hits, in each group. Rows of one session may be alike."""
    tallies = rows.group_by(*by, "session_id").agg(count=hit.fill_null(False).sum(), total=pl.len())
    return _with_intervals(tallies, by)


def shares(
    rows: pl.DataFrame, by: Sequence[str], column: str, values: Sequence[str]
) -> pl.DataFrame:
    """The rate of each value of a column, in each group. A value that never occurs gets 0."""
    names = [str(value) for value in values]
    hits = pl.concat_list((pl.col(column) == name).sum() for name in names)
    tallies = rows.group_by(*by, "session_id").agg(count=hits, total=pl.len())
    spread = tallies.with_columns(
        pl.lit(names).cast(pl.List(pl.Enum(names))).alias(column)
    ).explode("count", column)
    return _with_intervals(spread, [*by, column]).cast({column: pl.String})


def shares_and_counts(
    rows: pl.DataFrame, is_rated: pl.Expr, by: Sequence[str], column: str, values: Sequence[str]
) -> pl.DataFrame:
    """The shares among the rated rows. The values of the other rows have a count alone."""
    counts = rows.filter(~is_rated).group_by(*by, column).len("count")
    rated = shares(rows.filter(is_rated), by, column, values)
    return pl.concat([rated, counts], how="diagonal_relaxed")


def banded(column: str, tops: Mapping[int, str], above: str) -> pl.Expr:
    """A number as the name of its band, to group by. `tops` has the highest of each, rising."""
    bands = (pl.when(pl.col(column) <= top).then(pl.lit(name)) for top, name in tops.items())
    return pl.coalesce(*bands, pl.when(pl.col(column) > max(tops)).then(pl.lit(above)))


def _with_intervals(tallies: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    groups = tallies.sort("session_id").group_by(*by, _all=pl.lit(0)).agg("count", "total")
    groups = groups.filter(pl.col("total").list.len() > 0)
    bounds = [interval(*sessions) for sessions in groups.select("count", "total").iter_rows()]
    count, total = (pl.col(name).list.sum().cast(pl.Int64) for name in ("count", "total"))
    table = groups.select(
        *by,
        count,
        total,
        rate=count / total,
        low=pl.Series([low for low, _ in bounds], dtype=pl.Float64),
        high=pl.Series([high for _, high in bounds], dtype=pl.Float64),
    )
    return table.sort(by, nulls_last=True) if by else table


@dataclass(frozen=True)
class Share:
    """A count and its total in each session.

    Every session has one vote, which is its own share. The narrower intervals of `rate` depend on
    how alike sessions look, so there one more unknown could tip a gate into being dropped.
    """

    sessions: Sequence[tuple[int, int]] = ()

    @property
    def count(self) -> int:
        return sum(count for count, _ in self.sessions)

    @property
    def total(self) -> int:
        return sum(total for _, total in self.sessions)

    @property
    def bounds(self) -> tuple[float, float]:
        """The 95% interval."""
        votes = [count / total for count, total in self.sessions if total]
        return _wilson(sum(votes) / len(votes), len(votes)) if votes else (0.0, 1.0)


def interval(counts: Sequence[int], totals: Sequence[int]) -> tuple[float, float]:
    """Wilson's 95% interval, on the effective size of these sessions' tallies."""
    return _wilson(sum(counts) / sum(totals), effective_size(counts, totals))


def _wilson(p: float, n: float) -> tuple[float, float]:
    centre = p + Z**2 / (2 * n)
    half = Z * sqrt(p * (1 - p) / n + Z**2 / (4 * n**2))
    scale = 1 + Z**2 / n
    return 0.0 if p == 0 else (centre - half) / scale, 1.0 if p == 1 else (centre + half) / scale


def effective_size(counts: Sequence[int], totals: Sequence[int]) -> float:
    """How many independent checks these are worth: all of them, down to about one a session."""
    n, sessions = sum(totals), len(totals)
    p = sum(counts) / n
    if_all_alike = n**2 / sum(total**2 for total in totals)
    if sessions == 1 or p in (0, 1):  # nothing shows how alike they are, so assume the worst
        return if_all_alike
    spread = sum((count - p * total) ** 2 for count, total in zip(counts, totals, strict=True))
    variance = spread / n**2 * sessions / (sessions - 1)
    estimate = min(n, p * (1 - p) / variance) if variance else n
    # With few sessions the variance is itself uncertain (after Korn and Graubard).
    return max(if_all_alike, estimate * (Z / t_quantile(sessions - 1)) ** 2)
