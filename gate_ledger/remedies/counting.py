"""From the signs of a repository to its remedies, with their status, in order of worth."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from statistics import mode

from msgspec import Struct

from gate_ledger.records.stamps import digest
from gate_ledger.remedies.common.runs import TESTS
from gate_ledger.remedies.kind import Advice, Case
from gate_ledger.remedies.kinds import all_kinds
from gate_ledger.remedies.observing import COMMON
from gate_ledger.remedies.signs import CALLS, NOTES, Sign

Signs = Mapping[str, Sequence[Sign]]  # of one repository, by kind, in order of time

SURELY_GONE = 10  # later sessions that had the opportunity
_FEWEST_LATER = 5  # which are enough, if chance would so rarely spare them all:
_BY_CHANCE = 0.01
_WEEK = timedelta(days=7)
_MINUTES_A_DOLLAR = 2
_MINUTES_A_TIME = 0.3  # for the turn that each occurrence costs
_MOST_TIMES_A_SESSION = 10
_HALVING_SESSIONS = 30
_HALVING_DAYS = 60


class Status(StrEnum):
    OPEN = "open"
    GONE = "gone"
    IGNORED = "ignored"


class Remedy(Struct, kw_only=True):
    remedy_id: str
    kind: str
    case: Case
    advice: Advice
    status: Status
    is_recent: bool  # it became a remedy, or was seen to be gone, in the history's last week
    worth: float

    @property
    def check_ids(self) -> list[str]:
        return [sign.check_id for sign in self.case.occurrences if sign.check_id]

    @property
    def evidence(self) -> set[str | None]:
        return {sign.tool_use_id or sign.check_id for sign in self.case.occurrences}


def remedies_of(repositories: Mapping[str, Signs], ignored: Collection[str] = ()) -> list[Remedy]:
    """The open ones first, and of those the one that costs its owner most."""
    everything = (s for signs in repositories.values() for kind in signs.values() for s in kind)
    now = max((sign.last_at for sign in everything), default=datetime.min)
    found = [
        remedy
        for repository, signs in repositories.items()
        for remedy in _one_for_each_problem(list(_remedies(repository, signs, now)))
    ]
    for remedy in found:
        if remedy.remedy_id in ignored or remedy.kind in ignored:
            remedy.status = Status.IGNORED
    return sorted(found, key=_place)


def sessions_in(signs: Sequence[Sign]) -> int:
    return len({sign.session_id for sign in signs})


def _place(remedy: Remedy) -> tuple[int, float, str]:
    return list(Status).index(remedy.status), -remedy.worth, remedy.remedy_id


def _remedies(repository: str, signs: Signs, now: datetime) -> Iterator[Remedy]:
    common = _opportunities(signs.get(COMMON, ()))
    for name, kind in all_kinds().items():
        for case in _cases(repository, signs.get(name, ()), common):
            if case.sessions >= kind.fewest_sessions and (advice := kind.advise(case)):
                yield _remedy(name, case, advice, common.get(CALLS, []), now)


def _opportunities(signs: Sequence[Sign]) -> dict[str, list[Sign]]:
    by_name = defaultdict(list)
    for sign in signs:
        if sign.key is None:
            by_name[sign.subject].append(sign)
    return dict(by_name)


def _cases(repository: str, signs: Sequence[Sign], common: dict[str, list[Sign]]) -> Iterator[Case]:
    own = _opportunities(signs)
    noted = _opportunities([sign for sign in signs if sign.among == NOTES])
    ends = {sign.session_id: sign.last_at for sign in common.get(CALLS, ())}
    problems = defaultdict(list)
    for sign in signs:
        if sign.key is not None:
            problems[sign.subject, sign.key].append(sign)
    for (subject, key), occurrences in problems.items():
        among = mode(sign.among or "" for sign in reversed(occurrences))
        sources = {sign.source for sign in occurrences}
        chances = [s for s in own.get(among) or common.get(among, []) if s.source in sources]
        yield Case(repository, subject, key, occurrences, chances, noted, ends)


def _remedy(kind: str, case: Case, advice: Advice, calls: list[Sign], now: datetime) -> Remedy:
    gone_at = _gone_at(case)
    changed_at = gone_at or case.onsets[all_kinds()[kind].fewest_sessions - 1]
    is_long_enough = bool(calls) and now - calls[0].at > 2 * _WEEK  # or all would be new
    return Remedy(
        remedy_id=digest(case.repository, kind, case.subject, case.key)[:8],
        kind=kind,
        case=case,
        advice=advice,
        status=Status.GONE if gone_at else Status.OPEN,
        is_recent=now - changed_at <= _WEEK and (is_long_enough or gone_at is not None),
        worth=_cost(case, advice) * _freshness(case.last_at, calls, now),
    )


def _gone_at(case: Case) -> datetime | None:
    """When enough sessions had had the opportunity, and had not met the problem."""
    affected = {sign.session_id for sign in case.occurrences}
    starts = case.starts_of([sign for sign in case.later if sign.session_id not in affected])
    spared = 1 - case.sessions / max(sessions_in(case.meanwhile), case.sessions)
    for count, start in enumerate(starts, start=1):
        is_unlikely = count >= _FEWEST_LATER and spared**count <= _BY_CHANCE
        # A run of three or four sessions says little of how often a problem occurs.
        if count >= SURELY_GONE or (is_unlikely and case.sessions >= _FEWEST_LATER):
            return start
    return None


def _cost(case: Case, advice: Advice) -> float:
    """In minutes."""
    turns = min(case.times, _MOST_TIMES_A_SESSION * case.sessions) * _MINUTES_A_TIME
    dollars = (case.cost_usd or 0) * _MINUTES_A_DOLLAR
    return advice.risk * case.sessions + (case.minutes or 0) + dollars + turns * advice.costs_turns


def _freshness(last_at: datetime, calls: list[Sign], now: datetime) -> float:
    """A problem matters less the more work has been done since, whether or not it could meet it."""
    sessions = sessions_in([sign for sign in calls if sign.at > last_at])
    return float(0.5 ** (sessions / _HALVING_SESSIONS + (now - last_at).days / _HALVING_DAYS))


def _one_for_each_problem(found: list[Remedy]) -> list[Remedy]:
    """A change that is ready to paste goes before one that an agent must first work out."""
    kept: list[Remedy] = []
    found = sorted(found, key=_place)
    for remedy in sorted(found, key=lambda r: (r.status is Status.GONE, not r.advice.change_file)):
        if not any(_is_same_problem(remedy, other) for other in kept):
            kept.append(remedy)
    return kept


def _is_same_problem(remedy: Remedy, other: Remedy) -> bool:
    shared = remedy.evidence & other.evidence - {None}
    is_same_evidence = 2 * len(shared) > len(remedy.evidence)
    if remedy.kind == other.kind:  # only a run of tests is filed under several keys for one cause
        is_same_evidence &= remedy.case.subject == TESTS
    is_same_subject = remedy.case.subject == other.case.subject
    # One setting may be advised for two hooks, which `how` then names.
    one, two = remedy.advice, other.advice
    return (is_same_evidence and is_same_subject) or (one.how, one.change) == (two.how, two.change)
