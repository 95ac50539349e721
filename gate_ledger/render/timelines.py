"""Charts over time, from left to right. The report fills the same specs with its own points."""

from datetime import date

import polars as pl

from gate_ledger.records.vocabulary import Checked
from gate_ledger.render import vega
from gate_ledger.render.vega import PLAIN, Spec

# From the baseline up, so that the worst can be compared from one bar to the next.
TESTS = {
    Checked.FAILED.value: "#d55e00",
    Checked.UNTESTED.value: "#ddaa33",
    Checked.PASSED.value: "#0072b2",
    "unknown": "#808080",
    Checked.NO_CODE.value: "#80808040",  # faint on a light page and on a dark one
}
MOST_PERIODS = 31  # before days become weeks, and weeks months
_HEIGHT, _LOW = 130, 80  # pixels


def commits_spec(points: list[Spec], periods: list[str]) -> Spec:
    """Stacked bars of points with a `period`, `tests`, its `place` in TESTS, and a `count`."""
    legend = {"title": None, "orient": "top", "offset": 8, "symbolType": "square"}
    bars = vega.layer(
        {"type": "bar"},
        x=_time(periods),
        y={
            "field": "count",
            "type": "quantitative",
            "axis": {"title": None, "tickMinStep": 1, "tickCount": 3, "format": ",d"},
        },
        color={
            "field": "tests",
            "type": "nominal",
            "scale": {"domain": list(TESTS), "range": list(TESTS.values())},
            "legend": legend | {"labelExpr": "replace(datum.label, '_', ' ')", "columnPadding": 4},
        },
        order={"field": "place", "type": "quantitative"},
        tooltip=_tooltip("period", "tests", "count"),
    )
    return vega.spec(points, [bars], _HEIGHT, "")


def share_spec(points: list[Spec], periods: list[str], *, has_intervals: bool = False) -> Spec:
    """A line through points with a `period`, a `count`, a `total` and their `rate`."""
    y: Spec = {
        "type": "quantitative",
        "scale": {"domain": [0, 1]} if has_intervals else {"zero": True},
        "axis": {"title": None, "tickCount": 3, "format": "~%"},
    }
    shared = {"x": _time(periods), "tooltip": _tooltip("period", "count", "total")}
    dot = {"type": "point", "filled": True, "size": 60, "opacity": 1, "color": PLAIN}
    layers = [
        vega.layer({"type": "line", "color": PLAIN}, y=y | {"field": "rate"}, x=shared["x"]),
        vega.layer(dot, y=y | {"field": "rate"}, **shared),
    ]
    if has_intervals:
        band = {"type": "rule", "strokeWidth": 6, "opacity": 0.35, "color": PLAIN}
        layers.insert(0, vega.layer(band, y=y | {"field": "low"}, y2={"field": "high"}, **shared))
    return vega.spec(points, layers, _HEIGHT if has_intervals else _LOW, "")


def commits_chart(commits: pl.DataFrame) -> Spec:
    days = commits.select(day=pl.col("committed_at").dt.date(), tests="tests")
    dated, periods = _in_periods(days)
    counts = dated.group_by("period", pl.col("tests").fill_null("unknown")).len("count")
    place = pl.col("tests").cast(pl.Enum(list(TESTS))).to_physical()
    return commits_spec(
        counts.with_columns(place=place).sort("period", "place").to_dicts(), periods
    )


def remedy_chart(days: pl.DataFrame) -> Spec:
    dated, periods = _in_periods(days)
    sums = dated.group_by("period").agg(count=pl.sum("times"), total=pl.sum("opportunities"))
    rated = sums.with_columns(rate=pl.col("count") / pl.col("total"))
    return share_spec(rated.sort("period").to_dicts(), periods)


def _in_periods(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The rows with the `period` of their `day`; and every period, so that gaps keep a place."""
    rows = rows.drop_nulls("day")
    days: list[date] = rows["day"].to_list()
    span = pl.date_range(min(days), max(days), eager=True) if days else rows["day"]
    units = (unit for unit in ("1d", "1w") if span.dt.truncate(unit).n_unique() <= MOST_PERIODS)
    unit = next(units, "1mo")
    period = pl.col("day").dt.truncate(unit).dt.strftime("%Y-%m" if unit == "1mo" else "%Y-%m-%d")
    periods = span.to_frame("day").select(period.unique(maintain_order=True))
    return rows.with_columns(period=period), periods.to_series().to_list()


def _time(periods: list[str]) -> Spec:
    axis = {"title": None, "labelAngle": 0, "labelOverlap": "greedy"}
    return {"field": "period", "type": "ordinal", "scale": {"domain": periods}, "axis": axis}


def _tooltip(*fields: str) -> list[Spec]:
    return [{"field": field, "type": "nominal"} for field in fields]
