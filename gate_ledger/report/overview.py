"""Everything that the report shows: each question's tables, and the checks behind them."""

import pkgutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module

from gate_ledger import questions
from gate_ledger.questions.advice.actions import first_actions
from gate_ledger.questions.common.cards import Answer, Card, Missing, ReportPart
from gate_ledger.questions.common.parts import Parts
from gate_ledger.questions.common.scope import (
    Inputs,
    Narrowing,
    Scope,
    nothing_matches,
)
from gate_ledger.questions.stats.cards import REPORT as STATS
from gate_ledger.questions.stats.screen import no_change
from gate_ledger.questions.stats.tables import SPAN
from gate_ledger.questions.stats.text import NO_CHECKS, headline
from gate_ledger.render.page import Block
from gate_ledger.render.result import Tables
from gate_ledger.report.changes import Change, changes
from gate_ledger.report.opening import Opening, openings
from gate_ledger.report.places import Place
from gate_ledger.report.reviewers import Table, reviewers
from gate_ledger.report.summary import Top, tops
from gate_ledger.store import state
from gate_ledger.store.database import Database


@dataclass
class Overview:
    scope: Scope  # as commands may name it
    has_text: bool
    notices: list[str]
    tops: list[Top] = field(default_factory=list)  # none if there are no checks
    headline: str = "No checks"
    sole_repository: str = ""  # if everything is of one
    openings: dict[Place, Opening] = field(default_factory=dict)
    changes: list[Change] | None = None  # None if that part failed
    no_change: list[Block] = field(default_factory=list)  # what to say if none is open
    reviewers: dict[Place, Table] = field(default_factory=dict)
    summary: Tables = field(default_factory=dict)  # the tables of `stats`
    answers: list[tuple[Card, Answer]] = field(default_factory=list)
    missing: list[tuple[Card, Missing]] = field(default_factory=list)
    parts: Parts = field(default_factory=Parts)  # knows which of them failed

    @property
    def places(self) -> set[Place]:
        return set(self.openings).union(*(change.places for change in self.changes or []))


def report_parts() -> list[ReportPart]:
    """The `REPORT` of every module under `questions/` that has one."""
    found = pkgutil.walk_packages(questions.__path__, f"{questions.__name__}.")
    modules = [import_module(module.name) for module in found]
    return [module.REPORT for module in modules if hasattr(module, "REPORT")]


def overview(given: Inputs, has_text: bool, summary: Tables | None = None) -> Overview:
    """All that the report shows. `summary` is the tables of `stats`, if the caller has them.

    Without text, it shows only figures, ids of checks, and the names of gates and models.
    """
    db, scope = given.db, given.scope
    named = scope if has_text else replace(scope, project=scope.project and "PROJECT", ledger=None)
    notices = _notices(db, named, has_text)
    if given.checks.is_empty() and not first_actions(given, given.checks, []):
        nothing = nothing_matches(db) if scope.is_narrowed else NO_CHECKS
        return Overview(named, has_text, [*notices, nothing])
    summary = summary or STATS.tables(given)
    parts = Parts(summary)
    others = [part for part in report_parts() if part is not STATS]
    tables = {STATS: summary} | _tables_of(others, given, parts)
    cards = _cards(tables, has_text, parts)
    names = _repositories(given, summary) if has_text else set()
    has_several = len(names) > 1
    scorecards = parts.attempt("scorecard", lambda: tops(given, has_several))
    return Overview(
        named,
        has_text,
        notices,
        scorecards or [Top(None, "", {}, "", None)],
        headline=headline(given.checks.select(**SPAN).row(0, named=True)),
        sole_repository="" if has_several else next(iter(names), None) or "",
        openings=parts.attempt("commits", lambda: openings(given, has_several)) or {},
        changes=parts.attempt(
            "remedies", lambda: changes(given, summary["remedies"], has_text, has_several)
        ),
        no_change=parts.attempt("remedies", lambda: no_change(summary, named.flags())) or [],
        reviewers=parts.attempt("reviewers", lambda: reviewers(given, has_several)) or {},
        summary=summary,
        answers=[(card, answer) for card, answer in cards if isinstance(answer, Answer)],
        missing=[(card, answer) for card, answer in cards if isinstance(answer, Missing)],
        parts=parts,
    )


def _repositories(given: Inputs, summary: Tables) -> set[str | None]:
    others = [summary[name] for name in ("commits", "remedies") if name in summary]
    return {name for table in (given.checks, *others) for name in table["repository"].unique()}


def _notices(db: Database, scope: Scope, has_text: bool) -> list[str]:
    chosen = {name: getattr(scope, name) for name in Narrowing.__annotations__}
    narrowed = ", ".join(f"{name} {value}" for name, value in chosen.items() if value)
    notices = {
        "This is the demo: its logs are synthetic.": db.state(state.DEMO),
        f"Narrowed to {narrowed}.": narrowed,
        "All text from logs is left out, but for the names of gates.": not has_text,
    }
    own = [notice for notice, applies in notices.items() if applies]
    return own + (db.state(state.FOLDER) or [])


def _tables_of(wanted: list[ReportPart], given: Inputs, parts: Parts) -> dict[ReportPart, Tables]:
    with given.db.second_connection() as other, ThreadPoolExecutor(1) as thread:
        started = {
            part: thread.submit(part.tables, replace(given, db=other)).result
            for part in wanted
            if part.in_background
        }
        work = {part: partial(part.tables, given) for part in wanted if not part.in_background}
        tables = {
            part: parts.attempt(_named(part.cards), make) for part, make in (work | started).items()
        }
    return {part: own for part, own in tables.items() if own is not None}


def _cards(
    tables: dict[ReportPart, Tables], has_text: bool, parts: Parts
) -> list[tuple[Card, Answer | Missing]]:
    """Every question's cards in their order, each with its answer."""
    cards = []
    for part, own in tables.items():
        for card in part.cards:
            if answer := parts.attempt(_named([card]), partial(_answer, part, card, own, has_text)):
                cards.append((card, answer))
    return sorted(cards, key=lambda pair: (pair[0].place, pair[0].title))


def _answer(part: ReportPart, card: Card, tables: Tables, has_text: bool) -> Answer | Missing:
    return card.answer(tables if has_text else part.without_text(tables))


def _named(cards: Sequence[Card]) -> str:
    return ", ".join(f"“{card.title}”" for card in cards)
