"""Draws rate tables. The specs are plain Vega-Lite, since Altair is slow to import and validate."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from gate_ledger.estimates.rates import RATE_COLUMNS
from gate_ledger.records.vocabulary import Decision, ErrorClass, Fate, FollowUp
from gate_ledger.render import vega, wording
from gate_ledger.render.result import Tables
from gate_ledger.render.vega import INK, PLAIN, Drawers, Spec
from gate_ledger.render.wording import Row

if TYPE_CHECKING:
    import altair as alt

Study = Mapping[tuple[str | None, ...], float]  # rates to mark beside ours, by their group
Palette = Mapping[str, str]  # a colour for each value of a column

VEGA_LITE = "6.1"
MOST_GROUPS = 8
# From Okabe and Ito's palette and Paul Tol's, which stay apart in each kind of colour blindness.
COLOURS: dict[str, Palette] = {
    "decision": {
        Decision.APPROVED: "#0072b2",
        Decision.NEEDS_REVISION: "#d55e00",
        Decision.ESCALATE: "#cc79a7",
    },
    "follow_up": {
        FollowUp.RECOVERED: "#0072b2",
        FollowUp.EDITED: "#56b4e9",
        FollowUp.REJECTED_AGAIN: "#d55e00",
        FollowUp.ESCALATED: "#cc79a7",
        FollowUp.DISMISSED: "#f0e442",
        FollowUp.UNANSWERED: "#707070",
        FollowUp.PENDING: "#cccccc",
    },
    "fate": {
        Fate.FIXED: "#0072b2",
        Fate.DISPUTED: "#d55e00",
        Fate.DEFERRED: "#f0e442",
        Fate.REPORTED: "#cccccc",
        Fate.IGNORED: "#707070",
    },
    "error_class": {
        ErrorClass.OMISSION: "#ddaa33",
        ErrorClass.SYSTEMATIC: "#44aa99",
        ErrorClass.INCOHERENT: "#aa4499",
    },
    "kind": {"reviews": "#0072b2", "tools": "#009e73", "hooks": "#999999"},
}
_BAR, _GAP = 12, 10  # pixels
_PERCENT = {"format": "%", "values": [0, 0.25, 0.5, 0.75, 1], "title": None}


def grouping(table: pl.DataFrame) -> list[str]:
    """The columns that say what each rate is of."""
    return table.columns[: table.columns.index(RATE_COLUMNS[0])]


def _busiest(table: pl.DataFrame, by: list[str]) -> tuple[pl.DataFrame, str]:
    """The rows that have a rate, of as many groups as fit; and a note if some do not."""
    rated = table.drop_nulls("rate")
    groups = rated.unique(by, maintain_order=True) if by else rated.head(1)
    if "gate" not in by and groups.height <= MOST_GROUPS:
        return rated, ""
    kept = groups.sort("total", descending=True, maintain_order=True).head(MOST_GROUPS)
    if "gate" not in by:  # months, steps and levels have an order of their own
        kept = groups.join(kept, on=by, how="semi", nulls_equal=True, maintain_order="left")
    shown = kept.select(by).join(rated, on=by, nulls_equal=True, maintain_order="left_right")
    return (
        shown,
        f"The {kept.height} busiest of {groups.height}" if kept.height < groups.height else "",
    )


def rate_chart(
    table: pl.DataFrame,
    study: Study | None = None,
    *,
    stacked: bool = False,
    palette: Palette | None = None,
) -> Spec:
    """Bars with intervals. Shares of many values are `stacked`, with intervals in tooltips.

    The last grouping column gives the colours, from `palette` or else from `COLOURS`.
    """
    by = grouping(table)
    if by and not palette:
        palette = COLOURS.get(by[-1])
    # A coloured column is explained by the legend, unless no other is left to name the bars.
    named = by[:-1] if palette and len(by) > 1 else by
    shown, note = _busiest(table, named)
    stack = list(palette) if stacked and palette else []
    captions, bars, height = _lay_out(shown, named, study or {}, stack)
    x = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": _PERCENT}
    y = {"field": "y", "type": "quantitative", "scale": None}
    tooltip = _tooltip(table, "study") if study else _tooltip(table)
    colour = _colour(shown, by[-1], palette, legend=named != by) if palette else {"value": PLAIN}
    layers = [
        vega.layer(
            {"type": "bar", "orient": "horizontal", "height": _BAR},
            x=x | {"field": "start"},
            x2={"field": "end"},
            y=y,
            color=colour,
            tooltip=tooltip,
        )
    ]
    if not stacked:
        whisker = {"type": "rule", "color": INK, "strokeWidth": 1.5}
        layers += [
            vega.layer(whisker, x=x | {"field": "low"}, x2={"field": "high"}, y=y, tooltip=tooltip)
        ]
    if any(bar["study_rate"] is not None for bar in bars):
        diamond = {"type": "point", "shape": "diamond", "size": 70, "opacity": 1}
        diamond |= {"fill": "white", "stroke": INK, "strokeWidth": 1.5}
        marks = vega.layer(diamond, x=x | {"field": "study_rate"}, y=y, tooltip=tooltip)
        layers += [marks | {"data": {"values": [b for b in bars if b["study_rate"] is not None]}}]
        note = ". ".join(filter(None, ["A diamond marks the study's figure", note]))
    return vega.spec(bars, layers + vega.captions(captions, y), height, note)


def trend_chart(table: pl.DataFrame) -> Spec:
    """A line for each value of the first grouping column, over the months in the second."""
    series, month = grouping(table)
    rows = [_described(row, [series, month]) for row in table.to_dicts()]
    months = _every_month(table[month].to_list())
    axis = {"labelAngle": 0, "labelPadding": 12, "title": None}
    y = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": _PERCENT}
    shared = {
        "x": {
            "field": month,
            "type": "ordinal",
            "scale": {"domain": months, "paddingInner": 0.7, "paddingOuter": 0.35},
            "axis": axis,
        },
        "xOffset": {"field": series, "type": "nominal"},
        "color": _colour(table, series, COLOURS[series], legend=True),
        "tooltip": _tooltip(table),
    }
    band = {"type": "rule", "strokeWidth": 6, "opacity": 0.3}
    dot = {"type": "point", "filled": True, "size": 70, "opacity": 1}
    layers = [
        vega.layer(band, y=y | {"field": "low"}, y2={"field": "high"}, **shared),
        vega.layer({"type": "line"}, y=y | {"field": "rate"}, **shared),
        vega.layer(dot, y=y | {"field": "rate"}, **shared),
    ]
    return vega.spec(rows, layers, 220, "")


def stacked_chart(table: pl.DataFrame) -> Spec:
    """Shares that add up to a whole, as one bar for each group."""
    return rate_chart(table, stacked=True)


class Charts(Mapping[str, "alt.TopLevelMixin"]):
    """An Altair chart for each table of rates or with a drawer, made when it is asked for."""

    def __init__(self, tables: Tables, drawers: Drawers) -> None:
        self._tables = tables
        self._drawers = drawers
        self._names = [
            name
            for name, table in tables.items()
            if name in drawers or set(RATE_COLUMNS) <= set(table.columns)
        ]

    def __getitem__(self, name: str) -> "alt.TopLevelMixin":
        if name not in self:
            raise KeyError(name)
        import altair as alt

        draw = self._drawers.get(name, rate_chart)
        return alt.Chart.from_dict(draw(self._tables[name]))

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"Charts({self._names})"


def _lay_out(
    table: pl.DataFrame, named: list[str], study: Study, stack: list[str]
) -> tuple[list[Spec], list[Spec], int]:
    """The captions, the bars and their height. `stack` orders the bars that share a line.

    Names stand above their bars, so that both have a phone's whole width.
    """
    by = grouping(table)
    groups: dict[tuple[Any, ...], list[Spec]] = {}
    for row in table.to_dicts():
        groups.setdefault(tuple(row[column] for column in named), []).append(row)
    captions, bars, top = [], [], 0
    for key, rows in groups.items():
        first = rows[0]
        figure = "of " + " and ".join(dict.fromkeys(f"{row['total']:,}" for row in rows))
        if named == by:
            figure = f"{wording.percent(first['rate'])} · {first['count']:,} {figure}"
        lines, top = vega.caption_lines(" · ".join(map(_label, named, key)) or "all", figure, top)
        captions += lines
        start = 0.0
        if stack:
            rows.sort(key=lambda row: stack.index(row[by[-1]]))
        for row in rows:
            theirs = study.get(tuple(row[column] for column in by))
            place = {"y": top + _BAR / 2, "start": start, "end": min(1, start + row["rate"])}
            beside = {"study_rate": theirs, "study": wording.percent(theirs)}
            bars.append(_described(row, by) | place | beside)
            start, top = (start + row["rate"], top) if stack else (start, top + _BAR + 2)
        top += _GAP + _BAR if stack else _GAP
    return captions, bars, top


def _label(column: str, value: object) -> str:
    if isinstance(value, bool):
        return ("" if value else "not ") + column.replace("_", " ")
    return vega.inert(wording.group_label(column, value))


def _described(row: Row, by: list[str]) -> Spec:
    return {
        **{column: _label(column, row[column]) for column in by},
        **{column: round(row[column], 4) for column in RATE_COLUMNS},
        "share": f"{wording.percent(row['rate'])}, {row['count']:,} of {row['total']:,}",
        "95% interval": f"{row['low']:.0%} to {row['high']:.0%}",
    }


def _tooltip(table: pl.DataFrame, *more: str) -> list[Spec]:
    fields = [*grouping(table), "share", "95% interval", *more]
    return [{"field": f, "type": "nominal", "title": f.replace("_", " ")} for f in fields]


def _colour(table: pl.DataFrame, column: str, palette: Palette, *, legend: bool) -> Spec:
    present = set(table[column])
    colours = {_label(column, v): colour for v, colour in palette.items() if v in present}
    key = {"title": None, "orient": "top", "columns": 3, "symbolOpacity": 1, "offset": 10}
    return {
        "field": column,
        "type": "nominal",
        "scale": {"domain": list(colours), "range": list(colours.values())},
        "legend": key if legend else None,
    }


def _every_month(months: list[str]) -> list[str]:
    """Each month from the first to the last, so that empty ones keep their place on the axis."""
    numbers = [int(month[:-3]) * 12 + int(month[-2:]) - 1 for month in months]
    span = range(min(numbers, default=0), max(numbers, default=-1) + 1)
    return [f"{number // 12:04}-{number % 12 + 1:02}" for number in span]
