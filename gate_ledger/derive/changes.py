"""The actions that changed the work, and those that undid it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

from msgspec import Struct

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names

# Each opens with a literal, which `re` finds far faster than one of several alternatives.
_SHELL_EDITS = [
    re.compile(r" -(?:(?<=sed -)|(?<=perl -))[a-zA-Z]{0,4}i"),
    re.compile(r"git (?:apply|revert|restore|cherry-pick|mv|rm|checkout --)"),
    re.compile(r" >>? ?(?!/dev/|/tmp/|\d)[\w./\"'-]{1,200}\.[a-z]{1,4}\b(?<!\.log)(?<!\.out)"),
    re.compile(r"--(?:fix|write)\b"),
    re.compile(r"\.write(?:_text)?\("),
]
_PLAN = pattern(r"(?:plan|spec|design).{0,200}\.md\b", "docs/plans/refunds.md", re.I)
ANY_PLAN = "any plan"
_UNDOING = ("restore", "revert", "reset", "checkout", "stash")
_LOOKING_PROGRAMS = {"cd", "ls", "cat", "head", "tail", "grep", "rg", "echo", "sleep", "pwd", "wc"}
_LOOKING_GIT = {"status", "diff", "log", "show", "add", "commit", "push"}


class Edit(Struct, frozen=True, dict=True):
    at: datetime
    agent_id: str | None
    target: str  # a path, or the whole command that changed some file

    @cached_property
    def names(self) -> set[str]:
        return file_names(self.target)


class Edits:
    def __init__(self, actions: Iterable[Action]) -> None:
        self._edits = [
            Edit(action.started_at, action.agent_id, target.replace("\\", "/"))
            for action in actions
            if not action.has_failed
            for target in _edited(action)
        ]

    def first(self, start: datetime, end: datetime = datetime.max) -> Edit | None:
        """The first edit in a period."""
        return _first(self._edits, start, end)

    def between(self, start: datetime, end: datetime) -> list[Edit]:
        first, last = (bisect_left(self._edits, t, key=lambda edit: edit.at) for t in (start, end))
        return self._edits[first:last]

    def first_of(self, names: Iterable[str], start: datetime) -> Edit | None:
        """The first edit since then of a file with one of these names, or of ANY_PLAN."""
        firsts = (_first(self._by_name.get(name, []), start, datetime.max) for name in names)
        return min(filter(None, firsts), key=lambda edit: edit.at, default=None)

    @cached_property
    def _by_name(self) -> dict[str, list[Edit]]:
        by_name = defaultdict(list)
        for edit in self._edits:
            for name in edit.names | ({ANY_PLAN} if _PLAN.search(edit.target) else set()):
                by_name[name].append(edit)
        return by_name


def _first(edits: list[Edit], start: datetime, end: datetime) -> Edit | None:
    position = bisect_left(edits, start, key=lambda edit: edit.at)
    return edits[position] if position < len(edits) and edits[position].at <= end else None


def only_looks(action: Action) -> bool:
    """Whether it left the work as it was. To commit or push it is not to change it."""
    if action.kind is not ActionKind.SHELL:
        return action.kind is ActionKind.READ
    return all(
        program in _LOOKING_PROGRAMS or (program == "git" and _LOOKING_GIT.issuperset(rest[:1]))
        for (program, *rest), *_ in split_commands(action.command, action.shell)
    )


def rollbacks(actions: Iterable[Action]) -> int:
    """How many actions undid work with git."""
    return sum(
        any(_undoes(command.argv) for command in split_commands(action.command, action.shell))
        for action in actions
        if "git" in action.command
        and any(verb in action.command for verb in _UNDOING)
        and not action.has_failed
    )


def _undoes(argv: list[str]) -> bool:
    match argv:
        case ["git", "restore", *rest]:
            return bool({"--worktree", "-W"} & {*rest}) or not {"--staged", "-S"} & {*rest}
        case ["git", "revert", *rest]:
            return not {"--abort", "--continue", "--quit", "--skip"} & {*rest}
        case ["git", "reset", *rest]:
            return "--hard" in rest
        case ["git", "checkout", *rest]:
            return "--" in rest or rest == ["."]
        case ["git", "stash", *rest]:
            return not rest or rest[0] in ("push", "save") or rest[0].startswith("-")
    return False


def _edited(action: Action) -> list[str]:
    """The paths that it changed, or else its command if that changed some file."""
    if action.kind is ActionKind.EDIT:
        return [path or "?" for path in action.paths]
    command = action.command[:4000]
    return [command] if command and any(edit.search(command) for edit in _SHELL_EDITS) else []
