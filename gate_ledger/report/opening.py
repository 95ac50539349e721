"""What stood behind the commits, for each choice of repository and month."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from gate_ledger.questions.advice.actions import shipped_sentence
from gate_ledger.questions.commits.rates import commits_in_scope, sentence_of_counts
from gate_ledger.questions.common.links import CHECKS, Link, Subset
from gate_ledger.questions.common.scope import NEVER_JUDGES, Inputs
from gate_ledger.questions.stats.tables import SPAN
from gate_ledger.questions.stats.text import headline
from gate_ledger.records.vocabulary import Checked
from gate_ledger.render.wording import Row
from gate_ledger.report.places import Place, by_place
from gate_ledger.report.summary import Figure
from gate_ledger.text.counts import times

COUNTED = Subset("counted", "without hooks that never block", ~NEVER_JUDGES)
SHIPPED = Subset("shipped", "shipped while open", pl.col("shipped_at").is_not_null())
_PLACE = ["repository", "month"]
_SHIPMENTS = "select check_id, tool_use_id, action from _internal.shipments"
_STANDINGS = {
    Checked.PASSED.value: "passed",
    Checked.UNTESTED.value: "untested",
    Checked.FAILED.value: "failing",
    Checked.NO_CODE.value: "with no code",
    None: "unknown",
}


@dataclass(frozen=True)
class Opening:
    checks: Figure | None  # its words are the headline
    about_commits: str
    commits: list[Figure]
    shipped: Figure | None  # its words are a sentence


def openings(given: Inputs, by_repository: bool) -> dict[Place, Opening]:
    """Each table is counted once, by repository and month, and a choice adds up its rows."""
    spans = given.checks.group_by(_PLACE).agg(**SPAN, ids=pl.col("session_id").unique())
    commits = (
        given.once(commits_in_scope)
        .filter(~pl.col("is_replaced"))
        .group_by(*_PLACE, "tests")
        .agg(pl.col("silenced").sum(), count=pl.len())
    )
    shipments = given.db.frame(_SHIPMENTS).join(given.checks["check_id", *_PLACE], on="check_id")
    tables = [
        by_place(((r["repository"], r["month"], r) for r in table.to_dicts()), by_repository)
        for table in (spans, commits, shipments)
    ]
    return {
        place: _opening(place, *(table.get(place, []) for table in tables))
        for place in sorted({Place()}.union(*tables))
    }


def _opening(
    place: Place, spans: Sequence[Row], commits: Sequence[Row], shipments: Sequence[Row]
) -> Opening:
    counts: Counter[str | None] = Counter()
    for row in commits:
        counts[row["tests"]] += row["count"]
    about = sentence_of_counts(counts) or "The logs show no commit."
    if silenced := sum(row["silenced"] for row in commits):
        about += f" {times(silenced).capitalize()} a failure was silenced."
    figures = [
        Figure(counts[tests], words, place.narrow(Link((), {"tests": tests or words}, "commits")))
        for tests, words in _STANDINGS.items()
        if counts[tests]
    ]
    return Opening(_checks(place, spans), about, figures, _shipped(place, shipments))


def _checks(place: Place, spans: Sequence[Row]) -> Figure | None:
    if not spans:
        return None
    count = sum(row["checks"] for row in spans)
    moments = [row[end] for row in spans for end in ("first_at", "last_at") if row[end]]
    span = {
        "checks": count,
        "sessions": len({session for row in spans for session in row["ids"]}),
        "first_at": min(moments, default=None),
        "last_at": max(moments, default=None),
    }
    return Figure(count, headline(span), place.narrow(CHECKS.only(COUNTED)))


def _shipped(place: Place, shipments: Sequence[Row]) -> Figure | None:
    if not shipments:
        return None
    return Figure(len(shipments), shipped_sentence(shipments), place.narrow(CHECKS.only(SHIPPED)))
