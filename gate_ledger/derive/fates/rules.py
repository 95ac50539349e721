"""Weighs what was said against what was changed, and gives each finding a fate or none."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from functools import cache, partial
from typing import NamedTuple

from gate_ledger.derive.fates.claims import (
    Claim,
    claims_about,
    last_word,
    mentions,
    requests,
    sets_aside,
    sweeping_claim,
)
from gate_ledger.derive.fates.fixes import Fixes
from gate_ledger.derive.fates.sequel import Sequel, Sequels
from gate_ledger.derive.fates.statements import Statement, Voice
from gate_ledger.derive.fates.terms import Subject
from gate_ledger.derive.fates.traces import Trace, traces
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.comments import UNREAD_COMMENT
from gate_ledger.records.facts import Session
from gate_ledger.records.vocabulary import Fate, FollowUp, Judge, LabelSource
from gate_ledger.work.history import History

_ANSWERS = (Fate.FIXED, Fate.DISPUTED, Fate.DEFERRED)
_OUTWEIGHED = 0.7  # a claimed fix counts for nothing if it fits this much worse than a refusal
_HINTS_AT_IT = 1.5
_TAKES_IT_UP = 0.6  # a later fix must fit this well, beside the words that put the finding off
_MAY_ANSWER_IT = 2.5
_MAY_BE_MENDED = 5.0
_LONGEST_QUOTE = 1000  # more than is read of one statement, so that a quote is whole
_OPEN = (Fate.IGNORED, Fate.REPORTED)
_INSTANT = timedelta(microseconds=1)


class Ruling(NamedTuple):
    fate: Fate
    evidence: str
    statement: Statement | None = None


class Fates:
    """Gives the findings of reviews the fates that the session shows, when they are wanted."""

    def __init__(
        self, session: Session, actions: Sequence[Action], checks: Sequence[Check], history: History
    ) -> None:
        self._sequels = cache(partial(Sequels, session, actions, checks, history))
        self._waiting: dict[tuple[str, int | None], list[Check]] = defaultdict(list)
        for check in checks:
            if check.is_review and check.findings:
                self._waiting[_round_of(check)].append(check)

    def give_in_round_of(self, check: Check) -> None:
        """Only the reviews of one round share faults, and so bear on each other's fates."""
        if reviews := self._waiting.pop(_round_of(check), None):
            _give_fates(reviews, self._sequels())


def _round_of(check: Check) -> tuple[str, int | None]:
    return check.cycle_id or check.check_id, check.round


def _give_fates(reviews: Sequence[Check], sequels: Sequels) -> None:
    ruled: list[tuple[Subject, Ruling | None]] = []
    for check in reviews:
        sequel = sequels.after(check)
        sweeping = sweeping_claim(sequel, len(check.findings))
        for trace in traces(check.findings, sequel):
            ruled.append((trace.subject, _ruling(check, trace, sequel, sweeping)))
    rulings = [(s.finding, None if _is_borrowed(s, own, ruled) else own) for s, own in ruled]
    # An answer to one reviewer's finding is an answer to another's of the same fault.
    answers = {f.fault_id: ruling for f, ruling in rulings if ruling and ruling.fate in _ANSWERS}
    for finding, own in rulings:
        ruling = own if own and own.fate in _ANSWERS else answers.get(finding.fault_id, own)
        if ruling:
            finding.give_fate(ruling.fate, LabelSource.RULE, _shortened(ruling.evidence))


def _is_borrowed(
    subject: Subject, ruling: Ruling | None, ruled: Sequence[tuple[Subject, Ruling | None]]
) -> bool:
    """Whether a rebuttal fits it only by words that it shares with the finding that is meant."""
    if not (ruling and ruling.fate is Fate.DISPUTED and ruling.statement):
        return False
    terms = ruling.statement.terms
    shared = (terms & subject.title) - subject.places
    rivals = [terms & s.title for s, its in ruled if its and its.statement is ruling.statement]
    return any(shared < theirs and len(theirs - subject.terms) > 1 for theirs in rivals)


def _ruling(check: Check, trace: Trace, sequel: Sequel, sweeping: Claim | None) -> Ruling | None:
    claims, fixes = claims_about(trace), Fixes(check, trace, sequel)
    credible = _credible(claims, fixes)
    if claim := last_word([claim for claim in credible if claim.is_firm]):
        if claim.fate is Fate.DEFERRED:
            return _unless_taken_up(claim, claims, trace, fixes)
        is_sure = claim.fate in _ANSWERS and not _is_contested(claim, credible)
        return _as_claimed(claim) if is_sure else None
    if edit := fixes.shown:
        return Ruling(Fate.FIXED, edit)
    is_let_pass = trace.subject.finding.blocking and check.follow_up is FollowUp.RECOVERED
    if fixes.is_possible:
        is_unopposed = all(claim.fate is Fate.FIXED for claim in claims)
        return _approved_since(trace, sequel) if is_let_pass and is_unopposed else None
    if claim := last_word(credible) or sweeping:
        is_put_off = claim.fate is Fate.DEFERRED
        return _unless_taken_up(claim, claims, trace, fixes) if is_put_off else _as_claimed(claim)
    if claims:
        return None
    if is_let_pass:
        return _approved_since(trace, sequel)
    return _unanswered(check, trace, sequel)


def _unless_taken_up(
    deferral: Claim, claims: list[Claim], trace: Trace, fixes: Fixes
) -> Ruling | None:
    """What is put off and then fixed is fixed, though the fix is told in other words."""
    since = deferral.statement.speech.at
    later = [
        claim
        for claim in claims
        if claim.is_firm and claim.statement.speech.at > since
        if claim.fit >= _TAKES_IT_UP * deferral.fit or claim.statement.speech.voice is Voice.WORKER
    ]
    if later and later[-1].fate is Fate.FIXED and fixes.backs(later[-1]):
        return _as_claimed(later[-1])
    if edit := fixes.shown_after(deferral):
        return Ruling(Fate.FIXED, edit)
    is_handed_over = any(asked.speech.at > since for asked, _ in requests(trace))
    return None if is_handed_over else _as_claimed(deferral)


def _approved_since(trace: Trace, sequel: Sequel) -> Ruling | None:
    """A blocking finding that the re-check let pass is never called ignored."""
    edited = next((p.file for p in sequel.patches if p.file in trace.subject.files), None)
    return Ruling(Fate.FIXED, f"Edited {edited}, and the re-check approved.") if edited else None


def _credible(claims: list[Claim], fixes: Fixes) -> list[Claim]:
    """Without the claimed fixes that nothing backs, or that seem to be of something else."""
    refusal = max((c.fit for c in claims if c.fate in (Fate.DISPUTED, Fate.DEFERRED)), default=0)
    least = 0 if fixes.is_possible else _OUTWEIGHED * refusal
    return [c for c in claims if c.fate is not Fate.FIXED or (c.fit >= least and fixes.backs(c))]


def _is_contested(claim: Claim, claims: list[Claim]) -> bool:
    """After a dispute, a fix that fits about as well is often of a neighbouring fault."""
    disputes = [c.fit for c in claims if c.fate is Fate.DISPUTED]
    return claim.fate is Fate.FIXED and max(disputes, default=0) >= _OUTWEIGHED * claim.fit


def _unanswered(check: Check, trace: Trace, sequel: Sequel) -> Ruling | None:
    """Reported or ignored, for a finding on which nobody took a stance."""
    if trace.subject.finding.title == UNREAD_COMMENT:
        return None  # without its words, no answer to it can be seen
    said = [statement for statement, _ in mentions(trace)]
    if any(statement.speech.voice is Voice.BRIEF for statement in said):
        return None
    if sequel.is_left_alone and check.gate.judge is Judge.MODEL:
        repeats = (statement for statement in said if statement.terms & trace.subject.title)
        if told := next(filter(_is_to_a_person, repeats), None):
            return Ruling(Fate.REPORTED, told.text)
        if sequel.is_shown:
            return Ruling(Fate.REPORTED, "The review was addressed to the person.")
    hints = (statement.stance for statement, fit in trace.said if fit >= _HINTS_AT_IT)
    if not sequel.has_moved_on or said or any(map(sets_aside, hints)) or _may_be_answered(trace):
        return None
    return Ruling(Fate.IGNORED, "The work went on, and nothing said or changed answers it.")


def _may_be_answered(trace: Trace) -> bool:
    """A brief or a change comes near it, though not near enough to give it a fate."""
    is_asked = any(s.speech.errand and fit >= _MAY_ANSWER_IT for s, fit in trace.said)
    return is_asked or any(fit >= _MAY_BE_MENDED for _, fit in trace.changed)


def _is_to_a_person(statement: Statement) -> bool:
    speech = statement.speech
    return speech.voice is Voice.POST or (speech.voice is Voice.AGENT and speech.agent_id is None)


def _as_claimed(claim: Claim) -> Ruling:
    """The statement, after the words of its heading if those gave it its stance."""
    text, stance = claim.statement.text.lstrip("-*•| "), claim.statement.stance
    if stance and stance.heading:
        text = f"{_shortened(stance.heading, 60)}: {text}"
    return Ruling(claim.fate, text.replace("**", ""), claim.statement)


def _shortened(text: str, length: int = _LONGEST_QUOTE) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def withdraw_overtaken_fates(check: Check, history: History) -> None:
    """A review is sent once, so an edit made after that may answer what the model saw open."""
    opinion = check.opinions.get(LabelSource.MODEL)
    if not (opinion and opinion.as_of and history.has_changed(opinion.as_of + _INSTANT)):
        return
    for finding in check.findings:
        if finding.fate_source is LabelSource.MODEL and finding.fate in _OPEN:
            finding.fate = finding.fate_source = finding.fate_evidence = None
