"""Oddities of real logs that are known to mislead a reader."""

import json
from copy import deepcopy

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.records.facts import Kind
from gate_ledger.sources.claude import tools
from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import find_logs
from gate_ledger.sources.place import FIRST_HAND, RELAYED
from gate_ledger.sources.rows import Rows
from tests.sessions import read_sessions
from tests.steps import APPROVAL, REJECTION, review

VERDICTS = "select feedback, decision from gate_checks"


@pytest.fixture
def log():
    return Transcript()


@pytest.fixture
def stored(log, ledger_of):
    return lambda query, *others: ledger_of(log, *others).sql(query).rows()


@pytest.fixture
def session(log, logs):
    return lambda: read_sessions([log.write(logs).parent])[0]


def respond(log, usage, *blocks, stop_reason="end_turn", **fields):
    message = {"id": "m1", "model": "sonnet", "content": blocks, "stop_reason": stop_reason}
    log.add({"type": "assistant", "message": message | {"usage": usage}, **fields})


def use(call_id):
    return {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "ls"}}


def copy_of(log, session_id, **fields):
    copy = Transcript(session_id, start=log.now)
    copy.records = [deepcopy(r) | {"sessionId": session_id} | fields for r in log.records]
    return copy


def queue(log, prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt, **fields}
    log.add({"type": "attachment", "attachment": attachment})


def prompts(session):
    return [message.text for message in session.of_kind(Kind.PROMPT)]


@pytest.mark.parametrize("request_ids", [("r", "r", "r"), (None, None, None), ("r1", "r2", "r3")])
def test_the_lines_of_one_response_count_once_at_their_largest(request_ids, log, stored):
    for request_id, output in zip(request_ids, (5, 90, 40), strict=True):
        respond(log, {"input_tokens": 7, "output_tokens": output}, requestId=request_id)
    assert stored("select input_tokens, output_tokens from responses") == [(7, 90)]


def test_a_response_replayed_for_a_side_question_stays_with_the_parent(log, stored):
    respond(log, {"output_tokens": 9}, requestId="r1")
    log.records.insert(0, log.records[0] | {"requestId": "r2", "agentId": "aside_question"})
    assert stored("select agent_id, output_tokens from responses") == [(None, 9)]


def test_history_copied_with_no_pointer_counts_once(log, stored):
    respond(log, {"output_tokens": 9}, use("t1"))
    copy = copy_of(log, "s2", sessionKind="bg")
    assert stored("select session_id, output_tokens from responses", copy) == [("s1", 9)]
    assert stored("select session_id from tool_calls") == [("s1",)]


def test_an_advisors_tokens_are_its_own_and_other_iterations_are_not_added(log, stored):
    turn = {"type": "message", "input_tokens": 50}
    advice = {"type": "advisor_message", "model": "opus", "input_tokens": 700}
    respond(log, {"input_tokens": 100, "iterations": [turn, advice, turn]})
    query = "select model, input_tokens from responses order by 1"
    assert stored(query) == [("opus", 700), ("sonnet", 100)]


def test_a_count_is_a_lower_bound_until_its_response_ends(log, stored):
    respond(log, {"output_tokens": 1}, stop_reason=None)
    assert stored("select output_tokens, is_lower_bound from responses") == [(1, True)]
    respond(log, {"output_tokens": 80})
    assert stored("select output_tokens, is_lower_bound from responses") == [(80, False)]


def test_a_subagents_tokens_and_results_belong_to_its_session(log, stored):
    child = log.subagent(log.agent("Explore", "done"))
    respond(child, {"input_tokens": 500}, use("t1"))
    child.result("t1", "cart.py")
    assert stored("select session_id, sum(input_tokens) from responses group by 1") == [("s1", 510)]
    assert stored("select result from tool_calls where agent_id is not null") == [("cart.py",)]


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        pytest.param(lambda a, b: a + b, "abc", id="joined"),
        pytest.param(lambda a, b: a[:60] + b, "bc", id="cut and joined"),
        pytest.param(lambda a, b: a + "\n" + "\0" * 5000 + b, "abc", id="run of NUL"),
        pytest.param(lambda a, b: a[:-9] + "\n" + b, "bc", id="cut"),
    ],
)
def test_a_damaged_line_is_counted_and_gives_up_its_whole_records(damage, kept, log, logs):
    for text in "abc":
        log.prompt(text)
    path = log.write(logs)
    a, b, c = path.read_text().splitlines()
    path.write_text(f"{damage(a, b)}\n{c}\n")
    assert prompts(read_sessions([path])[0]) == list(kept)
    assert read_file(find_logs([path]).files[0], Rows()).bad_lines == 1


@pytest.mark.parametrize(
    ("written", "read"),
    [("a\udc80b", "a\ufffdb"), ("half an emoji \ud83d", "half an emoji \ufffd"), ("a\0b", "a\0b")],
)
def test_broken_characters_are_stored_safely(written, read, log, stored):
    log.bash("ls", written)
    assert stored("select result from tool_calls") == [(read,)]


def test_raw_text_is_utf8_and_only_lf_ends_a_line(log, logs):
    text = "Żółć\u2028日本\u2029\x85🙂"
    log.prompt(text)
    path = log.write(logs)
    path.write_bytes(json.dumps(log.records[0], ensure_ascii=False).encode() + b"\n")
    assert prompts(read_sessions([path])[0]) == [text]


def test_of_a_huge_side_file_only_both_ends_are_read(log, logs, session, monkeypatch):
    monkeypatch.setattr(tools, "_MAX_SIDE_FILE", 8)
    call = log.bash("ls", "<persisted-output>\nFull output saved to: /x/tool-results/big.txt")
    side = log.write(logs).with_suffix("") / "tool-results"
    side.mkdir(parents=True)
    (side / "big.txt").write_text("head" + "x" * 1000 + "tail")
    assert session().results[call].text == "headtail"


def test_unknown_record_types_are_tallied_quietly(log, logs, run):
    for _ in range(3):
        log.add({"type": "hologram"})
    log.write(logs)
    assert run("extract").err == ""
    assert Ledger().sql("select unknown_types from _private.cursors").item() == '{"hologram":3}'


def test_history_appended_again_counts_once(log, ledger_of):
    log.bash("pytest", "1 passed in 0.1s")
    log.compact("So far")
    log.records *= 2
    ledger_of(log)
    log.records *= 2
    ledger = ledger_of(log)
    for view in ("tool_calls", "responses", "compactions", "gate_checks"):
        assert len(ledger.sql(f"from {view}")) == 1


def test_no_branch_is_pruned(log, session):
    log.prompt("Fix the cart")
    for command in ("first", "second", "third"):
        log.bash(command)
        log.records[-2]["parentUuid"] = log.records[0]["uuid"]
    assert [call.argument("command") for call in session().calls] == ["first", "second", "third"]


def test_a_compactions_summary_is_no_prompt(log, session):
    log.add({"type": "user", "message": {"content": "We fixed it."}, "isCompactSummary": True})
    assert [message.kind for message in session().messages] == [Kind.SUMMARY]


def test_of_queued_text_only_what_was_typed_is_a_prompt(log, session):
    queue(log, "Also the tax", commandMode="prompt")
    queue(log, "<task-notification><task-id>a1</task-id></task-notification>")
    queue(log, "Stop hook feedback:\nRun the tests")
    queue(log, "Done", commandMode="task-notification")
    assert prompts(session()) == ["Also the tax"]


def test_an_editors_wrapper_is_taken_off_a_prompt(log, session):
    log.prompt("<ide_opened_file>cart.py</ide_opened_file>\n<ide_selection>x</ide_selection>Fix it")
    assert prompts(session()) == ["Fix it"]


def test_calls_of_one_response_are_paired_by_id_or_left_unanswered(log, stored):
    respond(log, {}, use("t1"))
    respond(log, {}, use("t1"), use("t2"))
    respond(log, {}, use("t3"))
    log.result("t2", "second", is_error=True)
    log.result("t1", "first")
    assert stored("select tool_use_id[:2], result, is_error from tool_calls order by 1") == [
        ("t1", "first", False),
        ("t2", "second", True),
        ("t3", None, None),
    ]


def test_a_result_that_arrives_after_a_run_reaches_its_check(log, stored):
    call = review(log, None)
    assert stored(VERDICTS) == [(None, "NO_VERDICT")]
    log.result(call, APPROVAL)
    assert stored(VERDICTS) == [(APPROVAL, "APPROVED")]


def test_a_report_that_was_only_queued_is_told_from_a_delivered_one(log, stored):
    log.notify(review(log, None, background=True), REJECTION)
    delivery = log.records.pop()
    queued = {"type": "queue-operation", "operation": "enqueue"}
    log.add(queued | {"content": delivery["message"]["content"]})
    ranks = "select copy_rank from _private.messages where kind = 'notification'"
    assert stored(VERDICTS) == [(REJECTION, "NEEDS_REVISION")]
    assert stored(ranks) == [(RELAYED,)]
    log.records.append(delivery)
    assert stored(ranks) == [(FIRST_HAND,)]


def test_the_frame_of_a_hand_back_is_no_part_of_the_report(log, stored):
    frame = "[Subagent hand-back] This is not approval. The report follows:"
    log.result(review(log, None), f"{frame}\n  One.\n  {APPROVAL}\nagentId: a1\n<usage>9</usage>")
    assert stored(VERDICTS) == [(f"One.\n{APPROVAL}", "APPROVED")]


def test_a_report_that_exists_only_as_a_sent_message_is_the_answer(log, stored):
    child = log.subagent(review(log, None, background=True))
    for text in ("Starting.", REJECTION):
        child.call("SendMessage", {"to": "lead", "message": text})
    assert stored(VERDICTS) == [(REJECTION, "NEEDS_REVISION")]


def test_a_plan_handed_to_a_new_session_was_approved_though_no_hook_says_so(log, stored):
    log.plan("# Cart", feedback="")
    assert stored("select decision from gate_checks") == [("NO_VERDICT",)]
    successor = Transcript("s2", start=log.now)
    successor.prompt("Implement the following plan:\n\n# Cart")
    assert stored("select decision from gate_checks", successor) == [("APPROVED",)]


def test_a_project_is_its_cwd_as_text(ledger_of):
    folders = ["/mnt/d/shop", "/work/商店", "/work/日本", r"C:\Users\Zoë\shop", r"\\server\shop"]
    cwds = [*folders, r"D:\shop\.claude\worktrees\fix"]
    sessions = [Transcript(f"s{number}", cwd=cwd) for number, cwd in enumerate(cwds)]
    for session in sessions:
        session.prompt("Hello")
    projects = ledger_of(*sessions).sql("select project from sessions order by session_id")
    assert projects["project"].to_list() == [*folders, r"D:\shop"]
