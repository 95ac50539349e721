"""The calls that changed the work, and those that shipped it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from gate_ledger.facts import Call, Session
from gate_ledger.logs.answers import SHELL_TOOLS
from gate_ledger.logs.tools import EDIT_TOOLS
from gate_ledger.shell import split_commands

_SHELL_EDIT = re.compile(
    r"\b(?:sed|perl) -[a-zA-Z]{0,4}i|\bgit (?:apply|revert|restore|cherry-pick|mv|rm|checkout --)"
    r"|\b(?:cat|echo|printf)\b[^|;&\n]{0,200}?(?<![\d&>])>>? ?(?!/dev/|/tmp/)[\w./\"']"
    r"|--(?:fix|write)\b|\.write_text\(|\bopen\([^()]{1,200}, ?['\"]w"
)
_SHIPPING = {("git", "commit"): "commit", ("git", "push"): "push", ("gh", "pr", "merge"): "merge"}


class Edit(NamedTuple):
    at: datetime
    agent_id: str | None
    target: str  # a path, or the whole command that changed some file


class Edits:
    def __init__(self, session: Session) -> None:
        self._edits = [
            Edit(call.logged_at, call.agent_id, target.replace("\\", "/"))
            for call in session.calls
            if (target := _edited(call)) and _ran(call, session)
        ]
        self._times = [edit.at for edit in self._edits]

    def between(self, start: datetime, end: datetime = datetime.max) -> list[Edit]:
        return self._edits[bisect_left(self._times, start) : bisect_right(self._times, end)]


def shipments(session: Session) -> Iterator[tuple[Call, str]]:
    """Each command that committed, pushed or merged, with the furthest that it went."""
    for call in session.calls:
        if call.tool in SHELL_TOOLS and any(verb in call.input for verb in _SHIPPING.values()):
            commands = [c.argv for c in split_commands(call.argument("command"))]
            done = [
                action
                for start, action in _SHIPPING.items()
                if any(
                    tuple(argv[: len(start)]) == start and "--dry-run" not in argv
                    for argv in commands
                )
            ]
            if done and call.tool_use_id in session.results and _ran(call, session):
                yield call, done[-1]


def _edited(call: Call) -> str | None:
    if call.tool in EDIT_TOOLS:
        return call.argument("file_path", "notebook_path") or "?"
    if call.tool in SHELL_TOOLS and _SHELL_EDIT.search(command := call.argument("command")[:4000]):
        return command
    return None


def _ran(call: Call, session: Session) -> bool:
    result = session.results.get(call.tool_use_id)
    return not (result and result.is_error)
