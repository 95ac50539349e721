"""What `error-analysis` brings to the report."""

from operator import itemgetter

import polars as pl

from gate_ledger.questions.common.cards import Card, Rates, ReportPart
from gate_ledger.questions.common.links import CHECKS, RATED, REJECTED, REVIEWS, Subset
from gate_ledger.questions.common.recovery import RECHECKED, RECOVERED
from gate_ledger.questions.errors.study import CREDIT, study_beside
from gate_ledger.questions.errors.tables import error_analysis
from gate_ledger.questions.errors.text import disputed_note
from gate_ledger.questions.labels import IS_CLASSED
from gate_ledger.render.result import Tables
from gate_ledger.text.counts import counted

_RATED = CHECKS.only(REVIEWS, RATED)
_CLASSED = _RATED.only(
    REJECTED,
    Subset("classed", "with an undisputed error class", IS_CLASSED & ~pl.col("is_disputed")),
)


def _unclassed(tables: Tables) -> str:
    [row] = tables["class_sources"].filter(source="unlabelled").to_dicts()
    note = (
        f"Left out: {row['count']:,} of {counted(row['total'], 'rejected review')} with no class."
    )
    disputed = tables["coverage"]["disputed"].item()
    return " ".join([note, *([disputed_note(disputed)] if disputed else []), CREDIT])


def _undecided(tables: Tables) -> str:
    row = tables["coverage"].row(0, named=True)
    return (
        f"Left out: {row['reviews'] - row['rated']:,} of {counted(row['reviews'], 'review')} "
        f"with no rate. Differences are associations, not causes. {CREDIT}"
    )


_CARDS = [
    Card(
        70,
        "What does the agent get wrong?",
        "Rejected reviews, by error class. An omission leaves something out. A systematic error "
        "is done wrong throughout. Incoherent work contradicts itself.",
        Rates(
            itemgetter("errors"),
            among=_CLASSED,
            hit=None,
            needs="rejected reviews with an error class",
            note=_unclassed,
            study=study_beside("errors"),
        ),
    ),
    Card(
        80,
        "Which errors are fixed at the next try?",
        "Of the rejections in each error class that had a re-check, the share that it approved.",
        Rates(
            itemgetter("recovery_by_class_rechecked"),
            among=_CLASSED.only(RECHECKED),
            hit=RECOVERED,
            needs="re-checked reviews in each of two error classes",
            note=_unclassed,
            fewest_groups=2,
            study=study_beside("recovery_by_class_rechecked"),
        ),
    ),
    Card(
        100,
        "Is longer work rejected more?",
        "The share of reviews that rejected. Interactive work has no subagent; quick takes under "
        "15 minutes, build under an hour, feature under four, and release longer.",
        Rates(
            itemgetter("rejection_by_arc"),
            among=_RATED,
            hit=REJECTED,
            needs="reviews of work of each of two lengths",
            note=_undecided,
            fewest_groups=2,
            study=study_beside("rejection_by_arc"),
        ),
    ),
]

REPORT = ReportPart(error_analysis, _CARDS)
