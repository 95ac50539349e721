"""The kind of error behind a finding, where its wording makes that clear."""

import re

from gate_ledger.model import ErrorClass, Finding, Severity

_CUES = {
    ErrorClass.INCOHERENT: re.compile(r"\b(?:inconsisten|contradict)"),
    ErrorClass.OMISSION: re.compile(r"\b(?:omits|lacks|not implemented|no tests?)\b"),
    ErrorClass.SYSTEMATIC: re.compile(r"\b(?:wrong|incorrect|instead)"),
}
_WORST_FIRST = [*Severity, None]


def deciding_finding(findings: list[Finding]) -> Finding | None:
    """The most severe blocking finding, and the first among equals."""
    blocking = (finding for finding in findings if finding.blocking)
    return min(blocking, key=lambda finding: _WORST_FIRST.index(finding.severity), default=None)


def class_of(finding: Finding, *, by_person: bool) -> ErrorClass | None:
    """The class that the finding's words point to; None when they point to none or several."""
    text = (finding.detail if by_person else finding.title).lower()
    classes = [error_class for error_class, cue in _CUES.items() if cue.search(text)]
    return classes[0] if len(classes) == 1 else None
