"""What the reader keeps besides the text of the conversation."""

import json

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.records.facts import Kind
from tests.sessions import read_sessions


@pytest.fixture
def log():
    return Transcript()


@pytest.fixture
def read(log, tmp_path):
    return lambda: read_sessions([log.write(tmp_path).parent])[0]


def test_an_edit_keeps_its_text_its_lines_and_its_failure(log, ledger_of):
    edit = {"file_path": "/work/shop/cart.py", "old_string": "a = 1", "new_string": "a = 2"}
    hunk = {"newStart": 10, "lines": [" def total():", "-a = 1", "+a = 2", "+b = 3", " return a"]}
    log.call("Edit", edit, details={"structuredPatch": [hunk]})
    log.call("Edit", edit, "String to replace not found in file.", is_error=True)
    rows = ledger_of(log).sql("select input, is_error from tool_calls order by called_at").rows()
    assert [(json.loads(given), failed) for given, failed in rows] == [
        (edit | {"lines": [[11, 12]]}, False),
        (edit, True),
    ]


def test_an_edit_is_masked_and_clipped(log, read):
    long = "DB_PASSWORD=made-up-1234\n" + "total += price\n" * 5000
    log.call("MultiEdit", {"file_path": "a.py", "edits": [{"old_string": "", "new_string": long}]})
    stored = read().calls[0].arguments["edits"][0]["new_string"]
    assert stored.startswith("DB_PASSWORD=[masked]\n")
    assert 8000 < len(stored) < 8100


@pytest.mark.parametrize(
    "bulk",
    [{"files": [f"line {n} " * 200 for n in range(1000)]},
     {f"file {n}": f"line {n} " * 200 for n in range(1000)}],
)  # fmt: skip
def test_a_huge_input_is_cut_down_and_stays_json(bulk, log, read):
    log.call("mcp__forge__push_files", {"message": "Add the cart"} | bulk)
    call = read().calls[0]
    assert len(call.input) < 200_000
    assert "Add the cart" in json.dumps(call.arguments)


def test_a_response_keeps_both_cache_tiers_and_its_speed(log, read):
    log.say("Done")
    tiers = {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 500}
    log.records[-1]["message"]["usage"] |= {"cache_creation": tiers, "speed": "fast"}
    log.say("Really")
    kept = [(r.cache_write_5m_tokens, r.cache_write_1h_tokens, r.speed) for r in read().responses]
    assert kept == [(300, 500, "fast"), (None, None, None)]


def test_the_branch_and_the_pull_request_are_kept(log, read):
    url = "https://example.com/acme/shop/pull/7"
    log.call(
        "Bash", {"command": "git push"}, details={"gitOperation": {"push": {"branch": "main"}}}
    )
    log.add({"type": "pr-link", "prUrl": url, "gitBranch": "refunds"})
    session = read()
    settings = [(s.name, s.value) for s in session.settings if s.name in ("branch", "pull_request")]
    assert settings == [("branch", "main"), ("branch", "refunds"), ("pull_request", url)]
    assert (session.calls[0].cwd, session.calls[0].branch) == ("/work/shop", "main")
    [result] = session.results.values()
    assert json.loads(result.extras) == {"git": {"push": {"branch": "main"}}}


def test_each_hook_keeps_its_command_and_time(log, read):
    hooks = [{"command": "chime.sh", "durationMs": 30}, {"command": "lint.sh", "durationMs": 900}]
    timeout = {"hookName": "Stop", "command": "lint.sh", "durationMs": 900, "timedOut": True}
    log.add({"type": "attachment", "attachment": {"type": "hook_cancelled", **timeout}})
    log.add({"type": "system", "subtype": "stop_hook_summary", "hookInfos": hooks})
    cancelled, summary = read().of_kind(Kind.HOOK)
    assert (cancelled.status, cancelled.detail) == ("cancelled", "lint.sh")
    assert json.loads(cancelled.extras)["timed_out"]
    assert [hook["duration_ms"] for hook in json.loads(summary.extras)["hooks"]] == [30, 900]


def test_what_a_hook_told_the_agent_is_kept(log, read):
    log.stop_hook("lint.sh", "Two imports are unused")
    assert [m.text for m in read().of_kind(Kind.HOOK_FEEDBACK)] == ["Two imports are unused"]


def test_a_subagent_keeps_its_tokens_and_description(log, read):
    details = {"status": "completed", "agentId": "a1", "totalTokens": 41_000}
    given = {"description": "Review the cart", "subagent_type": "code-reviewer"}
    log.subagent(log.call("Agent", given, "Fine", details=details))
    session = read()
    assert [json.loads(r.extras) for r in session.results.values()] == [{"tokens": 41_000}]
    [agent] = session.of_kind(Kind.AGENT)
    assert (agent.text, agent.detail) == ("Review the cart", "code-reviewer")


def test_a_slash_commands_output_is_kept_but_is_no_prompt(log, read):
    log.prompt("<local-command-stdout>No faults found.</local-command-stdout>")
    assert [(m.kind, m.text) for m in read().messages] == [(Kind.OUTPUT, "No faults found.")]
