import re

import pytest

from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, REJECTION, review, run_tests


@pytest.mark.parametrize(("sessions", "advice"), [(4, "not_enough_evidence"), (5, "keep")])
def test_each_gate_has_its_advice_and_its_figures(sessions, advice, ledger_of):
    logs = [Transcript(f"s{number}") for number in range(sessions)]
    for log in logs:
        run_tests(log, False)
        log.edit("cart.py")
        run_tests(log, True)
        run_tests(log, False, "tox")
        run_tests(log, True, "tox")
        review(log, "I had a look at the cart.")
        log.stop_hook("bell.sh")
    scorecard = ledger_of(*logs).stats().tables["scorecard"]
    assert " ".join(scorecard.columns) == (
        "gate advice reason checks undecided findings fixed disputed fixed_only_here misses "
        "minutes cost_usd priced_checks unknown_fates kind remedy_id"
    )
    rows = {row["gate"]: row for row in scorecard.to_dicts()}
    assert set(rows) == {"pytest", "tox", "code-reviewer"}
    assert rows["pytest"]["advice"] == advice
    assert f"of {2 * sessions} checks, and a fix followed {sessions}" in rows["pytest"]["reason"]
    assert rows["tox"]["advice"] == "not_enough_evidence"  # it was only run again
    assert rows["code-reviewer"]["undecided"] == sessions
    assert rows["code-reviewer"]["reason"].startswith(f"No verdict is known for its {sessions}")


def test_first_screens_fit_and_use_plain_words(ledger_of, monkeypatch, tmp_path):
    monkeypatch.setenv("COLUMNS", "80")
    log = Transcript()
    for number in range(45):
        review(log, REJECTION, reviewer=f"department-{number}-architecture-reviewer")
    log.bash("git push origin main")
    broken = [Transcript(f"broken{number}") for number in range(3)]
    for other in broken:
        other.result(review(other, None), "API Error: 529 Overloaded", is_error=True)
    ledger = ledger_of(log, *broken)
    assert "Failed to run 3 of 3 times" in repr(ledger.stats())
    (tmp_path / "none").mkdir()
    for shown in (repr(ledger.stats()), repr(ledger.discover(tmp_path / "none"))):
        lines = shown.splitlines()
        assert 30 < len(lines) <= 39 and "--all" in shown
        assert max(len(line) for line in lines if "--ledger" not in line) <= 80
        assert not re.search(r"\barcs?\b|AUC|API_ERROR|\(\d+–\d+\)| -\d", shown)
    assert repr(ledger.stats(all=True)).count("unclear  Blocked") == 45


def test_interventions_are_counted(ledger_of):
    log = Transcript()
    log.prompt("Add a basket.")
    run_tests(log, True)
    log.prompt("[Request interrupted by user]")
    log.prompt("Use the other module.")
    assert "You interrupted or refused once" in repr(ledger_of(log).stats(all=True))


def scorecard_row(ledger, gate):
    return ledger.stats().tables["scorecard"].filter(gate=gate).row(0, named=True)


@pytest.mark.parametrize(("seconds", "advice"), [(60, ["fix"]), (2, [])])
def test_a_hook_that_never_judges_is_advised_on_only_if_it_is_slow(seconds, advice, ledger_of):
    logs = [Transcript(f"s{number}") for number in range(8)]
    for log in logs:
        run_tests(log, True)
        for _ in range(5):
            log.stop_hook("checkpoint.sh")
            log.records[-1]["hookInfos"][0]["durationMs"] = seconds * 1000
    scorecard = ledger_of(*logs).stats().tables["scorecard"]
    assert list(scorecard.filter(gate="hook:Stop:checkpoint")["advice"]) == advice


def test_going_round_gits_hooks_is_counted(ledger_of):
    log = Transcript()
    for _ in range(3):
        log.bash("git commit --no-verify -m tax", "[main 1a2b3c4] tax")
    reason = scorecard_row(ledger_of(log), "git-commit-hooks")["reason"]
    assert "--no-verify" in reason and "3 times" in reason


def test_the_demos_planted_gates_get_their_advice(demo):
    advice = dict(demo.stats().tables["scorecard"]["gate", "advice"].rows())
    planted = {
        "logic-reviewer": "keep",
        "style-reviewer": "fix",
        "licence-reviewer": "fix",
        "naming-reviewer": "drop",
        "second-reviewer": "drop",
        "migration-reviewer": "not_enough_evidence",
    }
    assert {gate: advice[gate] for gate in planted} == planted
    catchers = demo.sql("""
        select distinct late.gate_type
        from gate_checks as pass join gate_checks as late on late.check_id = pass.caught_by
    """)
    assert set(catchers["gate_type"]) == {"ci", "pr"}


def test_a_reviewer_whose_fixes_pass_is_not_called_ignored(ledger_of):
    logs = [Transcript(f"s{number}") for number in range(12)]
    for log in logs:
        review(log, REJECTION)
        log.edit("cart.py")
        review(log, APPROVAL)
        log.bash("git commit -am tax")
    ledger = ledger_of(*logs)
    assert ledger.sql("select distinct fate from findings").item() == "fixed"
    assert scorecard_row(ledger, "code-reviewer")["advice"] == "keep"


def test_a_run_that_failed_is_told_as_such_and_has_no_rounds(ledger_of):
    log = Transcript()
    for reviewer in ("sql-reviewer", "code-reviewer"):
        log.result(review(log, None, reviewer=reviewer), "API Error: 529", is_error=True)
    review(log, APPROVAL)
    ledger = ledger_of(log)
    reason = scorecard_row(ledger, "code-reviewer")["reason"]
    assert reason.startswith("Did not block in 1 check (1 more failed to run)")
    rounds = dict(ledger.stats().tables["gates"]["gate", "rounds_to_approval"].rows())
    assert rounds == {"code-reviewer": 1, "sql-reviewer": None}
    assert ledger.checks(decision="FAILED").tables["checks"].height == 2


@pytest.mark.parametrize(("fate", "escapes"), [("fixed", [1]), ("disputed", [])])
def test_a_disputed_rejection_is_no_escape(fate, escapes, ledger_of):
    log = Transcript()
    log.prompt("Add a cart.")
    review(log, APPROVAL)
    review(log, REJECTION, reviewer="sql-reviewer")
    ledger = ledger_of(log)
    ledger.label(ledger.sql("select finding_id from findings").item(), fate=fate)
    assert ledger.error_analysis().tables["escapes"]["count"].to_list() == escapes
