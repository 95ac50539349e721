"""Follows a finding into the brief that hands it to another agent, and back in that one's reply."""

import re
from collections.abc import Iterator

from gate_ledger.derive.fates.stances import Stance
from gate_ledger.derive.fates.statements import Statement
from gate_ledger.derive.fates.terms import is_name
from gate_ledger.derive.fates.traces import Trace
from gate_ledger.records.vocabulary import Fate
from gate_ledger.text.patterns import pattern

# A bare number is no label, since a reply numbers its own list. Nor is a priority, such as P1.
_LABEL = pattern(
    r"(?<![\w-])(?:(?!P\d)([A-Z]{1,8}(?:-[A-Z]{1,3})?)-?"
    r"|(?i:fix|issue|finding|item|defect|bug|task) #?|#)(\d{1,3}[a-z]?)\b",
    "SEC-2",
)
_BEFORE_LABEL = pattern(r"[\W\d]{0,12}(?:\[\w{1,12}\]\W{0,4})?", "### [HIGH] ")
_DONE = pattern(
    r"\d\W{1,8}[a-z]{2,20}ed\b|(?<!not )(?<!n't )\b(?:done|completed?)\b", "R1: wrapped", re.I
)
_SHARE_OF_TITLE = 0.25


def replies(trace: Trace, asked: Statement) -> Iterator[tuple[Statement, Stance]]:
    """What the agent that was given a finding, in this part of its brief, said that it did."""
    label = _label_over(asked)
    for statement in asked.speech.reply:
        stance = statement.stance
        if label and label in _LABEL.findall(statement.text):
            if stance := stance or _as_done(statement):
                yield statement, stance
        elif stance and _repeats(statement, trace, asked):
            yield statement, stance


def _label_over(statement: Statement) -> tuple[str, ...] | None:
    """The label that opens it or its heading."""
    for text in (each.text for each in [statement, *statement.headings[-1:]]):
        found = _LABEL.search(text)
        if found and _BEFORE_LABEL.fullmatch(text[: found.start()]):
            return found.groups("")
    return None


def _as_done(statement: Statement) -> Stance | None:
    return Stance(Fate.FIXED, "done") if _DONE.search(statement.text) else None


def _repeats(statement: Statement, trace: Trace, asked: Statement) -> bool:
    """Whether it says again what both the finding and the brief named, and no other finding."""
    shared = statement.terms & asked.terms & trace.own_terms
    return any(map(is_name, shared)) or trace.subject.share_of_title(shared) >= _SHARE_OF_TITLE
