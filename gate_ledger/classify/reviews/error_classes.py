"""The kind of error behind a finding, where its wording makes that clear."""

import re

from gate_ledger.languages import cue
from gate_ledger.records.checks import Finding
from gate_ledger.records.vocabulary import ErrorClass, Severity
from gate_ledger.text.patterns import pattern

_Cues = dict[ErrorClass, re.Pattern[str]]

LONGEST_READ = 700  # further on, a finding turns from the fault to its effects and its cure

_WORST_FIRST = [*Severity, None]
_NOT = r"(?:not|never|cannot|\w{2,6}n't)"

_REVIEWER_CUES: _Cues = {
    ErrorClass.INCOHERENT: pattern(
        r"\b(?:inconsisten|contradict|conflicting|at odds|out of sync|disagree|diverges"
        r"|(?:differs?|deviates?|deviation) from|not consistent|asymmetr"
        rf"|(?:conflicts with|{_NOT} match) (?:the |its )?(?:\w{{1,15}} )?"
        r"(?:plan|spec|doc|design|comment|readme|step|section)"
        r"|mismatch|(?:is|are) (?:now )?(?:stale|outdated|out of date)"
        r"|(?:stale|outdated) (?:comment|doc|reference)|(?:says|states) [^.]{1,80} but "
        r"|still (?:references|refers|says|mentions|describes|documents|reads))"
        rf"|{cue('incoherent')}",
        "the readme contradicts the code",
    ),
    ErrorClass.OMISSION: pattern(
        r"^(?:no|add|needs?|specify|clarify|document|consider adding)\b(?!-| longer)|\bhas no\b"
        r"|\b(?:missing|omit(?:s|ted)|lack(?:s|ing)?|absent|incomplete|underspecified"
        r"|un(?:handled|tested|implemented|documented|specified|checked|validated|addressed)"
        rf"|{_NOT} (?:be |yet )?(?:implement|handle|test|cover|address|specif|validate|mention"
        r"|assert|document|account|list|includ|wire|defin|clean|clos|releas|guard)\w{0,3}"
        r"|(?:no|without) (?:\w{1,12} ){0,2}(?:tests?|validation|handling|coverage|timeout))\b"
        rf"|{cue('omission')}",
        "the timeout is not handled",
    ),
    ErrorClass.SYSTEMATIC: pattern(
        r"\b(?:wrong(?:ly)?|incorrect(?:ly)?|flawed|mistaken|misuses?|assum(?:es|ption)|inverted"
        r"|off-by-one|race|deadlocks?|infinite loop|injection|traversal|false positives?"
        rf"|{_NOT} (?:exist|work|compile)|non-?existent|always (?:returns?|fails?|true|false)"
        r"|too (?:high|low|broad|strict|loose|early|late)|unconditionally|collision|hardcodes"
        r"|fragile|brittle|hard-?coded|inefficient|redundant|unnecessary|n\+1|quadratic"
        r"|re-?(?:implements|invents)|duplicates)\b|\bo\(n"
        rf"|{cue('systematic')}",
        "the loop assumes sorted input",
    ),
}
_INCOHERENT, _OMISSION = _REVIEWER_CUES[ErrorClass.INCOHERENT], _REVIEWER_CUES[ErrorClass.OMISSION]
_CUES_BUT_OMISSION = {kind: cues for kind, cues in _REVIEWER_CUES.items() if cues is not _OMISSION}
# Signs that the same thing is done properly somewhere else.
_TWIN = pattern(
    r"\b(?:unlike|whereas|elsewhere|sibling|counterpart|(?:all|every|the) other"
    rf"|{_NOT} (?:updated?|match)|still (?:contains|uses|has)"
    r"|correctly (?:does|uses|handles|checks)|(?:does|done) (?:this|it) correctly)"
    r"|\bbut (?:[^\s.]{1,40} ){0,5}(?:does not|do not|doesn't|don't)[.,]|\bbut not (?:in|for|on) ",
    "unlike the update path",
)
_CURE = pattern(
    rf"(?:\b(?:fix|suggestion|recommendation|recommended)|{cue('fix_label')})[:：]",
    "fix: take the lock first",
)

_PERSON_CUES: _Cues = {
    ErrorClass.INCOHERENT: _INCOHERENT,
    ErrorClass.OMISSION: pattern(
        r"\b(?:also|as well|what (?:if|about|happens)|forg[eo]t|missing|missed|omits|left out"
        r"|make sure|(?<!n't )(?<!not )(?:add|include))\b"
        rf"|{cue('omission_by_person')}",
        "also add a rollback step",
    ),
    ErrorClass.SYSTEMATIC: pattern(
        r"\b(?:instead|rather than|wrong|incorrect|overkill|too (?:complex|complicated)"
        r"|(?:better|other|another|simpler|different) (?:way|approach)"
        r"|there(?: is|'s) no(?! (?:tests?|mention|step|plan))"
        rf"|{_NOT} (?:exist|work|use|want|need))\b"
        rf"|{cue('systematic_by_person')}",
        "use a queue instead",
    ),
}


def deciding_finding(findings: list[Finding]) -> Finding | None:
    """The most severe blocking finding, and the first among equals."""
    blocking = (finding for finding in findings if finding.blocking)
    return min(blocking, key=lambda finding: _WORST_FIRST.index(finding.severity), default=None)


def class_of(finding: Finding, *, by_person: bool) -> ErrorClass | None:
    """The class that the finding's words point to; None when they point to none or several.

    `by_person` marks a person's feedback on a plan, which has its own way of speaking.
    """
    title = _plain(finding.title)
    detail = _plain(finding.detail)
    if by_person:
        return _only(_cued(detail or title, _PERSON_CUES))
    detail = _CURE.split(detail, maxsplit=1)[0]
    # Each step searches the detail only for what could still change the answer.
    if in_title := _cued(title, _REVIEWER_CUES):
        found = _only(in_title)
        is_mixed = found not in (None, ErrorClass.INCOHERENT) and _INCOHERENT.search(detail)
    else:
        # Any fault can be told as a lack, so a lack in the detail can only cast doubt.
        found = _only(_cued(detail, _CUES_BUT_OMISSION))
        is_mixed = found is not None and _OMISSION.search(detail)
    if is_mixed or found is None:
        return None
    # What is missing or wrong here but right in its twin may be incoherent.
    return found if found is ErrorClass.INCOHERENT or not _TWIN.search(detail) else None


def _plain(words: str) -> str:
    return words[:LONGEST_READ].lower().replace("\u2019", "'")


def _cued(words: str, cues: _Cues) -> set[ErrorClass]:
    return {error_class for error_class, cue in cues.items() if cue.search(words)}


def _only(classes: set[ErrorClass]) -> ErrorClass | None:
    return next(iter(classes)) if len(classes) == 1 else None
