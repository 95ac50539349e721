"""Checks that once were counted outside their totals."""

from gate_ledger.demo.writer import Transcript
from tests.steps import REJECTION, review


def test_a_slow_hook_is_slow_even_if_it_gives_no_verdict(ledger_of):
    logs = [Transcript(f"s{number}") for number in range(8)]
    for log in logs:
        for kind in ("hook_success", "hook_cancelled", "hook_cancelled"):
            run = {"type": kind, "hookName": "Stop", "hookEvent": "Stop", "command": "sync.sh"}
            run |= {"toolUseID": log.edit("cart.py"), "durationMs": 120_000}
            log.add({"type": "attachment", "attachment": run})
    [row] = ledger_of(*logs).stats().tables["scorecard"].to_dicts()
    assert row["advice"] == "fix" and row["reason"].startswith("Never blocked in 24 runs")


def test_a_review_that_is_labelled_undecided_blocked_nothing(ledger_of):
    log = Transcript()
    for _ in range(3):
        review(log, REJECTION)
    ledger = ledger_of(log)
    ids = ledger.checks().tables["checks"]["check_id"]
    ledger.label(ids[0], decision="NO_VERDICT")
    ledger.label(ids[1], decision="API_ERROR")
    [row] = ledger.stats().tables["scorecard"].to_dicts()
    assert "Blocked 1 of 1 check (1 more failed to run, 1 more had no verdict)" in row["reason"]


def test_only_a_call_is_a_retry(ledger_of):
    log = Transcript()
    for _ in range(3):
        log.bash("make", "No rule", 2)
        log.say("Done.")
        log.stop_hook("lint.sh", "2 lint errors")
    assert ledger_of(log).sql("select retries, tool_calls from runs").rows() == [(2, 3)]
