"""Which ends of a period a timeline includes."""

from datetime import datetime

from gate_ledger.work.timeline import Timeline


def day(number):
    return datetime(2026, 1, number)


def test_a_period_has_the_ends_that_its_name_says():
    days = Timeline([4, 2, 5, 1, 3], day)
    assert (days.since(day(3)), days.after(day(3))) == ([3, 4, 5], [4, 5])
    assert (days.until(day(3)), days.before(day(3))) == ([1, 2, 3], [1, 2])
    assert (days.between(day(2), day(4)), days.after_until(day(2), day(4))) == ([2, 3, 4], [3, 4])
    assert (days.last_time_before(day(3)), days.last_time_before(day(1))) == (day(2), datetime.min)


def test_a_limit_keeps_the_nearest():
    days = Timeline([1, 2, 3, 4, 5], day)
    assert (days.since(day(2), 2), days.until(day(4), 2)) == ([2, 3], [3, 4])
    assert days.before(day(2), 3) == [1]
