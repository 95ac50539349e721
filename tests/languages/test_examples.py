"""Every pattern is found in the example that stands beside it."""

import re

import pytest
from msgspec.structs import asdict

import gate_ledger.derive.rows  # noqa: F401  (imports every rule, which notes its examples)
from gate_ledger.classify.reviews.failures import failed_gate
from gate_ledger.classify.reviews.products import PRODUCTS, Product, printed
from gate_ledger.classify.reviews.stated import read_verdict
from gate_ledger.languages import LANGUAGES, cue
from gate_ledger.languages.language import Language
from gate_ledger.sources.registry import SOURCES
from gate_ledger.text.patterns import EXAMPLES

RECORDS = [*LANGUAGES, *PRODUCTS.values()]


def test_every_pattern_is_found_in_its_example():
    tables = [source.failure_notices for source in SOURCES]
    for record in RECORDS:
        tables += [table for name, table in asdict(record).items() if name != "severities"]
    # The rules lower a text's case before they look for these.
    phrases = [(re.compile(key), text.lower()) for table in tables for key, text in table.items()]
    assert EXAMPLES and phrases
    assert [(sought, text) for sought, text in EXAMPLES + phrases if not sought.search(text)] == []


def test_no_cue_is_empty():
    # An empty alternative would match every text.
    cues = set(Language.__struct_fields__) - {"severities"}
    assert [name for name in cues if not cue(name)] == []
    assert [name for name in Product.__struct_fields__ if not printed(name)] == []


@pytest.mark.parametrize(
    ("field", "decision"), [("rejects", "NEEDS_REVISION"), ("approves", "APPROVED")]
)
def test_an_example_of_a_verdict_is_read_as_that_verdict(field, decision):
    examples = [text for record in RECORDS for text in getattr(record, field).values()]
    assert {read_verdict(text, "rule", text).decision for text in examples} == {decision}


def test_an_example_of_a_failure_notice_is_read_as_a_failure():
    owners = [*SOURCES, *PRODUCTS.values()]
    examples = [text for owner in owners for text in owner.failure_notices.values()]
    assert {failed_gate(text).rule for text in examples} == {"failure-notice"}
