import io
import sys

import pytest

from gate_ledger.config import user_config_file
from gate_ledger.demo.writer import Transcript
from gate_ledger.records.vocabulary import Decision


@pytest.fixture
def ledger(shared_ledger_of):
    log = Transcript()
    log.agent("Review the cart", "Looks fine.\n\nVerdict: PASS", subagent_type="code-reviewer")
    log.bash("pytest", "1 failed in 0.1s", 1)
    return shared_ledger_of(log)


@pytest.fixture
def ids(ledger):
    return dict(ledger.sql("select gate, check_id from gate_checks").rows())


def review(ledger):
    columns = "decision, decision_source, error_class, error_class_source"
    return ledger.sql(f"select {columns} from gate_checks where judge = 'model'").rows()


def test_a_correction_survives_a_rebuild(ledger, ids, run):
    run("label", ids["code-reviewer"][:6], "--decision", "needs_revision")
    run("label", ids["code-reviewer"], "--error-class", "OMISSION")
    user_config_file().parent.mkdir(parents=True)
    user_config_file().write_text('[[gate]]\nname = "pytest"\nignore = true')
    run("update")
    assert review(ledger) == [("NEEDS_REVISION", "human", "OMISSION", "human")]


def test_not_a_gate_removes_a_check_until_it_is_labelled_again(ledger, ids, run):
    run("label", ids["code-reviewer"], "--not-a-gate")
    assert review(ledger) == []
    run("label", ids["code-reviewer"], "--decision", "APPROVED")
    assert review(ledger) == [("APPROVED", "human", None, None)]


@pytest.mark.parametrize(
    ("gate", "options", "message"),
    [
        ("code-reviewer", ["--error-class", "OMISSION"], "Only a rejection"),
        ("pytest", ["--error-class", "OMISSION"], "Only a review"),
        ("pytest", ["--decision", "APPROVED", "--not-a-gate"], "alone"),
    ],
)
def test_a_label_that_makes_no_sense_is_refused(gate, options, message, ids, run):
    outcome = run("label", ids[gate], *options)
    assert outcome.code == 1 and message in outcome.err


@pytest.mark.parametrize(("typed", "agrees"), [("a\n", 1), ("what?\nr\no\n", 0)])
def test_a_sample_hides_its_labels_and_measures_agreement(typed, agrees, ledger, run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    shown = run("label", "--sample", 5).out.partition("What did it decide?")[0]
    assert "Looks fine." in shown and "APPROVED" not in shown
    [row] = run("stats", "--format", "json").json["agreement"]
    assert (row["drawn"], row["labeller"], row["count"], row["total"]) == (
        "random",
        "rule",
        agrees,
        1,
    )
    assert "Agreement with your own labels" in run("stats", "--all").out
    assert "No check is left" in run("label", "--sample", 5).out


def test_the_decisions_offered_are_those_that_a_person_can_give(run):
    offered = run("label", "--help").out.upper()
    assert [decision for decision in Decision if decision not in offered] == [Decision.UNKNOWN]
