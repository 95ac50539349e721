"""The lines that an edit changed, where it was made by writing a whole file or by a command."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from gate_ledger.records.actions import Change
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit
from gate_ledger.work.scripts import replacements_by
from gate_ledger.work.versions import Versions

_SUBSTITUTES = pattern(
    r"(?<![a-z])s([/|#@])((?:\\.|[^\\])*?)\1((?:\\.|[^\\])*?)\1", "s/it/xit/", re.S
)
_INSERTS = pattern(
    r" (?:/(.+?)/|\d+) ?([ia])[\\ ]\s*(.+) \S+$", "sed -i /def test_tax/i @skip a.py", re.S
)
_DELETES = pattern(r" /(.+?)/(?:,\S+)?d ", "sed -i /assert tax/d a.py")


def spelled_out(edit: Edit, versions: Versions) -> list[Edit]:
    """The same edit, once for each replacement whose old and new text the log gives."""
    pairs = _replacements(edit, versions) if edit.path and not edit.change.old else []
    return [replace(edit, change=Change(edit.path, old, new)) for old, new in pairs] or [edit]


def _replacements(edit: Edit, versions: Versions) -> list[tuple[str, str]]:
    if edit.command.startswith(("sed ", "gsed ", "perl ")):
        return [_by_sed(edit.command)]
    if edit.command.startswith("python"):
        return replacements_by(edit)
    old = edit.change.is_whole_file and _last_text(versions.beneath(edit))
    return [(old, edit.change.new)] if old else []


def _by_sed(command: str) -> tuple[str, str]:
    if found := _SUBSTITUTES.search(command):
        old = _plain(found[2])
        return old, _plain(re.sub(r"(?<!\\)&|\\1", lambda _: old, found[3]))
    if found := _INSERTS.search(command):
        place, text = _plain(found[1] or ""), _plain(found[3])
        return place, f"{text}\n{place}" if found[2] == "i" else f"{place}\n{text}"
    found = _DELETES.search(command)
    return _plain(found[1]) if found else "", ""


def _plain(expression: str) -> str:
    return re.sub(r"^\^|\$$|\.\*|\\", "", expression.replace("\\n", "\n").replace("\\t", "\t"))


def _last_text(before: Sequence[Edit]) -> str:
    """Of a file that the session wrote whole, and changed since only in ways that it shows."""
    text = ""
    for change in (edit.change for edit in before):
        if change.is_whole_file:
            text = change.new
        else:
            is_known = change.old and change.old in text
            text = text.replace(change.old, change.new, 1) if is_known else ""
    return text
