"""Findings that their own reviewer calls non-blocking, or leaves for a follow-up."""

from collections.abc import Sequence

from gate_ledger.classify.reviews.markdown import Line
from gate_ledger.records.checks import Finding
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern

CLOSING_LINES = 2

_WAIVED = (
    r"(?:not (?:an? )?(?:(?:merge|release|ship)[ -])?block(?:ers?|ing(?=$|[.,;:)]| [-–—(]))"
    r"|(?:does|do|should|need)(?: not|n['’]t) (?:need to )?(?:block|hold up)"
    r"(?=$|[.,;)]| (?:the |this )?(?:merg|pr\b|pull req|release))"
    r"|non-?blocking(?=$|[.,;:)]| [-–—(]| (?:follow|nit|note|suggestion))"
    r"|(?:can (?:\w{1,9} ){1,3}|fine (?:as|for) |(?:material|candidates?) for |(?:is|are) )"
    r"(?:an? )?(?:follow-?up|later pr)s?(?: material| candidates?)?(?=$|[.,;)]| [-–—(]))"
)
# A call or a lock may block too, so the words must stand alone or be said of the finding.
_OF_ITSELF = pattern(
    rf"(?:^|[.;(\[—] ?|\b(?:so|but|though) )(?:(?:this|it)(?: is|['’]s)? )?{_WAIVED}"
    r"|, not a (?:merge )?blocker",
    "the name is odd. this is not a blocker",
)
_OF_ALL = pattern(
    r"(?:^|[.;:—,] )(?:(?:the (?:\w{1,9} )?findings?|(?:both|all|these)(?: \w{1,5})?(?: findings)?)"
    rf"(?: above)?(?: (?:is|are)\b[^.;]{{0,60}}?)? {_WAIVED}"
    r"|(?:neither|none|nothing)(?: of (?:these|them|the findings)| findings?| here| above)?"
    r" (?:(?:is|are) (?:an? )?(?:merge[ -])?|should )?block(?:s|ers?|ing)?\b)",
    "safe to merge; the finding is a follow-up",
)
_EXCEPTION = pattern(
    r"\b(?:but|however|except|other than|apart from|must|first|once|after|before merg\w{1,3})\b",
    "all but the first",
)


def waive(findings: list[Finding], lines: Sequence[Line]) -> None:
    """Unblocks each finding that its own words or the summing-up let pass, unless critical."""
    edges = [x.lower for x in (*lines[:1], *lines[-CLOSING_LINES:]) if not (x.item or x.indent)]
    waives_all = any(_OF_ALL.search(line) and not _EXCEPTION.search(line) for line in edges)
    for finding in findings:
        if finding.severity is not Severity.CRITICAL and (waives_all or _waives_itself(finding)):
            finding.severity, finding.blocking = finding.severity or Severity.LOW, False


def _waives_itself(finding: Finding) -> bool:
    """Only its opening and its end count: in between, the words may be about a side remark."""
    lines = finding.detail.lower().split("\n")
    ends = [finding.title.lower(), lines[0], lines[-1]]
    return any(map(_OF_ITSELF.search, ends))
