"""Runs whose output went through a search."""

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from tests.sessions import read_sessions

ONLY_FAILURES = 'go test ./... 2>&1 | grep -v "^ok\\|no test files"'


@pytest.mark.parametrize(
    ("line", "output", "decisions"),
    [
        (ONLY_FAILURES, "", ["APPROVED"]),
        (ONLY_FAILURES, "FAIL\tshop/tax\t0.1s", ["NEEDS_REVISION"]),
        (ONLY_FAILURES, "go: cannot find main module", ["API_ERROR"]),
        ("go test ./... | grep -v FAIL", "", ["UNKNOWN"]),
        ("go test ./... | grep -v ^ok | grep tax", "", ["UNKNOWN"]),
        (f"go vet ./... && {ONLY_FAILURES}", "tax.go:4:2: unreachable code",
         ["NEEDS_REVISION", "UNKNOWN"]),
    ],
)  # fmt: skip
def test_silence_is_a_pass_only_where_failures_would_show(line, output, decisions, tmp_path):
    log = Transcript()
    log.bash(line, output)
    [session] = read_sessions([log.write(tmp_path)])
    checks = derive_session(session, load_catalog(), {}).checks
    assert [check.label.decision for check in checks] == decisions


KILLED = "[Request interrupted by user for tool use]"


@pytest.mark.parametrize(
    ("line", "output", "code", "seconds", "decision"),
    [
        ("go vet | head", "", 0, 9, "APPROVED"),
        ("golangci-lint run | head", "", 0, 9, "UNKNOWN"),
        ("go vet | head", "", 0, 0.1, "UNKNOWN"),
        ("golangci-lint run", KILLED, 137, 0.1, "API_ERROR"),
        ("golangci-lint run", KILLED, 137, 30, "NO_VERDICT"),
    ],
)
def test_a_linter_that_ends_at_once_did_not_run(line, output, code, seconds, decision, tmp_path):
    log = Transcript()
    log.bash(line, output, code, seconds=seconds)
    [session] = read_sessions([log.write(tmp_path)])
    assert derive_session(session, load_catalog(), {}).checks[0].label.decision == decision
