"""A ledger or export made by a release opens, whole, in every later one.

Each folder of formats/ was written by the release that brought that format in, from a few
synthetic sessions, and never changes. Its model's label came from a scripted stand-in.
"""

import json
import lzma
from pathlib import Path

import polars as pl
import pytest

from gate_ledger import Ledger
from gate_ledger.store import opening

FORMATS = sorted((Path(__file__).parent / "formats").iterdir())


def opened(folder):
    Path("old.duckdb").write_bytes(lzma.decompress((folder / "ledger.duckdb.xz").read_bytes()))
    return Ledger("old.duckdb")


def merged(folder):
    ledger = Ledger("new.duckdb")
    ledger.merge([folder / "export"])
    return ledger


@pytest.mark.parametrize("restore", [opened, merged])
@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_it_opens_whole(folder, restore):
    ledger = restore(folder)
    for query, rows in json.loads((folder / "expected.json").read_bytes()).items():
        assert [list(row) for row in ledger.sql(query).rows()] == rows, query


@pytest.mark.parametrize("export", ["export", "export-no-text"])
@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_its_exports_are_read_in_place(folder, export, caplog):
    decisions = ["check_id", "decision"]
    written = pl.read_parquet(folder / export / "views" / "gate_checks")[decisions]
    read = Ledger(folder / export).checks().tables["checks"][decisions]
    lacks_commits = export == "export-no-text" and folder.name in ("1", "2")
    assert ("commits, and how their failed runs" in caplog.text) == lacks_commits
    assert sorted(read.rows()) == sorted(written.rows()) != []


def test_every_released_format_has_its_sample():
    numbers = [str(number) for number, _ in enumerate(opening.MIGRATIONS, start=1)]
    assert [folder.name for folder in FORMATS] == numbers
