"""The remedies as the report shows them: what to change, and what has stopped."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from gate_ledger.questions.common.scope import Inputs
from gate_ledger.questions.remedies.tables import found
from gate_ledger.questions.remedies.text import both_sides
from gate_ledger.remedies.counting import Remedy, Status, sessions_in
from gate_ledger.remedies.signs import Sign
from gate_ledger.remedies.words import how_often
from gate_ledger.render.wording import Row
from gate_ledger.report.places import Place, places_of
from gate_ledger.text.counts import counted, times


@dataclass(frozen=True)
class Change:
    remedy_id: str
    is_open: bool
    is_recent: bool
    places: list[Place]  # in which it occurred
    months: dict[str, str]  # how often it occurred in each, in words
    both_sides: str
    problem: str
    how: str = "`gate-ledger remedies` has the change to make."
    repository: str = ""
    file: str = ""
    text: str = ""  # to paste


def changes(
    given: Inputs, table: pl.DataFrame, has_text: bool, by_repository: bool
) -> list[Change]:
    """`table` is the table `remedies`. The ignored are left out."""
    rows = {row["remedy_id"]: row for row in table.to_dicts()}
    return [
        _change(remedy, rows[remedy.remedy_id], has_text, by_repository)
        for remedy in given.once(found)
        if remedy.status is not Status.IGNORED
    ]


def _change(remedy: Remedy, row: Row, has_text: bool, by_repository: bool) -> Change:
    months = defaultdict(list)
    for sign in remedy.case.occurrences:
        months[f"{sign.at:%Y-%m}"].append(sign)
    places = {one for month in months for one in places_of(row["repository"], month, by_repository)}
    # A remedy's own words quote errors, commands and paths.
    words = {"problem": f"A problem recurred {how_often(remedy.case)}: {remedy.kind}."}
    if has_text:
        words = {name: row[name] for name in ("problem", "how", "repository")}
        words |= {"file": row["change_file"], "text": row["change"]}
    return Change(
        remedy.remedy_id,
        remedy.status is Status.OPEN,
        remedy.is_recent,
        sorted(places),
        {month: _how_often(signs) for month, signs in months.items()},
        both_sides(row),
        **words,
    )


def _how_often(signs: list[Sign]) -> str:
    return f"{times(sum(sign.times for sign in signs))} in {counted(sessions_in(signs), 'session')}"
