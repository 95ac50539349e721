import pytest

from gate_ledger.demo.writer import Transcript


def stops(session_id, *runs):
    log = Transcript(session_id)
    log.prompt("Add a basket to the shop.")
    for run in runs:
        log.stop_hook(*run)
    return log


def complain(log, words, exit_code):
    attachment = {
        "type": "hook_non_blocking_error",
        "hookName": "PostToolUse:Edit",
        "toolUseID": log.edit("cart.py"),
        "command": "size.sh",
        "stderr": f"Failed with non-blocking status code: {words}",
        "exitCode": exit_code,
        "durationMs": 60_000,
    }
    log.add({"type": "attachment", "attachment": attachment})


def test_whether_a_hook_judges_is_decided_over_the_whole_ledger(ledger_of):
    quiet = stops("a", ["bell.sh"], ["bell.sh"], ["done.sh"])
    tables = ledger_of(quiet, stops("b", ["done.sh", "Not yet."])).stats().tables
    assert tables["coverage"].select("checks", "rated", "never_judging").row(0) == (2, 2, 2)
    assert tables["first_pass"].select("gate", "total").rows() == [("hook:Stop:done", 2)]
    assert set(tables["gates"]["gate"]) == {"hook:Stop:bell", "hook:Stop:done"}


def test_an_event_selects_all_its_hooks(ledger_of, run):
    log = stops("a", ["bell.sh"], ["done.sh"])
    complain(log, "Too long.", 1)
    ledger_of(log)
    listed = run("checks", "--gate", "hook:Stop", "--format", "json").json["checks"]
    assert {check["gate"] for check in listed} == {"hook:Stop:bell", "hook:Stop:done"}


@pytest.mark.parametrize(("exit_code", "is_broken"), [(127, True), (1, False)])
def test_a_hook_that_never_blocks_shows_its_time_and_its_crashes(
    ledger_of, run, exit_code, is_broken
):
    logs = [stops(name) for name in "abc"]
    for log in logs:
        complain(log, "Too long.", exit_code)
    ledger_of(*logs)
    assert "Hooks ran for 3 minutes" in run("stats", "--all").words
    assert ("size hook crashed" in run("stats").words) == is_broken


def test_a_hook_that_has_stopped_failing_is_not_called_broken(ledger_of):
    logs = [stops(name) for name in "abcdef"]
    for log in logs[:3]:
        complain(log, "Too long.", 127)
    for later, log in enumerate(logs[3:], start=5):
        for _ in range(later):
            log.bash("pytest", "1 passed")
    assert ledger_of(*logs).stats().tables["scorecard"].filter(advice="fix").is_empty()
