from datetime import date, datetime

import altair as alt
import polars as pl
import pytest

from gate_ledger.render import timelines


@pytest.mark.parametrize(
    ("last", "periods"),
    [
        (datetime(2026, 3, 6), ["2026-03-04", "2026-03-05", "2026-03-06"]),
        (datetime(2026, 5, 1), ["2026-03-02", "2026-03-09", "2026-03-16"]),
        (datetime(2027, 3, 1), ["2026-03", "2026-04", "2026-05"]),
    ],
)
def test_time_runs_from_the_left_in_a_unit_that_fits_and_keeps_its_gaps(last, periods):
    times = [last, datetime(2026, 3, 4), None]
    spec = timelines.commits_chart(
        pl.DataFrame({"committed_at": times, "tests": [None, "failed", "passed"]})
    )
    assert spec["layer"][0]["encoding"]["x"]["scale"]["domain"][:3] == periods
    assert [point["tests"] for point in spec["data"]["values"]] == ["failed", "unknown"]


def test_a_remedys_days_add_up_and_every_spec_is_valid():
    days = [date(2026, 3, 2), date(2026, 3, 3), date(2026, 5, 4)]
    table = pl.DataFrame({"day": days, "times": [1, 2, 0], "opportunities": [2, 10, 7]})
    spec = timelines.remedy_chart(table)
    assert [point["rate"] for point in spec["data"]["values"]] == [0.25, 0]
    none = pl.DataFrame(schema={"committed_at": pl.Datetime, "tests": pl.String})
    trend = timelines.share_spec([{}], [], has_intervals=True)
    for each in (spec, trend, timelines.commits_spec([{}], []), timelines.commits_chart(none)):
        alt.Chart.from_dict(each)
