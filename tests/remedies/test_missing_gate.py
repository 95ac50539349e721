import pytest

ERROR = "cart.py:3: error: Bad return  [return-value]\nFound 1 error in 1 file (checked 9 files)"
CLEAN = "Success: no issues found in 9 source files"


def pushes(job, state="fail", *, says="", checks_first=False, mends=True, seconds=2):
    def do(log):
        log.edit("cart.py")
        if checks_first:
            log.bash("uv run mypy src", CLEAN)
        log.bash("git push origin main", "   abc1234..def5678  main -> main")
        log.bash("gh pr checks 7", f"{job}\t{state}\t20s\t", int(state == "fail"))
        log.say(says or "I will look.")
        if mends:
            log.bash("uv run mypy src", ERROR, 1, seconds=seconds)
            log.edit("cart.py")
            log.bash("uv run mypy src", CLEAN, seconds=seconds)

    return do


@pytest.mark.parametrize(
    "do", [pushes("mypy"), pushes("Type-check"), pushes("tests", says="CI failed on mypy.")]
)
def test_the_command_that_mended_ci_is_advised(days, remedies, do):
    days(2, do)
    assert not remedies("missing_gate")
    days(1, do)
    [remedy] = remedies("missing_gate")
    assert remedy.advice.problem.startswith("CI failed on mypy in 3 sessions")
    assert remedy.advice.change.startswith("Before every push, run `uv run mypy src` and")


def test_a_linter_that_was_never_run_is_only_named(days, remedies):
    days(3, pushes("mypy", mends=False))
    [remedy] = remedies("missing_gate")
    assert "run mypy on the whole project" in remedy.advice.change
    days(10, pushes("mypy", "pass", mends=False))
    assert [remedy.status for remedy in remedies("missing_gate")] == ["gone"]


@pytest.mark.parametrize(
    "do",
    [
        pushes("tests"),
        pushes("Dependency audit"),
        pushes("Lint PR title"),
        pushes("mypy", checks_first=True),
        pushes("mypy", seconds=400),
    ],
)
def test_what_no_quick_local_run_would_catch_is_left_out(days, remedies, do):
    days(4, do)
    assert not remedies("missing_gate")
