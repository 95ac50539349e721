"""Links each re-check to the check that it re-checks."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from gate_ledger.derive.subjects import Work, returns_to_review
from gate_ledger.gates.wording import is_synthesis
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind, Message, Session
from gate_ledger.records.vocabulary import Decision, Judge
from gate_ledger.text.words import likeness, overlap
from gate_ledger.work.history import History

# A check is compared with no more than this many earlier ones, which keeps the time linear.
_LOOK_BACK = 50
_SAME_TEXT = 0.5


def link_rechecks(
    session: Session, checks: Sequence[Check], works: Mapping[str, Work], history: History
) -> None:
    prompts = session.of_kind(Kind.PROMPT)
    # For all reviews, and for each other gate: the decided checks, by time.
    decided: dict[str | None, list[Check]] = {}
    for check in checks:
        earlier = decided.setdefault(None if check.is_review else check.gate.name, [])
        latest = _latest_looks(earlier[-_LOOK_BACK:], check.checked_at)
        if check.is_review:
            check.previous = _previous_review(
                works[check.check_id], latest, works, prompts
            ) or _outvoted(check, latest, earlier[-_LOOK_BACK:], history)
        else:
            check.previous = _previous_run(check, latest, history)
        if check.is_decided:
            earlier.append(check)


def _latest_looks(earlier: list[Check], now: datetime) -> list[Check]:
    """Newest first. One still running is a fellow member of a panel, and is left out."""
    ended = [check for check in earlier if check.ended_at <= now and check.checked_at < now]
    rechecked = {check.previous.check_id for check in ended if check.previous}
    return [check for check in reversed(ended) if check.check_id not in rechecked]


def _previous_review(
    work: Work, latest: list[Check], works: Mapping[str, Work], prompts: list[Message]
) -> Check | None:
    ranked = [
        (rank, other) for other in latest if (rank := _rank(work, works[other.check_id], prompts))
    ]
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _rank(new: Work, old: Work, prompts: list[Message]) -> tuple[float, ...] | None:
    """How strongly the new review points at the old one; None if it is not a re-check of it."""
    a, b = new.check, old.check
    if a.gate.judge is not b.gate.judge or new.differs_from(old):
        return None
    if a.thread and a.thread == b.thread:
        return (3,)
    if is_synthesis(a.title) and not is_synthesis(b.title):
        return None  # it sums up that review, in the same round
    same_gate, unsettled = a.gate.name == b.gate.name, b.label.decision is not Decision.APPROVED
    same_number = new.shares_number_with(old)
    same_role = overlap(new.subject, old.subject) >= 0.5 or not (new.subject and old.subject)
    strength = (same_number, same_role, same_gate, unsettled, likeness(new.subject, old.subject))
    same_step = is_synthesis(a.title) == is_synthesis(b.title)
    stated = (2, same_number, unsettled, same_step, *strength)
    if a.gate.judge is Judge.HUMAN:
        same_plan = a.title == b.title or likeness(new.text, old.text) >= _SAME_TEXT
        is_revision = same_gate and unsettled and (same_plan or a.arc_id == b.arc_id)
        return (1, same_plan) if is_revision else None
    if new.says_again and (same_gate or (unsettled and a.gate.gate_type is b.gate.gate_type)):
        is_in_hand = unsettled and _is_in_reach(a, b, prompts)
        return stated if same_number or same_role or is_in_hand else None
    if not (same_gate and a.gate.gate_type is b.gate.gate_type):
        return None
    if same_number:
        return stated if same_role or new.given else None
    return (1, *strength) if unsettled and _is_next_look(new, old, prompts) else None


def _is_next_look(new: Work, old: Work, prompts: list[Message]) -> bool:
    """Whether one reviewer's two looks are at the same work, when neither says so."""
    a, b = new.check, old.check
    # With no subject, as in "Code review", the same words are used of any work.
    is_same_request = bool(new.subject) and a.request == b.request
    return new.repeats(old) and (is_same_request or _is_in_reach(a, b, prompts))


def _is_in_reach(new: Check, old: Check, prompts: list[Message]) -> bool:
    """Both are within one request's work, or the person came back to the review between them."""
    between = (p.text for p in prompts if old.checked_at < p.logged_at < new.checked_at)
    return new.arc_id == old.arc_id or any(map(returns_to_review, between))


def _outvoted(
    check: Check, latest: list[Check], earlier: list[Check], history: History
) -> Check | None:
    """The reviewer's own approval, if another rejected that same state of the work."""
    asked = (check.gate.name, check.title, check.arc_id)
    own = next((old for old in latest if (old.gate.name, old.title, old.arc_id) == asked), None)
    if own is None or own.label.decision is not Decision.APPROVED:
        return None
    is_outvoted = any(
        other.is_rejection
        and (other.arc_id, other.gate.gate_type) == (own.arc_id, own.gate.gate_type)
        and (other.gate.name, other.title) != (own.gate.name, own.title)
        and other is not own.previous
        and not history.has_changed(min(own.ran_at, other.ran_at), max(own.ran_at, other.ran_at))
        for other in earlier
    )
    return own if is_outvoted else None


def _previous_run(check: Check, latest: list[Check], history: History) -> Check | None:
    """Once a command has passed, its next run is of new work."""
    failed = [other for other in latest if other.label.decision is not Decision.APPROVED]
    if check.late:
        return next((other for other in failed if other.thread == check.thread), None)
    if check.gate.judge is Judge.HOOK:
        return next((other for other in failed if other.arc_id == check.arc_id), None)
    if not (failed and (reach := history.reach_of(check))):
        return next((other for other in failed if other.title == check.title), None)
    runs = [(other, its) for other in failed if (its := history.reach_of(other))]
    same = (other for other, its in runs if reach.covers(its) and its.covers(reach))
    # It runs all that the old run did, or just what failed in it.
    covered = (
        other
        for other, its in runs
        if other.arc_id == check.arc_id
        and (
            reach.covers(its)
            or (its.covers(reach) is not False and reach.is_named_in(other.answer.text))
        )
    )
    return next(same, None) or next(covered, None)
