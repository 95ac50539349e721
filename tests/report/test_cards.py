import subprocess
import sys
from datetime import datetime

import pytest

from gate_ledger import questions
from gate_ledger.demo.writer import Transcript
from gate_ledger.report.overview import report_parts
from tests.steps import run_tests

NEW_QUESTION = """
from operator import itemgetter

from gate_ledger.estimates.rates import rate
from gate_ledger.questions.common.links import CHECKS, REJECTED
from gate_ledger.questions.common.cards import Card, Rates, ReportPart
from gate_ledger.questions.common.scope import IS_REJECTED

RATES = Rates(itemgetter("by"), CHECKS, REJECTED, "checks", lambda tables: "All count.")
REPORT = ReportPart(
    lambda given: {"by": rate(given.scope.checks(given.db), ["project"], IS_REJECTED)},
    [Card(15, "Where?", "By project.", RATES)],
    lambda tables: {"by": tables["by"].drop("project")},
)
"""


@pytest.fixture
def new_question(tmp_path, monkeypatch):
    folder = tmp_path / "more_questions"
    folder.mkdir()
    (folder / "where.py").write_text(NEW_QUESTION)
    monkeypatch.setattr(questions, "__path__", [*questions.__path__, str(folder)])
    yield
    sys.modules.pop("gate_ledger.questions.where", None)


def test_one_file_puts_a_card_in_its_place_and_drops_its_own_text(eventful, new_question):
    ledger = eventful()
    whole = ledger.report(format="markdown").read_text(encoding="utf-8")
    cards = whole.split("\n## ")[1:]
    assert cards[0].startswith("To change")
    assert cards[1].startswith("Scorecard") and cards[2].startswith("Where?")
    assert "/work/cart" in cards[2]
    shared = ledger.report(format="markdown", no_text=True).read_text(encoding="utf-8")
    assert "## Where?" in shared
    assert "/work/cart" not in shared


@pytest.mark.parametrize("sessions", [9, 10])
def test_a_question_with_too_little_data_is_one_line(sessions, ledger_of):
    logs = [Transcript(f"s{number}") for number in range(sessions)]
    for log in logs:
        log.prompt("Fix the cart")
        run_tests(log, passes=True)
    report = ledger_of(*logs).report(format="markdown").read_text(encoding="utf-8")
    waiting = [
        "first try? It needs 10 first tries at one gate; so far 9.",
        "flaky? It needs 10 runs that repeat a task under one set-up; so far 9.",
    ]
    answered = ["## Which gates pass work at the first try?", "## Is it flaky?"]
    assert [words in report for words in waiting] == [sessions < 10] * 2
    assert [words in report for words in answered] == [sessions == 10] * 2
    assert "variance" not in report


def test_no_two_cards_share_a_place():
    places = [card.place for part in report_parts() for card in part.cards]
    assert len(set(places)) == len(places) > 1


def test_every_table_of_rates_has_a_valid_altair_chart(eventful):
    ledger = eventful()
    for result in (ledger.stats(by="project"), ledger.error_analysis()):
        assert set(result.charts) == {name for name, t in result.tables.items() if "low" in t}
        for name in result.charts:
            assert result.charts[name].to_dict(validate=False)["width"] == "container"


def test_altair_is_not_imported_until_a_chart_is_touched(eventful):
    program = (
        "import sys, gate_ledger; ledger = gate_ledger.Ledger(sys.argv[1]);"
        "ledger.report(format='markdown'); assert 'decisions' in ledger.stats().charts;"
        "print('altair' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, eventful().path], text=True)
    assert printed == "False\n"


def test_the_question_about_flakiness_points_to_the_remedy(ledger_of):
    logs = [Transcript(f"s{day}", start=datetime(2026, 3, day)) for day in (2, 3, 4)]
    for log in logs:
        log.prompt(f"Fix part {log.session_id}")
        log.bash("pytest", "FAILED test_tax.py::test_rate - assert 1 == 2\n1 failed in 0.1s", 1)
        log.bash("pytest", "4 passed in 0.1s")
    ledger = ledger_of(*logs)
    remedy_id = ledger.remedies().tables["remedies"].filter(kind="flaky")["remedy_id"].item()
    card = ledger.report(format="markdown").read_text(encoding="utf-8").split("## Is it flaky?")[1]
    assert "has flaky tests" in card and f"gate-ledger remedies {remedy_id}" in card
    assert f'href="#?remedy={remedy_id}"' in ledger.report().read_text(encoding="utf-8")
