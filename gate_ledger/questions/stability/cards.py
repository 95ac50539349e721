"""What `stability` brings to the report."""

from gate_ledger.questions.common.cards import (
    FEWEST,
    Answer,
    Bar,
    Bars,
    Card,
    Missing,
    ReportPart,
    name_or_number,
    numbered,
    too_few,
)
from gate_ledger.questions.common.links import of_sessions
from gate_ledger.questions.common.runs import SET_UP, runs_in
from gate_ledger.questions.stability import text
from gate_ledger.questions.stability.tables import brief
from gate_ledger.render.page import Text
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import Row, one_line


def _answer(tables: Tables) -> Answer | Missing:
    repeats = tables["coverage"]["repeats"].item()
    if repeats < FEWEST:
        return too_few("runs that repeat a task under one set-up", repeats)
    groups = text.least_stable(tables["groups"], text.GROUPS_SHOWN)
    bars = [_bars(number, row) for number, row in enumerate(groups.to_dicts(), start=1)]
    details = [*text.escapes(tables), Text(text.left_out(tables), quiet=True)]
    return Answer(bars, text.overall(tables), [text.group_rows(groups)], details)


def _bars(number: int, group: Row) -> Bars:
    name = one_line(text.group_name(group))
    link = of_sessions(f"repeats-{number}", f"runs of {name}", group["session_ids"])
    return Bars(name, group["total"], link, [Bar("", group, link)], unit="runs")


def _without_text(tables: Tables) -> Tables:
    groups = tables["groups"]
    own_names = [numbered(name) for name in ("task", "arm") if name in groups]
    set_up = [name_or_number(name) for name in SET_UP if name in groups]
    return tables | {"groups": groups.with_columns(*own_names, *set_up)}


_CARD = Card(
    120,
    "Is it flaky?",
    "The pass rate of each task's repeats under one set-up. A bar at either end is stable, "
    "for better or worse. One in the middle is a coin toss.",
    _answer,
)

REPORT = ReportPart(lambda given: brief(given.once(runs_in)), [_CARD], _without_text)
