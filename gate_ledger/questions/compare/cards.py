"""What `compare` brings to the report."""

import polars as pl

from gate_ledger.estimates.verdicts import Metric
from gate_ledger.questions.common.cards import (
    Answer,
    Bar,
    Bars,
    Card,
    Missing,
    ReportPart,
    name_or_number,
)
from gate_ledger.questions.common.links import APPROVED, FIRST_TRIES, RATED, REVIEWS, of_sessions
from gate_ledger.questions.common.runs import runs_in
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.questions.compare import text
from gate_ledger.questions.compare.tables import Contrast, compare
from gate_ledger.render.page import Text
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import Row


def _by_model(given: Inputs) -> Tables:
    runs, contrast = given.once(runs_in), Contrast(by="model", metric=Metric("first-pass"))
    tables = compare(given, runs, contrast, suggests=False)
    sessions = runs.of_any_period.group_by("model").agg(session_ids="session_id")
    levels = (
        tables["levels"].cast({"model": pl.String}).join(sessions, "model", maintain_order="left")
    )
    return tables | {"levels": levels.with_columns(one_gate=bool(given.scope.gate))}


def _answer(tables: Tables) -> Answer | Missing:
    comparisons = tables["comparison"].to_dicts()
    decided = [row for row in comparisons if row["verdict"] not in text.UNDECIDED]
    if not decided:
        return Missing(
            "It needs enough reviews of like work under two models; "
            "`gate-ledger compare --by model` shows what there is."
        )
    note = " ".join(f"{text.headline(row)}, by {text.change(row)}." for row in decided)
    details = [
        block
        for section in text.verdicts(comparisons)
        for block in (Text(f"{section.title}."), *section.blocks)
    ]
    details.append(Text(text.left_out(tables), quiet=True))
    bars = [_bars(level) for level in tables["levels"].to_dicts()]
    return Answer(bars, note, [text.levels(tables["levels"])], details)


def _bars(level: Row) -> Bars:
    model = level["model"]
    link = of_sessions(f"model-{model}", f"work of {model}", level["session_ids"])
    link = (link if level["one_gate"] else link.only(REVIEWS)).only(RATED, FIRST_TRIES)
    return Bars(model, level["total"], link, [Bar("", level, link.only(APPROVED))])


def _without_text(tables: Tables) -> Tables:
    """The tables, with the same stand-in throughout for a model whose name is not one."""
    models = tables["levels"].select("model", shown=name_or_number("model"))
    shown = dict(models.rows())
    return tables | {
        "comparison": tables["comparison"].with_columns(pl.col("a", "b").replace(shown)),
        "levels": tables["levels"].with_columns(pl.col("model").replace(shown)),
        "levels_by_length": tables["levels_by_length"].with_columns(pl.col("model").replace(shown)),
    }


_CARD = Card(
    130,
    "Did a change of model make it worse?",
    "The share of each model's first tries that reviews approved. The verdict under the bars "
    "compares only like work.",
    _answer,
)

REPORT = ReportPart(_by_model, [_CARD], _without_text)
