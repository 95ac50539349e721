"""Which edits were taken back, so that the work at two moments can be compared."""

import re
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime
from operator import attrgetter

from gate_ledger.work.attempts import Shipment
from gate_ledger.work.edits import Edit, EditKind

_AT = attrgetter("at")
_KEEPS_ORIGINAL = re.compile(r"(?:g?sed|perl) (?:-\w+ )*-\w*i ?(\.\w+) ")
_SUBSTITUTION = re.compile(r"\bs([/|#])(.+?)\1(.*?)\1")


class Versions:
    """An edit stands from when it is made until it is taken back. What takes it back is no edit."""

    def __init__(self, edits: list[Edit], commits: list[Shipment]) -> None:
        self.edits: list[Edit] = []
        self.undone_at: dict[Edit, datetime] = {}
        self._commit_times = [commit.at for commit in commits]
        self._by_file: dict[str, list[Edit]] = defaultdict(list)
        self._copied_at: dict[str, datetime] = {}
        self._stashes: list[Edit] = []
        for edit in edits:
            self._add(edit)

    def stands(self, edit: Edit, moment: datetime) -> bool:
        return edit.at <= moment < self.undone_at.get(edit, datetime.max)

    def made(self, start: datetime, end: datetime) -> list[Edit]:
        """The edits after one moment that still stand at another."""
        first, last = (bisect_right(self.edits, moment, key=_AT) for moment in (start, end))
        return [edit for edit in self.edits[first:last] if self.stands(edit, end)]

    def taken_back(self, start: datetime, end: datetime) -> list[Edit]:
        """The edits that stand at one moment, and no longer at a later one."""
        return [edit for edit, at in self.undone_at.items() if edit.at <= start < at <= end]

    def _add(self, edit: Edit) -> None:
        words = edit.command.split()
        if words[:1] in (["cp"], ["mv"]) and edit.kind is EditKind.SCRATCH:
            self._copied_at[edit.file] = edit.at
        if suffix := _KEEPS_ORIGINAL.match(edit.command):
            self._copied_at[edit.file + suffix[1]] = edit.at
        if edit.kind is EditKind.SCRATCH:
            return
        if undone := self._undone_by(edit, words):
            self.undone_at |= dict.fromkeys(undone, edit.at)
            return
        if words[:2] == ["git", "stash"] and edit.is_undoing:
            self._stashes.append(edit)
        self.edits.append(edit)
        self._by_file[edit.file].append(edit)

    def _undone_by(self, edit: Edit, words: list[str]) -> list[Edit]:
        if words[:2] == ["git", "stash"]:
            popped = [] if edit.is_undoing else self._stashes
            self._stashes = self._stashes if edit.is_undoing else []
            return popped
        if not edit.path:
            return []
        if words[:1] in (["cp"], ["mv"]) and len(words) > 2:
            copied_at = self._copied_at.get(_last_part(words[-2]))
            return self._standing(edit.file, copied_at, unnamed=True) if copied_at else []
        committed = bisect_right(self._commit_times, edit.at)
        own = self._standing(edit.file, self._commit_times[committed - 1] if committed else None)
        own = [
            each for each in own if each.path.endswith(edit.path) or edit.path.endswith(each.path)
        ]
        is_made_here = own and own[0].change.new and not own[0].change.old
        if edit.is_undoing or (words[:1] == ["rm"] and is_made_here):
            return own
        return [each for each in own if _is_inverse(each, edit)][-1:]

    def _standing(self, file: str, since: datetime | None, *, unnamed: bool = False) -> list[Edit]:
        edits = [*self._by_file[file], *(self._by_file[""] if unnamed else ())]
        return [e for e in edits if e.at >= (since or datetime.min) and e not in self.undone_at]


def _is_inverse(earlier: Edit, later: Edit) -> bool:
    if earlier.command and later.command:
        there, back = (_SUBSTITUTION.search(edit.command) for edit in (earlier, later))
        return bool(there and back and _plain(there[2], there[3]) == _plain(back[3], back[2]))
    is_swap = earlier.added == later.removed and earlier.removed == later.added
    return is_swap and bool(earlier.lines) and not later.change.is_whole_file


def _plain(*expressions: str) -> list[str]:
    return [re.sub(r"[\\^$]", "", expression) for expression in expressions]


def _last_part(path: str) -> str:
    return path.rpartition("/")[2]
