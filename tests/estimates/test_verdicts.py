"""The statistics of `compare`, on made-up values."""

import random
from collections import Counter

import polars as pl
import pytest
from scipy import stats

from gate_ledger.estimates.verdicts import Design, Metric, compare_sides


def compare(rows, metric="pass-rate", strata=("task",), rivals=()):
    schema = ["_side", "task", "session_id", "_value"]
    frame = pl.DataFrame(rows, schema=schema, orient="row").cast({"_value": pl.Float64})
    return compare_sides(frame, "A", "B", Design(Metric(metric), strata, rivals))


def runs(side, task, passes, total):
    return [(side, task, f"{side}{task}{n}", int(n < passes)) for n in range(total)]


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ((2, 20), (18, 20), "better"),
        ((20, 20), (8, 20), "worse"),
        ((5, 10), (7, 10), "not_enough_evidence"),
        ((5, 5), (5, 5), "not_enough_evidence"),
        ((0, 1), (1, 1), "not_enough_evidence"),
        ((400, 800), (410, 800), "equivalent"),
    ],
)
def test_verdicts(a, b, verdict):
    found = compare(runs("A", "t", *a) + runs("B", "t", *b))
    assert found.verdict == verdict
    assert bool(found.more_runs) == (verdict == "not_enough_evidence")


def test_the_runs_needed_match_the_textbook():
    found = compare(runs("A", "t", 55, 100) + runs("B", "t", 65, 100))
    assert (200 + found.more_runs) / 2 == pytest.approx(373, rel=0.06)


def test_a_measure_gets_students_interval_and_a_cost_is_better_lower():
    a, b = [10, 12, 11, 14, 13], [7, 9, 6, 8, 9]
    rows = [
        (side, "t", f"{side}{n}", v) for side, vs in (("A", a), ("B", b)) for n, v in enumerate(vs)
    ]
    found, expected = compare(rows, "steps"), stats.ttest_ind(b, a)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), rel=0.001)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.verdict, found.probability_better > 0.99) == ("better", True)


@pytest.mark.parametrize("sessions", [4, 10, 30])
def test_identical_set_ups_with_clustered_checks_seldom_differ(sessions):
    draw, verdicts = random.Random(sessions), Counter()
    for _ in range(300):
        rows = [
            (side, draw.choice("xy"), f"{side}{n}", int(draw.random() < chance))
            for side in "AB"
            for n in range(sessions)
            for chance in [draw.betavariate(1.5, 1)] * draw.randint(1, 15)
        ]
        verdicts[compare(rows).verdict] += 1
    assert verdicts["better"] + verdicts["worse"] <= 0.06 * 300


# B mostly gets the easy task, on which both sides do equally well.
CONFOUNDED = [
    *runs("A", "easy", 9, 10),
    *runs("A", "hard", 10, 100),
    *runs("B", "easy", 90, 100),
    *runs("B", "hard", 1, 10),
]


def test_a_planted_confounder_is_not_reported_as_an_effect():
    assert compare(CONFOUNDED, strata=()).verdict == "better"
    assert compare(CONFOUNDED).difference == pytest.approx(0)
    assert compare(CONFOUNDED, strata=(), rivals=["task"]).verdict == "not_comparable"


def test_only_strata_that_both_sides_share_are_used():
    found = compare(runs("A", "x", 5, 10) + runs("B", "x", 5, 10) + runs("B", "y", 30, 30))
    assert (found.difference, found.count_b, found.unshared) == (0, 10, 30)


def test_instability_does_not_grow_with_the_number_of_runs_alone():
    pairs = [
        run for task, passes in enumerate([0, 1, 1, 2]) for run in runs("A", str(task), passes, 2)
    ]
    many = [run for task in range(4) for run in runs("B", str(task), 50, 100)]
    assert compare(pairs + many, "instability").difference == pytest.approx(0, abs=0.005)


def test_less_instability_is_better():
    assert (
        compare(runs("A", "t", 20, 40) + runs("B", "t", 0, 40), "instability").verdict == "better"
    )


@pytest.mark.parametrize(
    ("each", "b", "verdict"),
    [
        (2, 0, "not_enough_evidence"),
        (2, 1, "not_enough_evidence"),
        (10, 1, "worse"),
        (50, 0, "equivalent"),
    ],
)
def test_a_measure_that_has_not_varied_yet_still_needs_enough_runs(each, b, verdict):
    rows = runs("A", "t", 0, each) + runs("B", "t", b * each, each)
    assert compare(rows, "retries").verdict == verdict
