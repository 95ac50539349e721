"""The views are described, and are all that the rest of the package sees of the tables."""

import re
from pathlib import Path

import pytest

import gate_ledger
from gate_ledger.records import vocabulary
from gate_ledger.store import opening, views

PACKAGE = Path(gate_ledger.__file__).parent
WORDS = {
    "gate_type": vocabulary.GateType,
    "judge": vocabulary.Judge,
    "decision": vocabulary.Decision,
    "decision_source": vocabulary.LabelSource,
    "error_class": vocabulary.ErrorClass,
    "follow_up": vocabulary.FollowUp,
    "severity": vocabulary.Severity,
    "arc_type": vocabulary.ArcType,
}


@pytest.fixture
def db(demo):
    with opening.reading(demo.path) as db:
        yield db


def test_only_the_store_names_the_private_schema():
    outside = [file for file in PACKAGE.rglob("*.py") if PACKAGE / "store" not in file.parents]
    assert outside
    assert [file for file in outside if re.search(rb"\b_private\b", file.read_bytes())] == []


def test_each_public_view_describes_its_columns_and_says_which_hold_no_text(db):
    public = "database_name = current_database() and schema_name = 'main'"
    assert all(db.column(f"select comment from duckdb_views() where {public}"))
    columns = db.rows(
        f"select table_name, column_name, comment from duckdb_columns() where {public}"
    )
    for view, column, comment in columns:
        assert comment, f"{view}.{column} has no description"
        for word in WORDS.get(column, ()):
            assert f"`{word}`" in comment, f"{view}.{column} does not name {word}"

    kept = views.columns_without_text(db)
    listed = {(view, column) for view, names in kept.items() for column in names}
    assert listed <= {(view, column) for view, column, _ in columns}
