import csv
import io
import subprocess
import sys
from datetime import datetime

import pytest

from gate_ledger import Ledger, __version__
from gate_ledger.demo.writer import Transcript

REJECTION = "Verdict: REQUEST CHANGES\n\n### Critical\n1. The total ignores tax in `cart.py:12`."


@pytest.fixture
def ledger(shared_ledger_of):
    shop = Transcript()
    shop.agent("Review the cart", REJECTION, subagent_type="code-reviewer")
    shop.agent("Review the login", "Verdict: APPROVED", subagent_type="code-reviewer")
    shop.agent("Review the menu", None, subagent_type="code-reviewer")
    shop.bash("./validate-links.sh", "ok")
    blog = Transcript("s2", cwd="/work/blog", start=datetime(2026, 4, 1, 23))
    blog.bash("pytest", "1 passed in 0.1s")
    return shared_ledger_of(shop, blog)


def test_update_needs_no_configuration(ledger, run):
    outcome = run("update")
    assert outcome.code == 0
    assert "code-reviewer" in outcome.out and "pytest" in outcome.out
    assert max(map(len, outcome.out.splitlines()[:-1])) <= 80  # the last line is a path


def test_only_decided_checks_enter_rates(ledger, run):
    decisions = run("stats", "--gate", "code-reviewer", "--format", "json").json["decisions"]
    assert [(row["decision"], row["count"], row["total"], row["rate"]) for row in decisions] == [
        ("APPROVED", 1, 2, 0.5),
        ("NEEDS_REVISION", 1, 2, 0.5),
        ("ESCALATE", 0, 2, 0.0),
        ("NO_VERDICT", 1, None, None),
    ]


def test_a_suggested_definition_can_be_pasted(ledger, run, tmp_path):
    assert "Perhaps gates too" in run("discover").out
    [candidate] = run("discover", "--format", "json").json["candidates"]
    (tmp_path / "own.toml").write_text(candidate["definition"])
    found = run("discover", "--config", tmp_path / "own.toml", "--format", "json").json
    assert "validate-links.sh" in [gate["gate"] for gate in found["gates"]]
    assert found["candidates"] == []


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ([], 4),
        (["--project", "blog"], 1),
        (["--project", "/work/shop/"], 3),
        (["--since", "2026-04-01"], 1),
        (["--until", "2026-04-01"], 4),
        (["--until", "2026-03-31"], 3),
        (["--decision", "needs_revision"], 1),
    ],
)
def test_checks_can_be_filtered(options, count, ledger, run):
    assert len(run("checks", *options, "--format", "json").json["checks"]) == count


def test_one_check_is_shown_in_full_by_the_start_of_its_id(ledger, run):
    check_id = ledger.sql(
        "select check_id from gate_checks where decision = 'NEEDS_REVISION'"
    ).item()
    shown = run("checks", check_id[:6]).out
    for part in ("Review the cart", "ignores tax", "NEEDS_REVISION (stated", "claude --resume s1"):
        assert part in shown


def test_sql_gives_rows_in_each_format(ledger, run):
    query = "select sum(1) as n, min(checked_at) as first, interval 1 day as span from gate_checks"
    row = {"n": 4, "first": "2026-03-02T09:00:01Z", "span": "1 day"}
    assert run("sql", query, "--format", "json").json == [row]
    written = csv.DictReader(io.StringIO(run("sql", query, "--format", "csv").out))
    assert list(written) == [row | {"n": "4"}]
    assert "| 4 | 2026-03-02 09:00:01 | 1 day |" in run("sql", query, "--format", "markdown").out
    assert run("sql", "select 1 as a, 2 as a", "--format", "json").json == [{"a": 1, "a_1": 2}]


def test_sql_alone_lists_the_public_views(ledger, run):
    assert "sessions session_id, project, started_at, ended_at" in run("sql").words


@pytest.mark.parametrize("query", ["drop view sessions", "copy sessions to 'out.csv'"])
def test_sql_cannot_write(query, ledger, run):
    outcome = run("sql", query)
    assert outcome.code == 1 and "read-only" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stats", "--gate", "pytst"], "pytest"),
        (["stats", "--project", "shp"], "shop"),
        (["stats", "--since", "1 March"], "2026-03-01"),
        (["stats", "--until", "0001-01-01T00:00+05:00"], "2026-03-01"),
        (["checks", "zzz"], "No check's id"),
        (["sql", "select nope from sessions"], "nope"),
        (["stats", "--ledger", "missing.duckdb"], "gate-ledger update"),
        (["stats", "--config", "missing.toml"], "missing.toml"),
        (["update", "--source-dir", "missing"], "--source-dir"),
    ],
)
def test_a_mistake_gets_one_message_with_the_fix(arguments, message, ledger, run):
    outcome = run(*arguments)
    assert (outcome.code, outcome.out) == (1, "")
    assert message in outcome.err


def test_wrong_usage_exits_with_2(run):
    assert run("stats", "--format", "xml").code == 2


def test_the_demo_has_its_own_ledger_and_says_that_it_is_synthetic(ledger, run):
    outcome = run("demo")
    assert "synthetic" in outcome.err
    assert "To change" in outcome.out
    assert Ledger().sql("from sessions").height == 2
    assert "holds real logs" in run("demo", "--ledger", ledger.path).err


def test_version(run):
    assert run("--version").out == f"gate-ledger {__version__}\n"


def test_help_imports_no_heavy_library():
    program = "from gate_ledger.cli.main import main; main(['--help'])"
    command = [sys.executable, "-X", "importtime", "-c", program]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"duckdb", "polars", "altair", "google.genai"}
