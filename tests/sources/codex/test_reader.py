import json
from itertools import permutations

import pytest

from gate_ledger import Ledger
from gate_ledger.records.facts import Kind
from gate_ledger.sources.files import zstd
from tests.sessions import read_sessions
from tests.sources.codex.rollouts import Rollout, exited, running

TOKENS = "select count(*), sum(input_tokens), sum(cache_read_tokens) from responses"
VIEWS = ("sessions", "tool_calls", "responses", "gate_checks", "findings", "arcs", "runs")


def everything(ledger):
    return {view: ledger.sql(f"from {view} order by all").rows() for view in VIEWS}


def test_each_request_counts_once_and_its_input_leaves_out_the_cache(log, query):
    log.run("ls", "")
    log.finish()
    assert query(TOKENS, log) == [(2, 1200, 800)]
    assert query("select distinct model, effort, cost_usd > 0 from responses") == [
        ("gpt-5", "high", True)
    ]


def test_ids_that_repeat_across_sessions_stay_apart(query):
    logs = [Rollout(paginated=True), Rollout(paginated=True)]
    for log in logs:
        log.prompt("List the files")
        log.run("ls", "")
    assert query("select count(*) from tool_calls", *logs) == [(2,)]
    assert query(TOKENS)[0][0] == 2


def test_a_forks_copied_history_counts_once_and_stays_with_its_parent(query):
    parent = Rollout()
    parent.prompt("Run the tests")
    parent.run("pytest", "1 failed in 0.1s", 1)
    fork = parent.fork()
    fork.prompt("Try again")
    fork.run("pytest", "1 passed in 0.1s")
    checks = "select session_id, decision from gate_checks order by checked_at"
    assert query(checks, fork) == [(fork.id, "NEEDS_REVISION"), (fork.id, "APPROVED")]
    assert query(checks, parent) == [(parent.id, "NEEDS_REVISION"), (fork.id, "APPROVED")]
    assert query(TOKENS) == [(2, 1200, 800)]


def test_a_paginated_subagent_leaves_out_what_it_inherited(sessions):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "root"}}}
    child = Rollout(paginated=True, source=source, subagent_history_start_ordinal=2)
    child.message("assistant", "The parent's words")
    child.message("assistant", "Its own words")
    [session] = sessions(child)
    said = [(message.agent_id, message.text) for message in session.of_kind(Kind.ASSISTANT)]
    assert (session.session_id, said) == ("root", [(child.id, "Its own words")])


def test_only_what_the_person_typed_is_a_prompt(log, sessions):
    rules = "# AGENTS.md instructions for /srv/shop\n\n<INSTRUCTIONS>\nUse tabs.\n</INSTRUCTIONS>"
    log.message("user", rules, "<environment_context>\n</environment_context>")
    log.event("user_message", message="<environment_context>", kind="environment_context")
    log.prompt("# Context from my IDE setup:\n\n## My request for Codex:\nAdd tax")
    [session] = sessions(log, log.review())
    assert [m.text for m in session.of_kind(Kind.PROMPT)] == ["Round the cart's total", "Add tax"]
    assert [(m.name, m.text) for m in session.of_kind(Kind.RULES)] == [
        ("/srv/shop/AGENTS.md", "Use tabs.")
    ]


def test_interruptions_refusals_rewinds_and_compactions_are_counted(log, query):
    log.run("ls", "")
    log.event("turn_aborted", reason="interrupted")
    log.prompt("Not that folder")
    log.call("exec_command", {"cmd": "rm -r db"}, "exec command rejected by user")
    log.event("thread_rolled_back", num_turns=1)
    log.prompt("Keep the database")
    log.add("compacted", message="", replacement_history=[{"type": "message"}])
    assert query("select kind, words from interventions order by intervened_at", log) == [
        ("interrupt", "Not that folder"),
        ("refusal", "Keep the database"),
    ]
    assert query("select branches, compactions from runs") == [(1, 1)]


def test_a_folder_that_is_gone_is_named_by_its_logged_origin(query):
    log = Rollout(cwd="/srv/second-clone")
    assert query("select repository, source from sessions", log) == [("shop", "codex")]


def test_secrets_are_masked_in_calls_and_outputs(log, query):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    log.run(f"echo {secret}", secret)
    assert query("select input, result from tool_calls", log) == [
        ('{"cmd":"echo [masked]"}', "[masked]")
    ]


def history(log):
    log.call("exec_command", {"cmd": "pytest"}, running(""))
    log.call("write_stdin", {"session_id": 7}, exited("1 failed in 0.1s", 1))
    log.patch()
    reviewer = log.review()
    log.finish()
    return log, reviewer


def test_files_read_in_pieces_and_in_any_order_give_the_same_ledger(log, tmp_path):
    files = {each.write(tmp_path / "whole").name: each.text for each in history(log)}
    whole = Ledger(tmp_path / "whole.duckdb")
    whole.extract(tmp_path / "whole")
    for number, order in enumerate(permutations(files)):
        ledger, folder = Ledger(tmp_path / f"{number}.duckdb"), tmp_path / str(number)
        folder.mkdir()
        for name in order:
            for share in (0.4, 0.8, 1):
                (folder / name).write_text(files[name][: int(len(files[name]) * share)])
                ledger.extract(folder)
        assert everything(ledger) == everything(whole)


@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        (".zst", lambda text: zstd.compress(text.encode())),
        ("", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("", lambda text: text.encode("utf-16")),
        (
            "",
            lambda text: "\n".join(
                json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines()
            ).encode(),
        ),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(log, sessions, tmp_path, suffix, save):
    history(log)
    saved = tmp_path / f"rollout.jsonl{suffix}"
    saved.write_bytes(save(log.text))
    assert read_sessions([saved]) == sessions(log)


def test_a_damaged_archive_is_named(log, rollouts, run):
    rollouts.mkdir(parents=True)
    (rollouts / "rollout-1.jsonl.zst").write_bytes(zstd.compress(log.text.encode())[:-9])
    assert "rollout-1.jsonl.zst: Compressed file ended" in " ".join(run("extract").err.split())


@pytest.mark.parametrize("odd", [None, 7, -1.5, "x", [], [None], {"a": {}}])
def test_an_odd_value_in_any_field_stops_nothing(log, derived, odd):
    history(log)
    for record in list(log.records[1:]):
        log.records += [
            record | {"payload": record["payload"] | {k: odd}} for k in record["payload"]
        ]
    assert "NEEDS_REVISION" in {check.label.decision for check in derived(log).checks}
