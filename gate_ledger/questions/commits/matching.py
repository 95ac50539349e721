"""Which logged commit each commit of a checkout is, or was before an amendment or a rebase."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from gate_ledger.questions.commits.checkout import GitCommit
from gate_ledger.render.wording import Row

_SLACK = timedelta(seconds=2)
_IN_BACKGROUND = timedelta(minutes=10)  # how long after its answer a call may yet commit
_COMMITTED_AT = attrgetter("committed_at")


class MatchedBy(StrEnum):
    ID = "id"  # the user named the logged commit itself
    HASH = "hash"
    SUBJECT_AND_TIME = "subject_and_time"
    TIME = "time"
    AUTHOR_TIME = "author_time"
    AMBIGUOUS = "ambiguous"


class Code(StrEnum):
    """How a commit compares with the one that the log shows."""

    SAME = "same"
    REBASED = "rebased"
    CHANGED = "changed"


class Match(NamedTuple):
    logged: Row | None = None
    by: MatchedBy | None = None
    code: Code | None = None  # None if git no longer has the logged commit


_AMBIGUOUS = Match(by=MatchedBy.AMBIGUOUS)


def match_all(
    commits: Sequence[GitCommit], versions: Sequence[GitCommit], logged: Sequence[Row]
) -> list[Match]:
    """`versions` are other commits that git has. `logged` is in order of time."""
    matcher = _Matcher([*commits, *versions], logged)
    matches = [matcher.match(commit) for commit in commits]
    # Where no code could be compared, two commits may fit one logged commit equally well.
    claims = Counter(m.logged["commit_id"] for m in matches if m.logged and m.code is None)
    return [_AMBIGUOUS if m.logged and claims[m.logged["commit_id"]] > 1 else m for m in matches]


class _Matcher:
    def __init__(self, known: Sequence[GitCommit], logged: Sequence[Row]) -> None:
        self._known = sorted(set(known), key=_COMMITTED_AT)
        self._logged = logged
        self._by_start = defaultdict(list)
        for commit in self._known:
            self._by_start[commit.sha[:7]].append(commit)
        self._makers: dict[GitCommit, list[Match]] = defaultdict(list)
        self._lost: list[Row] = []  # whose commits git does not have as they were made
        for row in logged:
            made = self._made_by(row)
            # A call that commits and then rebases leaves two, and only one was checked.
            code = Code.SAME if len({commit.tree for commit in made}) == 1 else Code.REBASED
            for commit in made:
                self._makers[commit].append(Match(row, _known_by(row), code))
            if not made and row["is_here"]:
                self._lost.append(row)

    def match(self, commit: GitCommit) -> Match:
        if commit in self._makers:
            return _only(self._makers[commit])
        forms = [made for made in self._makers if _is_rewritten(made, commit)]
        if not forms:
            return self._without_the_original(commit)
        alike = [form for form in forms if form.changes == commit.changes]
        form = (alike or forms)[-1]
        found = _only(self._makers[form])
        if found.logged is None:
            return found
        if not alike:
            return Match(found.logged, MatchedBy.AUTHOR_TIME, Code.CHANGED)
        code = found.code if form.tree == commit.tree else Code.REBASED
        return Match(found.logged, MatchedBy.AUTHOR_TIME, code)

    def _made_by(self, row: Row) -> list[GitCommit]:
        start, end = _span(row)
        if row["sha"]:
            fits = (c for c in self._by_start[row["sha"][:7]] if c.sha.startswith(row["sha"]))
            # A short hash of another repository may be the same by chance.
            return [c for c in fits if row["is_here"] or c.subject == row["subject"]]
        if not row["is_here"]:
            return []
        first = bisect_left(self._known, start, key=_COMMITTED_AT)
        during = self._known[first : bisect_right(self._known, end, key=_COMMITTED_AT)]
        made = [commit for commit in during if row["subject"] in (None, commit.subject)]
        return made if all(commit.changes == made[0].changes for commit in made[1:]) else []

    def _without_the_original(self, commit: GitCommit) -> Match:
        fits = {}
        for row in self._lost:
            start, end = _span(row)
            if start <= commit.authored_at <= end + _IN_BACKGROUND:
                last, subject = self._amended(row)
                if subject == commit.subject:
                    fits[last["commit_id"]] = Match(last, MatchedBy.SUBJECT_AND_TIME)
        return _only(list(fits.values())) if fits else Match()

    def _amended(self, row: Row) -> tuple[Row, str | None]:
        """Its last amendment, or itself, with the subject that it then had."""
        subject = row["subject"]
        for later in self._logged:
            is_alongside = all(later[key] == row[key] for key in ("session_id", "branch"))
            if row["is_replaced"] and is_alongside and later["committed_at"] > row["committed_at"]:
                row, subject = later, later["subject"] or subject
        return row, subject


def _span(row: Row) -> tuple[datetime, datetime]:
    """When its call ran. Git counts whole seconds."""
    called_at = row["committed_at"]
    return called_at.replace(microsecond=0), max(called_at, row["answered_at"]) + _SLACK


def _known_by(row: Row) -> MatchedBy:
    if row["sha"]:
        return MatchedBy.HASH
    return MatchedBy.SUBJECT_AND_TIME if row["subject"] else MatchedBy.TIME


def _only(matches: Sequence[Match]) -> Match:
    """The one that rests on the best evidence, unless there are two."""
    best = min((match.by for match in matches if match.by), key=list(MatchedBy).index)
    first, *others = (match for match in matches if match.by is best)
    return _AMBIGUOUS if others else first


def _is_rewritten(made: GitCommit, commit: GitCommit) -> bool:
    """Several commits can be written in one second, so something else must agree too."""
    return made.authored_at == commit.authored_at and (
        made.subject == commit.subject
        or made.parents == commit.parents
        or (bool(any(made.changes)) and made.changes == commit.changes)
    )
