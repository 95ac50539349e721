"""What holds for any checks and labels. For a longer search, set HISTORIES to more than 3."""

import html
import json
import math
import os
import random
import re
from pathlib import Path

import polars as pl
import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.estimates.rates import Share
from gate_ledger.pipeline import derive
from gate_ledger.questions.advice.evidence import figures_by
from gate_ledger.questions.advice.reasons import reason
from gate_ledger.questions.advice.rules import advise
from gate_ledger.questions.common.scope import Scope
from gate_ledger.render import markdown, wording
from gate_ledger.render.data import as_json
from gate_ledger.text.counts import counted
from tests.questions import generated

PROJECTS = [f"shop{number}" for number in range(int(os.environ.get("HISTORIES", 3)))]
METRICS = ["pass-rate", "instability", "first-pass", "recovery", "cost_usd", "minutes", "retries"]
# By a total's column, the columns that count some of it.
SUBSETS = {
    "total": ["count", "inferred"],
    "checks": [
        *("undecided", "misses", "rejected", "failed", "checks_with_tokens", "decided"),
        *("rated", "expected", "no_verdict", "unknown", "cycles"),
    ],
    "findings": ["fixed", "disputed_findings", "unclassed_findings", "listed", "ungrouped"],
    "fixed": ["fixed_only_here"],
    "reviews": ["rated", "failed", "disputed", "unlabelled"],
    "runs": ["repeats", "no_outcome", "unrepeated"],
    "groups": ["always_pass", "always_fail"],
    "tool_calls": ["retries"],
}


def test_every_answer_is_sound(ledger_of, run):
    """One test, since a ledger is slow to build."""
    chance = random.Random(1)
    ledger = ledger_of(*(log for name in PROJECTS for log in generated.history(name, chance)))
    generated.label_some(ledger, chance)
    for view in ("gate_checks", "runs", "responses", "arcs", "cycles"):
        assert_sound(view, ledger.sql(f"from {view}"))
    for project in (None, *PROJECTS[1:]):
        for result in answers(ledger, project, chance):
            for name, table in result.tables.items():
                assert_sound(name, table)
            assert not re.search(r"\b(nan|inf|None)\b", repr(result))
        assert_all_forms_agree(ledger, project)
    assert_odd_numbers_give_an_answer_or_an_error(ledger)
    assert_shares_hold_for_any_mix_of_columns(ledger, chance)
    assert run("update").code == 0
    ledger.export("team/mine", no_text=True)
    assert_all_forms_agree(Ledger("team"), None)


def answers(ledger, project, chance):
    yield ledger.stats(project=project, by=chance.choice(["project", "model", "month"]), all=True)
    yield ledger.error_analysis(project=project, all=True)
    yield ledger.checks(project=project)
    yield ledger.findings(project=project)
    yield ledger.checklist(project=project)
    yield ledger.stability(project=project, all=True)
    yield ledger.compaction(project=project, terms="Decimal", all=True)
    for metric in ("cost_usd", chance.choice(METRICS)):
        yield ledger.compare(project=project, by=chance.choice(["version", "model"]), metric=metric)


def assert_sound(name, table):
    for row in table.to_dicts():
        numbers = {key: value for key, value in row.items() if type(value) in (int, float)}
        # A count that went below zero in an unsigned column is huge.
        assert all(math.isfinite(n) and n < 2**31 for k, n in numbers.items() if k != "more_runs")
        signed = ("difference", "low", "high") if name == "comparison" else ()
        assert all(n >= 0 for key, n in numbers.items() if key not in signed), (name, row)
        for total in SUBSETS.keys() & numbers.keys():
            assert all(numbers.get(n, 0) <= numbers[total] for n in SUBSETS[total]), (name, row)
        for estimate in {"rate", "mean", "auc", "difference"} & numbers.keys():
            assert "low" not in numbers or row["low"] <= row[estimate] <= row["high"], (name, row)
        if "rate" in numbers:
            assert row["rate"] == pytest.approx(row["count"] / row["total"]) and row["high"] <= 1


def assert_all_forms_agree(ledger, project):
    result = ledger.stats(project=project, all=True)
    tables = json.loads(as_json(result.tables))
    if not tables["gates"]:
        return
    terminal = " ".join(repr(result).split())
    page = html.unescape(ledger.report(Path("report.html"), project=project).read_text())
    document = ledger.report(Path("report.md"), project=project).read_text()
    [coverage] = tables["coverage"]
    total = f"{counted(coverage['checks'], 'check')} in {coverage['sessions']} session"
    assert total in terminal and total in page and total in document
    for row in tables["scorecard"]:
        advice = row["advice"].replace("not_enough_evidence", "unclear")
        cells = [row["gate"], advice, row["reason"]]
        assert " ".join(cells) in terminal
        assert " | ".join(map(markdown.escape, cells)) in document
        entry = page.partition(f'data-gate="{row["gate"]}"')[2].partition("</li>")[0]
        assert row["reason"] in entry and f"badge {advice}" in entry
        assert f">{counted(row['checks'], 'check')}<" in entry
    for row in tables["first_pass"]:
        figure = wording.full_rate(row)
        assert figure in terminal and markdown.escape(figure) in document


def assert_odd_numbers_give_an_answer_or_an_error(ledger):
    for number in (math.nan, math.inf, -math.inf, 0, -1, 10**400):
        for option in ("window", "threshold"):
            with pytest.raises(LedgerError, match=f"--{option}"):
                ledger.compaction(**{option: number})
        with pytest.raises(LedgerError, match="--min-difference"):
            ledger.compare(by="version", metric="steps", min_difference=number)
    with pytest.raises(LedgerError, match="For 5 points"):
        ledger.compare(by="version", min_difference=5)
    assert repr(ledger.compaction(window=2**63 - 1, threshold=1e-300, terms="Decimal"))
    for metric, number in (("pass-rate", 5e-324), ("steps", 1e-300), ("steps", 1e308)):
        result = ledger.compare(by="version", metric=metric, min_difference=number, strata="source")
        assert result.tables["comparison"]["more_runs"].to_list() == [None] and repr(result)


def assert_shares_hold_for_any_mix_of_columns(ledger, chance):
    """Even for mixes that no rule gives today, such as a slow failed hook that has findings."""
    with derive.current(ledger.path) as db:
        checks, findings = (
            Scope().checks(db),
            db.frame("select * exclude (session_id) from _internal.findings"),
        )
    mixed = ["decision", "judge", "minutes", "follow_up", "rule", "silent_passes", "gate_type"]
    for _ in range(3 * len(PROJECTS)):
        rows = checks.with_columns(pl.col(n).shuffle(chance.getrandbits(32)) for n in mixed)
        parts = figures_by(pl.col("month").fill_null(""), rows, findings)
        for gates in parts.values():
            grounds = advise({gate.gate: gate.evidence for gate in gates})
            for gate in gates:
                shares = [one for one in vars(gate.evidence).values() if isinstance(one, Share)]
                assert all(0 <= count <= total for one in shares for count, total in one.sessions)
                assert gate.blocks_fixed <= gate.blocked <= gate.decided <= gate.checks
                assert not re.search(r" -\d", reason(gate, grounds[gate.gate]))
