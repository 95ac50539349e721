"""The figures that rest on commits, and on how failed runs ended."""

import polars as pl
import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.errors import LedgerError
from gate_ledger.questions.commits.rates import commits_sentence

FAILURE = "FAILED tests/test_cart.py::test_tax - assert 1 == 2\n1 failed, 2 passed in 0.1s"
PASS = "3 passed in 0.1s"


def commit(log, sha, *options):
    log.bash(" ".join(["git commit -am tax", *options]), f"[tax {sha}] tax\n 1 file changed")


def push(log, state, run):
    log.bash("git push origin tax", "To example.com:acme/shop\n * [new branch]  tax -> tax")
    log.bash("gh pr checks 7", f"test\t{state}\t1m\thttps://example.com/actions/runs/{run}/job/1")


def words(result):
    return " ".join(repr(result).split())


def test_an_amended_commit_counts_once_and_ci_judges_the_last_of_a_push(ledger_of):
    log = Transcript()
    log.edit("cart.py")
    commit(log, "aaaaaa1")
    log.edit("tax.py")
    commit(log, "aaaaaa2")
    log.bash("pytest", PASS)
    commit(log, "aaaaaa3", "--amend")
    push(log, "pass", 101)
    log.edit("price.py")
    commit(log, "aaaaaa4")
    push(log, "fail", 102)
    log.edit("README.md")
    commit(log, "aaaaaa5")
    ledger = ledger_of(log)
    result = ledger.stats(all=True)
    assert result.tables["commits"]["tests", "count", "total"].rows() == [
        ("passed", 1, 3),
        ("untested", 2, 3),
        ("failed", 0, 3),
        ("no_code", 1, None),
    ]
    listed = ledger.commits(tests="untested").tables["commits"]
    assert listed["sha"].to_list() == ["aaaaaa4", "aaaaaa1"]
    failures = result.tables["ci_failures"]["tests", "count", "total"]
    assert failures.rows() == [("passed", 0, 1), ("untested", 1, 1)]
    assert "Of 3 commits of code, 1 had passed its tests and 2 were untested" in words(result)
    assert "untested 1/1 100% (21–100)" in words(result)
    assert ledger.stats(gate="pytest").tables["commits"]["count"].to_list() == [1, 0, 0]
    assert ledger.stats(source="codex").tables["commits"].is_empty()


def test_commits_are_shown_where_there_is_no_check(ledger_of):
    log = Transcript()
    log.edit("cart.py")
    commit(log, "aaaaaa1")
    ledger = ledger_of(log)
    for result in (ledger.stats(), ledger.stats(project="shop", all=True)):
        assert "1 was untested" in words(result) and "No checks here yet" in words(result)
    assert "No checks match" in words(ledger.stats(until="2001-01"))


@pytest.mark.parametrize(
    ("counts", "ending"),
    [
        (
            [("failed", 1), ("failed", 1), (None, 4)],
            "2 were failing. Of 4 more, the logs cannot tell.",
        ),
        ([(None, 2), ("no_code", 1)], "cannot tell whether 2 commits had been tested."),
        ([("no_code", 2)], "2 commits changed no code."),
    ],
)
def test_the_sentence_says_what_cannot_be_told(counts, ending):
    table = pl.DataFrame(counts, schema=["tests", "count"], orient="row")
    assert commits_sentence(table).endswith(ending)


def test_only_a_fix_is_a_catch_and_a_planted_fault_enters_no_rate(ledger_of, run):
    fixed, left, planted = (Transcript(name) for name in ("fixed", "left", "planted"))
    for log in (fixed, left):
        log.bash("pytest", FAILURE, 1)
        log.edit("cart.py")
    fixed.bash("pytest", PASS)
    planted.bash("sed -i 's/+/-/' cart.py")
    planted.bash("pytest", FAILURE, 1)
    planted.bash("git restore cart.py")
    ledger = ledger_of(fixed, left, planted)
    tables = ledger.stats().tables
    reason = tables["scorecard"]["reason"].item()
    assert "Blocked 2 of 3 checks (1 more failed on purpose), and a fix followed once" in reason
    assert tables["first_pass"]["count", "total"].rows() == [(0, 2)]
    assert tables["coverage"]["expected"].item() == 1

    [listed] = run("checks", "--resolution", "Fixed", "--format", "json").json["checks"]
    shown = run("checks", listed["check_id"]).words
    assert "1 failure: tests/test_cart.py::test_tax" in shown
    assert "resolution fixed shown by After a change to cart.py" in shown
    with pytest.raises(LedgerError, match="There is no resolution 'mended'"):
        ledger.checks(resolution="mended")
