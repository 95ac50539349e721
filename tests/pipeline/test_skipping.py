"""`update` does only what the change calls for."""

import re
import subprocess
import sys

import pytest

from gate_ledger import Ledger
from gate_ledger.config import user_config_file
from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import derive
from gate_ledger.store import opening
from tests.steps import run_tests


@pytest.fixture
def log(logs, run):
    for session_id in ("s2", "s1"):
        log = Transcript(session_id)
        run_tests(log, True)
        log.write(logs)
    return log


def test_with_nothing_new_the_summary_is_repeated_without_working_it_out(log, run):
    first = run("update").out
    program = "from gate_ledger.cli.main import main; main(['update'])"
    command = [sys.executable, "-X", "importtime", "-c", program]
    again = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert again.stdout == first
    assert " polars\n" not in again.stderr and " duckdb\n" in again.stderr


def test_a_grown_log_a_label_and_a_definition_each_change_the_summary(log, logs, run):
    summaries = [run("update").out]
    run_tests(log, True)
    log.write(logs)
    summaries.append(run("update").out)
    Ledger().label(Ledger().checks().tables["checks"]["check_id"][0], not_a_gate=True)
    summaries.append(run("update").out)
    user_config_file().parent.mkdir(parents=True)
    user_config_file().write_text('[[gate]]\nname = "pytest"\nignore = true')
    summaries.append(run("update").out)
    counts = [re.search(r"(\d+|No) checks", summary)[1] for summary in summaries]
    assert counts == ["2", "3", "2", "No"]


def test_only_the_session_that_grew_is_derived_again(log, logs):
    Ledger().update()
    run_tests(log, False)
    log.write(logs)
    Ledger().extract()
    with opening.writing(Ledger().path) as db:
        assert derive.derive(db) == 1
