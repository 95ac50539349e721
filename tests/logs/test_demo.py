import json

import pytest

from gate_ledger.logs.demo import write_demo_logs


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
