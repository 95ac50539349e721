import pytest

FAILED = "===== 1 failed, 3 passed in 9.31s ====="


def rerunning(seconds=120, again="pytest | grep -B9 failed", between=lambda log: None):
    def do(log):
        log.bash("pytest | tail -1", FAILED, seconds=seconds)
        between(log)
        log.bash(again, FAILED, seconds=seconds)

    return do


def test_slow_reruns_for_another_filter_are_counted(days, remedies):
    days(3, rerunning())
    (remedy,) = remedies("hidden_verdict")
    assert remedy.advice.problem == (
        "pytest was rerun only to see other lines of output, in 3 sessions, which took 6 minutes."
    )


@pytest.mark.parametrize(
    "do",
    [
        rerunning(seconds=3),
        rerunning(again="pytest | tail -1"),
        rerunning(again="pytest tests/test_cart.py | tail -9"),
        rerunning(again="uv sync && pytest | tail -9"),
        rerunning(between=lambda log: log.edit("cart.py")),
        rerunning(between=lambda log: log.bash("docker compose up -d")),
    ],
)
def test_quick_reruns_and_those_with_a_reason_are_not(days, remedies, do):
    days(4, do)
    assert not remedies("hidden_verdict")
