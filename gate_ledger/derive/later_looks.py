"""What later checks say about a check."""

from collections import defaultdict

from gate_ledger.derive.session import Derived
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Decision, Fate, GateType
from gate_ledger.text.words import overlap, words_of

# Gates of one stage look at the same thing, so one can catch what another let through.
_STAGES = {
    GateType.PLAN: 0,
    GateType.DESIGN: 0,
    GateType.CODE: 1,
    GateType.SECURITY: 1,
    GateType.TEST: 1,
}
_LOOK_AHEAD = 50
_SAME_FINDING = 0.5


def finding_came_back(check: Check) -> bool | None:
    """For a second rejection in a row: whether it repeats a blocking finding of the first."""
    if not (check.is_rejection and check.previous and check.previous.is_rejection):
        return None
    new, old = ([words_of(f.title) for f in c.blocking_findings] for c in (check, check.previous))
    return (_is_in_one(new, old) or _is_in_one(old, new)) if new and old else None


def _is_in_one(titles: list[frozenset[str]], others: list[frozenset[str]]) -> bool:
    """Whether another has half of some title's words. It must then have one of the rarer half."""
    holders: dict[str, list[frozenset[str]]] = defaultdict(list)
    for other in set(others):
        for word in other:
            holders[word].append(other)
    for title in set(titles):
        rarest = sorted(title, key=lambda word: len(holders[word]))[: len(title) // 2 + 1]
        alike = (other for word in rarest for other in holders[word])
        if any(overlap(title, other) >= _SAME_FINDING for other in alike):
            return True
    return False


def later_look(derived: Derived, position: int) -> Check | None:
    """Another gate's look at the very work that this check passed; a rejection if there was one."""
    check = derived.checks[position]
    stage, work = _STAGES.get(check.gate.gate_type), derived.works[check.check_id]
    if check.label.decision is not Decision.APPROVED or stage is None:
        return None
    looks = [
        later
        for later in derived.checks[position + 1 : position + _LOOK_AHEAD]
        if later.counts
        and later.arc_id == check.arc_id
        and _STAGES.get(later.gate.gate_type) == stage
        and later.gate.name != check.gate.name
        and (later.is_review or check.is_review)  # two test runners test different things
        and later.checked_at >= check.ended_at
        and not _is_disputed(later)
        and derived.history.has_changed(check.ran_at, later.ran_at) is False
        and not derived.works[later.check_id].differs_from(work)
    ]
    return max(looks, key=lambda later: later.is_rejection, default=None)


def _is_disputed(check: Check) -> bool:
    """A rejection whose every blocking finding was disputed is no sign that a pass was wrong."""
    fates = {finding.fate for finding in check.findings if finding.blocking}
    return check.is_rejection and fates == {Fate.DISPUTED}
