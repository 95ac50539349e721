"""What a newcomer sees, and the mistakes that they make."""

import pytest

from gate_ledger import LedgerError
from gate_ledger.cli.main import GROUPS
from gate_ledger.demo.writer import Transcript

LONG_NAME = "technical-architecture-reviewer"


@pytest.fixture
def ledger(ledger_of):
    log = Transcript()
    log.agent("Review the cart", "Verdict: REQUEST CHANGES", subagent_type=LONG_NAME)
    log.agent("Review the cart again", "Verdict: APPROVED", subagent_type=LONG_NAME)
    log.bash("pytest", "1 passed in 0.1s")
    return ledger_of(log)


def test_help_shows_the_groups_in_order(run):
    lines = run("-h").out.splitlines()
    assert [line[:-1] for line in lines if line[:-1] in GROUPS] == list(GROUPS)


@pytest.mark.parametrize("command", ["", "compare", "label", "guard", "trial", "trial fork"])
def test_help_fits_80_columns_with_nothing_cut(command, run):
    shown = run(*command.split(), "--help").out
    assert max(map(len, shown.splitlines())) <= 80
    assert "<bool>" not in shown and "...\n" not in shown.partition("\n\n")[2]


def test_an_option_before_the_command_is_told_where_to_go(run):
    outcome = run("--ledger", "a.duckdb", "stats")
    assert outcome.code == 2 and "after the command" in outcome.err


def test_update_says_what_it_read(logs, run):
    log = Transcript()
    log.bash("pytest", "1 passed in 0.1s")
    log.write(logs)
    assert run("update").err == "Read 1 of 1 log file: 1 new tool call.\n"
    assert run("update").err.startswith("Nothing new")


def test_stats_says_what_its_total_is_made_of(ledger, run):
    assert "2 reviews, 1 test or lint run" in run("stats", "--all").out.splitlines()


def test_stats_cuts_no_name(ledger, run):
    shown = run("stats", "--all").out
    assert "…" not in shown and shown.count(LONG_NAME) == 4  # once in each table of gates
    assert max(map(len, shown.splitlines())) <= 80


def test_since_may_be_the_day_of_until_but_no_later(ledger):
    assert ledger.checks(since="2026-03-02T09:00", until="2026-03-02").tables["checks"].height == 3
    with pytest.raises(LedgerError, match="is after --until"):
        ledger.checks(since="2026-03-03", until="2026-03-02")


def test_a_model_with_no_backend_is_not_silently_ignored(ledger, run):
    assert "--model needs --llm" in run("classify", "--model", "any").err


@pytest.mark.parametrize(("name", "start"), [("a.md", "#"), ("a.html", "<")])
def test_a_report_is_in_the_format_of_its_name(name, start, ledger, run, tmp_path):
    run("report", "--output", tmp_path / name)
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


def test_label_prints_in_any_format(ledger, run):
    check_id = ledger.sql("select check_id from gate_checks where gate = 'pytest'").item()
    labelled = run("label", check_id, "--decision", "api_error", "--format", "json").json
    assert labelled["checks"][0]["decision"] == "API_ERROR"


def test_doctor_counts_empty_logs_without_listing_them(ledger, logs, run):
    for name in ("a.jsonl", "b.jsonl"):
        (logs / name).touch()
    ledger.extract()
    shown = run("doctor").out
    assert "2 empty files" in shown and "a.jsonl" not in shown


def test_sql_gives_every_type(ledger, run):
    values = {
        "union_value(a := 1)": "1",
        "[interval 1 day]": "[1 day]",
        "{'a': [interval 1 day]}": "{'a': [1 day]}",
        "(1::hugeint << 100)": str(2**100),
        "1::uhugeint": "1",
        "'a'::blob": "a",
        "'101'::bit": "101",
        "timetz '10:00:00+02'": "10:00:00+02",
        "time '10:00'": "10:00:00",
        "'a'::enum('a', 'b')": "a",
        "[1, 2]::int[2]": [1, 2],
        "[date '2026-03-01', null]": ["2026-03-01", None],
        "timestamptz '2026-03-01 10:00:00+02'": "2026-03-01T08:00:00+00:00",
    }
    query = f"select {', '.join(values)}"
    [row] = run("sql", query, "--format", "json").json
    assert list(row.values()) == list(values.values())
    assert '["2026-03-01", null]' in run("sql", query).out


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (";", "no query"),
        ("select 'infinity'::timestamp", "Cast it"),
        ("select '-infinity'::timestamptz", "Cast it"),
        ("select [{'a': date '20000-01-01'}]", "Cast it"),
        ("select map {1: 'infinity'::date}", "Cast it"),
    ],
)
def test_sql_that_cannot_be_shown_says_why(query, message, ledger, run):
    outcome = run("sql", query)
    assert outcome.code == 1 and message in outcome.err
