"""Behind some gateways, ids of calls and responses repeat within and across sessions."""

import json
import re

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.sources.place import is_unique
from tests.steps import REJECTION, behind_gateway, review, run_tests

COUNTS = "select (select count(*) from tool_calls), (select count(*) from responses)"
DECISIONS = "select decision from gate_checks order by session_id, checked_at"


def two_runs(session_id):
    log = Transcript(session_id)
    log.prompt("Fix the cart")
    run_tests(log, passes=False)
    run_tests(log, passes=True)
    return behind_gateway(log)


@pytest.mark.parametrize(
    "given",
    ["Bash_1", "call_0", "functions.Bash:12", "functionsExitPlanMode12", "toolu_01", "msg_1",
     "chatcmpl-77", "toolu_000000000000000000000007", "mcp__forge__createPullRequestReview_3"],
)  # fmt: skip
def test_a_counted_id_is_not_unique(given):
    assert not is_unique(given)


@pytest.mark.parametrize(
    "given",
    ["toolu_01Qm7RtWx3KpZc9VbN2sLdYe", "toolu_vrtx_01Qm7RtWx3KpZc9VbN2sLdYe",
     "msg_bdrk_01Qm7RtWx3KpZc9VbN2sLdYe", "call_QmRtWxKpZcVbNsLdYeHjTuAf",
     "chatcmpl-9f1c2d3e-4a5b-4c6d-8e7f-0a1b2c3d4e5f"],
)  # fmt: skip
def test_a_random_id_is_unique(given):
    assert is_unique(given)


def test_calls_and_responses_with_one_id_stay_apart(ledger_of):
    ledger = ledger_of(two_runs("s1"), two_runs("s2"))
    assert ledger.sql(COUNTS).rows() == [(4, 4)]
    assert list(ledger.sql(DECISIONS).to_series()) == ["NEEDS_REVISION", "APPROVED"] * 2


def test_a_fork_and_history_appended_again_count_once(ledger_of):
    log, fork = two_runs("s1"), Transcript("s2")
    fork.records = [record | {"sessionId": "s2"} for record in log.records]
    log.records *= 2
    assert ledger_of(log, fork).sql(COUNTS).rows() == [(2, 2)]


def test_a_result_that_comes_after_the_last_read_finds_its_call(logs):
    log = two_runs("s1")
    records = log.records
    for log.records in (records[:2], records[:4], records):
        log.write(logs)
        Ledger().extract()
    assert Ledger().sql(COUNTS).rows() == [(2, 2)]
    assert list(Ledger().sql(DECISIONS).to_series()) == ["NEEDS_REVISION", "APPROVED"]


def test_parallel_calls_of_one_response_keep_their_own_results(ledger_of):
    log = Transcript()
    first, second = (log.call("Bash", {"command": name}, None) for name in ("ls", "pwd"))
    log.result(first, "cart.py")
    log.result(second, "/work/shop")
    ledger = ledger_of(behind_gateway(log))
    assert ledger.sql(COUNTS).rows() == [(2, 1)]
    rows = ledger.sql("select input ->> 'command', result from tool_calls order by 1").rows()
    assert rows == [("ls", "cart.py"), ("pwd", "/work/shop")]


def test_a_late_report_goes_to_its_own_reviewer(ledger_of):
    log = Transcript()
    first = review(log, None, background=True)
    review(log, None, background=True)
    log.notify(first, REJECTION)
    decisions = ledger_of(behind_gateway(log)).sql(DECISIONS).to_series()
    assert list(decisions) == ["NEEDS_REVISION", "NO_VERDICT"]


def test_an_ordinary_id_is_stored_as_it_is(ledger_of):
    log = Transcript()
    run_tests(log, passes=True)
    logged = re.findall(r"toolu_\w+", json.dumps(log.records))[0]
    assert ledger_of(log).sql("select tool_use_id from gate_checks").item() == logged
