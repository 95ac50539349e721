"""A ledger may be the only copy of its data."""

import hashlib
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import duckdb
import psutil
import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import derive
from gate_ledger.store import opening, queries
from tests.steps import REJECTION, review, run_tests

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals, limits or modes")

# Small batches make many transactions. The process signals itself before its Nth statement.
PROGRAM = """
import os, sys
from gate_ledger.cli.main import main
from gate_ledger.pipeline import extract
from gate_ledger.store import database, deriving
extract._JOB_BYTES = deriving._BATCH_BYTES = 1
extract._JOBS_A_LOAD = 2
marker, left, number = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rows = database.Database.rows
def counted(self, query, *parameters):
    global left
    left -= marker in query
    if marker in query and left == 0:
        os.kill(os.getpid(), number)
    return rows(self, query, *parameters)
database.Database.rows = counted
main(["update"])
"""


@pytest.fixture
def written(logs):
    for number in range(4):
        log = Transcript(f"s{number}")
        review(log, REJECTION)
        run_tests(log, True)
        log.write(logs)


@pytest.fixture
def clean(written, tmp_path):
    """The views after one undisturbed run."""
    ledger = Ledger(tmp_path / "clean.duckdb")
    ledger.extract()
    return views(ledger)


def views(ledger):
    with derive.current(ledger.path) as db:
        names = queries.public_columns(db)["view"].unique()
        return {name: db.rows(f"from {name} order by all") for name in names}


def fingerprint(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@posix
@pytest.mark.parametrize(
    ("marker", "nth", "how"),
    [
        ("create or replace table", 2, "SIGKILL"),  # among the first tables
        ("insert into _private.results", 2, "SIGKILL"),  # between calls and their results
        ("insert into _private.cursors", 1, "SIGKILL"),  # between facts and their cursors
        ("insert into _private.findings", 2, "SIGKILL"),  # halfway through deriving
        ("insert into _private.results", 2, "SIGINT"),
        ("insert into _private.findings", 2, "SIGINT"),
    ],
)
def test_the_next_run_completes_one_that_was_stopped(marker, nth, how, clean):
    command = [sys.executable, "-c", PROGRAM, marker, str(nth), str(getattr(signal, how).value)]
    # The pipe closes only when every worker has ended too.
    stopped = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert stopped.returncode in (-signal.SIGKILL, 130) and "Traceback" not in stopped.stderr
    ledger = Ledger()
    assert ledger.sql("from gate_checks anti join tool_calls using (tool_use_id)").is_empty()
    ledger.update()
    assert views(ledger) == clean
    assert not list(ledger.path.parent.glob("*.scratch"))


@posix
def test_ctrl_c_in_the_middle_of_a_query_gives_no_traceback(written):
    Ledger().update()
    program = """
import os, signal, threading
from gate_ledger.cli.main import main
from gate_ledger.store import queries
def endless(db, query):
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    while True:  # DuckDB does not always stop a query, so each one is short
        db.rows("select sum(hash(range)) from range(100_000_000)")
queries.run_query = endless
main(["sql", "select 1"])"""
    stopped = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (stopped.returncode, stopped.stderr.strip()) == (130, b"")


@posix
@pytest.mark.parametrize(("room", "exit_code"), [(1_000, 1), (100_000, 1), (700_000, 0)])
def test_the_next_run_completes_one_that_ran_out_of_room(room, exit_code, clean):
    """With the most room, only the checkpoint fails, and the write-ahead log keeps the rows."""
    program = f"""
import resource
from gate_ledger.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
main(["update"])"""
    full = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True)
    assert full.returncode == exit_code and "Traceback" not in full.stderr
    Ledger().update()
    assert views(Ledger()) == clean


@contextmanager
def held(path, opener):
    program = "import sys, duckdb, pathlib\nfrom gate_ledger.store.opening import writing\n"
    program += f"with {opener}(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    pipe = subprocess.PIPE
    with psutil.Popen([sys.executable, "-c", program, path], stdin=pipe, stdout=pipe) as holder:
        holder.stdout.readline()
        yield holder
        holder.kill()


@pytest.mark.parametrize("opener", ["writing", "duckdb.connect"])
@pytest.mark.parametrize("command", ["update", "stats"])
def test_a_second_command_says_who_holds_the_ledger(command, opener, written, run, monkeypatch):
    run("extract")
    monkeypatch.setattr(opening, "WAIT_SECONDS", 0.2)
    with held(Ledger().path, opener) as holder:
        outcome = run(command)
    assert outcome.code == 1 and f"PID {holder.pid}" in outcome.err


def test_a_second_command_waits_for_the_first(clean, monkeypatch):
    Ledger().extract()
    with held(Ledger().path, "writing") as holder:
        pause = time.sleep
        monkeypatch.setattr(opening.time, "sleep", lambda s: holder.terminate() or pause(s))
        Ledger().update()
    assert views(Ledger()) == clean


def with_migration(monkeypatch, folder, sql):
    (folder / "next.sql").write_text(sql)
    monkeypatch.setattr(opening, "MIGRATIONS", [*opening.MIGRATIONS, folder / "next.sql"])


def test_an_older_ledger_is_migrated_even_by_a_question(clean, monkeypatch, tmp_path):
    Ledger().update()
    with_migration(monkeypatch, tmp_path, "create table _private.later as select 7 as n")
    assert Ledger().sql("from _private.later").item() == 7
    assert views(Ledger()) == clean


def test_a_failed_migration_leaves_the_ledger_as_it_was(clean, monkeypatch, tmp_path):
    Ledger().update()
    with monkeypatch.context() as patch:
        with_migration(patch, tmp_path, "delete from _private.calls; select error('broken')")
        with pytest.raises(LedgerError, match="broken"):
            Ledger().update()
    assert views(Ledger()) == clean


def test_a_newer_ledger_is_refused_untouched(written, run):
    Ledger().extract()
    with closing(duckdb.connect(Ledger().path)) as connection:
        connection.execute("update _private.format set version = 99")
    before = fingerprint(Ledger().path)
    for command in ("update", "stats"):
        assert "Upgrade gate-ledger" in run(command).err
    assert fingerprint(Ledger().path) == before


@pytest.mark.parametrize("is_database", [False, True])
def test_a_file_that_is_no_ledger_is_refused_untouched(is_database, written, run, tmp_path):
    path = tmp_path / "other.db"
    if is_database:
        duckdb.connect(path).close()
    else:
        path.write_text("a,b\n1,2\n")
    before = fingerprint(path)
    assert "is not a gate-ledger ledger" in run("update", "--ledger", path).err
    assert fingerprint(path) == before


@posix
def test_the_ledger_is_its_owners_alone(written):
    Ledger().extract()
    assert Ledger().path.stat().st_mode & 0o777 == 0o600


def test_the_storage_version_is_pinned_and_no_extension_is_fetched(written):
    Ledger().extract()
    query = """
        select tags['storage_version'], current_setting('autoinstall_known_extensions')
        from duckdb_databases() where database_name = current_database()
    """
    assert Ledger().sql(query).rows() == [("v1.4.0+", False)]
