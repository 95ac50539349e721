"""Findings and their fates, as each command shows them. The fates here are a person's."""

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.errors import LedgerError
from gate_ledger.labelling.person import draw_sample
from tests.steps import APPROVAL, FAULTS, REJECTION, review

REPORT = f"""Verdict: REQUEST CHANGES

### Critical
1. {FAULTS["SYSTEMATIC"]} in `cart.py:12`.

### High
1. {FAULTS["OMISSION"]} in `refund.py:40`.

### Minor
1. The name `tmp` says little in `names.py:7`.
"""


def reviewed(count, report):
    logs = [Transcript(f"s{number}") for number in range(count)]
    for log in logs:
        review(log, report)
    return logs


@pytest.fixture
def ledger(shared_ledger_of):
    return shared_ledger_of(*reviewed(1, REPORT))


@pytest.fixture
def ids(ledger):
    return dict(ledger.sql("select line, finding_id from findings").rows())


def given(ledger):
    return ledger.sql("select line, fate from findings where fate_source = 'human'").rows()


def counts(table, column):
    return {row[column]: row["count"] for row in table.to_dicts() if row["count"]}


@pytest.mark.parametrize(
    "shorten", [str, str.upper, lambda i: i[:-2], lambda i: i[-6:], lambda i: i[:8] + i[-7:]]
)
def test_any_form_of_its_id_labels_a_finding_and_opens_its_check(shorten, ledger, ids, run):
    assert "deferred (human)" in run("label", shorten(ids[40]), "--fate", "deferred").out
    assert given(ledger) == [(40, "deferred")]
    shown = run("checks", shorten(ids[40])).out
    assert "deferred (human)" in shown and all(own[-6:] in shown for own in ids.values())


def test_a_label_that_names_no_one_finding_is_refused(ledger, ids, run):
    assert "Several findings" in run("label", ids[12][:8], "--fate", "fixed").err
    assert "No finding" in run("label", "zzz", "--fate", "fixed").err
    assert "alone" in run("label", ids[12], "--fate", "fixed", "--not-a-gate").err
    with pytest.raises(LedgerError, match="no fate"):
        ledger.label(ids[12], fate="mended")
    assert given(ledger) == []


def test_findings_are_filtered(ledger, ids, run):
    def lines(*options):
        return [f["line"] for f in run("findings", *options, "--format", "json").json["findings"]]

    ledger.label(ids[12], fate="fixed")
    ledger.label(ids[12], fate="disputed")
    assert lines() == [12, 40, 7]
    assert lines("--blocking") == [12, 40]
    assert lines("--fate", "DISPUTED") == [12]
    assert lines("--fate", "unknown", "--blocking") == [40]
    assert "No findings match" in run("findings", "--until", "2001-01-01").out
    assert "Try one of" in run("findings", "--fate", "mended").err


def test_export_and_merge_carry_a_fate_and_forget_removes_it(ledger, ids, tmp_path):
    ledger.label(ids[12], fate="disputed")
    ledger.export(tmp_path / "export")
    other = Ledger(tmp_path / "other.duckdb")
    other.merge(tmp_path / "export")
    assert given(other) == [(12, "disputed")]
    other.forget(session="s0", yes=True)
    assert b"incorrectly rounded" not in other.path.read_bytes()


def test_a_finding_with_a_fate_leaves_its_review_in_the_sample(ledger, ids):
    ledger.label(ids[12], fate="fixed")
    assert len(draw_sample(ledger.path, None, 5)) == 1


def test_unknown_fates_are_counted_and_enter_no_rate(ledger, ids, run):
    assert ledger.stats().tables["fates"].select("fate", "count", "rate").rows() == [
        (None, 3, None)
    ]
    ledger.label(ids[12], fate="fixed")
    ledger.label(ids[40], fate="deferred")
    fates = ledger.stats().tables["fates"]
    assert counts(fates, "fate") == {"fixed": 1, "deferred": 1, None: 1}
    assert fates.filter(fate="fixed")["rate"].item() == 0.5
    for options in (["--all"], ["--by", "month"]):
        assert "fixed disputed undecided unknown blocking 1/2 50%" in run("stats", *options).words
    assert "with a known fate; so far 2." in run("report", "--format", "markdown").words


def test_a_disputed_finding_is_no_evidence_of_an_error(ledger, ids, run):
    def classes(name):
        return counts(ledger.error_analysis().tables[name], "error_class")

    assert classes("errors") == {"SYSTEMATIC": 1}
    ledger.label(ids[12], fate="disputed")
    assert classes("errors") == classes("finding_classes") == {"OMISSION": 1}
    ledger.label(ids[40], fate="disputed")
    assert classes("errors") == classes("finding_classes") == {}
    shown = run("error-analysis").words
    assert "1 rejection with every blocking finding disputed" in shown
    assert "OMISSION 0/1 0% (0–79) 1/1 100%" in shown


def test_work_that_was_edited_and_not_reviewed_again_lowers_no_rate(ledger_of, run):
    edited, rechecked = logs = reviewed(2, REJECTION)
    for log in logs:
        log.edit("cart.py")
    review(rechecked, APPROVAL)
    ledger_of(edited, rechecked)
    assert "all reviews 2 1 0 1 1/1 100%" in run("stats", "--all").words


@pytest.mark.parametrize(
    ("count", "report", "times"), [(10, "Hmm.", 1), (9, "Hmm.", 0), (10, APPROVAL, 0)]
)
def test_a_model_is_suggested_when_much_is_unlabelled(count, report, times, ledger_of, run):
    ledger_of(*reviewed(count, report))
    assert run("stats").out.count("gate-ledger update --llm claude") == times
    assert "--llm" not in run("stats", "--project", "shop").out  # it would label every project
