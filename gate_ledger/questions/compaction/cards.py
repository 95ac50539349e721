"""What `compaction` brings to the report."""

from gate_ledger.questions.common.cards import (
    FEWEST,
    Answer,
    Bar,
    Bars,
    Card,
    Missing,
    ReportPart,
    name_or_number,
    too_few,
)
from gate_ledger.questions.common.links import of_sessions
from gate_ledger.questions.compaction import text
from gate_ledger.questions.compaction.tables import TEXT_COLUMNS, compaction
from gate_ledger.render.result import Tables


def _answer(tables: Tables) -> Answer | Missing:
    scored = tables["compactions"].drop_nulls("ccs")
    if scored.height < FEWEST and not scored["alert"].any():  # one lost rule is worth telling
        return too_few("compactions that can be scored", scored.height)
    link = of_sessions("compacted", "sessions with a scored compaction", scored["session_id"])
    bars = [
        Bars(row["point"], row["total"], link, [Bar("", row, link)], unit="points")
        for row in tables["alerts"].to_dicts()
        if row["total"] >= FEWEST
    ]
    return Answer(bars, text.headline(tables), [], text.details(tables))


def _without_text(tables: Tables) -> Tables:
    ids = [name_or_number(name) for name in ("session_id", "compaction_id")]
    return tables | {"compactions": tables["compactions"].drop(TEXT_COLUMNS).with_columns(ids)}


_CARD = Card(
    140,
    "Does it forget its rules after a compaction?",
    "The share of points after which the agent used the terms of its rules much less often. "
    "That matters if it is rarer with no compaction.",
    _answer,
)

REPORT = ReportPart(compaction, [_CARD], _without_text, in_background=True)
