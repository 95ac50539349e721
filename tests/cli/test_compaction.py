from pathlib import Path

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, review

TERMS = '[constraints]\nterms = ["{}"]\n'


def forgetful(name="s", project="/shop"):
    log = Transcript(name, cwd=project)
    log.prompt("Always use `Doubloon`.")
    review(log, APPROVAL)
    for step in range(50):
        log.say(f"Step {step} keeps a Doubloon in the cart.")
    log.compact("Use Doubloon.")
    for step in range(30):
        log.say(f"Step {step} fills the cart.")
    review(log, "Verdict: NEEDS_REVISION\n\nThe total is wrong.")
    return log


def test_a_lost_rule_alerts_beside_its_control_and_the_rejections(ledger_of, run):
    ledger = ledger_of(forgetful())
    tables = run("compaction", "--format", "json").json
    [row] = tables["compactions"]
    assert (row["ccs"], row["alert"], row["control_ccs"]) == (0, True, 1)
    assert (row["vanished"], row["mentions_before"], row["outputs_after"]) == ("Doubloon", 20, 20)
    assert {r["period"]: r["rate"] for r in tables["rejections"]} == {"before": 0, "after": 1}
    assert ledger.compaction(terms="cart").tables["compactions"]["ccs"].to_list() == [1]
    assert ledger.compaction().charts["compactions"].to_dict()["layer"]


def test_a_projects_terms_apply_to_its_own_sessions_only(ledger_of):
    Path("gate-ledger.toml").write_text(TERMS.format("cart"))
    ledger = ledger_of(forgetful("here", str(Path.cwd())), forgetful("there"))
    table = ledger.compaction().tables["compactions"].sort("session_id")
    assert table.select("terms_source", "ccs").rows() == [("project", 1), ("suggested", 0)]


def test_the_report_names_terms_unless_text_is_left_out(ledger_of, run):
    ledger_of(forgetful())
    assert "Doubloon" in run("report", "--format", "markdown").out
    shared = run("report", "--format", "markdown", "--no-text").out
    assert "1 of 1 scored compaction" in shared
    assert "Doubloon" not in shared


def test_update_notices_changed_terms(ledger_of, run, tmp_path):
    ledger_of(forgetful())
    settings = tmp_path / "settings.toml"
    for term, is_lost in (("Doubloon", True), ("cart", False)):
        settings.write_text(TERMS.format(term))
        run("update", "--config", settings)
        page = Ledger().path.with_suffix(".html").read_text(encoding="utf-8")
        assert ("1 of 1 scored compaction" in page) == is_lost


@pytest.mark.parametrize("option", [("--window", 0), ("--threshold", "nan"), ("--term", " ")])
def test_a_bad_option_is_named(ledger_of, run, option):
    ledger_of(forgetful())
    outcome = run("compaction", *option)
    assert outcome.code == 1
    assert option[0] in outcome.err
