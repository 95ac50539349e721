"""A remedy's occurrences and opportunities, day by day."""

from collections import Counter
from datetime import date

import polars as pl

from gate_ledger.records.facts import UNDATED
from gate_ledger.remedies.counting import Remedy
from gate_ledger.remedies.signs import Sign


def days_of(remedy: Remedy) -> list[tuple[date, int, int]]:
    """Each day from its first session on, with its times and its opportunities."""
    case = remedy.case
    times, chances = _by_day(case.occurrences), _by_day(case.meanwhile + case.later)
    return [(day, times[day], max(times[day], chances[day])) for day in sorted(times | chances)]


def day_table(remedy: Remedy) -> pl.DataFrame:
    schema = pl.Schema({"day": pl.Date, "times": pl.Int64, "opportunities": pl.Int64})
    return pl.DataFrame(days_of(remedy), schema, orient="row")


def _by_day(signs: list[Sign]) -> Counter[date]:
    counts: Counter[date] = Counter()
    for sign in signs:
        if sign.at != UNDATED:
            counts[sign.at.date()] += sign.times
    return counts
