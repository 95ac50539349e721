import errno
import os
from pathlib import Path

import duckdb
import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import derive, deriving_job
from gate_ledger.store import deriving
from tests.steps import APPROVAL, REJECTION, review, run_tests

pytestmark = pytest.mark.usefixtures("survived")

SESSIONS = ["a", "bad", "c", "d"]


def session(session_id):
    log = Transcript(session_id)
    review(log, REJECTION)
    run_tests(log, True)
    return log


@pytest.fixture(autouse=True)
def ledger(ledger_of):
    return ledger_of(*map(session, SESSIONS))


def derived():
    return Ledger().sql("select distinct session_id from gate_checks order by 1")[:, 0].to_list()


def break_a_rule(patch, error=None):
    rows_of = deriving_job.rows_of

    def failing(session, *others):
        yield from rows_of(session, *others)
        if session.session_id == "bad":
            raise error or ValueError("no such round")

    patch.setattr(deriving_job, "rows_of", failing)


def break_handing_out(patch, error):
    spool_inputs = deriving.spool_inputs

    def failing(db, session_ids):
        if "bad" in session_ids:
            raise error
        return spool_inputs(db, session_ids)

    patch.setattr(deriving, "spool_inputs", failing)


def break_loading(patch):
    load_derived = deriving.load_derived

    def failing(db, folder):
        load_derived(db, folder)
        db.rows("select session_id::int from _private.checks where session_id = 'bad'")

    patch.setattr(deriving, "load_derived", failing)


def end_worker(job):
    if "bad" in job.session_ids:
        os._exit(1)
    return deriving_job.derive_sessions(job)


def kill_a_worker(patch):
    patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    patch.setattr(deriving, "_BATCH_BYTES", 1)
    patch.setattr(deriving_job, "derive_sessions", end_worker)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (break_a_rule, "ValueError: no such round"),
        (
            lambda patch: break_handing_out(patch, duckdb.OutOfMemoryException("full")),
            "OutOfMemory",
        ),
        (break_loading, "ConversionException"),
        (kill_a_worker, "A worker process ended early"),
    ],
)
def test_a_session_that_cannot_be_derived_is_named_and_the_rest_work(
    fault, cause, monkeypatch, run
):
    fault(monkeypatch)
    first, again, doctor = run("update"), run("update"), run("doctor")
    assert (first.code, again.code, doctor.code) == (0, 0, 1)
    assert "Nothing new in the logs" in again.err
    for text in (first.err, again.err, doctor.words):
        assert "Session bad is set aside" in text and cause in text
    assert derived() == ["a", "c", "d"]


def test_it_can_be_exported_and_forgotten(monkeypatch, run, tmp_path):
    with monkeypatch.context() as patch:
        break_a_rule(patch)
        assert run("export", tmp_path / "backup").code == 0
        assert run("forget", "--session", "bad", "--yes").code == 0
        assert run("doctor").code == 0
    restored = Ledger(tmp_path / "restored.duckdb")
    restored.merge(tmp_path / "backup")
    assert restored.sql("from gate_checks where session_id = 'bad'").height == 2


@pytest.mark.parametrize("change", ["facts", "code"])
def test_it_is_tried_again_only_after_a_change(change, monkeypatch, logs, run):
    with monkeypatch.context() as patch:
        break_a_rule(patch)
        run("update")
    assert "set aside" in run("update").err
    if change == "code":
        monkeypatch.setattr(derive, "code_version", lambda: 1)
    else:
        grown = session("bad")
        review(grown, APPROVAL)
        grown.write(logs)
    assert "set aside" not in run("update").err
    assert derived() == SESSIONS


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (break_a_rule, OSError(errno.ENOSPC, "No space left on device")),
        (break_a_rule, KeyboardInterrupt()),
        (break_handing_out, duckdb.IOException("No space left on device")),
        (break_handing_out, duckdb.OutOfMemoryException("see 'max_temp_directory_size'")),
        (break_handing_out, RuntimeError("Query interrupted")),
    ],
)
def test_a_full_disk_or_ctrl_c_sets_nothing_aside(fault, error, monkeypatch, ledger):
    with monkeypatch.context() as patch, pytest.raises((LedgerError, KeyboardInterrupt)):
        fault(patch, error)
        ledger.stats()
    assert derived() == SESSIONS
