"""What `stability` brings to the report."""

import polars as pl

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
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.questions.remedies.tables import found
from gate_ledger.questions.stability import text
from gate_ledger.questions.stability.tables import brief
from gate_ledger.remedies.counting import Status
from gate_ledger.render.page import Text
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import Row, one_line


def _tables(given: Inputs) -> Tables:
    flaky = [one for one in given.once(found) if one.kind == "flaky"]
    rows = [(one.remedy_id, one.status.value) for one in flaky if one.status is not Status.IGNORED]
    remedies = pl.DataFrame(rows, schema=["remedy_id", "status"], orient="row")
    return brief(given.once(runs_in)) | {"flaky": remedies}


def _answer(tables: Tables) -> Answer | Missing:
    repeats, flaky = tables["coverage"]["repeats"].item(), tables["flaky"]
    if repeats < FEWEST and flaky.is_empty():
        return too_few("runs that repeat a task under one set-up", repeats)
    answer = _of_repeats(tables) if repeats >= FEWEST else Answer([], "", [])
    if flaky.height:
        is_open = Status.OPEN.value in flaky["status"]
        said = "The history has flaky tests." if is_open else "Tests were flaky, and that stopped."
        answer.note = f"{answer.note} {said}".strip()
        answer.remedy_ids = flaky["remedy_id"].to_list()
    return answer


def _of_repeats(tables: Tables) -> Answer:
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
    "Whether the same work gives the same result. Where a task was repeated under one set-up, a "
    "pass rate at either end is stable, for better or worse, and one in the middle is a coin toss.",
    _answer,
)

REPORT = ReportPart(_tables, [_CARD], _without_text)
