import re

import pytest

from gate_ledger.classify.runners.failures import _FAILED_TESTS, failures_in, own_name
from tests.derive.suites import MISSES_FLOOR, SUITES


@pytest.mark.parametrize(("source", "example"), _FAILED_TESTS.items())
def test_each_example_gives_the_name_that_its_own_pattern_finds(source, example):
    assert failures_in(example, of_tests=True).tests == (re.match(source, example)[1],)


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.command)
def test_a_failure_is_named_and_counted_and_a_pass_is_not(suite):
    failures = failures_in(suite.failure, of_tests=True)
    assert own_name(failures.tests[-1]).lower().endswith("tax")
    assert failures.count == 1
    assert failures_in(suite.success, of_tests=True).tests == ()


def test_a_linter_names_files():
    output = "src/cart.ts(3,1): error TS2304\nsrc/pay.ts:9:1 - error TS2304\nFound 2 errors."
    failures = failures_in(output, of_tests=False)
    assert (failures.names, failures.count) == (("src/cart.ts", "src/pay.ts"), 2)


def test_a_floor_is_all_that_failed_only_if_no_test_did():
    assert failures_in(MISSES_FLOOR, of_tests=True).is_only_floor
    assert not failures_in(f"{MISSES_FLOOR}\n1 failed", of_tests=True).is_only_floor
