"""Picks out what was said of a finding: its mentions, and the claims made about it."""

import re
from typing import NamedTuple

from gate_ledger.derive.fates.handovers import replies
from gate_ledger.derive.fates.sequel import Sequel
from gate_ledger.derive.fates.stances import Stance
from gate_ledger.derive.fates.statements import Statement, Voice
from gate_ledger.derive.fates.terms import Subject
from gate_ledger.derive.fates.traces import Trace
from gate_ledger.records.checks import Finding
from gate_ledger.records.vocabulary import Fate
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names

# How closely a statement must fit a finding. One rare word of its title counts about one.
_NAMES_IT = 1.8
_NAMES_IT_IN_A_LIST = 2.5
_SURELY_NAMES_IT = 3.5
_HINT_OF_TITLE = 0.15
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
_NUMBER = pattern(r"\d+", "48")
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
    claims = [
        Claim(stance.fate, stance.is_firm, statement, fit)
        for statement, fit in mentions(trace)
        if (stance := _own_stance(statement, finding))
        if stance.fate is not Fate.DISPUTED or _may_rebut(trace.subject, statement)
    ]
    claims += [
        Claim(stance.fate, stance.is_firm, reply, fit)
        for asked, fit in requests(trace)
        for reply, stance in replies(trace, asked)
        if _own_stance(reply, finding) or not reply.stance
    ]
    return sorted(claims, key=lambda claim: claim.statement.speech.at)


def requests(trace: Trace) -> list[tuple[Statement, float]]:
    """The parts of briefs that ask another agent to mend it, by its words or by its place."""
    found = [
        (statement, fit)
        for statement, fit in trace.said
        if statement.speech.errand and fit >= _NAMES_IT
        if _is_about(trace, statement, fit) or _names_its_line(trace, statement)
        if not sets_aside(_own_stance(statement, trace.subject.finding))
    ]
    best = max((fit for _, fit in found), default=0)
    return [(statement, fit) for statement, fit in found if fit >= _NEAR_BEST * best]


def sets_aside(stance: Stance | None) -> bool:
    return stance is not None and stance.fate in (Fate.DISPUTED, Fate.DEFERRED)


def _names_its_line(trace: Trace, statement: Statement) -> bool:
    line = trace.subject.finding.line
    is_in_file = any(file in statement.text for file in trace.subject.home)
    return is_in_file and str(line) in _NUMBER.findall(statement.text)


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
        or (fit >= _NAMES_IT_IN_A_LIST and _is_listed_as_wrong(statement))
    )


def _is_listed_as_wrong(statement: Statement) -> bool:
    """An item under a heading such as "Dismissed" is known to be of some finding."""
    stance = statement.headings[-1].own_stance if statement.is_item and statement.headings else None
    return stance is not None and stance.fate is Fate.DISPUTED


def _may_rebut(subject: Subject, statement: Statement) -> bool:
    """A rebuttal says what it answers, and is of no other file."""
    files = file_names(statement.text)
    is_elsewhere = files and subject.files and files.isdisjoint(subject.files)
    return not is_elsewhere and subject.share_of_title(statement.terms) >= _HINT_OF_TITLE


def _own_stance(statement: Statement, finding: Finding) -> Stance | None:
    """Its stance, unless it only repeats the reviewer's words or describes the work."""
    voice = statement.speech.voice
    if voice is Voice.BRIEF and not statement.speech.errand:
        return None  # it only hands the finding on, to be looked into
    stance = statement.stance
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
    its_words = f"{finding.title} {finding.detail}" if is_inline else finding.title
    is_repeated = stance.cue in its_words.lower() and (is_inline or stance.is_firm)
    return None if is_repeated else stance
