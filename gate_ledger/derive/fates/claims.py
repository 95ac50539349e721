"""Picks out what was said of a finding: its mentions, and the claims made about it."""

import re
from typing import NamedTuple

from gate_ledger.derive.fates.sequel import Sequel
from gate_ledger.derive.fates.stances import Stance
from gate_ledger.derive.fates.statements import Statement, Voice
from gate_ledger.derive.fates.traces import Trace
from gate_ledger.records.vocabulary import Fate
from gate_ledger.text.patterns import pattern

# How closely a statement must fit a finding. One rare word of its title counts about one.
_NAMES_IT = 1.8
_SURELY_NAMES_IT = 3.5
_SHARE_OF_TITLE = 0.33
_SHARE_OF_STATEMENT = 0.7
_NEAR_BEST = 0.8
_REPLIES_READ = 12  # statements; past these, "that" and "all" mean something else
_OF_ALL = pattern(
    r"\b(?:all|both)(?: of)?(?: \w{1,12}){0,2} (?:findings|comments|them|these) (?:are|were)\b"
    r"|\b(?:these|they)(?: are|'re) (?:all|both)\b",
    "All three findings are false positives",
    re.I,
)
_OF_THE_ONE = pattern(
    r"^\W{0,4}(?:that|this|it|the (?:finding|comment))(?: finding| one)?(?: is|'s| was)\b"
    r"|^\W{0,4}(?:skip|leave|defer) (?:it|that|this)\b",
    "That is a false positive",
    re.I,
)
_ASKS_TO_CHECK = pattern(
    r"\b(?:verify|check|confirm) (?:that|whether|if|this)\b"
    r"|^\W{0,9}(?:does|did|is|are) [^?]{1,200}\?",
    "Check that it was removed",
    re.I,
)
# A reviewer says "added" and "removed" of any work. These cues say that a fault is gone.
_CONFIRMS = pattern(r"fixed|resolved|addressed|corrected|applied|^now |[^ -~]", "resolved")


class Claim(NamedTuple):
    fate: Fate
    is_firm: bool
    statement: Statement
    fit: float


def mentions(trace: Trace) -> list[tuple[Statement, float]]:
    return [(s, fit) for s, fit in trace.said if fit >= _NAMES_IT and _is_about(trace, s, fit)]


def claims_about(trace: Trace) -> list[Claim]:
    """The mentions that take a stance, in order of time."""
    finding = trace.subject.finding
    own_words = f"{finding.title} {finding.detail}".lower()
    return [
        Claim(stance.fate, stance.is_firm, statement, fit)
        for statement, fit in mentions(trace)
        if (stance := _own_stance(statement, own_words))
    ]


def last_word(claims: list[Claim]) -> Claim | None:
    """The last of those that fit best."""
    best = max((claim.fit for claim in claims), default=0)
    return next((claim for claim in reversed(claims) if claim.fit >= _NEAR_BEST * best), None)


def sweeping_claim(sequel: Sequel, findings: int) -> Claim | None:
    """A first reply that sets a whole review aside. "All fixed" is never taken at its word."""
    for statement in sequel.statements[:_REPLIES_READ]:
        if statement.speech.voice not in (Voice.AGENT, Voice.PERSON):
            return None
        text = statement.text
        is_of_all = _OF_ALL.search(text) or (findings == 1 and _OF_THE_ONE.search(text))
        stance = statement.stance if is_of_all else None
        if stance and stance.is_firm and stance.fate in (Fate.DISPUTED, Fate.DEFERRED):
            return Claim(stance.fate, True, statement, 0)
    return None


def _is_about(trace: Trace, statement: Statement, fit: float) -> bool:
    subject, terms = trace.subject, statement.terms
    if subject.wants_test and not terms & {"test", "coverag"}:
        return False
    return (
        fit >= _SURELY_NAMES_IT
        or subject.share_of_title(terms) >= _SHARE_OF_TITLE
        or len(terms & subject.title) >= _SHARE_OF_STATEMENT * len(terms)
    )


def _own_stance(statement: Statement, findings_words: str) -> Stance | None:
    """Its stance, unless it only repeats the reviewer's words or describes the work."""
    stance, voice = statement.stance, statement.speech.voice
    if stance is None:
        return Stance(Fate.FIXED, "") if voice is Voice.COMMIT else None
    if _ASKS_TO_CHECK.search(statement.text):
        return None
    if stance.fate is Fate.FIXED and voice is Voice.REVIEWER:
        return stance if _CONFIRMS.search(stance.cue) else None
    if stance.fate in (Fate.FIXED, Fate.IGNORED):
        return stance
    is_inline = not stance.heading
    if voice is Voice.REVIEWER and is_inline:
        return None
    if voice in (Voice.REVIEWER, Voice.BRIEF) and not stance.is_firm:
        return None
    return None if is_inline and stance.cue in findings_words else stance
