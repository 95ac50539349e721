"""What `stats` brings to the report."""

from functools import partial
from operator import itemgetter

import polars as pl

from gate_ledger.questions.common.cards import Card, Rates, ReportPart
from gate_ledger.questions.common.links import (
    APPROVED,
    CHECKS,
    FIRST_TRIES,
    JUDGED_LATE,
    MISSES,
    RATED,
    REJECTED,
    REVIEWS,
)
from gate_ledger.questions.common.recovery import RECHECKED, RECOVERED
from gate_ledger.questions.stats.tables import stats
from gate_ledger.questions.stats.text import ABOUT_MISSES, unrated
from gate_ledger.render.result import Tables

_FIRST_TRIES = CHECKS.only(RATED, FIRST_TRIES)
_REJECTIONS = CHECKS.only(RATED, REJECTED)


def _unrated(tables: Tables) -> str:
    return f"Left out of all rates: {unrated(tables)}."


def _busiest_first(name: str, tables: Tables) -> pl.DataFrame:
    return tables[name].sort("total", descending=True, maintain_order=True)


def _reviews_by_month(tables: Tables) -> pl.DataFrame:
    return tables["first_pass_by_month"].filter(kind="reviews").drop("kind")


_CARDS = [
    Card(
        20,
        "What does each gate miss?",
        "The share of its passes that CI or a pull request's reviewer then rejected, for a fault "
        "of the kind that the gate looks for.",
        Rates(
            partial(_busiest_first, "misses"),
            among=CHECKS.only(JUDGED_LATE),
            hit=MISSES,
            needs="passes of one gate that CI or a pull request's reviewer was seen to judge",
            note=lambda tables: ABOUT_MISSES,
        ),
    ),
    Card(
        30,
        "Which gates pass work at the first try?",
        "The share of first tries that were approved. A gate with a low one often sends work back.",
        Rates(
            partial(_busiest_first, "first_pass"),
            among=_FIRST_TRIES,
            hit=APPROVED,
            needs="first tries at one gate",
            note=_unrated,
        ),
    ),
    Card(
        40,
        "What comes of a rejection?",
        "Recovered means that the re-check approved. Edited means that the agent changed the "
        "work and nothing checked it again, so it may well be fixed.",
        Rates(
            itemgetter("recovery_overall"),
            among=_REJECTIONS,
            hit=None,
            needs="rejections by one kind of gate",
            note=_unrated,
        ),
    ),
    Card(
        50,
        "When it is checked again, does the fix pass?",
        "Of the rejections that had a re-check, the share that it approved.",
        Rates(
            itemgetter("recovery_overall_rechecked"),
            among=_REJECTIONS.only(RECHECKED),
            hit=RECOVERED,
            needs="re-checked rejections by one kind of gate",
            note=_unrated,
        ),
    ),
    Card(
        110,
        "Is it getting better?",
        "The share of first tries that reviews approved, month by month. Where "
        "intervals overlap, the change may be noise. A change of gates or of work moves this too.",
        Rates(
            _reviews_by_month,
            among=_FIRST_TRIES.only(REVIEWS),
            hit=APPROVED,
            needs="first tries at reviews in each of two months",
            note=_unrated,
            fewest_groups=2,
        ),
        is_over_time=True,
    ),
]

REPORT = ReportPart(stats, _CARDS)
