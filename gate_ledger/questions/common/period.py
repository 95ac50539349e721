"""Reads the days, months, ages and times that bound a period."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta

from gate_ledger.errors import LedgerError

Moment = str | date | datetime | None

_MONTH = re.compile(r"([0-9]{4})-([0-9]{2})")
_AGE = re.compile(r"([0-9]+)([dw])", re.IGNORECASE)
_DAYS_IN = {"d": 1, "w": 7}
_FORMS = "a day (2026-03-01), a month (2026-03), an age (30d or 2w) or a time (2026-03-01T14:30)"


def start_of(value: Moment, option: str) -> datetime:
    """The first moment of what was given for this option, in naive UTC."""
    return _span(value, option)[0]


def end_of(value: Moment, option: str) -> datetime:
    """The last moment of what was given for this option, in naive UTC."""
    return _span(value, option)[1]


def fixed_period(since: Moment, until: Moment) -> tuple[Moment, Moment]:
    """The bounds with each age as its day, so that a report means the same next week."""
    start = start_of(since, "--since") if since else datetime.min
    end = end_of(until, "--until") if until else datetime.max
    if start > end:
        raise LedgerError(
            f"The period ends before it starts: --since {since} is after --until {until}. "
            f"Swap them. Each takes {_FORMS}."
        )
    return start.date() if _is_age(since) else since, end.date() if _is_age(until) else until


def _is_age(value: Moment) -> bool:
    return isinstance(value, str) and bool(_AGE.fullmatch(value))


def _span(value: Moment, option: str) -> tuple[datetime, datetime]:
    try:
        if isinstance(value, str):
            return _span_of_text(value)
        if isinstance(value, datetime):
            return _instant(value)
        if isinstance(value, date):
            return _whole_days(value, value)
    except (ValueError, OverflowError):
        pass
    raise LedgerError(f"{option} takes {_FORMS}, not {value!r}.")


def _span_of_text(text: str) -> tuple[datetime, datetime]:
    if month := _MONTH.fullmatch(text):
        first = date(int(month[1]), int(month[2]), 1)
        return _whole_days(first, first.replace(day=monthrange(first.year, first.month)[1]))
    if age := _AGE.fullmatch(text):
        day = datetime.now(UTC).date() - timedelta(days=int(age[1]) * _DAYS_IN[age[2].lower()])
    elif len(text) <= len("2026-03-01"):
        day = date.fromisoformat(text)
    else:
        return _instant(datetime.fromisoformat(text))
    return _whole_days(day, day)


def _whole_days(first: date, last: date) -> tuple[datetime, datetime]:
    return datetime.combine(first, time.min), datetime.combine(last, time.max)


def _instant(moment: datetime) -> tuple[datetime, datetime]:
    in_utc = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return in_utc, in_utc
