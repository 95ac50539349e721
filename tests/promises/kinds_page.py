"""Writes the kinds of remedy into the manual, from the docstrings of their files."""

from pathlib import Path

from gate_ledger.remedies.kinds import all_kinds, entry_of

PAGE = Path(__file__).parents[2] / "docs" / "remedies.md"
HEADING = "## The kinds\n"


def current():
    written = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    entries = (f"\n### `{name}`\n\n{entry_of(name).strip()}\n" for name in all_kinds())
    note = "\n<!-- `make docs` writes the rest from gate_ledger/remedies/kinds. -->\n"
    return written + HEADING + note + "".join(entries)
