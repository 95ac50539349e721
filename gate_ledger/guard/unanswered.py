"""Which of a rejection's blocking findings are still owed an answer."""

from collections.abc import Iterator
from datetime import datetime

from gate_ledger.derive.session import Derived
from gate_ledger.records.checks import Check, Finding
from gate_ledger.records.facts import Kind, Session
from gate_ledger.records.vocabulary import Fate, FollowUp, Judge, LabelSource
from gate_ledger.text.patterns import caseless
from gate_ledger.text.words import file_names, words_of
from gate_ledger.work.edits import EditKind

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_REAL_ONES = caseless(
    rf"\b(\d|{'|'.join(_NUMBERS)}) (?:real|genuine|valid|actionable) (?:issue|bug|finding|problem)",
    "It found one real issue",
)
_NOT_RECHECKED = (FollowUp.UNANSWERED, FollowUp.EDITED, FollowUp.DISMISSED)
_SHARED_WORDS = 3  # of a title, which make a line one about it; so does half of a short title


def awaits_answers(check: Check) -> bool:
    """Whether it is a model's rejection of our own work, which no re-check has superseded."""
    is_ours = check.gate.judge is Judge.MODEL and not (check.is_anothers_work or check.late)
    return is_ours and check.is_rejection and check.follow_up in _NOT_RECHECKED


def without_fate(check: Check, derived: Derived) -> list[Finding]:
    """Its blocking findings with no known answer, to them or to another of the same fault."""
    derived.fates.give_in_round_of(check)
    findings = (finding for each in derived.checks for finding in each.findings)
    answered = {f.fault_id for f in findings if f.fate not in (None, Fate.IGNORED)}
    return [f for f in check.blocking_findings if f.fault_id not in answered]


def surely_unanswered(check: Check, session: Session, derived: Derived) -> list[Finding]:
    """Those with no fate and no sign of one, since the rules often cannot tell a fate."""
    owed = check.blocking_findings
    # An agent that answers by id has said what its work was for.
    if not any(finding.fate_source is LabelSource.STATED for finding in check.findings):
        if _was_sifted(check, session, derived):
            return []
        owed = [finding for finding in owed if not _may_be_dealt_with(finding, check, derived)]
    if owed:  # fates are slow to find
        owed = [finding for finding in without_fate(check, derived) if finding in owed]
    if not owed:
        return []
    texts = _written_since(check.ended_at, session, derived)
    lines = {line: words_of(line) for text in texts for line in text.splitlines()}
    return [finding for finding in owed if not _is_spoken_of(finding, lines)]


def has_spoken_since(moment: datetime, session: Session) -> bool:
    return any(prompt.logged_at > moment for prompt in session.of_kind(Kind.PROMPT))


def _was_sifted(check: Check, session: Session, derived: Derived) -> bool:
    """Whether the agent found only some of them real, or the person chose among an audit's."""
    said = (m for m in session.of_kind(Kind.ASSISTANT) if m.agent_id == check.agent_id)
    reply = next((message.text for message in said if message.logged_at > check.ended_at), "")
    if real := _REAL_ONES.search(reply):
        count = int(real[1]) if real[1].isdecimal() else _NUMBERS.index(real[1].lower()) + 1
        return count < len(check.blocking_findings)
    is_audit = not derived.history.first(datetime.min, check.checked_at)
    return is_audit and has_spoken_since(check.ended_at, session) and check.closed_at is not None


def _may_be_dealt_with(finding: Finding, check: Check, derived: Derived) -> bool:
    """Whether the review was dismissed, work was handed over, or a file that it means changed."""
    since, history = check.ended_at, derived.history
    briefs = (each for each in derived.actions if each.is_hand_over and not history.is_check(each))
    if check.follow_up is FollowUp.DISMISSED or any(each.started_at > since for each in briefs):
        return True
    named = file_names(f"{finding.file} {finding.title} {finding.detail}")
    if not named or check.is_of_a_document:
        return check.follow_up is FollowUp.EDITED
    # A script that is written to make a change names the file, and its run shows no edit.
    scripts = history.between(since, datetime.max, [EditKind.SCRATCH])
    is_scripted = any(not named.isdisjoint(file_names(edit.change.new)) for edit in scripts)
    return is_scripted or history.first_of(named, since) is not None


def _written_since(start: datetime, session: Session, derived: Derived) -> Iterator[str]:
    """All that the agents and the person said, ran and changed."""
    for message in session.of_kind(Kind.ASSISTANT, Kind.PROMPT, Kind.PEER):
        if message.logged_at > start:
            yield message.text
    for action in derived.actions:
        if action.started_at > start and not action.has_failed:
            yield from (action.title, action.request)
            # The lines of a commit's message are wrapped, so it is read by paragraphs.
            yield from (part.replace("\n", " ") for part in action.command.split("\n\n"))
            yield from (text for change in action.changes for text in (change.old, change.new))


def _is_spoken_of(finding: Finding, lines: dict[str, frozenset[str]]) -> bool:
    """A line that only repeats the finding is an echo, and no sign of an answer."""
    own_id, place = words_of(finding.short_id), words_of(finding.place)
    title = words_of(finding.title) - place
    enough = min(_SHARED_WORDS, (len(title) + 1) // 2)
    return any(
        (len(words & title) >= enough or finding.short_id in line)
        and words - title - place - own_id
        for line, words in lines.items()
    )
