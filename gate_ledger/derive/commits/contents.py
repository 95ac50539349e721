"""What each commit took in: the session's edits, and any files that only git's words name."""

import re
from datetime import datetime

from msgspec import Struct

from gate_ledger.records.actions import Change
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.edits import CODE, Edit, EditKind, kind_of
from gate_ledger.work.history import History
from gate_ledger.work.steps import are_in_one_worktree, is_absolute, is_within

_FILES_CHANGED = pattern(r"^ ?(\d{1,6}) files? changed", " 2 files changed", re.M)
_MADE_OR_DELETED = pattern(
    r"^ (?:create|delete) mode \d{6} (.+?)\r?$", " create mode 100644 cart.py", re.M
)
_UNSEEN = (EditKind.UNNAMED, EditKind.POSSIBLE)
_MOST_WAITING = 1000  # edits that commits have passed over, and a later one may take


class Content(Struct):
    commit: Shipment
    edits: list[Edit]  # of every kind
    has_code: bool | None  # None if the log cannot tell
    root: str  # the folder of its checkout, as far as it is known
    replaced_at: datetime | None = None  # by an amendment

    @property
    def code(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.is_code]

    def is_near(self, path: str) -> bool:
        """Whether a file or a folder may be of the same checkout."""
        if not (is_absolute(path) and is_absolute(self.root)):
            return True
        is_related = is_within(path, self.root) or is_within(self.root, path)
        return is_related and are_in_one_worktree(path, self.commit.step.folder)


def contents_of(history: History) -> list[Content]:
    waiting: list[Edit] = []
    earlier: list[Content] = []
    since = datetime.min
    for commit in history.shipments.commits:
        waiting += history.versions.made(since, commit.at)
        waiting = [edit for edit in waiting if history.versions.stands(edit, commit.at)]
        folder = commit.step.folder
        is_at_home = is_within(folder, history.home) or not is_absolute(folder)
        content = Content(commit, [], None, history.home if is_at_home else folder)
        content.edits = [edit for edit in waiting if _takes(content, edit)]
        taken = set(content.edits)
        waiting = [edit for edit in waiting if edit not in taken][-_MOST_WAITING:]
        content.has_code = _has_code(content, history)
        if "--amend" in commit.step.argv:
            _amend(content, [each for each in earlier if each.is_near(folder)])
        earlier.append(content)
        since = commit.at
    return earlier


def _takes(content: Content, edit: Edit) -> bool:
    is_near = content.is_near(edit.path)
    # A file that is staged by name is in the commit, whatever other folder it seems to be of.
    return (is_near or edit.path in content.commit.staged) and content.commit.takes(edit.path)


def _has_code(content: Content, history: History) -> bool | None:
    commit = content.commit
    stages = [each.stage for each in history.shipments.attempts_by(commit.action)]
    output = commit.action.answer.text if stages.count(commit.stage) == 1 else ""
    picked = [path for path in commit.staged if re.search(r"[^/.]\.\w{1,8}$|/\.\w+$", path)]
    edited = {edit.file for edit in content.edits if edit.file}
    named = {*picked, *_MADE_OR_DELETED.findall(output)}
    unedited = {path for path in named if path.rpartition("/")[2] not in edited}
    if content.code or any(kind_of(Change(path), [content.root]) in CODE for path in unedited):
        return True
    counts = _FILES_CHANGED.findall(output)
    known = len(edited | {path.rpartition("/")[2] for path in unedited})
    if "--allow-empty" in commit.step.argv and not counts:
        return False
    if (commit.staged and picked == commit.staged) or (counts and int(counts[-1]) <= known):
        return False
    is_unsure = counts or not edited or any(edit.kind in _UNSEEN for edit in content.edits)
    return None if is_unsure else False


def _amend(content: Content, earlier: list[Content]) -> None:
    """An amendment holds what the commit that it replaces did, which may not be in the log."""
    if not earlier:
        content.has_code = content.has_code or None
        return
    replaced = earlier[-1]
    replaced.replaced_at = content.commit.at
    is_only_message = not content.edits and not content.commit.staged
    if replaced.has_code or is_only_message or content.has_code is False:
        content.has_code = replaced.has_code
    content.edits = [*replaced.edits, *content.edits]
