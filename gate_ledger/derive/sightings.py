"""When a session first came across each CI run. A run cannot be of a push that came later."""

from collections.abc import Iterator
from datetime import datetime

from gate_ledger.derive.session import Derived
from gate_ledger.records.tables import SightingRow
from gate_ledger.records.vocabulary import GateType
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import splitter

_words = splitter(rb"\w")
_RUN_OF_CHECK = pattern(r"^CI run (\d{3,15})\b", "CI run 901 of main")


def sighting_rows(derived: Derived, session_id: str) -> Iterator[SightingRow]:
    runs = [
        (check, named[1])
        for check in derived.checks
        if check.gate.gate_type is GateType.CI and (named := _RUN_OF_CHECK.match(check.title))
    ]
    first_seen: dict[str, datetime] = {}
    unseen = {number for _, number in runs}
    for action in derived.actions:
        if unseen and ("gh " in action.command or action.is_external):
            seen = unseen.intersection(_words(f"{action.command}\n{action.answer.text}"))
            first_seen |= dict.fromkeys(seen, action.started_at)
            unseen -= seen
    for check, number in runs:
        if number in first_seen:
            yield SightingRow(check.check_id, session_id, first_seen[number])
