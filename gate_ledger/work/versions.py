"""Which edits were taken back, so that the work at two moments can be compared."""

import re
from collections import defaultdict
from datetime import datetime
from itertools import islice
from posixpath import basename

from gate_ledger.text.patterns import compile_lazily
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.edits import Edit, EditKind
from gate_ledger.work.timeline import Timeline

_NEIGHBOURS = 50  # how many edits of one file are compared with another
_MOST_UNDONE = 500  # edits of one file, by one command
_KEEPS_ORIGINAL = compile_lazily(r"(?:g?sed|perl) (?:-\w+ )*-\w*i ?(\.\w+) ")
_SUBSTITUTION = compile_lazily(r"\bs([/|#])(.+?)\1(.*?)\1")


class Versions:
    """An edit stands from when it is made until it is taken back. What takes it back is no edit."""

    def __init__(self, edits: list[Edit], commits: Timeline[Shipment]) -> None:
        self.undone_at: dict[Edit, datetime] = {}
        self._commits = commits
        self._edits = Timeline[Edit]()
        self._by_file: dict[str, Timeline[Edit]] = defaultdict(Timeline)
        self._copied_at: dict[str, datetime] = {}
        self._stashes: list[Edit] = []  # those that are not yet popped
        self._popped = Timeline[Edit]()
        self._undone = Timeline[Edit](time=self.undone_at.__getitem__)
        for edit in edits:
            self._add(edit)

    def stands(self, edit: Edit, moment: datetime) -> bool:
        return edit.at <= moment and (edit not in self.undone_at or moment < self.undone_at[edit])

    def made(self, start: datetime, end: datetime, most: int | None = None) -> list[Edit]:
        """The edits after one moment that still stand at another."""
        edits = self._edits.after_until(start, end)
        return list(islice((edit for edit in edits if self.stands(edit, end)), most))

    def latest(self, moment: datetime, most: int) -> list[Edit]:
        """Those of the last edits before a moment that stand then."""
        return [edit for edit in self._edits.until(moment, most) if self.stands(edit, moment)]

    def beneath(self, edit: Edit) -> list[Edit]:
        """The nearest edits of the same file that it was made on."""
        before = self._by_file[edit.file].before(edit.at, _NEIGHBOURS)
        return [each for each in before if each.path == edit.path and self.stands(each, edit.at)]

    def on_top_of(self, edit: Edit) -> list[Edit]:
        """The next edits of the same file that were never taken back."""
        after = self._by_file[edit.file].after(edit.at, _NEIGHBOURS)
        return [each for each in after if each.path == edit.path and each not in self.undone_at]

    def is_set_aside(self, since: datetime, moment: datetime) -> bool:
        """Whether the work of an earlier time was in a stash at this moment, and came back."""
        last = self._popped.until(moment, 1)
        return any(stash.at > since and self.stands(stash, moment) for stash in last)

    def taken_back(self, start: datetime, end: datetime) -> list[Edit]:
        """The edits that stand at one moment, and no longer at a later one."""
        return [edit for edit in self._undone.after_until(start, end) if edit.at <= start]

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
        if edit.git_verb == "stash" and edit.is_undoing:
            self._stashes.append(edit)
        self._edits.append(edit)
        self._by_file[edit.file].append(edit)

    def _undone_by(self, edit: Edit, words: list[str]) -> list[Edit]:
        if edit.git_verb == "stash":
            return [] if edit.is_undoing else self._pop()
        if not edit.path:
            return []
        if words[:1] in (["cp"], ["mv"]) and len(words) > 2:
            copied_at = self._copied_at.get(basename(words[-2]))
            files = (edit.file, "")  # a script may have changed it without naming it
            return [e for file in files if copied_at for e in self._standing(file, copied_at)]
        if edit.is_undoing or words[:1] == ["rm"]:
            own = self._uncommitted(edit, _MOST_UNDONE)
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
        since = next((commit.at for commit in self._commits.until(edit.at, 1)), datetime.min)
        named = self._standing(edit.file, since)[-most:]
        return [e for e in named if e.path.endswith(edit.path) or edit.path.endswith(e.path)]

    def _standing(self, file: str, since: datetime) -> list[Edit]:
        edits = self._by_file[file][-_MOST_UNDONE:]
        return [edit for edit in edits if edit.at >= since and edit not in self.undone_at]


def _is_inverse(earlier: Edit, later: Edit) -> bool:
    if earlier.command and later.command:
        there, back = (_SUBSTITUTION.search(edit.command) for edit in (earlier, later))
        return bool(there and back and _plain(there[2], there[3]) == _plain(back[3], back[2]))
    is_swap = earlier.added == later.removed and earlier.removed == later.added
    return is_swap and bool(earlier.lines) and not later.change.is_whole_file


def _plain(*expressions: str) -> list[str]:
    return [re.sub(r"[\\^$]", "", expression) for expression in expressions]
