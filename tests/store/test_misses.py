"""Late checks count once, and are joined to the passes of the work that they judged."""

import json
from datetime import datetime, timedelta

import pytest

from gate_ledger.demo.writer import Transcript

SITE = "https://github.com/acme/shop"
MISSES = """
    select c.gate, late.gate_type from gate_checks as c
    join gate_checks as late on late.check_id = c.caught_by order by c.checked_at
"""


def session(name, hours=0, cwd="/work/shop"):
    log = Transcript(name, cwd=cwd, start=datetime(2026, 3, 2, 9) + timedelta(hours=hours))
    log.prompt("Add tax to the cart")
    return log


def work(log):
    log.edit("cart.py")
    log.bash("pytest -q", "3 passed in 0.1s")
    log.bash("ruff check .", "All checks passed!")
    log.agent("Review the diff", "Verdict: APPROVED", subagent_type="code-reviewer")


def push(log, commit="aaaaaaa", branch="tax", opens=None):
    log.bash("git commit -am tax && git push", f"   1111111..{commit}  {branch} -> {branch}")
    if opens:
        log.bash("gh pr create --fill", f"{SITE}/pull/{opens}")


def pushed(name="a"):
    log = session(name)
    work(log)
    push(log, opens=7)
    return log


def read_ci(log, run=901, number=7, **jobs):
    link = f"{SITE}/actions/runs/{run}/job/1"
    rows = [f"{job}\t{state}\t9s\t{link}" for job, state in jobs.items()]
    log.bash(f"gh pr checks {number}", "\n".join(rows), int("fail" in jobs.values()))


def read_comment(log, path="cart.py", comment_id=501, **fields):
    body = f"_⚠️ Potential issue_ | _🟠 Major_\n\n**Tax is added twice in case {comment_id}.**"
    user = {"login": "coderabbitai[bot]"}
    comment = {"id": comment_id, "user": user, "path": path, "line": 3, "body": body} | fields
    log.bash("gh api repos/acme/shop/pulls/7/comments", json.dumps([comment]))


def rates(ledger):
    return ledger.stats().tables["misses"].select("gate", "count", "total").rows()


@pytest.mark.parametrize(
    ("jobs", "expected"),
    [
        ({"test": "fail", "lint": "pass"}, [("pytest", 1, 1)]),
        ({"test": "pass", "lint": "fail"}, [("ruff", 1, 1)]),
        ({"test": "pass", "lint": "pass"}, [("pytest", 0, 1), ("ruff", 0, 1)]),
        ({"deploy": "fail"}, []),
        ({"test": "pending"}, []),
    ],
)
def test_ci_judges_the_passes_of_its_own_kind(ledger_of, jobs, expected):
    log = pushed()
    read_ci(log, **jobs)
    assert rates(ledger_of(log)) == expected


def test_a_run_that_is_read_in_another_session_catches_a_miss(ledger_of, run):
    reader = session("b", hours=1)
    read_ci(reader, test="fail")
    ledger = ledger_of(pushed(), reader)
    assert ledger.sql(MISSES).rows() == [("pytest", "ci")]
    miss, late = ledger.sql(
        "select check_id, caught_by from gate_checks where caught_by <> ''"
    ).row(0)
    assert f"caught later by {late}" in " ".join(run("checks", miss).out.split())


@pytest.mark.parametrize(
    ("hours", "cwd", "number"),
    [(1, "/work/blog", 7), (1, "/work/shop", 8), (-1, "/work/shop", 7), (48, "/work/shop", 7)],
)
def test_a_run_of_other_work_judges_nothing(ledger_of, hours, cwd, number):
    reader = session("b", hours, cwd)
    read_ci(reader, number=number, test="fail")
    assert rates(ledger_of(pushed(), reader)) == []


def test_a_run_after_another_sessions_push_is_of_that_push(ledger_of):
    other, reader = session("b", hours=1), session("c", hours=2)
    other.edit("cart.py")
    push(other, "bbbbbbb")
    read_ci(reader, test="fail")
    assert rates(ledger_of(pushed(), other, reader)) == []


@pytest.mark.parametrize(("path", "count"), [("src/cart.py", 1), ("other.py", 0)])
def test_a_review_misses_only_a_fault_in_what_it_judged(ledger_of, path, count):
    log = pushed()
    read_comment(log, path)
    assert rates(ledger_of(log)) == [("code-reviewer", count, 1)]


def test_a_comment_that_may_be_of_either_of_two_pushes_judges_neither(ledger_of):
    log = pushed()
    work(log)
    push(log, "bbbbbbb")
    read_comment(log)
    assert rates(ledger_of(log)) == []


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_run_counts_once_and_nothing_points_at_its_other_reading(ledger_of, names):
    first, second = pushed(names[0]), session(names[1], hours=1)
    read_ci(first, test="fail")
    read_ci(second, test="fail")
    second.edit("cart.py")
    push(second, "bbbbbbb")
    read_ci(second, run=902, test="pass")
    ledger = ledger_of(first, second)

    runs = ledger.sql("from gate_checks where gate_type = 'ci' order by checked_at")
    assert runs.select("session_id", "decision", "round", "previous_check_id").rows() == [
        (names[0], "NEEDS_REVISION", 1, None),
        (names[1], "APPROVED", 1, runs["check_id"][0]),
    ]
    cycles = ledger.sql("from cycles where gate_type = 'ci'")
    assert set(cycles["cycle_id"]) == set(runs["cycle_id"])
    assert cycles["rounds"].to_list() == [1, 1]
    assert ledger.sql("from findings anti join gate_checks using (check_id)").is_empty()


def test_the_reading_with_a_decision_is_kept(ledger_of):
    first, second = pushed(), session("b", hours=1)
    read_ci(first, test="pending")
    read_ci(second, test="fail")
    runs = "select session_id, decision from gate_checks where gate_type = 'ci'"
    assert ledger_of(first, second).sql(runs).rows() == [("b", "NEEDS_REVISION")]


def test_the_same_run_number_in_two_repositories_is_two_checks(ledger_of):
    logs = [session("a"), session("b", cwd="/work/blog")]
    for log in logs:
        read_ci(log, test="fail")
    assert ledger_of(*logs).sql("select count(*) from gate_checks").item() == 2


def test_a_run_that_ends_after_the_next_push_is_of_the_earlier_one(ledger_of):
    log = pushed()
    read_ci(log, test="pending")
    work(log)
    push(log, "bbbbbbb")
    log.bash("gh run view 901 --log-failed", "test\tRun pytest\t2026-03-02T09:00:00Z 1 failed")
    tests = (
        "select caught_by is not null from gate_checks where gate = 'pytest' order by checked_at"
    )
    assert ledger_of(log).sql(tests).rows() == [(True,), (False,)]
