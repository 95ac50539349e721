"""The lists of code behind derived rows and behind the report match what really runs."""

import subprocess
import sys
from pathlib import Path

import pytest

import gate_ledger
from gate_ledger import Ledger
from gate_ledger.pipeline import derive
from gate_ledger.pipeline.code_files import files_in
from gate_ledger.report import freshness

PACKAGE = Path(gate_ledger.__file__).parent
# These are imported on the way, but only carry rows or serve other commands.
CARRYING = ["__init__.py", "config.py", "errors.py", "pipeline", "store"]
OTHER_COMMANDS = ["cli", "guard", "keeping", "labelling", "llm", "trials"]

WATCHING = """
import atexit, sys
from pathlib import Path

ledger, logs, record = map(Path, sys.argv[1:])
used = []
sys.addaudithook(lambda event, args: event == "open" and used.append(str(args[0])))

@atexit.register
def save():
    used.extend(m.__file__ for name, m in sys.modules.items() if name.startswith("gate_ledger"))
    record.write_text("\\n".join(used), encoding="utf-8")

from gate_ledger.pipeline import code_files, derive

code_files.checksum = lambda files: 0  # reads no file, and puts everything out of date
"""
DERIVE = """
with derive.current(ledger):
    pass
"""
UPDATE = """
from gate_ledger.cli.main import run

sys.argv = ["gate-ledger", "update", "--ledger", str(ledger), "--source-dir", str(logs)]
run()
"""


@pytest.fixture
def files_used_by(tmp_path):
    def run(script):
        ledger = Ledger.demo(tmp_path / "demo.duckdb")
        logs, record = tmp_path / "no-logs", tmp_path / "used.txt"
        logs.mkdir()
        command = [sys.executable, "-c", WATCHING + script, ledger.path, logs, record]
        subprocess.run(command, check=True, capture_output=True)
        used = map(Path, record.read_text(encoding="utf-8").splitlines())
        return {file for file in used if PACKAGE in file.parents and ".pyc" not in file.name}

    return run


def test_the_code_version_covers_what_deriving_uses_and_nothing_else(files_used_by):
    used, listed = files_used_by(DERIVE), set(files_in(derive._DERIVING))
    assert used - listed - set(files_in(CARRYING)) == set()
    # One is imported for PowerShell alone, and the other for the commands that a summary suggests.
    assert listed - used == {PACKAGE / "shell" / name for name in ("windows.py", "quoting.py")}


def test_the_stamp_of_the_report_covers_what_showing_uses_and_nothing_else(files_used_by):
    used, listed = files_used_by(UPDATE), set(files_in(freshness._SHOWING))
    # A change to the code that derives makes new rows, and so a new report.
    covered = listed | set(files_in(derive._DERIVING))
    reading_logs = ["sources"]
    assert used - covered - set(files_in([*CARRYING, *OTHER_COMMANDS, *reading_logs])) == set()
    assert listed - used == set()


@pytest.mark.parametrize("place", [*derive._DERIVING, *freshness._SHOWING])
def test_each_listed_place_exists(place):
    assert (PACKAGE / place.removeprefix("!")).exists()
