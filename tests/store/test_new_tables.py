"""A derived table needs only its row and its line in `tables`, and older exports may lack it."""

import json
import shutil
from datetime import datetime

import pytest
from msgspec import Struct

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.records.tables import JoinKey, Mark, Name, Private
from gate_ledger.records.vocabulary import Fate
from gate_ledger.store.database import columns_of, marks_of


class Row(Struct):
    row_id: str
    made_at: datetime | None
    fate: Fate | None
    kind: Name[str]
    words: str | None
    files: list[str]
    line: Private[int] | None
    pull_request: JoinKey[int | None]


def test_a_row_gives_each_column_its_type_and_text_is_private_unless_marked():
    marks = marks_of(Row)
    assert {name: (kind, marks[name]) for name, kind in columns_of(Row).items()} == {
        "row_id": ("varchar", Mark.NAME),
        "made_at": ("timestamp", Mark.NAME),
        "fate": ("varchar", Mark.NAME),
        "kind": ("varchar", Mark.NAME),
        "words": ("varchar", Mark.PRIVATE),
        "files": ("varchar[]", Mark.PRIVATE),
        "line": ("bigint", Mark.PRIVATE),
        "pull_request": ("bigint", Mark.KEY),
    }


@pytest.mark.parametrize(
    ("no_text", "is_older", "counts"),
    [(True, True, (2, 1)), (False, True, (2, 2)), (True, False, (1, 1))],
    ids=["has no rows", "is derived again", "is damaged if its files are there"],
)
def test_an_export_that_lists_no_such_table(no_text, is_older, counts, tmp_path):
    for name in ("old", "new"):
        log = Transcript(name)
        log.prompt("Mend the cart.")
        log.bash("pytest", "4 passed in 0.2s")
        log.write(tmp_path / name)
        ledger = Ledger(tmp_path / f"{name}.duckdb")
        ledger.extract(tmp_path / name)
        ledger.export(tmp_path / "team" / name, no_text=no_text)
    manifest = tmp_path / "team" / "old" / "manifest.json"
    written = json.loads(manifest.read_text())
    del written["tables"]["internal/arcs"]
    manifest.write_text(json.dumps(written))
    if is_older:
        shutil.rmtree(manifest.parent / "internal" / "arcs")

    query = "select (select count(*) from gate_checks), (select count(*) from arcs)"
    assert Ledger(tmp_path / "team").sql(query).rows() == [counts]
