"""A review that found nothing lists what it looked at, and may tell what could have gone wrong."""

from gate_ledger.classify.reviews.all_clear import says_all_clear
from gate_ledger.classify.reviews.markdown import Line
from gate_ledger.classify.reviews.outline import Outline, Section
from gate_ledger.classify.reviews.repeats import Found
from gate_ledger.classify.reviews.told import tells_fault
from gate_ledger.records.checks import Finding
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import character_pairs

LONGEST_SUBJECT = 6  # in words

_ASKS = pattern(
    r"\b(?:fix|suggestion|recommendation):|\b(?:consider|nit|minor|worth \w{1,12}ing"
    r"|(?:should|could) be \w{1,15}ed|must be fixed|needs fixing|(?:a|real) bug)\b",
    "consider a shorter name",
)

_COMPLAINS = pattern(
    r"\b(?:should|could|but|however|missing|lacks?|stale|unused|typo|inconsisten|duplicat|redundan"
    r"|suggest|recommend|issue:|problem:|fix is)",
    "the comment is stale",
)


def is_complaint(finding: Finding) -> bool:
    """Under a stated pass, "findings" may be only what was checked. A fault must show itself."""
    is_unreadable = character_pairs(finding.title)  # the words above are English
    return _stands(finding) or bool(is_unreadable or _COMPLAINS.search(finding.detail.lower()))


def without_topics(lines: list[Line], found: list[Found]) -> tuple[list[Line], list[Found]]:
    """The lines and the findings of such a review, less what it only looked at."""
    subjects = filter(_is_subject, Outline(lines).sections)
    under_subjects = {line.raw for section in subjects for line in section.body}
    rest = [line for line in lines if line.raw not in under_subjects or says_all_clear(line)]
    return rest, [(finding, words) for finding, words in found if _stands(finding)]


def _is_subject(section: Section) -> bool:
    """Whether it is numbered, tells of no fault in its title and asks for nothing."""
    title = section.title.lower()
    if not (section.line and section.line.number) or section.severity or tells_fault(title):
        return False
    asks = any(_ASKS.search(line.lower) for line in section.body)
    return len(title.split()) <= LONGEST_SUBJECT and not asks


def _stands(finding: Finding) -> bool:
    is_wish = _ASKS.search(finding.detail.lower())
    return bool(finding.severity or is_wish) or tells_fault(finding.title)
