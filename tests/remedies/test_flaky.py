import pytest

from tests.agents import run, say
from tests.remedies.deeds import EDIT, PASSED, PASSES, fails


@pytest.mark.parametrize(
    ("sequel", "is_flaky"),
    [
        ([PASSES], True),
        ([say("That test is flaky.")], True),
        ([EDIT, PASSES], False),
        ([run("docker compose up -d"), PASSES], False),
        ([run("make db && pytest", PASSED)], False),
        ([run("TZ=UTC pytest", PASSED)], False),
    ],
)
def test_a_test_that_fails_by_chance(sessions, remedies, sequel, is_flaky):
    sessions(3, fails(), *sequel)
    assert ["`test_rate`" in r.advice.change for r in remedies("flaky")] == [True] * is_flaky


def test_flaky_needs_the_same_test(sessions, remedies):
    for name in "abc":
        sessions(1, fails(f"test_tax.py::test_{name}"), PASSES)
    assert not remedies("flaky")


def test_end_to_end_tests_are_flaky_as_a_group(sessions, remedies):
    for name in "abc":
        sessions(1, fails(f"e2e/test_{name}.py::test_{name}"), PASSES)
    assert ["`e2e` tests" in r.advice.change for r in remedies("flaky")] == [True]
