"""Applies today's masking and limits to a fact that an earlier release stored."""

import msgspec

from gate_ledger.masking.masks import mask, safe_value
from gate_ledger.records.facts import Call, Kind, Message, Result
from gate_ledger.sources.inputs import plan_digest, stored_input
from gate_ledger.sources.rows import weigh


def masked(fact: Call | Result | Message) -> Call | Result | Message:
    """The fact, changed in place. A plan's digest follows its text."""
    if isinstance(fact, Call):
        fact.input = stored_input(fact.arguments)
        if fact.plan_digest:
            fact.plan_digest = plan_digest(msgspec.json.decode(fact.input).get("plan", ""))
    elif isinstance(fact, Result):
        fact.text = fact.text and mask(fact.text)
    else:
        text = mask(fact.text)
        if fact.kind is Kind.PLAN and text != fact.text:
            fact.ref = plan_digest(text)
        fact.text, fact.detail = text, fact.detail and mask(fact.detail)
    if not isinstance(fact, Call) and fact.extras:
        fact.extras = masked_json(fact.extras)
    weigh(fact)
    return fact


def masked_json(text: str) -> str:
    value = msgspec.json.decode(text)
    safe = safe_value(value)
    return text if safe == value else msgspec.json.encode(safe).decode()
