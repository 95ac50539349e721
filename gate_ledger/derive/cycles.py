"""Groups checks into rounds, and rounds into cycles."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from gate_ledger.derive.subjects import Work
from gate_ledger.gates.wording import is_synthesis
from gate_ledger.records.checks import Check, Cycle
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import DECIDED, Decision
from gate_ledger.work.history import History

Round = list[Check]
Rounds = list[Round]

_LOOK_BACK = 20
_OUTCOMES = {Decision.APPROVED: "approved", Decision.ESCALATE: "escalated"}


def build_cycles(
    session_id: str, checks: Sequence[Check], works: Mapping[str, Work], history: History
) -> list[Cycle]:
    """Sets each check's cycle and round. Its `previous` and `follow_up` must be set."""
    cycles: list[Rounds] = []
    of_reviews: list[Rounds] = []
    homes: dict[str, Rounds] = {}
    for check in checks:
        earlier = homes[check.previous.check_id] if check.previous else None
        if earlier and _continues(check, earlier, history):
            rounds: Rounds | None = earlier
        else:
            rounds = _joined(check, _after(earlier, of_reviews[-_LOOK_BACK:]), works, history)
        if rounds is None:
            rounds = [[]]
            cycles.append(rounds)
            of_reviews += [rounds] if check.is_review else []
        elif _opens_round(check, rounds[-1], history):
            rounds.append([])
        rounds[-1].append(check)
        homes[check.check_id] = rounds
    return [cycle for rounds in cycles if (cycle := _numbered(session_id, rounds))]


def _decision(checks: Round) -> Decision | None:
    """The worst that counts."""
    return max((c.label.decision for c in checks if c.counts), key=DECIDED.index, default=None)


def _is_approved(rounds: Rounds) -> bool:
    return next(filter(None, map(_decision, reversed(rounds))), None) is Decision.APPROVED


def _continues(check: Check, rounds: Rounds, history: History) -> bool:
    """A re-check carries its cycle on, unless it looks again at what was finally approved."""
    is_owed = check.previous is not None and check.previous.is_rejection
    return is_owed or not (_is_approved(rounds) and _opens_round(check, rounds[-1], history))


def _after(finished: Rounds | None, cycles: list[Rounds]) -> list[Rounds]:
    """Those that began later than a finished cycle; all of them if there is none."""
    return list(takewhile(lambda rounds: rounds is not finished, reversed(cycles)))[::-1]


def _joined(
    check: Check, cycles: list[Rounds], works: Mapping[str, Work], history: History
) -> Rounds | None:
    """The cycle of the same work, for a review that carries none on."""
    if not check.is_review:
        return None
    for rounds in reversed(cycles):
        first, work = rounds[0][0], works[check.check_id]
        if (first.gate.gate_type, first.gate.judge) != (check.gate.gate_type, check.gate.judge):
            continue
        if any(work.differs_from(works[member.check_id]) for member in rounds[-1]):
            continue
        revised = _revised(rounds[-1], check, history)
        if work.shares_number_with(works[first.check_id]):
            if not (revised and _is_approved(rounds)):
                return rounds
        elif rounds[-1][-1].arc_id == check.arc_id:
            panel = [works[member.check_id] for member in rounds[-1] if member.is_decided]
            if _sits_with(work, panel, revised):
                return rounds
    return None


def _sits_with(work: Work, panel: list[Work], revised: bool) -> bool:
    """A panel runs side by side, or else has different reviewers and perhaps a synthesis."""
    if any(member.check.ended_at > work.check.checked_at for member in panel):
        return True
    is_new_voice = all(_is_other_reviewer(work, member) for member in panel)
    return not revised and (is_new_voice or is_synthesis(work.check.title))


def _is_other_reviewer(a: Work, b: Work) -> bool:
    """One kind of subagent can sit twice, on one subject from two angles."""
    is_other_angle = bool(a.subject & b.subject) and not (a.given or a.repeats(b))
    return a.check.gate.name != b.check.gate.name or is_other_angle


def _revised(members: Round, check: Check, history: History) -> bool:
    ended = [member.ended_at for member in members if member.is_decided]
    return bool(ended and history.has_changed(max(ended), check.ran_at))


def _opens_round(check: Check, members: Round, history: History) -> bool:
    return any(member is check.previous for member in members) or _revised(members, check, history)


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
