"""The table of reviewers, for each choice of repository and month."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from gate_ledger.questions.advice.evidence import GateFigures, figures_by
from gate_ledger.questions.common.links import CHECKS, FINDINGS, Link
from gate_ledger.questions.common.scope import IS_REVIEW, Inputs
from gate_ledger.render.wording import minutes, number
from gate_ledger.report.places import Place, by_place
from gate_ledger.report.summary import BLOCKED

HEADERS = ["reviews", "rejected", "findings", "fixed", "disputed", "minutes", "dollars"]


@dataclass(frozen=True)
class Cell:
    value: float | None  # None if it is unknown
    text: str = "unknown"
    link: Link | None = None


Table = dict[str, list[Cell]]  # by gate, the busiest first


def reviewers(given: Inputs, by_repository: bool) -> dict[Place, Table]:
    month, repository = (pl.col(name).fill_null("") for name in ("month", "repository"))
    findings = given.findings.select("check_id", "blocking", "fate", "fault_id")
    parts = figures_by(month + "/" + repository, given.checks.filter(IS_REVIEW), findings)
    items = (
        (key.partition("/")[2], key.partition("/")[0], gate)
        for key, gates in parts.items()
        for gate in gates
    )
    return {place: _table(place, own) for place, own in by_place(items, by_repository).items()}


def _table(place: Place, parts: list[GateFigures]) -> Table:
    gates = defaultdict(list)
    for part in parts:
        gates[part.gate].append(part)
    order = sorted(gates, key=lambda gate: (-sum(part.checks for part in gates[gate]), gate))
    return {gate: _cells(place, gate, gates[gate]) for gate in order}


def _cells(place: Place, gate: str, parts: list[GateFigures]) -> list[Cell]:
    def total(name: str) -> int:
        return sum(getattr(part, name) for part in parts)

    checks, findings = (place.narrow(link.where(gate=gate)) for link in (CHECKS, FINDINGS))
    is_unread = not total("decided")  # a review whose answer was not read may have said anything
    lacks_fates = (
        total("unknown_fates") > 0
        or not all(part.shows_fixes for part in parts)
        or (is_unread and not total("findings"))
    )
    return [
        _count(total("checks"), checks, False),
        _count(total("blocked"), checks.only(BLOCKED), is_unread),
        _count(total("findings"), findings, is_unread and not total("findings")),
        *(_count(total(f), findings.where(fate=f), lacks_fates) for f in ("fixed", "disputed")),
        _minutes(parts),
        _dollars(parts),
    ]


def _count(count: int, link: Link, may_be_more: bool) -> Cell:
    if not count:
        return Cell(None) if may_be_more else Cell(0, "0")
    return Cell(count, f"{'≥' * may_be_more}{count:,}", link)


def _minutes(parts: list[GateFigures]) -> Cell:
    known = [part.minutes for part in parts if part.minutes is not None]
    if not known:
        return Cell(None, "not counted") if all(part.is_person for part in parts) else Cell(None)
    may_be_more = any(part.minutes_is_lower_bound for part in parts)
    return Cell(sum(known), f"≥{int(sum(known)):,}" if may_be_more else minutes(sum(known)))


def _dollars(parts: list[GateFigures]) -> Cell:
    known = [part.cost_usd for part in parts if part.cost_usd is not None]
    if not known:
        return Cell(None, "not counted") if all(part.is_person for part in parts) else Cell(None)
    may_be_more = any(part.cost_is_lower_bound for part in parts)
    return Cell(sum(known), "≥" * may_be_more + number(sum(known), 2))
