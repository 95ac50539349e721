import pytest

from gate_ledger.classify.reviews.error_classes import class_of, deciding_finding
from gate_ledger.classify.reviews.titles import make_finding
from gate_ledger.demo.texts import CODE_FAULTS, PLAN_FAULTS
from gate_ledger.records.checks import Finding
from gate_ledger.records.vocabulary import ErrorClass, Severity

OMISSION = ErrorClass.OMISSION
SYSTEMATIC = ErrorClass.SYSTEMATIC
INCOHERENT = ErrorClass.INCOHERENT


def reviewers_class(title, detail=""):
    return class_of(make_finding(title, Severity.HIGH, detail), by_person=False)


@pytest.mark.parametrize(
    ("title", "detail", "expected"),
    [
        ("Expired tokens are not handled", "", OMISSION),
        ("No index on the orders table", "", OMISSION),
        ("Missing retry", "Fix: retry, instead of the wrong default.", OMISSION),
        ("缺少錯誤處理", "", OMISSION),
        ("client.fetch_all does not exist", "", SYSTEMATIC),
        ("Week boundaries", "The query assumes that weeks start on Sunday.", SYSTEMATIC),
        ("排序邏輯錯誤", "", SYSTEMATIC),
        ("The timeout does not match the spec", "", INCOHERENT),
        ("兩個步驟互相矛盾", "", INCOHERENT),
    ],
)
def test_clear_wording_gives_a_class(title, detail, expected):
    assert reviewers_class(title, detail) is expected


@pytest.mark.parametrize(
    ("title", "detail"),
    [
        ("Cache behaviour", ""),
        ("Stack trace is printed", ""),
        ("No longer compiles on Windows", ""),
        ("Wrong default and missing tests", ""),
        ("Missing owner check", "All other handlers have one."),
        ("Missing owner check", "The create route checks it, but the update route does not."),
        ("Crash on start", "It stops when the file is missing."),
        ("Wrong limit", "The schema changed, but the validator was not updated."),
    ],
)
def test_unclear_or_conflicting_wording_gives_none(title, detail):
    assert reviewers_class(title, detail) is None


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [
        ("What happens when the disk is full?", OMISSION),
        ("Looks close. Also cover the admin pages", OMISSION),
        ("use a queue instead", SYSTEMATIC),
        ("there is no such flag", SYSTEMATIC),
        ("step 3 contradicts step 1", INCOHERENT),
        ("use a queue instead, and also log it", None),
        ("don't add anything yet", None),
        ("let me think about it", None),
    ],
)
def test_a_persons_feedback_is_read_whole(feedback, expected):
    assert class_of(make_finding(feedback, None, feedback), by_person=True) is expected


def test_the_demos_faults_have_the_classes_they_illustrate():
    plan = [reviewers_class(*fault) for fault in PLAN_FAULTS]
    code = [reviewers_class(*fault) for fault in CODE_FAULTS]
    for classes in (plan, code):
        assert set(classes) == set(ErrorClass)
        assert classes == sorted(classes, key=[OMISSION, SYSTEMATIC, INCOHERENT].index)


def test_the_first_of_the_most_severe_blocking_findings_decides():
    findings = [
        Finding("unrated", None, blocking=True),
        Finding("waived", Severity.CRITICAL, blocking=False),
        Finding("first", Severity.HIGH, blocking=True),
        Finding("second", Severity.HIGH, blocking=True),
    ]
    assert deciding_finding(findings).title == "first"


def test_nothing_decides_when_nothing_blocks():
    assert deciding_finding([Finding("nit", Severity.LOW, blocking=False)]) is None
