"""Which edits were taken back, so that the work at two moments can be compared."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import datetime
from itertools import islice
from operator import attrgetter

from gate_ledger.text.patterns import compile_lazily
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.edits import Edit, EditKind

_AT = attrgetter("at")
_NEIGHBOURS = 50  # how many edits of one file are compared with another
_MOST_UNDONE = 500  # edits of one file, by one command
_KEEPS_ORIGINAL = compile_lazily(r"(?:g?sed|perl) (?:-\w+ )*-\w*i ?(\.\w+) ")
_SUBSTITUTION = compile_lazily(r"\bs([/|#])(.+?)\1(.*?)\1")


class Versions:
    """An edit stands from when it is made until it is taken back. What takes it back is no edit."""

    def __init__(self, edits: list[Edit], commits: list[Shipment]) -> None:
        self.edits: list[Edit] = []
        self.undone_at: dict[Edit, datetime] = {}
        self._commit_times = [commit.at for commit in commits]
        self._by_file: dict[str, list[Edit]] = defaultdict(list)
        self._copied_at: dict[str, datetime] = {}
        self._stashes: list[Edit] = []  # those that are not yet popped
        self._popped: list[Edit] = []
        self._undone: list[Edit] = []  # by when they were taken back
        for edit in edits:
            self._add(edit)

    def stands(self, edit: Edit, moment: datetime) -> bool:
        return edit.at <= moment and (edit not in self.undone_at or moment < self.undone_at[edit])

    def made(self, start: datetime, end: datetime, most: int | None = None) -> list[Edit]:
        """The edits after one moment that still stand at another."""
        first, last = (bisect_right(self.edits, moment, key=_AT) for moment in (start, end))
        edits = (self.edits[position] for position in range(first, last))
        return list(islice((edit for edit in edits if self.stands(edit, end)), most))

    def latest(self, moment: datetime, most: int) -> list[Edit]:
        """Those of the last edits before a moment that stand then."""
        last = bisect_right(self.edits, moment, key=_AT)
        return [e for e in self.edits[max(0, last - most) : last] if self.stands(e, moment)]

    def around(self, edit: Edit) -> tuple[list[Edit], list[Edit]]:
        """The nearest edits of the same file: those that it was made on, and those after it."""
        edits = self._by_file[edit.file]
        first, last = bisect_left(edits, edit.at, key=_AT), bisect_right(edits, edit.at, key=_AT)
        before, after = edits[max(0, first - _NEIGHBOURS) : first], edits[last : last + _NEIGHBOURS]
        return (
            [each for each in before if each.path == edit.path and self.stands(each, edit.at)],
            [each for each in after if each.path == edit.path and each not in self.undone_at],
        )

    def is_set_aside(self, since: datetime, moment: datetime) -> bool:
        """Whether the work of an earlier time was in a stash at this moment, and came back."""
        count = bisect_right(self._popped, moment, key=_AT)
        stash = self._popped[count - 1] if count else None
        return stash is not None and stash.at > since and self.stands(stash, moment)

    def taken_back(self, start: datetime, end: datetime) -> list[Edit]:
        """The edits that stand at one moment, and no longer at a later one."""
        when = self.undone_at.__getitem__
        first, last = (bisect_right(self._undone, moment, key=when) for moment in (start, end))
        return [edit for edit in self._undone[first:last] if edit.at <= start]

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
            self._undone += undone
            return
        if words[:2] == ["git", "stash"] and edit.is_undoing:
            self._stashes.append(edit)
        self.edits.append(edit)
        self._by_file[edit.file].append(edit)

    def _undone_by(self, edit: Edit, words: list[str]) -> list[Edit]:
        if words[:2] == ["git", "stash"]:
            return [] if edit.is_undoing else self._pop()
        if not edit.path:
            return []
        if words[:1] in (["cp"], ["mv"]) and len(words) > 2:
            copied_at = self._copied_at.get(_last_part(words[-2]))
            files = (edit.file, "")  # a script may have changed it without naming it
            return [e for file in files if copied_at for e in self._standing(file, copied_at)]
        if edit.is_undoing or words[:1] == ["rm"]:
            own = self._uncommitted(edit, len(self.edits))
            is_made_here = own and own[0].change.new and not own[0].change.old
            return own if edit.is_undoing or is_made_here else []
        own = self._uncommitted(edit, _NEIGHBOURS)
        return [each for each in own if _is_inverse(each, edit)][-1:]

    def _pop(self) -> list[Edit]:
        popped, self._stashes = self._stashes[-1:], self._stashes[:-1]
        popped = [stash for stash in popped if stash not in self.undone_at]
        self._popped += popped
        return popped

    def _uncommitted(self, edit: Edit, most: int) -> list[Edit]:
        """The last edits of the same file that stand, since the last commit."""
        committed = bisect_right(self._commit_times, edit.at)
        since = self._commit_times[committed - 1] if committed else datetime.min
        named = self._standing(edit.file, since)[-most:]
        return [e for e in named if e.path.endswith(edit.path) or edit.path.endswith(e.path)]

    def _standing(self, file: str, since: datetime) -> list[Edit]:
        edits = self._by_file[file]
        first = max(bisect_left(edits, since, key=_AT), len(edits) - _MOST_UNDONE)
        return [edit for edit in edits[first:] if edit not in self.undone_at]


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
