"""Logs generated to the study's own counts give those counts back."""

import pytest

from gate_ledger.demo.writer import Transcript
from tests.steps import FAULTS, ask

FAILURE = "Review failed: API Error: 429 quota exceeded"


def sessions(*kinds):
    """Each kind is a count, then a gate, a decision and feedback. Each check is of its own task."""
    checks = [check for count, *check in kinds for _ in range(count)]
    logs = [Transcript(f"s{number}") for number in range(len(checks) // 25 + 1)]
    for number, check in enumerate(checks):
        ask(logs[number % len(logs)], *check, task_id=f"T{number}")
    return logs


def test_decision_counts(ledger_of):
    counts = {"APPROVED": 2817, "NEEDS_REVISION": 1918, "ESCALATE": 201, "UNKNOWN": 173}
    logs = sessions(
        *((n, "review_code", decision, "See the notes.") for decision, n in counts.items())
    )
    decisions = ledger_of(*logs).stats().tables["decisions"]
    assert dict(decisions.select("decision", "count").rows()) == counts
    assert decisions["total"].drop_nulls().unique().to_list() == [5109 - 173]


def test_error_classes(ledger_of):
    counts = {"OMISSION": 716, "SYSTEMATIC": 550, "INCOHERENT": 184}
    feedback = [(n, f"1. [HIGH] {FAULTS[name]}") for name, n in counts.items()]
    feedback += [(456, FAILURE), (12, "1. [HIGH] See the notes")]
    logs = sessions(*((n, "review_code", "NEEDS_REVISION", text) for n, text in feedback))
    tables = ledger_of(*logs).error_analysis().tables
    assert dict(tables["errors"].select("error_class", "count").rows()) == counts
    assert tables["errors"]["rate"].round(3).to_list() == [0.494, 0.379, 0.127]
    assert tables["coverage"]["failed"].item() == 456
    assert tables["class_sources"].row(-1)[:3] == ("unlabelled", 12, 1462)


def test_first_pass_rates(ledger_of):
    study = {
        "review_plan": (1193, 0.392),
        "review_design": (1491, 0.626),
        "review_code": (2085, 0.605),
        "codereview": (340, 0.723),
    }
    passes = {gate: round(checks * share) for gate, (checks, share) in study.items()}
    logs = sessions(
        *((passes[gate], gate, "APPROVED") for gate in study),
        *((study[gate][0] - passes[gate], gate, "NEEDS_REVISION") for gate in study),
    )
    for log in logs:  # a passing re-check, which must not count as a first pass
        for record in list(log.records):
            if "NEEDS_REVISION" in str(record["message"]["content"]):
                call = log.records[log.records.index(record) - 1]["message"]["content"][0]
                ask(log, call["name"].rpartition("__")[2], "APPROVED", **call["input"])
    first_pass = ledger_of(*logs).stats().tables["first_pass"]
    found = {
        gate: (total, rate) for gate, total, rate in first_pass["gate", "total", "rate"].rows()
    }
    assert found == {gate: pytest.approx(figures, abs=0.001) for gate, figures in study.items()}
