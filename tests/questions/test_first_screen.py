from datetime import datetime, timedelta

import polars as pl

from gate_ledger.demo.writer import Transcript
from gate_ledger.questions.advice import scorecard
from gate_ledger.questions.stats import screen, text
from gate_ledger.render.terminal import as_text, height
from tests.steps import REJECTION, review, run_tests


def shown(sections):
    return " ".join(as_text(sections, width=80).split())


def test_the_demo_has_commits_then_changes_then_what_stopped_then_reviewers(demo):
    tables = demo.stats().tables
    words = shown(text.present(tables))
    parts = ["3 repositories", "commits of code", "To change", "(new, ", "Stopped", "reviewers."]
    assert sorted(parts, key=words.index) == parts
    assert "Once a failure was silenced" in words and "in none of" in words
    assert tables["remedies"]["kind"].n_unique() >= 4
    # The hook that has stopped crashing needs no fix.
    assert tables["remedies"].filter(status="gone", kind="broken_gate").height == 1
    assert "hook:PostToolUse:format" not in tables["scorecard"].filter(advice="fix")["gate"]


def test_long_problems_and_changes_fit_and_no_change_is_cut(demo):
    tables = dict(demo.stats().tables)
    tables["remedies"] = tables["remedies"].with_columns(
        repository=pl.lit("acme/" + "long" * 8),
        problem=pl.lit("It went wrong. " * 12),
        change=pl.lit("first line\n" * 12),
    )
    sections = text.present(tables)
    assert height(sections) <= 37
    assert "first line" not in shown(sections) and "shown by: gate-ledger" in shown(sections)


def test_an_unknown_figure_is_no_zero_and_dollars_say_what_they_cover(demo):
    gates = demo.stats().tables["scorecard"].filter(gate="code-reviewer")
    gates = gates.with_columns(
        checks=24, findings=80, fixed=37, disputed=0, unknown_fates=9, cost_usd=7.2, priced_checks=5
    ).with_columns(minutes=None)
    assert "24 80 ≥37 – – 7.20 (5)" in shown(screen.reviewers(gates, screen.ROOMS[-1]))


def test_one_repository_is_named_and_thin_evidence_is_no_all_clear(ledger_of):
    reviewed, idle = Transcript("a"), Transcript("b", start=datetime(2026, 3, 2) + timedelta(3))
    review(reviewed, REJECTION)
    idle.edit("cart.py")
    words = shown(text.present(ledger_of(reviewed, idle).stats().tables))
    assert words.startswith("shop: 2 sessions, 2026-03-02 to 2026-03-05")
    assert "too early to say" in words and "Looked at 1 check in 1 session" in words


def test_the_report_has_the_same_change_and_leaves_it_out_without_text(demo, tmp_path):
    whole, shared = (
        demo.report(tmp_path / f"{no_text}.md", no_text=no_text).read_text(encoding="utf-8")
        for no_text in (False, True)
    )
    assert '"async": true' in whole
    assert "async" not in shared and "slow" in shared


def test_an_export_without_resolutions_does_not_say_that_no_fix_followed(ledger_of, monkeypatch):
    log = Transcript()
    run_tests(log, passes=False)
    ledger = ledger_of(log)
    assert "no fix was seen" in ledger.stats().tables["scorecard"]["reason"].item()
    monkeypatch.setattr(scorecard, "_WITHOUT_RESOLUTIONS", "select session_id from sessions")
    assert ledger.stats().tables["scorecard"]["reason"].item() == "Blocked 1 of 1 check."
