import shlex
from datetime import datetime

import pytest

from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, REJECTION, review


def sessions(count, *steps):
    logs = [Transcript(f"s{n}", start=datetime(2026, 3, 2 + n // 8, n % 8)) for n in range(count)]
    for log in logs:
        for step in steps:
            step(log)
    return logs


def reject(log):
    review(log, REJECTION)


def push(log):
    log.bash("git -C . push origin main")


def fail(log):
    log.result(review(log, None), "API Error: 529 Overloaded", is_error=True)


def approve_slowly(log, report=APPROVAL):
    review(log, report, seconds=120)


@pytest.mark.parametrize(
    ("logs_", "kind", "checks"),
    [
        (sessions(1, reject, push), "shipped_while_open", 1),
        (sessions(3, fail), "failing_gate", 3),
        (sessions(35, approve_slowly), "idle_gate", 35),
    ],
)
def test_an_actions_command_shows_its_checks(logs_, kind, checks, ledger_of, run):
    [action] = ledger_of(*logs_).stats().tables["actions"].to_dicts()
    assert (action["kind"], action["checks"]) == (kind, checks)
    listed = run(*shlex.split(action["command"])[1:], "--format", "json").json
    assert len(listed.get("checks") or listed["evidence"]) == checks


@pytest.mark.parametrize(
    "logs_",
    [
        sessions(1, push, reject),
        sessions(1, reject, lambda log: log.edit("cart.py"), push),
        sessions(1, reject, lambda log: log.bash("git push", "rejected", 1)),
        sessions(1, reject, lambda log: log.bash("echo 'git push'")),
        sessions(1, reject, reject, reject),
        sessions(2, fail),
        sessions(34, approve_slowly),
        sessions(35, lambda log: approve_slowly(log, f"1. [MEDIUM] A slow loop\n\n{APPROVAL}")),
    ],
)
def test_weak_evidence_gives_no_action(logs_, ledger_of):
    assert ledger_of(*logs_).stats().tables["actions"].is_empty()
