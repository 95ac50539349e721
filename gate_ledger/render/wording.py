"""Figures as people read them."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from gate_ledger.records.facts import UNDATED

if TYPE_CHECKING:
    import polars as pl

Row = Mapping[str, Any]

NOTHING = "–"
ID_LENGTH = 8
# Control characters, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with its control characters replaced, so that it cannot steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str | None, limit: int = 200) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def number(value: float | None, digits: int = 0) -> str:
    return NOTHING if value is None else f"{value:,.{digits}f}"


def percent(share: float | None) -> str:
    if share is None:
        return NOTHING
    # Rounding must not turn "nearly all" into "all", or "a few" into "none".
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def rate(row: Row | None) -> str:
    """A rate with its 95% interval: `62% (48–74)`."""
    if row is None or row["rate"] is None:
        return NOTHING
    return f"{percent(row['rate'])} ({row['low'] * 100:.0f}–{row['high'] * 100:.0f})"


def day(moment: datetime | None) -> str:
    return NOTHING if moment in (None, UNDATED) else f"{moment:%Y-%m-%d}"


def counted_rate(row: Row | None) -> list[str]:
    """Two cells: `31/50` and `62% (48–74)`."""
    return [f"{row['count']:,}/{row['total']:,}", rate(row)] if row else [NOTHING, NOTHING]


def full_rate(row: Row | None) -> str:
    """One cell: `31/50 62% (48–74)`."""
    return " ".join(counted_rate(row)) if row and row["rate"] is not None else NOTHING


def minutes(value: float | None) -> str:
    return "<1" if value is not None and value < 0.5 else number(value)


def short(count: int | None) -> str:
    """A large count in a few characters: `1.2M`."""
    for size, mark in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count is not None and count >= size:
            digits = 1 if count < 10 * size else 0
            return f"{count / size:.{digits}f}{mark}"
    return number(count)


def group_label(column: str, value: object) -> str:
    """A value as shown: our words in plain lower case, and names from logs as they are."""
    if value is None:
        return "(unknown)"
    is_word = column in ("decision", "follow_up", "error_class")
    return one_line(str(value).lower().replace("_", " ") if is_word else str(value), 120)


def lookup(table: "pl.DataFrame", *keys: str) -> dict[tuple[Any, ...], Row]:
    """The table's rows, by their values in the key columns."""
    return {tuple(row[key] for key in keys): row for row in table.to_dicts()}
