"""No command meets what an earlier one left in DuckDB."""

import subprocess
import sys
from contextlib import suppress

import pytest

from gate_ledger.store import instances, opening

EVERYTHING = """
    select name, value from duckdb_settings()
    union all select 'database', database_name from duckdb_databases()
    union all select 'table', table_name from duckdb_tables()
    order by all
"""
SPILLING = "set memory_limit = '30MB'; create temp table large as from range(8_000_000)"


def seen(ledger):
    with opening.reading(ledger.path) as db:
        return db.rows(EVERYTHING)


def written(statement):
    def write(ledger):
        with opening.writing(ledger.path) as db:
            db.rows(statement)

    return write


@pytest.mark.parametrize(
    "command",
    [
        written("create temp table own (text varchar); begin; create table half (text varchar)"),
        written("attach ':memory:' as other"),
        written(SPILLING),
        lambda ledger: ledger.export("export"),
        lambda ledger: ledger.sql("set global TimeZone = 'Asia/Tokyo'; select 1"),
    ],
)
def test_the_next_opening_is_like_the_first(command, ledger_at):
    ledger = ledger_at()
    instances._idle.clear()
    first = seen(ledger)
    command(ledger)
    assert seen(ledger) == first


def test_another_process_can_write_after_each_opening(ledger_at):
    path = ledger_at().path
    other = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", path]
    for opened in (opening.reading, opening.writing):
        with opened(path) as db:
            db.row_count("calls")
        subprocess.run(other, check=True)
    with suppress(KeyError), opening.writing(path):
        raise KeyError
    subprocess.run(other, check=True)
