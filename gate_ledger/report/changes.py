"""The remedies as the report shows them: what to change, and what has stopped."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from gate_ledger.questions.advice.remedied import current_scores
from gate_ledger.questions.common.links import CHECKS, Link, Subset
from gate_ledger.questions.common.scope import NEVER_JUDGES, Inputs
from gate_ledger.questions.remedies.tables import found
from gate_ledger.questions.remedies.text import both_sides
from gate_ledger.remedies.counting import Remedy, Status
from gate_ledger.remedies.signs import Sign
from gate_ledger.remedies.words import how_often
from gate_ledger.render.wording import ID_LENGTH, Row, day, one_line
from gate_ledger.report.places import Place, places_of

_NEWEST = 5  # occurrences of each month


@dataclass(frozen=True)
class Occurrence:
    when: str
    what: str
    check_id: str | None  # if the page lists it


@dataclass(frozen=True)
class Month:
    times: int
    checks: int
    newest: list[Occurrence]


@dataclass(frozen=True)
class Change:
    remedy_id: str
    is_open: bool
    is_recent: bool
    places: list[Place]  # in which it occurred
    months: dict[str, Month]  # the newest first
    checks: Link
    problem: str
    both_sides: str
    how: str = "`gate-ledger remedies` has the change to make."
    repository: str = ""
    file: str = ""
    text: str = ""  # to paste


def changes(
    given: Inputs, table: pl.DataFrame, has_text: bool, by_repository: bool
) -> list[Change]:
    """`table` is the table `remedies`. The ignored are left out."""
    scored = [score.figures.gate for score in given.once(current_scores)]
    listed = set(given.checks.filter(~NEVER_JUDGES | pl.col("gate").is_in(scored))["check_id"])
    rows = {row["remedy_id"]: row for row in table.to_dicts()}
    return [
        _change(remedy, rows[remedy.remedy_id], listed, has_text, by_repository)
        for remedy in given.once(found)
        if remedy.status is not Status.IGNORED
    ]


def _change(
    remedy: Remedy, row: Row, listed: set[str], has_text: bool, by_repository: bool
) -> Change:
    signs = defaultdict(list)
    for sign in reversed(remedy.case.occurrences):
        signs[f"{sign.at:%Y-%m}"].append(sign)
    places = {one for month in signs for one in places_of(row["repository"], month, by_repository)}
    is_evidence = pl.col("check_id").is_in(remedy.check_ids)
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
        {month: _month(own, listed, has_text) for month, own in signs.items()},
        CHECKS.only(Subset(f"remedy-{remedy.remedy_id}", "behind one remedy", is_evidence)),
        both_sides=both_sides(row),
        **words,
    )


def _month(signs: list[Sign], listed: set[str], has_text: bool) -> Month:
    newest = [
        Occurrence(
            day(sign.at),
            _what(sign) if has_text else "",
            sign.check_id if sign.check_id in listed else None,
        )
        for sign in signs[:_NEWEST]
    ]
    checks = {sign.check_id for sign in signs} & listed
    return Month(sum(sign.times for sign in signs), len(checks), newest)


def _what(sign: Sign) -> str:
    said = (one_line(str(sign.details.get(name) or ""), 160) for name in ("command", "error"))
    return " · ".join([f"session {sign.session_id[:ID_LENGTH]}", *filter(None, said)])
