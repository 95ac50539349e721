"""The suite's own watch for faults that the product survives."""

import os
import subprocess
import sys
from pathlib import Path

TESTS = """
import subprocess, sys
import pytest
from gate_ledger.pipeline import deriving_job
from gate_ledger.demo.writer import Transcript

@pytest.fixture
def broken(ledger_of, monkeypatch):
    monkeypatch.setattr(deriving_job, "rows_of", lambda *given: 1 / 0)
    log = Transcript()
    log.bash("ls")
    return ledger_of(log)

def test_unasked(broken):
    assert broken.sql("from gate_checks").is_empty()

def test_in_another_process(broken):
    program = "from gate_ledger.cli.main import main; main(['update'])"
    setup = "from gate_ledger.pipeline import deriving_job; deriving_job.rows_of = None; "
    subprocess.run([sys.executable, "-c", setup + program], capture_output=True, check=True)

def test_asked(broken, survived):
    broken.checks()
    assert "ZeroDivisionError" in survived[0]
"""


def test_a_test_that_sets_a_session_aside_fails_unless_it_asks(survived):
    Path("test_inner.py").write_text(TESTS)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-q", "test_inner.py"],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert "3 passed, 2 errors" in done.stdout
    assert "ERROR test_inner.py::test_asked" not in done.stdout
