"""Items in a list of findings that name no fault: praise, passed checks and withdrawals."""

import re

from gate_ledger.languages import cue
from gate_ledger.text.patterns import pattern

_PRAISE = pattern(
    r"\b(?:is|are|looks?|remains?|now|verified) (?:(?!only)\w{1,15}ly |now |all )?(?:correct|sound"
    r"|fine|good|safe|reasonable|efficient|excellent|consistent|comprehensive|clean|solid|accurate"
    r"|acceptable|appropriate|intentional|justified|thorough|preserved|well[- ]\w{1,12})"
    r"(?:$|[,.:;(]| [-–—(]| with | and (?:correct|self-|clean|safe))"
    r"|(?:^|[-–—:] )no (?:\w{1,12} ){0,2}(?:impact|redundancy|duplication|regressions?)\b"
    r"|^(?:consistent|good|excellent|nice) |[(（]good[)）]|: (?:safe|clean)$"
    r"|(?:^|[-–—:] )(?:correct|fine|acceptable) (?:as[- ]is|for (?:now|this))"
    r"|^all (?:\w{1,12} ){1,3}(?:met|satisfied)$"
    r"|^ok [-–—] |^no action (?:needed|required)$"
    r"|^(?:changes (?:required|requested)|request changes|approved?|approved as.is)$"
    r"|^not a real |\bnon-issue\b|✅.{0,8}$",
    "the query is efficient",
)
_RESERVATION = pattern(
    r"\b(?:but|however|yet|only|except|though|unless|not(?! a real)|if|whether|assum\w{1,5}"
    rf"|claims?|says?|ensure|verify|check|should)\b|n't|{cue('reservation')}",
    "correct, but slow",
)
_BUT = pattern(
    rf"\b(?:but|however|except|unless|though|consider)\b|{cue('reservation')}", "fine, but slow"
)
_CLEARED = pattern(
    r"^(?:verdict|status|assessment|conclusion|result|note): (?:[^\n]{0,80}[;,.—] ?)?\W{0,3}"
    r"(?:no (?:\w{1,12} )?(?:issue|problem|concern|impact|opportunity|refactoring needed)"
    r"|fine|acceptable|not an? (?:issue|problem|concern|bug))\b"
    rf"|{cue('cleared')}",
    "verdict: needed for safety; no issue",
)
_WITHDRAWN = pattern(
    r"(?:^|[.:—–(] ?|\n)\W{0,2}(?:self-corrected|withdrawn|retracted|disregard this|never ?mind"
    r"|scratch that|(?:i )?(?:withdraw|retract)(?:ing)? this)(?: finding| one)?(?:$|[.,:)]| [-–—])"
    r"|\b(?:on (?:closer|second|further) \w{1,12}|actually),? (?:this|it|that) is "
    r"(?:fine|correct|not an? (?:real )?(?:issue|bug|problem))\.?$|\. not actionable\.$",
    "on closer inspection, this is fine.",
)
_FAULT_IN_TITLE = pattern(
    r"\b(?:no|not|never|without|before|only|still|too|twice|missing|lacks?|wrong|broken|fails?|but"
    r"|should|can|could|may|must|needs?|consider|add|remove|fix|use|clarify|specify|extract|leaks?"
    r"|race|risk|gaps?|bugs?|errors?|dead|stale|partial|is|are|has|un\w{3,15}ed|unnecessary)\b"
    r"|n't|inconsisten|duplicat|redundan|mismatch|discrepan|contradict|ambigu|repeat|⚠|❌",
    "the lock is never released",
)
_FAULT_IN_BODY = pattern(
    r"^\W{0,4}(?:\w{1,12} )?(?:problem|issue|concern|impact|fix|recommendation|suggestion|edit"
    rf"|location|files?|lines?|severity|confidence|{cue('field_label')})\w{{0,2}}[:：]"
    r"|\b(?:should|must|consider|instead|missing|never|wrong|incorrect)\b",
    "suggested fix: close it",
    re.M,
)
_ASKS_NOTHING = pattern(
    r"\bno (?:edits?|changes?|action) (?:is |are )?(?:needed|required)|^files "
    r"|^no [^.]{1,40} (?:detected|found|issues)\b|\b(?:is|are) fine\b",
    "no edits needed",
)


def asks_nothing(advice: str) -> bool:
    """Whether a point among recommendations opens by saying that all is well, or lists files."""
    opening = advice.partition("\n")[0]
    return bool(_ASKS_NOTHING.search(opening) and not _BUT.search(opening))


def is_chapter(title: str, detail: str) -> bool:
    """Whether a numbered heading only names a subject, and nothing under it tells of a fault."""
    is_english = title.replace("—", "").replace("–", "").isascii()
    return is_english and not (_FAULT_IN_TITLE.search(title) or _FAULT_IN_BODY.search(detail))


def is_praise(title: str, detail: str) -> bool:
    """Whether the title, or a verdict that opens or closes the item, says that all is well."""
    if _PRAISE.search(title) and not _RESERVATION.search(title):
        return True
    lines = detail.split("\n")[1:]
    return any(_CLEARED.search(line) and not _BUT.search(line) for line in lines[:1] + lines[-1:])


def is_withdrawn(detail: str) -> bool:
    """Whether the reviewer takes the item back, in its first line or its last."""
    first, last = detail.partition("\n")[0], detail.rpartition("\n")[2]
    return any(map(_WITHDRAWN.search, {first[:200], last[-200:]}))
