"""Reviews that look like a pass and are none, and the other way round."""

import json

import pytest

from gate_ledger.classify.reviews.products import last_answer
from gate_ledger.classify.reviews.prose import read_answer
from gate_ledger.classify.reviews.structured import read_structured

PASS, REJECT = "APPROVED", "NEEDS_REVISION"
LOST = "- `cart.py:8` — the last item is skipped, so the total is too low."
TIDY = "- `tax.py:3` — this duplicates `rate`, so both must be kept in step."
REPORT = json.dumps(
    [{"file": "cart.py", "summary": "Tax is fixed", "failure_scenario": "A new rate is missed."}],
    indent=2,
)


def read(text):
    reading = read_structured(text) or read_answer(text)
    return reading.label.decision, [finding.title for finding in reading.findings]


@pytest.mark.parametrize("rest", ["No issues found.", "Verdict: PASS", "So far:\n```json\n[]\n```"])
def test_a_reviewer_cut_off_by_a_limit_passes_nothing(rest):
    notice = "Agent terminated early due to an API error: weekly limit reached"
    assert read(f"{notice}\n\n{rest}") == ("API_ERROR", [])


def test_a_reviewer_that_says_it_hit_a_limit_passes_nothing():
    assert read("The cart looks good.\nI hit the usage limit.") == ("NO_VERDICT", [])


def test_the_topics_of_a_clean_review_are_no_findings():
    review = (
        "**1. Race conditions**\nA second call will panic, and the server recovers.\n"
        "**2. Secrets in the log**\nThe token is masked.\n## Verdict\nNo vulnerabilities found."
    )
    assert read(review) == (PASS, [])


@pytest.mark.parametrize("fault", ["The manual is stale", "The export crashes on an empty cart"])
def test_what_a_stated_pass_only_confirms_is_no_finding(fault):
    review = f"Status: passed\nKey findings:\n- Every route has a test\n- {fault}"
    assert read(review) == (PASS, [fault])


@pytest.mark.parametrize("clear", ["## Checked (no issue)", "No blocking issues."])
def test_clearing_a_part_keeps_the_findings(clear):
    review = f"{clear}\n## Findings\n1. The receipt has the old logo"
    assert read(review)[1] == ["The receipt has the old logo"]


@pytest.mark.parametrize(
    "words",
    [
        "No STYLE.md violations found.",
        "No silent failures were found in this diff.",
        "I did not find any type mismatches.",
        "Findings: none.",
        "I looked for races and found none.",
    ],
)
def test_none_of_one_kind_is_a_pass(words):
    assert read(f"I read the diff.\n- `cart.py`: as its comment says\n{words}") == (PASS, [])


@pytest.mark.parametrize("words", ["No tests found.", "No violations found, except in the cart."])
def test_a_lack_or_an_exception_is_no_pass(words):
    assert read(words)[0] == "UNKNOWN"


@pytest.mark.parametrize("lead", ["Two findings:", "2 issues found.", "Both posted inline."])
def test_counted_findings_with_an_effect_reject(lead):
    reading = read_answer(f"{lead}\n{LOST}\n{TIDY}\nNo issues in the routes.")
    assert reading.label.decision == REJECT
    assert [(f.place, f.blocking) for f in reading.findings] == [
        ("cart.py:8", True),
        ("tax.py:3", False),
    ]


def test_counted_tidying_does_not_reject():
    assert read(f"One finding:\n{TIDY}")[0] == "UNKNOWN"


def test_findings_of_an_earlier_round_are_not_counted():
    assert read(f"One finding of the previous round, now fixed:\n{LOST}")[1] == []


def test_findings_written_as_records():
    review = "FILE: cart.py\nLINE: 8\nSUMMARY: An item is skipped\nSCENARIO: Two items cost as one"
    assert read(review) == (REJECT, ["An item is skipped"])


def test_a_report_without_a_fence():
    assert read(f"I am done.\n{REPORT}") == (REJECT, ["Tax is fixed"])


@pytest.mark.parametrize(
    ("closing", "decision"),
    [
        ("The finding is worth a ticket, not a blocker.", PASS),
        ("Safe to merge. The finding can wait for a follow-up.", PASS),
        ("Nothing here blocks the merge.", PASS),
        ("The socket is non-blocking.", REJECT),
        ("The finding is a blocker, not a follow-up.", REJECT),
        ("All are non-blocking, except the tax.", REJECT),
    ],
)
def test_what_the_summing_up_waives_does_not_reject(closing, decision):
    assert read(f"Done.\n```json\n{REPORT}\n```\n{closing}") == (decision, ["Tax is fixed"])


def test_a_waiver_covers_only_its_own_finding():
    waived = f"{LOST} This is not a blocker."
    assert read(f"One finding:\n{waived}")[0] == PASS
    assert read(f"Two findings:\n{waived}\n{LOST.replace('8', '9')}")[0] == REJECT


@pytest.mark.parametrize(
    "review",
    [
        "**No blocking issues.**\n**Minor: The helper has a vague name**",
        "**Recommendations (advisory, do not block approval):**\n- The helper has a vague name",
    ],
)
def test_minor_points_beside_a_pass_are_found(review):
    assert read(review) == (PASS, ["The helper has a vague name"])


def test_a_rating_with_a_scope_counts():
    review = "**[CRITICAL for the release] Tax is left out**\n**[MINOR] A vague name**"
    assert read(review) == (REJECT, ["Tax is left out", "A vague name"])


def test_edge_cases_in_json_outweigh_a_closing_all_clear():
    cases = json.dumps([{"trigger_condition": "An empty cart", "potential_consequence": "A crash"}])
    assert read(f"Done.\n```json\n{cases}\n```\nTax: no regression.") == (REJECT, ["An empty cart"])


def test_advice_is_no_digest_of_the_issues():
    review = "## Issues\n1. The cart has no test\n## Recommendations (advisory)\n- Rename the cart"
    assert read(review)[1] == ["The cart has no test", "Rename the cart"]


def test_a_numbered_answer_keeps_its_first_number_after_the_token_count():
    assert last_answer("codex\n1. Sound\ntokens used\n5,120\n1. Sound") == "1. Sound"
