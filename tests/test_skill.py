"""The commands, tables and columns that the plugin's skill names exist, and give its answers."""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig

import pytest

from gate_ledger.demo.writer import Transcript
from tests.skill import RECIPES, SKILL, filled
from tests.steps import APPROVAL, REJECTION, review

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Needs a POSIX shell.")


def output_of(line, ledger):
    path = sysconfig.get_path("scripts") + os.pathsep + os.defpath
    environment = os.environ | {"PATH": path, "GATE_LEDGER_PATH": str(ledger.path)}
    ran = subprocess.run(line, shell=True, env=environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


@pytest.mark.parametrize("line", [line for line in RECIPES if "| grep" not in line])
def test_each_recipe_gives_rows(demo, line):
    answer = json.loads(output_of(filled(line, demo), demo))
    assert next(iter(answer.values())) if isinstance(answer, dict) else answer


def test_the_filtered_scorecard_has_each_gate_with_its_advice_and_reason(demo):
    said = "".join(output_of(line, demo) for line in RECIPES if "| grep" in line)
    values = [json.loads(value) for value in re.findall(r'": (".*"),', said)]
    rows = list(zip(values[::3], values[1::3], values[2::3], strict=True))

    assert rows == demo.stats().tables["scorecard"]["gate", "advice", "reason"].rows()[: len(rows)]
    assert {row[1] for row in rows} == {"drop", "fix", "keep", "not_enough_evidence"}


@pytest.mark.parametrize(
    ("reports", "is_open"), [([REJECTION], True), ([REJECTION, APPROVAL], False)]
)
def test_a_finding_is_listed_as_open_until_a_later_round_approves(ledger_of, reports, is_open):
    log = Transcript()
    for report in reports:
        review(log, report)
    ledger = ledger_of(log)
    repository = ledger.sql("select repository from sessions").item()
    (line,) = (line for line in RECIPES if "in_all" in line)

    assert bool(json.loads(output_of(line.replace("REPOSITORY", repository), ledger))) == is_open


def test_the_commands_in_its_prose_run(demo, run, logs):
    Transcript().write(logs)
    lines = re.findall(r"`gate-ledger ([^`]+)`", SKILL)
    assert lines
    for line in lines:
        own = [] if line.startswith("update") else ["--ledger", demo.path]
        assert run(*shlex.split(filled(line, demo)), *own).code == 0, line


def test_the_views_and_their_columns_exist(demo):
    rows = re.findall(r"(?m)^\| `(\w+)` \|.*\| (.*) \|$", SKILL)
    assert {view for view, _ in rows} == set(demo.sql()["view"])
    for view, columns in rows:
        demo.sql(f"select {columns.replace('`', '')} from {view} limit 1")


def test_the_tables_and_their_columns_exist(demo):
    tables = demo.stats().tables
    results = [tables, demo.checklist(llm="none").tables, demo.findings().tables]
    known = {f"{name}.{c}" for each in results for name in each for c in each[name].columns}
    named = set(re.findall(r"`(\w+\.\w+)`", SKILL))

    assert named and named <= known
    for rates in ("decisions", "fates", "misses"):
        assert {"count", "total", "rate", "low", "high"} <= set(tables[rates].columns)
