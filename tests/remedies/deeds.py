"""What the sessions of several kinds do, in the logs of either agent."""

from tests.agents import edit, run, say

EDIT, OLD = edit("cart.py"), say("That failure is pre-existing.")
PASSED = "9 passed in 0.10s"
PASSES = run("pytest", PASSED)
LINT_PASSES = run("ruff check .", "All checks passed!")


def fails(test="test_tax.py::test_rate"):
    return run("pytest", f"FAILED {test} - assert 1 == 2\n1 failed, 8 passed in 0.10s", 1)


def lint_fails(errors):
    return run("ruff check .", f"old.py:3:1: E402 Import not at top\nFound {errors} errors.", 1)
