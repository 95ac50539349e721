"""What each commit took in: the session's edits, and any files that only git's words name."""

import re
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from gate_ledger.records.actions import Change
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.edits import Edit, EditKind, is_source, kind_of
from gate_ledger.work.shipments import Shipments
from gate_ledger.work.steps import are_in_one_worktree, is_absolute, is_within, joined
from gate_ledger.work.versions import Versions

_FILES_CHANGED = pattern(r"^(?:ok\W{1,3}| )?(\d{1,6}) files? changed", " 2 files changed", re.M)
_MADE_OR_DELETED = pattern(
    r"^ (?:create|delete) mode \d{6} (.+?)\r?$", " create mode 100644 cart.py", re.M
)
_FILE = pattern(r"[^/.]\.\w{1,8}$|/\.\w+$", "cart.py")
_MERGING = {"merge", "pull", "cherry-pick"}
_PATCHING = {*_MERGING, "apply", "am", "revert", "stash"}
_SAYS_FORMATTED = caseless(r"fmt|format(?:ting|ter)?\b|prettier|^style\b", "Fix formatting")
_MOST_WAITING = 1000  # edits that commits have passed over, and a later one may take


class Content(Struct, eq=False):
    commit: Shipment
    edits: list[Edit]  # of every kind
    has_code: bool | None  # None if the log cannot tell
    root: str  # the folder of its checkout, as far as it is known
    replaced_at: datetime | None = None  # by an amendment, or by the commit after a reset
    push: Shipment | None = None  # the first that carried it

    @property
    def code(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.is_code]

    @property
    def unseen(self) -> list[Edit]:
        """Changes of files that the log does not name. A move to other commits adds none."""
        return [
            edit
            for edit in self.edits
            if (edit.kind is EditKind.UNNAMED and edit.git_verb != "reset")
            or (edit.kind is EditKind.POSSIBLE and not edit.git_verb)
        ]

    @property
    def code_changed_at(self) -> datetime:
        """Patches and merges change code, as a rule. Other unseen changes often do not."""
        patches = (
            e for e in self.unseen if e.git_verb in _PATCHING or e.command.startswith("patch")
        )
        return max((edit.at for edit in (*self.code, *patches)), default=datetime.min)

    def is_near(self, path: str) -> bool:
        """Whether a file or a folder may be of the same checkout."""
        if not (is_absolute(path) and is_absolute(self.root)):
            return True
        is_related = is_within(path, self.root) or is_within(self.root, path)
        return is_related and are_in_one_worktree(path, self.commit.step.folder)


def contents_of(shipments: Shipments, versions: Versions, home: str) -> list[Content]:
    waiting: list[Edit] = []
    earlier: list[Content] = []
    since = datetime.min
    for commit in shipments.commits:
        waiting += versions.made(since, commit.at)
        waiting = [edit for edit in waiting if versions.stands(edit, commit.at)]
        folder = commit.step.folder
        is_at_home = is_within(folder, home) or not is_absolute(folder)
        content = Content(commit, [], None, home if is_at_home else folder)
        for reset in _standing(earlier, folder)[-commit.takes_back :] if commit.takes_back else ():
            reset.replaced_at = commit.at
            waiting = sorted([*reset.edits, *waiting], key=lambda edit: edit.at)
        content.edits = [edit for edit in waiting if _takes(content, edit)]
        taken = set(content.edits)
        waiting = [edit for edit in waiting if edit not in taken][-_MOST_WAITING:]
        content.has_code = _has_code(content, shipments)
        if commit.is_amendment:
            _amend(content, _standing(earlier, folder))
        earlier.append(content)
        since = commit.at
    for content in earlier:
        later = shipments.pushes.after_until(content.commit.at, content.replaced_at or datetime.max)
        content.push = next((push for push in later if _carries(push, content)), None)
    return earlier


def _carries(push: Shipment, content: Content) -> bool:
    commit = content.commit
    if push.branch and commit.branch:
        is_same_line = push.action is commit.action
        return is_same_line or (push.branch == commit.branch and content.is_near(push.step.folder))
    return push.action.agent_id == commit.action.agent_id and content.is_near(push.step.folder)


def _standing(contents: list[Content], folder: str) -> list[Content]:
    return [each for each in contents if each.is_near(folder) and not each.replaced_at]


def _takes(content: Content, edit: Edit) -> bool:
    is_near = content.is_near(edit.path)
    # A file that is staged by name is in the commit, whatever other folder it seems to be of.
    return (is_near or edit.path in content.commit.staged) and content.commit.takes(edit.path)


def _has_code(content: Content, shipments: Shipments) -> bool | None:
    if content.code:
        return True
    if _is_only_formatted(content):
        return False
    commit = content.commit
    stages = [each.stage for each in shipments.attempts_by(commit.action)]
    output = commit.action.answer.text if stages.count(commit.stage) == 1 else ""
    picked = list(filter(_FILE.search, commit.staged))
    named = {*picked, *_MADE_OR_DELETED.findall(output)}
    if _holds_code(named, content):
        return True
    if any(edit.git_verb in _MERGING for edit in content.unseen):
        return None
    if commit.staged and picked == commit.staged:
        return False
    if counts := _FILES_CHANGED.findall(output):
        edited = {edit.path for edit in content.edits if edit.path}
        count, known = int(counts[-1]), len(edited) + len(_unedited(named, content))
        return False if count <= known else _is_code_listed(content, count)
    if listed := [path for path in commit.listed if commit.takes(joined(content.root, path))]:
        return None if _holds_code(listed, content) else False
    is_seen = any(edit.path for edit in content.edits) and not content.unseen
    return False if is_seen or "--allow-empty" in commit.step.argv else None


def _is_code_listed(content: Content, count: int) -> bool | None:
    """`git status` names all that a commit may hold, and perhaps more."""
    listed = set(content.commit.listed)
    has_code = _holds_code(listed, content)
    return has_code if count == len(listed) or (count < len(listed) and not has_code) else None


def _unedited(paths: Iterable[str], content: Content) -> list[str]:
    """Git names files from other folders than the log does, so only their names are compared."""
    by_name = {path.rpartition("/")[2]: path for path in paths}
    edited = {edit.file for edit in content.edits}
    return [path for name, path in by_name.items() if name not in edited]


def _holds_code(paths: Iterable[str], content: Content) -> bool:
    sources = filter(is_source, _unedited(paths, content))
    kinds = (kind_of(Change(path), [content.root]) for path in sources)
    return any(kind is not EditKind.SETTINGS for kind in kinds)  # committed, it is no scratch file


def _is_only_formatted(content: Content) -> bool:
    is_formatted = any(edit.kind is EditKind.FORMAT for edit in content.edits)
    is_said = _SAYS_FORMATTED.search(content.commit.subject or "")
    return bool(is_formatted and is_said) and not content.unseen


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
