import contextlib
from datetime import datetime

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, FAULTS, REJECTION, ask, review, run_tests


def rejection(error_class):
    return f"Verdict: REQUEST CHANGES\n\n1. [HIGH] {FAULTS[error_class]}"


def tallies(table):
    """Count and total, by the grouping columns."""
    end = table.columns.index("total") + 1
    return {row[: end - 2]: row[end - 2 : end] for row in table.rows() if row[end - 2]}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    log = Transcript()
    run_tests(log, True)
    for report in (rejection("OMISSION"), rejection("OMISSION"), rejection("SYSTEMATIC"), APPROVAL):
        reviewer = log.subagent(review(log, report))
        reviewer.model = "claude-opus-4-6"
        reviewer.say(report)
        log.edit("cart.py")
    other = Transcript("s2")
    other.call("mcp__reviewer__review_plan", {}, "timed out", is_error=True)
    ask(other, "review_plan", "APPROVED")
    folder = tmp_path_factory.mktemp("profiles")
    (folder / "empty.toml").touch()
    with contextlib.chdir(folder):
        ledger = Ledger("ledger.duckdb", config="empty.toml")
    ledger.extract([log.write(folder).parent, other.write(folder)])
    return ledger.error_analysis().tables


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("errors", {("OMISSION",): (2, 3), ("SYSTEMATIC",): (1, 3)}),
        ("errors_by_agents", {("3–5", "OMISSION"): (2, 3), ("3–5", "SYSTEMATIC"): (1, 3)}),
        ("errors_by_sight", {("project", "OMISSION"): (2, 3), ("project", "SYSTEMATIC"): (1, 3)}),
        ("rejection_by_arc", {("quick",): (3, 4)}),
        ("recovery_by_class", {("SYSTEMATIC",): (1, 1)}),
        ("recovery_by_class_eventual", {("OMISSION",): (2, 2), ("SYSTEMATIC",): (1, 1)}),
        ("recovery_after_failure", {(): (1, 1)}),
        ("recovery_by_reviser", {("same",): (1, 3)}),
        ("rejection_by_reviewer", {("cross_model",): (3, 4)}),
        ("failed_revisions", {("came_back",): (1, 2), ("new_finding",): (1, 2)}),
        ("escapes", {("pytest", "code-reviewer"): (1, 1)}),
    ],
)
def test_error_profiles_of_a_case_worked_out_by_hand(table, expected, tables):
    assert tallies(tables[table]) == expected


def test_overlap_stands_beside_what_chance_would_give(ledger_of):
    logs = [Transcript(f"s{number}") for number in range(4)]
    for log, plan, code in zip(logs, "AANN", "ANAN", strict=True):
        for gate, mark in (("review_plan", plan), ("review_code", code)):
            ask(log, gate, "APPROVED" if mark == "A" else "NEEDS_REVISION")
    [pair] = ledger_of(*logs).error_analysis().tables["overlap"].to_dicts()
    assert (pair["count"], pair["total"], pair["by_chance"]) == (1, 3, pytest.approx(1 / 3))


def test_costs_are_summed_and_unknown_tokens_are_null(ledger_of):
    log = Transcript()
    reviewer = log.subagent(review(log, APPROVAL, seconds=120))
    reviewer.say(APPROVAL)
    run_tests(log, True)
    gates = ledger_of(log).stats().tables["gates"]
    spent = sum(reviewer.records[-1]["message"]["usage"].values())
    assert gates["gate", "minutes", "tokens"].rows() == [
        ("code-reviewer", 2, spent),
        ("pytest", 0.033, None),
    ]


def test_a_period_is_cut_after_cycles_are_built(ledger_of):
    log = Transcript(start=datetime(2026, 3, 31, 23, 59, 30))
    review(log, REJECTION)
    review(log, APPROVAL)
    ledger = ledger_of(log)
    assert ledger.stats(since="2026-04-01").tables["first_pass"].is_empty()
    assert tallies(ledger.stats(until="2026-03-31").tables["recovery"]) == {
        ("code-reviewer", "recovered"): (1, 1)
    }
    assert ledger.stats(by="month").tables["gates"]["month"].to_list() == ["2026-03", "2026-04"]


@pytest.mark.parametrize("checks", [0, 1])
@pytest.mark.parametrize(
    "command",
    ["stats", "stats --all --by model", "error-analysis --all", "checks", "classify-errors"],
)
def test_a_ledger_with_next_to_nothing_gives_a_message(command, checks, ledger_of, run):
    log = Transcript()
    log.prompt("Hello")
    for _ in range(checks):
        review(log, REJECTION)
    ledger_of(log)
    outcome = run(*command.split())
    assert outcome.code == 0 and outcome.out.strip()


def test_the_demos_figures_are_the_same_every_time_and_fit_80_columns(demo):
    first, second = demo, Ledger.demo()
    shown = repr(first.error_analysis(all=True))
    assert shown == repr(second.error_analysis(all=True))
    lines = (shown + repr(first.stats(all=True, by="project"))).splitlines()
    assert max(len(line) for line in lines if " --ledger " not in line) <= 80
