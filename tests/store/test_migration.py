"""A ledger of release 0.1.0 loses nothing, and gains what its logs still hold."""

import lzma
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from gate_ledger import Ledger
from tests.store.bytes import readable_bytes
from tests.store.first_release.history import PRIVATE_WORDS, SECRET, sessions

SAMPLE = Path(__file__).parent / "first_release"
JUDGMENTS = """
    select (select decision from gate_checks where decision_source = 'human'),
        (select outcome from runs where outcome_source = 'human')
"""
OF_GATEWAY = "from gate_checks where session_id = 'gateway'"
KILLED_HALFWAY = """
import os
from gate_ledger import Ledger
from gate_ledger.store import migrating
migrating.twins.drop_stored_twins = lambda db: os._exit(9)
Ledger().stats()
"""


def old_ledger():
    ledger = Ledger()
    ledger.path.parent.mkdir(parents=True)
    ledger.path.write_bytes(lzma.decompress((SAMPLE / "ledger.duckdb.xz").read_bytes()))
    return ledger


def old_export():
    with tarfile.open(SAMPLE / "export.tar.xz") as archive:
        archive.extractall(filter="data")
    Ledger().merge("export")
    return Ledger()


def write_logs(logs):
    for session in sessions():
        session.write(logs)


@pytest.mark.parametrize("restore", [old_ledger, old_export])
def test_it_opens_whole_without_its_logs_and_is_masked_again(restore):
    ledger = restore()
    assert ledger.sql(JUDGMENTS).rows() == [("APPROVED", "pass")]
    assert ledger.sql("select count(*) from tool_calls").item() == 4
    stored = readable_bytes(ledger.path)
    assert b"curl -u admin:[masked]" in stored
    assert SECRET.encode() not in stored


def test_a_kill_during_the_migration_loses_nothing():
    ledger = old_ledger()
    before = ledger.path.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY]).returncode == 9
    assert ledger.path.read_bytes() == before
    assert ledger.sql(JUDGMENTS).rows() == [("APPROVED", "pass")]


def test_reading_again_fills_in_and_nothing_doubles_or_comes_back(logs):
    ledger, fresh = old_ledger(), Ledger("fresh.duckdb")
    write_logs(logs)
    ledger.extract()
    fresh.extract()
    fresh.forget(session="private", yes=True)
    for table in ("calls", "results", "messages", "responses", "settings"):
        query = f"from _private.{table} order by all"
        assert ledger.sql(query).rows() == fresh.sql(query).rows()
    assert ledger.sql(JUDGMENTS).rows() == [("APPROVED", "pass")]
    assert PRIVATE_WORDS.encode() not in readable_bytes(ledger.path)


def test_a_label_follows_its_check_when_a_gateways_id_is_told_apart(logs):
    ledger = old_ledger()
    [(check_id, feedback)] = ledger.sql(f"select check_id, feedback {OF_GATEWAY}").rows()
    ledger.label(check_id, decision="NO_VERDICT")
    write_logs(logs)
    ledger.extract()
    labelled = ledger.sql(f"select feedback {OF_GATEWAY} and decision = 'NO_VERDICT'")
    assert labelled.rows() == [(feedback,)]


def test_merging_an_old_export_into_a_new_ledger_doubles_nothing(logs):
    write_logs(logs)
    Ledger().extract()
    counts = "select (select count(*) from tool_calls), (select count(*) from responses)"
    before = Ledger().sql(counts).rows()
    assert old_export().sql(counts).rows() == before


def test_an_export_may_be_replaced_after_its_gateway_rows_were_told_apart(logs):
    ledger = old_ledger()
    ledger.export("backup")
    write_logs(logs)
    ledger.extract()
    rows = dict(ledger.export("backup").tables["exported"]["table", "rows"].rows())
    assert rows["facts/calls"] == 5


def test_a_better_reader_goes_again_over_unchanged_and_skipped_logs(logs):
    write_logs(logs)
    Ledger().extract()
    assert Ledger().extract().tables["extracted"]["files_read"].item() == 0
    with closing(duckdb.connect(Ledger().path)) as connection:
        connection.execute("delete from _private.calls")
        connection.execute("update _private.cursors set reader = 1")
        connection.execute("update _private.cursors set skipped = 'odd' where path like '%shop.j%'")
    assert Ledger().extract().tables["extracted"]["new_calls"].item() == 6
