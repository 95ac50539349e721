"""Reads the changes in a patch of Codex's own format."""

import re

from gate_ledger.records.actions import Change
from gate_ledger.sources.codex.records import text_field
from gate_ledger.text.patterns import compile_lazily

BEGIN = "*** Begin Patch"

_FILE = compile_lazily(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.M)
_HUNK = compile_lazily(r"^@@.*\n?", re.M)
_ABSOLUTE = compile_lazily(r"[/\\]|[A-Za-z]:")


def changes_in(patch: str, folder: str | None) -> list[Change]:
    """One for each hunk. A patch that cannot be read changed some file, which has no name."""
    parts = _FILE.split(patch.partition("\n*** End Patch")[0])[1:]
    changes = []
    for verb, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = within(folder, path.strip())
        hunks = [hunk for hunk in _HUNK.split(body) if hunk] or [""]
        changes += [Change(path, _side(h, "-"), _side(h, "+"), verb == "Add") for h in hunks]
    return changes or [Change("")]


def _side(hunk: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.splitlines() if line.startswith((" ", sign)))


def within(folder: str | None, path: str) -> str:
    if not folder or _ABSOLUTE.match(path):
        return path
    return folder if path == "." else f"{folder}/{path.removeprefix('./')}"


def patch_of(changes: object) -> str:
    """The patch that made these changes, as the client lists them by path."""
    lines = [BEGIN]
    for path, change in changes.items() if isinstance(changes, dict) else ():
        verb = text_field(change, "type").capitalize()
        lines.append(f"*** {verb} File: {path}")
        if verb == "Add":
            lines += [f"+{line}" for line in text_field(change, "content").splitlines()]
        lines += text_field(change, "unified_diff").splitlines()
    return "\n".join([*lines, "*** End Patch"])
