"""What the user sees of a machine that has Codex's logs, alone or beside Claude Code's."""

import json
import os
import shutil
from pathlib import Path

import polars as pl
import psutil
import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.guard.hook import respond
from tests.steps import run_tests

THREAD = "019a0000-0000-7000-8000-000000000001"
CHILD = "019a0000-0000-7000-8000-000000000002"
OTHER = "019a0000-0000-7000-8000-000000000003"
GRANDCHILD = "019a0000-0000-7000-8000-000000000004"
CODEX_OFF = "[sources]\ncodex = false"


def write_rollout(codex_home, thread=THREAD, *, parent=None, passes=False, more=()):
    """A Codex thread that runs the tests once."""
    meta = {"id": thread, "cwd": "/work/shop", "cli_version": "0.144.3", "source": "cli"}
    if parent:
        spawn = {"thread_spawn": {"parent_thread_id": parent}}
        meta |= {"source": {"subagent": spawn}}
    call = {"call_id": f"call_{thread.replace('-', '')}"}
    arguments = json.dumps({"cmd": "pytest"})
    summary = "1 passed in 0.1s" if passes else "1 failed in 0.1s"
    output = f"Process exited with code {int(not passes)}\nOutput:\n{summary}"
    usage = {"input_tokens": 900, "cached_input_tokens": 0, "output_tokens": 50}
    totals = {"total_token_usage": usage, "last_token_usage": usage}
    command = {"type": "function_call", "name": "exec_command", "arguments": arguments}
    records = [
        ("session_meta", meta),
        ("turn_context", {"model": "gpt-5.5", "cwd": "/work/shop"}),
        ("event_msg", {"type": "user_message", "message": "Fix the cart"}),
        ("response_item", call | command),
        ("response_item", call | {"type": "function_call_output", "output": output}),
        ("event_msg", {"type": "token_count", "info": totals}),
        *more,
    ]
    lines = [
        {"timestamp": f"2026-03-02T09:00:{second:02}.000Z", "type": kind, "payload": payload}
        for second, (kind, payload) in enumerate(records)
    ]
    file = codex_home / "sessions/2026/03/02" / f"rollout-2026-03-02T09-00-00-{thread}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def claude_session(session_id="s1", passes=True):
    log = Transcript(session_id, cwd="/work/shop")
    log.prompt("Fix the cart")
    run_tests(log, passes)
    return log


def sources_read():
    return Ledger().sql("select distinct source from sessions order by 1")["source"].to_list()


@pytest.fixture
def codex(home):
    return home / ".codex"


@pytest.fixture
def both(codex, logs):
    write_rollout(codex)
    claude_session().write(logs)


def test_a_codex_home_alone_is_enough(run, tmp_path, monkeypatch):
    write_rollout(tmp_path)
    assert "No Claude Code or Codex logs" in run("update").err
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    outcome = run("update")
    assert outcome.code == 0 and "Claude" not in outcome.out + outcome.err
    assert sources_read() == ["codex"]


def test_a_setting_turns_codex_off_but_for_a_folder_that_is_named(both, codex):
    Path("own.toml").write_text(CODEX_OFF)
    Ledger(config="own.toml").extract()
    assert sources_read() == ["claude-code"]
    Ledger(config="own.toml").extract(codex)
    assert sources_read() == ["claude-code", "codex"]


def test_a_mistyped_setting_does_not_let_codex_be_read(both):
    Path("own.toml").write_text("[sources]\ncodx = false")
    with pytest.raises(LedgerError, match=r"(?s)unknown key codx.*those of Codex wait"):
        Ledger(config="own.toml").extract()
    assert sources_read() == ["claude-code"]


@pytest.mark.parametrize("is_elsewhere", [False, True])
@pytest.mark.parametrize("settings", ["", CODEX_OFF])
def test_the_background_update_follows_the_setting(codex, logs, tmp_path, settings, is_elsewhere):
    write_rollout(codex)
    transcript = claude_session().write(tmp_path if is_elsewhere else logs)
    Path("own.toml").write_text(settings)
    running = set(psutil.Process().children())
    event = {"hook_event_name": "SessionEnd", "transcript_path": str(transcript)}
    respond(event, {"--config": "own.toml"})
    [update] = set(psutil.Process().children()) - running
    update.wait(120)
    assert sources_read() == (["claude-code"] if settings else ["claude-code", "codex"])


def test_questions_are_narrowed_and_split_by_source(both, run, tmp_path):
    (ledger := Ledger()).extract()
    for source, decision in (("codex", "NEEDS_REVISION"), ("claude-code", "APPROVED")):
        listed = run("checks", "--source", source, "--format", "json").json["checks"]
        assert [check["decision"] for check in listed] == [decision]
        levels = ledger.compare(by="source", source=source).tables["levels"]
        assert levels["source"].to_list() == [source]
        for command in ("stats", "error-analysis", "findings", "checklist", "compaction"):
            assert run(command, "--source", source).code == 0
    split = ledger.stats(by="source").tables["gates"]
    assert split["source", "rejected"].rows() == [("claude-code", 0), ("codex", 1)]
    assert "Narrowed to source codex" in run("report", "--source=codex", "--format=markdown").out
    ledger.export(tmp_path / "shared", no_text=True)
    for view in ("sessions", "gate_checks", "runs"):
        exported = pl.read_parquet(tmp_path / "shared" / "views" / view)
        assert sorted(exported["source"]) == ["claude-code", "codex"]


@pytest.mark.parametrize("command", [["stats"], ["forget", "--yes"]])
@pytest.mark.parametrize("name", ["claude", ""])
def test_an_unknown_source_is_refused_with_the_names(both, run, command, name):
    run("extract")
    outcome = run(*command, "--source", name)
    assert outcome.code == 1 and "claude-code, codex" in outcome.err


def test_agents_are_compared_though_their_models_differ(codex, ledger_of):
    for number in range(8):
        write_rollout(codex, f"{THREAD[:-1]}{number}", passes=False)
    ledger = ledger_of(*(claude_session(f"s{number}") for number in range(8)))
    found = ledger.compare("claude-code", "codex", by="source").tables["comparison"]
    assert found["verdict"].item() == "worse"
    assert "model" in found["differing"].item()


def test_no_trial_is_suggested_for_an_agent_that_trials_cannot_run(codex, ledger_of):
    write_rollout(codex)
    found = ledger_of(claude_session()).compare(by="model").tables["comparison"]
    assert found["verdict", "next_command"].rows() == [("not_comparable", None)]


def test_a_session_that_took_no_step_of_its_own_has_no_outcome(codex, ledger_of):
    write_rollout(codex, CHILD, parent=THREAD)
    write_rollout(codex, OTHER)
    runs = ledger_of().sql("select session_id, outcome from runs order by 1")
    assert runs.rows() == [(THREAD, None), (OTHER, "fail")]


def test_geminis_files_are_skipped_and_named(both, logs, run):
    (logs / "chat.jsonl").write_text('{"sessionId": "g1", "projectHash": "ab12"}\n')
    assert "chat.jsonl, which is a Gemini CLI file" in run("extract").err
    assert "chat.jsonl: a Gemini CLI file" in run("doctor").out


def test_a_source_column_of_outcomes_is_still_a_factor_of_its_own(ledger_of):
    ledger = ledger_of(claude_session("s1"), claude_session("s2"))
    Path("given.csv").write_text("session_id,task,outcome,source\ns1,t,pass,mine\ns2,t,fail,theirs")
    ledger.stability(outcomes="given.csv")
    tables = ledger.compare(by="source").tables
    assert sorted(tables["levels"]["source"]) == ["mine", "theirs"]
    assert "model" in tables["method"]["strata"].item()


def test_a_check_is_opened_in_its_own_agent_and_cannot_be_forked(both, run):
    run("extract")
    check_id = Ledger().checks(source="codex").tables["checks"]["check_id"].item()
    shown = run("checks", check_id).words
    assert f"codex resume {THREAD}" in shown and "Claude" not in shown
    assert "is a session of Codex" in run("trial", "fork", THREAD[:8], "--step", "1").err


def test_doctor_tells_the_agents_apart(codex, logs, run):
    files = [write_rollout(codex, more=[("novelty", {})]), claude_session().write(logs)]
    for file in files:
        os.utime(file, (0, 0))
    found = run("doctor", "--format", "json").json
    assert [row["path"] for row in found["expiring"]] == [str(files[1])]
    run("extract")
    said = run("doctor").words
    assert "Claude Code wrote 1, and keeps them for 30 days. Codex wrote 1, and does not" in said
    assert "novelty: 1 record of Codex" in said


def test_a_forgotten_session_and_its_subagents_stay_gone_even_if_archived(both, codex, run):
    write_rollout(codex, CHILD, parent=THREAD)
    write_rollout(codex, GRANDCHILD, parent=CHILD)
    write_rollout(codex, OTHER)
    run("extract")
    said = run("forget", "--session", THREAD, "--yes").words
    assert "Codex's own logs" in said and "Claude" not in said
    paths = " ".join(Ledger().sql("select path from _private.cursors")["path"])
    assert [thread for thread in (THREAD, CHILD, GRANDCHILD, OTHER) if thread in paths] == [OTHER]
    shutil.move(codex / "sessions", codex / "archived_sessions")
    run("extract")
    kept = Ledger().sql("select session_id from tool_calls union select session_id from sessions")
    assert set(kept["session_id"]) == {"s1", OTHER}


def test_one_agents_sessions_can_be_forgotten(both, run):
    run("extract")
    assert run("forget", "--source", "codex").code == 1  # it would ask first
    assert sources_read() == ["claude-code", "codex"]
    run("forget", "--source", "codex", "--yes")
    assert sources_read() == ["claude-code"]
