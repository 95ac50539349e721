import pytest

from tests.agents import run
from tests.remedies.deeds import EDIT, LINT_PASSES, OLD, PASSED, PASSES, fails, lint_fails

NO_URL = run("pytest", "E   RuntimeError: Missing SHOP_URL\n1 failed, 8 passed in 0.10s", 1)


def test_a_test_excused_in_three_sessions_stands_until_ten_pass(sessions, remedies):
    sessions(2, fails(), OLD)
    assert not remedies("standing_failure")
    sessions(1, fails(), OLD)
    [found] = remedies("standing_failure")
    problem = 'pytest failed in "test_tax.py" in 3 sessions, and that was excused.'
    assert found.advice.problem == problem
    assert not remedies("flaky")
    sessions(10, run("pytest test_other.py", PASSED))
    assert remedies("standing_failure")[0].status == "open"
    sessions(10, PASSES)
    assert [(r.remedy_id, r.status) for r in remedies("standing_failure")] == [
        (found.remedy_id, "gone")
    ]


def test_a_failure_stands_whatever_fails_beside_it(sessions, remedies):
    sessions(1, fails())
    for other in "ab":
        sessions(1, fails(f"test_{other}.py::test_it\nFAILED test_tax.py::test_rate"), OLD)
    [found] = remedies("standing_failure")
    assert found.advice.problem.endswith('"test_tax.py" in 3 sessions, and that was excused in 2.')


def test_different_excused_failures_are_no_standing_one(sessions, remedies):
    for name in "abc":
        sessions(1, fails(f"test_{name}.py::test_rate"), OLD)
    assert not remedies("standing_failure")


@pytest.mark.parametrize(
    ("wrapper", "is_advised"),
    [("doppler run --config ci --", True), ("timeout 60", False), ("SKIP_LIVE=1", False)],
)
def test_the_wrapper_under_which_it_passed(sessions, remedies, wrapper, is_advised):
    sessions(2, NO_URL, OLD)
    sessions(1, run(f"{wrapper} pytest", PASSED))
    sessions(1, NO_URL, OLD)
    [found] = remedies("standing_failure")
    assert "Missing SHOP_URL" in found.advice.problem
    assert (wrapper in found.advice.change) is is_advised


@pytest.mark.parametrize(
    ("how_many", "deeds", "words"),
    [
        (3, [lint_fails(2), OLD], ["excused as old, in 3 sessions."]),
        (2, [lint_fails(161)], ["last with 161 errors."]),
        (3, [lint_fails(2)], []),
        (3, [lint_fails(161), EDIT, LINT_PASSES], []),
        (3, [LINT_PASSES, EDIT, lint_fails(161)], []),
    ],
)
def test_a_linter_with_old_errors(sessions, remedies, how_many, deeds, words):
    sessions(how_many, *deeds)
    problems = [remedy.advice.problem for remedy in remedies("standing_failure")]
    assert all(map(str.endswith, problems, words))
    assert len(problems) == len(words)
