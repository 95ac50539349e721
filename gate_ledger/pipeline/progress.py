"""A progress bar on a terminal, and silence elsewhere."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def with_progress(items: Iterable[T], what: str, total: int) -> Iterable[T]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    form = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    return tqdm(items, desc=what, total=total, leave=False, bar_format=form)
