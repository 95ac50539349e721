"""A part of a summary that fails is named, and the rest is shown."""

from pathlib import Path

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.questions.advice import scorecard
from gate_ledger.questions.errors import tables as errors
from gate_ledger.questions.stats import tables, text
from gate_ledger.report import listing
from tests.report.reading import data_of
from tests.steps import REJECTION, review

NOTICE = "Left out because gate-ledger failed (ValueError): "


@pytest.fixture
def ledger(ledger_of):
    log = Transcript()
    review(log, REJECTION)
    return ledger_of(log)


def fail(*given):
    raise ValueError("words from a log")


def test_without_the_scorecard_nothing_is_advised(ledger, run, monkeypatch, survived):
    monkeypatch.setattr(scorecard, "advise", fail)
    update, page = run("update"), ledger.path.with_suffix(".html").read_text()
    document = ledger.report(Path("report.md")).read_text()
    assert update.code == 0
    for shown in (update.words, run("stats", "--all").words, page, document):
        assert shown.count(f"{NOTICE}scorecard") == 1 and "1 check in 1 session" in shown
        assert "Not enough evidence" not in shown and "words from a log" not in shown
    found = run("stats", "--format", "json").json
    assert found["failed_parts"][0] == {"part": "scorecard", "error": "ValueError"}
    assert "scorecard" not in found and found["gates"][0]["rejected"] == 1
    assert "words from a log" in survived[0]
    monkeypatch.setenv("GATE_LEDGER_TRACEBACK", "1")
    assert "ValueError: words from a log" in run("stats").err


def test_any_other_part_leaves_the_scorecard(ledger, monkeypatch, survived):
    for module, function, name in [
        (tables, "_gates", "gates"),
        (tables, "_coverage", "coverage"),
        (tables, "fate_shares", "fates, fates_overall"),
        (text, "make_up", "totals"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(module, function, fail)
            shown = " ".join(repr(ledger.stats(all=True, gate="code-reviewer")).split())
        assert f"{NOTICE}{name}." in shown and "Blocked 1 of 1 check" in shown


def test_the_page_goes_on_without_a_question_or_its_lists(ledger, monkeypatch, survived):
    monkeypatch.setattr(errors, "overlap_tables", fail)
    monkeypatch.setattr(listing, "listing", fail)
    page = ledger.report().read_text()
    assert f"{NOTICE}“What does the agent get wrong?”" in page and "Blocked 1 of 1 check" in page
    assert "the lists of checks and findings." in page and "<script>" not in page


def test_the_page_keeps_its_lists_without_the_remedies(ledger, monkeypatch, survived):
    monkeypatch.setattr("gate_ledger.questions.remedies.tables.remedies_of", fail)
    file = ledger.report()
    assert NOTICE in file.read_text() and data_of(file)["checks"]["gate"] == ["code-reviewer"]


def test_a_full_disk_is_no_fault_of_a_part(ledger, run, monkeypatch):
    def full(*given):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(scorecard, "advise", full)
    done = run("stats")
    assert done.code == 1 and "No space left" in done.err
