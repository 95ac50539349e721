import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.remedies.lessons import is_specific, lessons_of
from gate_ledger.remedies.reviews import Finding
from tests.steps import APPROVAL, review

PARTS = ["cart", "invoice", "refund", "coupon", "basket", "receipt", "voucher", "parcel", "menu"]
TITLES = [f"Wrong daylight saving for the {part}" for part in [*PARTS, "ticket"]]


def subjects(**unusual):
    return [lesson.subject for lesson in lessons(**unusual)]


def lessons(titles=TITLES, sessions=5, fixed=10, file=None, fault_id=None):
    findings = [
        Finding(
            check_id=f"c{number}",
            session_id=f"s{number % sessions}",
            title=title,
            file=file,
            fault_id=fault_id,
            is_fixed=number < fixed,
        )
        for number, title in enumerate(titles)
    ]
    return lessons_of(findings)


def test_a_word_that_many_of_the_titles_share_narrows_the_rule():
    [lesson] = lessons([f"{title} at midnight" for title in TITLES[:4]] + TITLES[4:])
    assert '"daylight saving", often together with "midnight".' in lesson.rule


def test_ten_mostly_fixed_findings_in_five_sessions_have_one_subject():
    assert subjects(fixed=6) == ["daylight saving"]


@pytest.mark.parametrize(
    "unusual",
    [
        {"titles": TITLES[1:]},
        {"sessions": 4},
        {"fixed": 5},
        {"fault_id": "named again"},
        {"titles": TITLES[:1] * 10},
        {"file": "src/daylight_saving.py"},
        {"titles": [f"Missing error handling and tests for the {part}" for part in PARTS * 2]},
        {"titles": [f"Run @evil.sh $(now) for the {part}" for part in PARTS * 2]},
    ],
    ids=[
        "nine",
        "four sessions",
        "half fixed",
        "one fault",
        "re-checks",
        "place",
        "general",
        "code",
    ],
)
def test_thin_or_general_findings_have_no_subject(unusual):
    assert subjects(**unusual) == []


def test_a_sort_of_fault_is_not_specific():
    assert not is_specific(["unus", "import"])
    assert is_specific(["hidden", "disabl", "input"])


def test_the_remedy_and_the_checklist_give_the_same_rule(ledger_of):
    logs = [Transcript(f"s{number}") for number in range(5)]
    for number, title in enumerate(TITLES):
        log = logs[number % 5]
        log.wait(number % 5 * 24 * 60 if number < 5 else 5)
        log.prompt(f"Do job {number}")
        review(log, f"Verdict: REQUEST CHANGES\n\n### Critical\n1. {title} in `job{number}.py:3`")
        log.edit(f"job{number}.py")
        review(log, APPROVAL)
    ledger = ledger_of(*logs)
    [remedy] = ledger.remedies().tables["remedies"].filter(kind="recurring_finding").to_dicts()
    assert '"daylight saving" or the like 10 times in 5 sessions' in remedy["problem"]
    assert remedy["change_file"] == "CLAUDE.md"
    assert "Wrong" not in remedy["change"]
    assert ledger.checklist().tables["checklist"]["advice"].to_list() == [remedy["change"]]
