"""Groups checks into rounds, and rounds into cycles."""

from collections.abc import Mapping, Sequence

from gate_ledger.derive.changes import Edits
from gate_ledger.derive.work import Work
from gate_ledger.model import DECIDED, Check, Cycle, Decision, digest

Round = list[Check]
Rounds = list[Round]

_LOOK_BACK = 20
_OUTCOMES = {Decision.APPROVED: "approved", Decision.ESCALATE: "escalated"}


def build_cycles(
    session_id: str, checks: Sequence[Check], works: Mapping[str, Work], edits: Edits
) -> list[Cycle]:
    """Sets each check's cycle and round. Its `previous` and `follow_up` must be set."""
    cycles: list[Rounds] = []
    of_reviews: list[Rounds] = []
    homes: dict[str, Rounds] = {}
    for check in checks:
        rounds = _continued(check, homes) or _joined(check, of_reviews[-_LOOK_BACK:], works, edits)
        if rounds is None:
            rounds = [[]]
            cycles.append(rounds)
            of_reviews += [rounds] if check.is_review else []
        elif _opens_round(check, rounds[-1], edits):
            rounds.append([])
        rounds[-1].append(check)
        homes[check.check_id] = rounds
    return [cycle for rounds in cycles if (cycle := _numbered(session_id, rounds))]


def _decision(checks: Round) -> Decision | None:
    """The worst that counts."""
    return max((c.label.decision for c in checks if c.counts), key=DECIDED.index, default=None)


def _is_approved(rounds: Rounds) -> bool:
    return next(filter(None, map(_decision, reversed(rounds))), None) is Decision.APPROVED


def _continued(check: Check, homes: Mapping[str, Rounds]) -> Rounds | None:
    """A re-check carries its cycle on, unless it looks again at what was finally approved."""
    if check.previous is None:
        return None
    rounds = homes[check.previous.check_id]
    in_last_round = any(member is check.previous for member in rounds[-1])
    return None if in_last_round and _is_approved(rounds) else rounds


def _joined(
    check: Check, cycles: list[Rounds], works: Mapping[str, Work], edits: Edits
) -> Rounds | None:
    """The cycle of the same work, for a review that re-checks nothing."""
    if not check.is_review or check.previous:
        return None
    for rounds in reversed(cycles):
        first, work = rounds[0][0], works[check.check_id]
        if (first.gate.gate_type, first.gate.judge) != (check.gate.gate_type, check.gate.judge):
            continue
        if any(work.differs_from(works[member.check_id]) for member in rounds[-1]):
            continue
        revised = _revised(rounds[-1], check, edits)
        if work.shares_number_with(works[first.check_id]):
            if not (revised and _is_approved(rounds)):
                return rounds
        elif rounds[-1][-1].arc_id == check.arc_id and _sits_with(check, rounds[-1], revised):
            return rounds
    return None


def _sits_with(check: Check, members: Round, revised: bool) -> bool:
    """A panel has different reviewers, or else runs side by side."""
    decided = [member for member in members if member.is_decided]
    if any(member.ended_at > check.checked_at for member in decided):
        return True
    return not revised and all(member.gate.name != check.gate.name for member in decided)


def _revised(members: Round, check: Check, edits: Edits) -> bool:
    ended = [member.ended_at for member in members if member.is_decided]
    return bool(ended and edits.first(max(ended), check.checked_at))


def _opens_round(check: Check, members: Round, edits: Edits) -> bool:
    return any(member is check.previous for member in members) or _revised(members, check, edits)


def _numbered(session_id: str, rounds: Rounds) -> Cycle | None:
    """Rounds with no decided check do not count, and a cycle of only such rounds is none."""
    decisions = [decision for members in rounds if (decision := _decision(members))]
    if not decisions:
        return None
    first, number = rounds[0][0], 0
    cycle_id = digest(first.check_id, "cycle")
    for members in rounds:
        number += _decision(members) is not None
        for check in members:
            check.cycle_id, check.round = cycle_id, number if check.counts else None
    outcome = _OUTCOMES.get(decisions[-1], "dropped")
    return Cycle(cycle_id, session_id, first.gate.gate_type, len(decisions), decisions[0], outcome)
