"""Figures as people read them."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from gate_ledger.facts import UNDATED

Row = Mapping[str, Any]

NOTHING = "–"
ID_LENGTH = 8
# Control characters, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from logs must not steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str | None, limit: int = 200) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
