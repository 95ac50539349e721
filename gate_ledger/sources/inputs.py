"""How much of a call's input is kept."""

from typing import Any

import msgspec

from gate_ledger.masking.masks import MAX_TEXT, head_and_tail, safe_value
from gate_ledger.records.stamps import digest

_MAX_INPUT = 500_000  # characters of a call's whole input, as JSON
_MAX_ARGUMENT = 100_000


def stored_input(arguments: dict[str, Any]) -> str:
    """A call's input as masked JSON. In a huge one, each argument is cut down to a text."""
    safe: dict[str, Any] = safe_value(arguments)
    encoded = _json(safe)
    if len(encoded) > _MAX_INPUT:
        encoded = _json({name: _cut_down(value) for name, value in safe.items()})
    if len(encoded) > _MAX_INPUT:
        encoded = _json({"input": head_and_tail(encoded, _MAX_ARGUMENT)})
    return encoded


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _cut_down(value: object) -> object:
    encoded = _json(value)
    return value if len(encoded) <= _MAX_ARGUMENT else head_and_tail(encoded, MAX_TEXT)


def plan_digest(plan: str) -> str:
    return digest(" ".join(plan.split()))
