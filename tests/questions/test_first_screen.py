from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from gate_ledger.config import user_config_file
from gate_ledger.demo import remedies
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
    assert "commits --tests failed" in words and "checks --resolution silenced" in words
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


def test_an_all_clear_takes_three_sessions_with_their_text(ledger_of, run):
    ledger = ledger_of(*(passing_on(day) for day in (2, 3, 4)))
    assert "No problem was seen to recur" in repr(ledger.remedies())
    assert "too early to say" in repr(ledger.remedies(since="2026-03-03"))
    assert "No sessions match these filters" in repr(ledger.remedies(since="2026-04"))

    ledger.export("shared", no_text=True)
    for question in ("stats", "remedies"):
        assert "without text hides most problems" in run(question, "--ledger", "shared").words


def test_sessions_without_text_are_not_put_down_to_the_repository_of_others(
    ledger_of, ledger_at, run
):
    ledger_of(passing_on(2)).export("team/ana", no_text=True)
    other = ledger_at("other.duckdb")
    other.extract(passing_on(3).write(Path("logs")))
    other.export("team/bo")
    assert run("stats", "--ledger", "team").out.startswith("2 sessions, 2026-03-02")


def passing_on(day):
    log = Transcript(f"day-{day}", start=datetime(2026, 3, day))
    run_tests(log, passes=True)
    return log


def test_a_slow_hook_is_told_once_and_can_be_ignored(demo, run, tmp_path):
    asked = ["stats", "--since", "2026-06-23", "--ledger", demo.path]
    words = run(*asked).words
    assert "hook `backup` never blocked" in words and "hook:Stop:backup" not in words

    of_the_hook = demo.remedies(gate="hook:Stop:backup").tables["remedies"]
    assert of_the_hook["kind"].to_list() == ["slow_hook"]

    settings = tmp_path / "settings.toml"
    settings.write_text('[remedies]\nignore = ["Slow_Hook", "0123abcd"]')
    ran = run(*asked, "--config", settings)
    assert "backup" not in ran.words and not ran.err


def test_ignoring_a_remedy_changes_the_next_update_though_no_log_did(logs, run):
    for number in range(remedies.SESSIONS):
        log = Transcript(f"day-{number}", start=datetime(2026, 3, number + 1))
        remedies.small_task(log, number)
        log.write(logs)
    assert "`backup` never blocked" in run("update").words

    user_config_file().parent.mkdir(parents=True)
    user_config_file().write_text('[remedies]\nignore = ["slow_hook"]')
    assert "`backup` never blocked" not in run("update").words


def test_a_mistyped_name_to_ignore_is_named(demo, run, tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text('[remedies]\nignore = ["slow-hook", "0123abc"]')
    for question in ("stats", "remedies"):
        said = run(question, "--ledger", demo.path, "--config", settings).err
        assert "'0123abc' is no kind of remedy, and no whole id.\n" in said
        assert said.count("Did you mean 'slow_hook'?") == 1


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
