"""Looks up facts by time, in lists that are sorted by it."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime
from operator import attrgetter
from typing import TypeVar

from gate_ledger.records.facts import Fact

TIME = attrgetter("logged_at")

F = TypeVar("F", bound=Fact)


def since(facts: list[F], moment: datetime, until: datetime = datetime.max) -> Iterator[F]:
    """The facts from one moment to another, both included."""
    for number in range(bisect_left(facts, moment, key=TIME), len(facts)):
        if facts[number].logged_at > until:
            return
        yield facts[number]


def with_next_times(facts: list[F]) -> Iterator[tuple[F, datetime]]:
    """Each fact, with the time of the one after it."""
    return zip(facts, [*map(TIME, facts), datetime.max][1:], strict=True)
