import json

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.records.facts import Kind
from tests.sessions import read_sessions


def read(transcript, folder):
    transcript.write(folder)
    [session] = read_sessions([folder])
    return session


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


@pytest.mark.parametrize(
    ("record", "kind", "text"),
    [
        (user("Fix the cart"), Kind.PROMPT, "Fix the cart"),
        (user(["Fix", {"type": "image"}, {"type": "text", "text": "it"}]), Kind.PROMPT, "Fix\nit"),
        (user("Why is <task-notification> here?"), Kind.PROMPT, "Why is <task-notification> here?"),
        (
            user("<command-name>/ship</command-name><command-args>now</command-args>"),
            Kind.PROMPT,
            "/ship now",
        ),
        (user("Look at cart.py", isSidechain=True), Kind.INSTRUCTION, "Look at cart.py"),
        (user("Implement the following plan:\n# Cart"), Kind.PLAN, "# Cart"),
        (user("[Request interrupted by user]"), Kind.INTERRUPT, ""),
        (user('<teammate-message teammate_id="qa">Done</teammate-message>'), Kind.PEER, "Done"),
    ],
)
def test_text_in_the_users_role_is_told_apart(record, kind, text, logs):
    log = Transcript()
    log.add(record)
    assert [(m.kind, m.text) for m in read(log, logs).messages] == [(kind, text)]


@pytest.mark.parametrize(
    "record",
    [
        user("A skill's body", isMeta=True),
        user("Go on", origin={"kind": "auto-continuation"}),
        user("<local-command-stderr>no</local-command-stderr>"),
        user("This session is being continued from another machine.", isMeta=True),
        {"type": "api-request-blob", "message": {"role": "user", "content": "Fix the cart"}},
        {"type": "queue-operation", "operation": "enqueue", "content": "Fix the cart"},
    ],
)
def test_what_nobody_typed_is_no_prompt(record, logs):
    log = Transcript()
    log.add(record)
    assert read(log, logs).messages == []


def test_a_call_that_exists_only_in_progress_records_is_kept(logs):
    log, child = Transcript(), Transcript(agent_id="a1")
    parent = log.agent("Explore", "done")
    inner = child.bash("ls", "cart.py")
    for record in child.records:
        data = {"type": "agent_progress", "agentId": "a1", "message": record}
        log.add({"type": "progress", "data": data, "parentToolUseID": parent})
    session = read(log, logs)
    assert {c.tool_use_id: c.agent_id for c in session.calls} == {parent: None, inner: "a1"}
    assert session.results[inner].text == "cart.py"
    assert len(session.responses) == 2


def test_subagents_are_read_in_every_layout(logs):
    log = Transcript()
    nested = log.subagent(log.agent("Explore", "done")).bash("ls")
    inline = Transcript("other")
    inline_call = inline.bash("pwd")
    log.records += [r | {"sessionId": "s1", "isSidechain": True} for r in inline.records]
    beside = Transcript(agent_id="old")
    beside_call = beside.bash("date")
    (logs / "agent-old.jsonl").write_text("".join(json.dumps(r) + "\n" for r in beside.records))
    agents = {call.tool_use_id: call.agent_id for call in read(log, logs).calls}
    assert agents[nested] and agents[inline_call] and agents[beside_call] == "old"


def test_what_reads_and_edits_return_is_not_kept(logs):
    log = Transcript()
    edit = log.edit("cart.py")
    source = log.call("Read", {"file_path": "/work/shop/cart.py"}, "1→import os")
    output = log.call("Read", {"file_path": "/tmp/c/tasks/b1.output"}, "1→3 passed")
    log.call("Write", {"file_path": "/work/shop/REVIEW.md", "content": "Looks good"})
    session = read(log, logs)
    assert [session.results[call].text for call in (edit, source, output)] == [
        None,
        None,
        "1→3 passed",
    ]
    assert session.calls[3].argument("content") == "Looks good"


PREVIEW = "<persisted-output>\nOutput too large (90KB). Full output saved to: {}\n\nPreview"


@pytest.mark.parametrize("saved", ["Verdict: FAIL", '[{"type": "text", "text": "Verdict: FAIL"}]'])
def test_an_oversized_result_is_read_from_its_side_file(saved, logs):
    log = Transcript()
    call = log.call("Bash", {}, PREVIEW.format("/elsewhere/s1/tool-results/big.txt"))
    side = log.write(logs).with_suffix("") / "tool-results"
    side.mkdir(parents=True)
    (side / "big.txt").write_text(saved)
    assert read(log, logs).results[call].text == "Verdict: FAIL"


def test_a_path_named_in_a_log_is_never_opened(logs, tmp_path):
    private = tmp_path / "tool-results" / "private.txt"
    private.parent.mkdir()
    private.write_text("not for the ledger")
    log = Transcript()
    call = log.call("Bash", {}, PREVIEW.format(private))
    assert read(log, logs).results[call].text == PREVIEW.format(private)


def test_the_set_up_is_kept(logs):
    log = Transcript(cwd="/work/shop/.claude/worktrees/fix", version="2.1.358")
    log.say("Hello")
    log.records[0]["effort"] = "high"
    log.records.append({"type": "api-request-route", "sessionId": "s1", "provider": "bedrock"})
    log.records.append({"type": "api-request-shape", "sessionId": "s1", "shapeHash": "ab12"})
    session = read(log, logs)
    assert {setting.name: setting.value for setting in session.settings} == {
        "project": "/work/shop",
        "branch": "main",
        "version": "2.1.358",
        "entrypoint": "cli",
        "route": "bedrock",
        "shape": "ab12",
    }
    assert session.responses[0].effort == "high"
