import pytest

from gate_ledger.classify.reviews.findings import read_findings
from gate_ledger.classify.reviews.markdown import read_lines
from gate_ledger.classify.reviews.titles import clean_title, make_finding
from gate_ledger.records.vocabulary import Severity


def rated_titles(review):
    return [(finding.title, finding.severity) for finding, _ in read_findings(read_lines(review))]


def test_traffic_light_headings_group_findings_and_are_not_findings():
    review = """
### Red - Blocking: must fix
**1. Refunds are paid twice**
### Yellow - Suggestions
**2. The helper has a vague name**
### Green - Notes
**3. The tests read well throughout**
"""
    assert rated_titles(review) == [
        ("Refunds are paid twice", Severity.HIGH),
        ("The helper has a vague name", Severity.LOW),
    ]


def test_an_empty_blocking_section_holds_no_finding():
    assert rated_titles("### Critical issues\nNone verified. The change is small.") == []


@pytest.mark.parametrize("heading", ["Fix now (1 item)", "One must-fix item"])
def test_demanded_items_block_and_dismissed_ones_are_left_out(heading):
    review = f"**{heading}:**\n1. Close the socket on error\n**Not applicable:**\n1. [P1] Leak"
    assert rated_titles(review) == [("Close the socket on error", Severity.HIGH)]


def test_the_list_under_a_request_for_changes_holds_the_findings():
    review = "### Verdict: changes requested\n1. Close the socket on error"
    assert rated_titles(review) == [("Close the socket on error", None)]


def test_a_summary_does_not_repeat_a_blocking_finding():
    review = "### [High] Refunds are paid twice\n## Summary\n- [Critical] Stop the double refund"
    assert rated_titles(review) == [("Refunds are paid twice", Severity.HIGH)]


def test_a_table_row_is_titled_by_its_description_and_not_its_file():
    review = "| File | Severity | Note |\n|---|---|---|\n| docs/use.md | High | Names an old flag |"
    assert rated_titles(review) == [("Names an old flag", Severity.HIGH)]


@pytest.mark.parametrize(
    "words",
    [
        "B2. Totals are rounded twice",
        "N1 — Totals are rounded twice",
        "Title: Totals are rounded twice",
        "cart.py — Totals are rounded twice",
        "`cart.py` line 12: Totals are rounded twice",
        "Logic issue #3: Totals are rounded twice",
        "Totals are rounded twice — Confidence: 90",
    ],
)
def test_a_title_keeps_only_the_fault(words):
    assert clean_title(words) == "Totals are rounded twice"


@pytest.mark.parametrize(
    ("words", "detail", "place"),
    [
        ("Rounded twice", "File: `shop/cart.py`, lines 12-20", ("shop/cart.py", 12)),
        ("Rounded twice", "File: `cart.py`\nLines: 12, 40", ("cart.py", 12)),
        ("Rounded twice", "File: `cart.py`\nCompare tax.py:7", ("cart.py", None)),
        ("Rounded twice (cart.py:3)", "Compare tax.py:7", ("cart.py", 3)),
        ("cart.py — Rounded twice", "", ("cart.py", None)),
        ("Rounded twice", "See line 12", (None, None)),
    ],
)
def test_a_finding_is_placed_where_the_fault_is(words, detail, place):
    finding = make_finding(words, None, detail)
    assert (finding.file, finding.line) == place


def test_a_tally_in_a_list_does_not_rate_the_items_beside_it():
    review = "- **2 major issues** (see above):\n- **0 questions for the owner**"
    assert rated_titles(review) == []


def test_a_summary_table_rates_the_findings_that_it_repeats():
    review = """
### Issue 1: Refunds are paid twice on a retry
### Issue 2: The currency helper has a vague name
### Issue 3: Cache layout of the basket
## Summary
| Issue | Severity |
|---|---|
| Refund paid twice | High |
| Vague helper name | Low |
| Invoices lack a footer | Low |
"""
    assert rated_titles(review) == [
        ("Refunds are paid twice on a retry", Severity.HIGH),
        ("The currency helper has a vague name", Severity.LOW),
        ("Invoices lack a footer", Severity.LOW),
    ]


def test_a_consolidated_list_outdates_what_was_weighed_before_it():
    review = """
## Comments of the others
**S1: The basket could be cached between visits**
I disagree.
## Consolidated review
**Must fix:**
1. Refunds are paid twice
"""
    assert rated_titles(review) == [("Refunds are paid twice", Severity.HIGH)]


@pytest.mark.parametrize(
    "item",
    [
        "The retry policy is well-designed",
        "No performance impact",
        "The range matches the design (no finding)",
        "The lock may leak. On closer inspection, this is fine.",
        "The lock may leak (withdrawn)",
        "Lookup by binary search\n   Verdict: needed for speed; no issue",
    ],
)
def test_praise_and_withdrawn_items_are_no_findings(item):
    assert rated_titles(f"## Findings\n1. {item}") == []


@pytest.mark.parametrize(
    "title", ["The total is correct, but slow to compute", "Withdrawn orders are still billed"]
)
def test_kind_words_do_not_hide_a_fault(title):
    assert rated_titles(f"## Findings\n1. {title}") == [(title, None)]


def test_a_finding_takes_the_rating_that_it_was_lowered_to():
    review = "### [High] The cache is never emptied\nDowngraded to minor, as it is small."
    assert rated_titles(review) == [("The cache is never emptied", Severity.LOW)]


@pytest.mark.parametrize(
    "review",
    [
        "### P1 -- Bugs\n**1. Refunds are paid twice**\nOn a retry.",
        "## [BLOCKING] Findings\nThese cost money.\n### B1. Refunds are paid twice",
        "**RED FIX NOW (blocking)**\n**1. Refunds are paid twice**",
        "### High\n| Place | Claim |\n|---|---|\n| cart.py:3 | Refunds are paid twice |",
        "**Must-do (launch blockers):**\n| # | Issue |\n|---|---|\n| 1 | Refunds are paid twice |",
        "| Sev | Issue | Code |\n|---|---|---|\n| High | Refunds are paid twice | `a | b` \\| c |",
        "## Major findings\n### Finding 1 — Confidence: 90\nRefunds are paid twice",
        "## Major findings\n1. Refunds are paid twice\n\n**Further reading:**\n- The manual",
        "## Major findings\n1. Refunds are paid twice\n2. The tax table — APPROVED",
        "## Major findings\n1. Refunds are paid twice\n2. The import is late. Not actionable.",
    ],
)
def test_a_heading_or_a_label_is_not_taken_for_the_finding(review):
    assert rated_titles(review) == [("Refunds are paid twice", Severity.HIGH)]


def test_a_fault_may_open_like_an_all_clear():
    review = "## Major issues\n1. Nothing in the plan detects a lost refund\n2. None in this file."
    assert rated_titles(review) == [("Nothing in the plan detects a lost refund", Severity.HIGH)]
