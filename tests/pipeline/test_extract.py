import json

import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import extract
from gate_ledger.store import deriving


def session(session_id="s1"):
    log = Transcript(session_id)
    log.prompt("Fix the cart")
    log.bash("pytest", "1 passed in 0.1s")
    return log


def rows(ledger, query):
    return ledger.sql(query).rows()


def test_a_second_run_reads_only_what_is_new(ledger_of, logs):
    growing = session()
    ledger = ledger_of(growing, session("s2"))
    assert ledger.extract().tables["extracted"]["files_read"].item() == 0
    growing.bash("pytest", "1 failed in 0.1s", 1)
    growing.write(logs)
    done = ledger.extract().tables["extracted"].row(0, named=True)
    assert (done["files_found"], done["files_read"], done["new_calls"]) == (2, 1, 1)
    assert rows(ledger, "select count(*) from gate_checks") == [(3,)]


def test_the_ledger_outlives_its_logs(ledger_of, logs):
    ledger = ledger_of(session())
    next(logs.rglob("*.jsonl")).unlink()
    ledger.update()
    assert rows(ledger, "select gate, decision from gate_checks") == [("pytest", "APPROVED")]


def test_no_secret_reaches_the_ledger(ledger_of):
    log = session()
    log.prompt("Use PASSWORD=hunter2222")
    log.bash("PASSWORD=hunter2222 pytest", "PASSWORD=hunter2222")
    ledger = ledger_of(log)
    assert rows(ledger, "select input, result from tool_calls order by called_at")[1] == (
        '{"command":"PASSWORD=[masked] pytest"}',
        "PASSWORD=[masked]",
    )
    assert rows(ledger, "from _private.messages where text like '%hunter%'") == []


def test_a_file_read_keeps_no_text_when_its_result_is_read_later(ledger_of):
    log = Transcript()
    call = log.call("Read", {"file_path": "/work/shop/.env"}, None)
    ledger_of(log)
    log.result(call, "1→private")
    assert rows(ledger_of(log), "select result, is_error from tool_calls") == [(None, False)]


def test_a_compaction_counts_once_with_or_without_its_boundary(ledger_of):
    new, old = session(), session("s2")
    new.compact("So far")
    old.compact("So far")
    del old.records[-2]
    assert rows(ledger_of(new, old), "select session_id from compactions order by 1") == [
        ("s1",),
        ("s2",),
    ]


def test_a_bad_line_is_counted_and_skipped(run, logs):
    path = session().write(logs)
    path.write_text("not json\n" + path.read_text())
    outcome = run("extract", "--format", "json")
    assert (
        outcome.json["extracted"][0] | {"bad_lines": 1, "new_calls": 1}
        == outcome.json["extracted"][0]
    )
    assert "1 unreadable line" in outcome.err


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"type": "thread.started", "thread_id": "t1"}, "codex exec --json"),
        ({"session_id": "t1", "ts": 1767225600, "text": "Hello"}, "prompts typed to Codex"),
        ({"id": "t1", "timestamp": "2025-08-01", "instructions": None}, "before version 0.34"),
        ({"sessionId": "g1", "projectHash": "ab", "type": "user"}, "Gemini CLI"),
        ({"type": "system", "subtype": "init", "session_id": "s"}, "stream-json"),
    ],
)
def test_another_format_is_named_and_skipped(record, name, run, logs):
    (logs / "other.jsonl").write_text(json.dumps(record) + "\n")
    assert name in run("extract").err
    assert rows(Ledger(), "from sessions") == []


def test_finding_no_logs_says_where_it_looked(home):
    with pytest.raises(LedgerError, match="--source-dir") as error:
        Ledger().update()
    assert str(home / ".claude" / "projects") in str(error.value)
    assert not Ledger().path.exists()


def test_the_clients_own_folder_setting_is_followed(monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    session().write(tmp_path / "projects")
    assert Ledger().extract().tables["extracted"]["new_calls"].item() == 1


def test_worker_processes_give_the_same_ledger(logs, tmp_path, monkeypatch):
    for number in range(6):
        session(f"s{number}").write(logs)
    alone, shared = Ledger(tmp_path / "alone.duckdb"), Ledger(tmp_path / "shared.duckdb")
    alone.update()
    monkeypatch.setattr(extract, "_JOB_BYTES", 1)
    monkeypatch.setattr(deriving, "_BATCH_BYTES", 1)
    shared.update()
    query = "from gate_checks order by check_id"
    assert len(rows(alone, query)) == 6
    assert rows(shared, query) == rows(alone, query)
