"""A list in the order of time, from which any period can be cut quickly."""

import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from operator import attrgetter
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")

_AT, _ALL = attrgetter("at"), sys.maxsize


class Timeline(list[T]):
    """`since`, `until` and `between` include the moments that they are given. The others do not.

    `most` keeps only that many, of those that are nearest to the moment.
    """

    def __init__(self, items: Iterable[T] = (), time: Callable[[T], datetime] = _AT) -> None:
        super().__init__(sorted(items, key=time))
        self._time = time

    def since(self, start: datetime, most: int = _ALL) -> list[T]:
        first = bisect_left(self, start, key=self._time)
        return self[first : first + most]

    def after(self, start: datetime, most: int = _ALL) -> list[T]:
        first = bisect_right(self, start, key=self._time)
        return self[first : first + most]

    def until(self, end: datetime, most: int = _ALL) -> list[T]:
        last = bisect_right(self, end, key=self._time)
        return self[max(0, last - most) : last]

    def before(self, end: datetime, most: int = _ALL) -> list[T]:
        last = bisect_left(self, end, key=self._time)
        return self[max(0, last - most) : last]

    def between(self, start: datetime, end: datetime) -> list[T]:
        first = bisect_left(self, start, key=self._time)
        return self[first : bisect_right(self, end, key=self._time)]

    def after_until(self, start: datetime, end: datetime) -> list[T]:
        first = bisect_right(self, start, key=self._time)
        return self[first : bisect_right(self, end, key=self._time)]

    def last_time_before(self, end: datetime) -> datetime:
        """`datetime.min` if there is nothing before."""
        return next(map(self._time, self.before(end, 1)), datetime.min)


def timelines_by(
    key: Callable[[T], K], items: Iterable[T], time: Callable[[T], datetime]
) -> dict[K, Timeline[T]]:
    """One for each key. Any other key has an empty one."""
    timelines: dict[K, Timeline[T]] = defaultdict(lambda: Timeline((), time))
    for item in sorted(items, key=time):
        timelines[key(item)].append(item)
    return timelines
