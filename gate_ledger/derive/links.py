"""Links each re-check to the check that it re-checks."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from gate_ledger.derive.words import likeness, overlap
from gate_ledger.derive.work import Work, says_again
from gate_ledger.facts import Kind, Session
from gate_ledger.model import Check, Decision, Judge

# A check is compared with no more than this many earlier ones, which keeps the time linear.
_LOOK_BACK = 50
_SAME_TEXT = 0.5


def link_rechecks(session: Session, checks: Sequence[Check], works: Mapping[str, Work]) -> None:
    prompts = session.of_kind(Kind.PROMPT) if any(check.is_review for check in checks) else []
    asked_again = [prompt.logged_at for prompt in prompts if says_again(prompt.text)]
    # For all reviews, and for each other gate: the decided checks, by time.
    decided: dict[str | None, list[Check]] = {}
    for check in checks:
        earlier = decided.setdefault(None if check.is_review else check.gate.name, [])
        latest = _latest_looks(earlier[-_LOOK_BACK:], check.checked_at)
        if check.is_review:
            check.previous = _previous_review(works[check.check_id], latest, works, asked_again)
        else:
            check.previous = _previous_run(check, latest)
        if check.is_decided:
            earlier.append(check)


def _latest_looks(earlier: list[Check], now: datetime) -> list[Check]:
    """Newest first. One still running is a fellow member of a panel, and is left out."""
    ended = [check for check in earlier if check.ended_at <= now and check.checked_at < now]
    rechecked = {check.previous.check_id for check in ended if check.previous}
    return [check for check in reversed(ended) if check.check_id not in rechecked]


def _previous_review(
    work: Work, latest: list[Check], works: Mapping[str, Work], asked_again: list[datetime]
) -> Check | None:
    ranked = [
        (rank, other)
        for other in latest
        if (rank := _rank(work, works[other.check_id], asked_again))
    ]
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _rank(new: Work, old: Work, asked_again: list[datetime]) -> tuple[float, ...] | None:
    """How strongly the new review points at the old one; None if it is not a re-check of it."""
    a, b = new.check, old.check
    if a.gate.judge is not b.gate.judge or new.differs_from(old):
        return None
    if a.thread and a.thread == b.thread:
        return (3,)
    same_gate, unsettled = a.gate.name == b.gate.name, b.label.decision is not Decision.APPROVED
    same_number = new.shares_number_with(old)
    same_role = overlap(new.subject, old.subject) >= 0.5 or not (new.subject and old.subject)
    strength = (same_number, same_role, same_gate, unsettled, likeness(new.subject, old.subject))
    if a.gate.judge is Judge.HUMAN:
        same_plan = a.title == b.title or likeness(new.text, old.text) >= _SAME_TEXT
        return (
            (1, same_plan)
            if same_gate and unsettled and (same_plan or a.arc_id == b.arc_id)
            else None
        )
    if new.says_again and (same_gate or (unsettled and a.gate.gate_type is b.gate.gate_type)):
        return (
            (2, same_number, unsettled, *strength)
            if unsettled or same_number or same_role
            else None
        )
    if not (same_gate and a.gate.gate_type is b.gate.gate_type and same_role):
        return None
    if same_number:
        return (2, same_number, unsettled, *strength)
    # With nothing else to go by: the same reviewer's next look, within one request's work.
    in_reach = (
        a.arc_id == b.arc_id
        or a.request == b.request
        or any(b.checked_at < moment < a.checked_at for moment in asked_again)
    )
    return (1, *strength) if unsettled and in_reach else None


def _previous_run(check: Check, latest: list[Check]) -> Check | None:
    """Once a command has passed, its next run is of new work."""
    failed = [other for other in latest if other.label.decision is not Decision.APPROVED]
    if check.gate.judge is Judge.HOOK:
        return next((other for other in failed if other.arc_id == check.arc_id), None)
    same = (other for other in failed if _targets(other) == _targets(check))
    covered = (other for other in failed if other.arc_id == check.arc_id and _covers(check, other))
    return next(same, None) or next(covered, None)


def _targets(check: Check) -> list[str]:
    """The files, packages and tests that a command is given."""
    words = (word.removeprefix("./").rstrip("./") for word in check.title.split()[1:])
    return [word for word in words if not word.startswith("-") and any(c in word for c in "/._:")]


def _covers(new: Check, old: Check) -> bool:
    """It runs all that the old run did, or just what failed in it."""
    targets, before = tuple(_targets(new)), _targets(old)
    wider = not targets or (bool(before) and all(target.startswith(targets) for target in before))
    return wider or all(target in old.answer.text for target in targets)
