"""Presents `compaction`."""

import polars as pl

from gate_ledger.questions.common.blocks import saying
from gate_ledger.questions.common.scope import Subject
from gate_ledger.questions.compaction.tables import CHECKS_BESIDE, POINTS
from gate_ledger.render import vega, wording
from gate_ledger.render.page import Block, Section, Table, Text, left, right, wrapped
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import ID_LENGTH, NOTHING, lookup, number
from gate_ledger.text.counts import counted

SUBJECT = Subject("compactions", lambda tables: tables["compactions"].height)
_ROWS_SHOWN = 10
_SOURCES = {
    "given": "given with --term",
    "project": "from [constraints] in the project's settings",
    "user": "from [constraints] in your settings",
    "suggested": "suggested from the session's rules",
}


def present(tables: Tables, everything: bool = False) -> list[Section]:
    if tables["compactions"].is_empty():
        return saying("No compactions here.")
    blocks = [Text(headline(tables)), *details(tables, everything)]
    return [Section("Rules after a compaction", blocks)]


def headline(tables: Tables) -> str:
    table, threshold = tables["compactions"], tables["settings"]["threshold"].item()
    scored = table.drop_nulls("ccs")
    if scored.is_empty():
        return f"Not enough evidence: no score for {counted(table.height, 'compaction')}."
    compactions = counted(scored.height, "scored compaction")
    return f"{scored['alert'].sum():,} of {compactions} fell under {threshold:g}."


def details(tables: Tables, everything: bool = False) -> list[Block]:
    table, window = tables["compactions"], tables["settings"]["window"].item()
    scored = table.drop_nulls("ccs")
    method = (
        f"CCS is how often the agent uses the terms in up to {window} outputs after a compaction, "
        "over how often before. It measures wording, not conduct. The control is the same ratio "
        "just earlier, with no compaction. Brackets hold 95% intervals."
    )
    return [
        *_listed(table if everything else scored, None if everything else _ROWS_SHOWN),
        *_beside_control(tables),
        *_rejections(tables["rejections"]),
        *(Text(note, quiet=True) for note in (_terms(table), _left_out(table), method) if note),
    ]


def chart(table: pl.DataFrame) -> vega.Spec:
    """A dot for each score, above the dots of the control."""
    rows = [
        {
            "point": point,
            "CCS": round(row[column], 2),
            "id": vega.inert(row["compaction_id"][:ID_LENGTH]),
            "alert": column == "ccs" and row["alert"],
        }
        for row in table.to_dicts()
        for point, column in POINTS.items()
        if row[column] is not None
    ]
    scale = {"type": "sqrt", "zero": True}
    axis = {"title": "CCS: use of the terms after, over before", "tickCount": 5}
    dots = vega.layer(
        {"type": "point", "filled": True, "size": 110, "opacity": 0.6},
        x={"field": "CCS", "type": "quantitative", "scale": scale, "axis": axis},
        y={"field": "point", "type": "nominal", "axis": {"title": None, "labelPadding": 12}},
        color={"condition": {"test": "datum.alert", "value": "#d55e00"}, "value": vega.PLAIN},
        tooltip=[{"field": "id", "type": "nominal"}, {"field": "CCS", "type": "quantitative"}],
    )
    return vega.spec(rows, [dots], 100, "" if rows else "No compaction could be scored")


def _listed(table: pl.DataFrame, most: int | None) -> list[Block]:
    has_text = "vanished" in table
    rows = [
        [
            row["session_id"][:ID_LENGTH],
            wording.day(row["compacted_at"]),
            number(row["ccs"], 2),
            "alert" if row["alert"] else "",
            f"{row['mentions_before']:,} → {row['mentions_after']:,}",
            *([wording.one_line(row["vanished"]) or NOTHING] if has_text else []),
        ]
        for row in table.sort("ccs", nulls_last=True, maintain_order=True).to_dicts()[:most]
    ]
    columns = left("session", "date") + right("CCS") + left("") + right("mentions")
    if has_text:
        columns += wrapped("vanished")
    shown: list[Block] = [Table(columns, rows)] if rows else []
    if len(rows) < table.height:
        note = f"The lowest {len(rows)} of {table.height:,}. `compaction --all` shows every one."
        shown.append(Text(note, quiet=True))
    return shown


def _beside_control(tables: Tables) -> list[Block]:
    table, alerts = tables["compactions"], lookup(tables["alerts"], "point")
    medians = table.select(pl.col(POINTS.values()).median()).row(0)
    rows = [
        [point, number(median, 2), wording.full_rate(alerts.get((point,)))]
        for point, median in zip(POINTS, medians, strict=True)
    ]
    columns = left("at a point with") + right("median CCS", "would alert")
    return [Table(columns, rows)] if alerts else []


def _rejections(table: pl.DataFrame) -> list[Block]:
    found = lookup(table, "kind", "period")
    rows = [
        [kind, *(wording.full_rate(found.get((kind, side))) for side in ("before", "after"))]
        for kind in table["kind"].unique(maintain_order=True)
    ]
    columns = left(f"nearest {CHECKS_BESIDE} checks") + right("rejected before", "rejected after")
    return [Table(columns, rows)] if rows else []


def _terms(table: pl.DataFrame) -> str:
    counts = {words: table.filter(terms_source=name).height for name, words in _SOURCES.items()}
    parts = [f"{words} ({counted(n, 'compaction')})" for words, n in counts.items() if n]
    return f"Terms: {'; '.join(parts)}." if parts else ""


def _left_out(table: pl.DataFrame) -> str:
    without_terms = table["terms_source"].null_count()
    counts = {
        "with too few outputs or mentions": table["ccs"].null_count() - without_terms,
        "with no terms (give --term, or set [constraints] terms)": without_terms,
    }
    parts = [f"{count:,} {reason}" for reason, count in counts.items() if count]
    return f"Not scored: {'; '.join(parts)}." if parts else ""


DRAWERS: vega.Drawers = {"compactions": chart}
