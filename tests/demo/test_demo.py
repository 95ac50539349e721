import json
from collections import defaultdict

import pytest

from gate_ledger.demo.logs import write_demo_logs
from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from tests.sessions import read_sessions


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.json*")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo_logs(folder)
    return folder


@pytest.fixture(scope="module")
def records(folder):
    return [json.loads(line) for path in folder.rglob("*.jsonl") for line in path.open()]


def test_the_seed_alone_decides_the_logs(folder, tmp_path):
    write_demo_logs(tmp_path / "same", seed=0)
    write_demo_logs(tmp_path / "other", seed=1)
    assert contents(tmp_path / "same") == contents(folder)
    assert contents(tmp_path / "other") != contents(folder)


def test_the_logs_span_three_projects_four_months_and_an_update(records):
    assert len({record["cwd"] for record in records}) == 3
    assert len({record["timestamp"][:7] for record in records}) == 4
    assert len({record["version"] for record in records}) == 2


def test_no_two_records_share_an_id(records):
    assert len({record["uuid"] for record in records}) == len(records)


@pytest.fixture(scope="module")
def decisions(folder):
    by_gate = defaultdict(set)
    catalog = load_catalog()
    for session in read_sessions([folder]):
        for check in derive_session(session, catalog, {}).checks:
            by_gate[check.gate.name].add(check.label.decision)
    return by_gate


@pytest.mark.parametrize(
    "gate",
    ["review_plan", "review_design", "review_code", "code-reviewer", "plan-approval", "pytest"],
)
def test_the_everyday_gates_both_approve_and_reject(decisions, gate):
    assert decisions[gate] == {"APPROVED", "NEEDS_REVISION"}


def test_one_gate_fails_to_run_and_one_never_finds_anything(decisions):
    assert decisions["codereview"] == {"APPROVED", "NEEDS_REVISION", "API_ERROR"}
    assert decisions["security-reviewer"] == {"APPROVED"}


def test_simplify_starts_its_three_reviewers(decisions):
    assert {"simplify/reuse", "simplify/quality", "simplify/efficiency"} <= set(decisions)


def test_the_rules_label_every_check(decisions):
    assert [gate for gate, seen in decisions.items() if "UNKNOWN" in seen] == []


def test_its_commits_are_of_every_kind_and_its_failures_end_in_several_ways(demo):
    commits = demo.sql("from commits")
    assert set(commits["tests"]) == {"passed", "untested", "failed", "no_code"}
    assert set(commits["ci"]) == {"passed", "failed", None}
    assert commits["pushed_at"].null_count() == commits["sha"].null_count() == 0
    assert commits.drop_nulls("merged_at")["pull_request"].sort().to_list() == [200, 203, 204]
    assert commits["silenced"].sum() == 1
    resolutions = set(demo.sql("from gate_checks")["resolution"])
    assert resolutions >= {"fixed", "silenced", "excused", "rerun", "unresolved"}
