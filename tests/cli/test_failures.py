"""Errors that nobody foresaw, and those that only Windows gives."""

import errno
import os
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.errors import is_closed_pipe
from gate_ledger.render.keyboard import can_ask
from gate_ledger.store import opening


@pytest.mark.parametrize("kind", [ValueError, pl.exceptions.PanicException])
def test_an_unforeseen_error_gets_one_line_and_its_traceback_on_request(kind, run, monkeypatch):
    def fail(*arguments, **options):
        raise kind("math domain error\nand more")

    monkeypatch.setattr(Ledger, "stats", fail)
    outcome = run("stats")
    [line] = outcome.err.splitlines()
    assert outcome.code == 1
    assert "math domain error" in line and "kept" in line and "GATE_LEDGER_TRACEBACK=1" in line

    monkeypatch.setenv("GATE_LEDGER_TRACEBACK", "1")
    outcome = run("stats")
    assert outcome.code == 1 and "in fail" in outcome.err


def test_on_windows_a_closed_pipe_is_told_from_a_bad_path(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))
    assert not is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "what?.html"))


def test_on_windows_nul_is_nobody_to_ask(monkeypatch):
    with Path(os.devnull).open() as nul:
        nul.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", nul)
        monkeypatch.setattr(sys, "platform", "win32")
        assert not can_ask()


def test_letter_case_does_not_split_a_project_of_windows(ledger_of):
    folders = [r"C:\Code\Shop", r"c:\code\shop", "/srv/Shop", "/srv/shop"]
    logs = [Transcript(f"s{number}", cwd=folder) for number, folder in enumerate(folders)]
    for log in logs:
        log.prompt("Fix the cart")
    ledger = ledger_of(*logs)
    for name, wanted in {r"C:\CODE\shop": ["s0", "s1"], "shop": ["s0", "s1", "s3"]}.items():
        assert sorted(ledger.forget(project=name).tables["sessions"]["session_id"]) == wanted


def refuse_once(monkeypatch, owner, name, error, start=""):
    """As Windows does while another program has the file open."""
    original = getattr(owner, name)

    def refuse(self, argument):
        if not str(argument).startswith(start):
            return original(self, argument)
        monkeypatch.setattr(owner, name, original)
        raise error

    monkeypatch.setattr(owner, name, refuse)
    monkeypatch.setattr(opening, "sys", type("Windows", (), {"platform": "win32"}))


def test_on_windows_a_busy_ledger_is_waited_for_in_any_language(tmp_path, monkeypatch):
    path = tmp_path / "ledger.duckdb"
    refuse_once(monkeypatch, Path, "replace", PermissionError(errno.EACCES, "Zugriff verweigert"))
    with opening.writing(path):
        pass
    busy = duckdb.IOException(f'Cannot open file "{path}": Der Prozess kann nicht zugreifen.')
    refuse_once(monkeypatch, duckdb.DuckDBPyConnection, "execute", busy, start="attach")
    with opening.reading(path) as db:
        assert db.row_count("settings") == 0
