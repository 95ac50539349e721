"""The lines that an edit changed, where it was made by writing a whole file or by `sed`."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from gate_ledger.records.actions import Change
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit

_SUBSTITUTES = pattern(
    r"(?<![a-z])s([/|#@])((?:\\.|[^\\])*?)\1((?:\\.|[^\\])*?)\1", "s/it/xit/", re.S
)
_INSERTS = pattern(
    r" (?:/(.+?)/|\d+) ?([ia])[\\ ]\s*(.+) \S+$", "sed -i /def test_tax/i @skip a.py", re.S
)
_DELETES = pattern(r" /(.+?)/(?:,\S+)?d ", "sed -i /assert tax/d a.py")


def spelled_out(edit: Edit, before: Sequence[Edit]) -> Edit:
    """The same edit, with its old and its new text as far as the log gives them."""
    if edit.change.old or not edit.path:
        return edit
    if edit.command.startswith(("sed ", "gsed ", "perl ")):
        old, new = _by_sed(edit.command)
        return replace(edit, change=Change(edit.path, old, new))
    if edit.change.is_whole_file and (old := _last_text(edit.path, before)):
        return replace(edit, change=Change(edit.path, old, edit.change.new))
    return edit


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


def _last_text(path: str, before: Sequence[Edit]) -> str:
    """Of a file that the session wrote whole, and changed since only in ways that it shows."""
    text = ""
    for change in (edit.change for edit in before if edit.path == path):
        if change.is_whole_file:
            text = change.new
        else:
            is_known = change.old and change.old in text
            text = text.replace(change.old, change.new, 1) if is_known else ""
    return text
