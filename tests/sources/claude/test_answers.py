import pytest

from gate_ledger.demo.writer import DENIAL, Transcript
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude.answers import Answers
from tests.sessions import read_sessions

ANSWERED, PENDING = AnswerState.ANSWERED, AnswerState.PENDING


@pytest.fixture
def log():
    return Transcript()


@pytest.fixture
def answer(log, logs):
    def answer(call_id, *others):
        for transcript in (log, *others):
            transcript.write(logs)
        session = next(s for s in read_sessions([logs]) if s.session_id == log.session_id)
        found = Answers(session).to(next(c for c in session.calls if c.tool_use_id == call_id))
        return (found.state, found.text, found.exit_code)[: 2 + (found.exit_code is not None)]

    return answer


def notice(task, status="completed", summary="done", result=""):
    return (
        f"<task-notification><task-id>{task}</task-id><status>{status}</status>"
        f"<summary>{summary}</summary><result>{result}</result></task-notification>"
    )


def test_a_receipt_is_no_answer(log, answer):
    call = log.agent("Review", background=True)
    assert answer(call) == (PENDING, "")
    log.notify(call, "It has <result> and </result> tags.")
    assert answer(call) == (ANSWERED, "It has <result> and </result> tags.")


def test_an_interim_notification_is_passed_over(log, answer):
    call = log.call("Agent", {}, "Async agent launched successfully.\nagentId: a7 (internal)")
    log.prompt(notice("a7", summary="It is waiting on its own background work", result="Soon"))
    log.prompt(notice("a7", result="LGTM"))
    assert answer(call) == (ANSWERED, "LGTM")


@pytest.mark.parametrize(
    ("status", "state"), [("failed", AnswerState.FAILED), ("killed", AnswerState.CANCELLED)]
)
def test_a_background_agent_can_end_badly(status, state, log, answer):
    call = log.agent("Review", background=True)
    log.notify(call, "", status=status)
    assert answer(call)[0] is state


def test_an_answer_logged_in_a_branch_reaches_the_call(log, answer):
    call = log.agent("Review", background=True)
    log.notify(call, "LGTM")
    branch = Transcript("s2")
    branch.records.append(log.records.pop() | {"sessionId": "s2"})
    assert answer(call, branch) == (ANSWERED, "LGTM")


def test_a_tool_call_moved_to_the_background_is_joined_by_task(log, answer):
    call = log.call(
        "mcp__x__review", {}, 'MCP tool "review" was moved to the background as task t1'
    )
    log.prompt(notice("t1", result="LGTM"))
    assert answer(call) == (ANSWERED, "LGTM")


def test_a_hand_back_is_the_answer(log, answer):
    call = log.agent("Review", "The report was handed back.")
    log.subagent(call).call("SubagentHandback", {"message": "One bug."})
    assert answer(call) == (ANSWERED, "One bug.")


def test_a_teammates_report_is_the_answer_and_its_protocol_is_not(log, answer):
    call = log.call("Agent", {"name": "qa"}, "Spawned successfully.\nagent_id: qa@team")
    for text in ('{"type":"idle_notification"}', "Starting.", "One bug in cart.py."):
        log.prompt(f'<teammate-message teammate_id="qa">\n{text}\n</teammate-message>')
    assert answer(call) == (ANSWERED, "One bug in cart.py.")


def test_a_background_commands_output_comes_from_reading_its_file(log, answer):
    call = log.call("Bash", {"command": "pytest"}, "Command running in background with ID: b1.")
    log.prompt(notice("b1", "failed", "Command failed with exit code 1"))
    assert answer(call)[::2] == (ANSWERED, 1)
    log.call("Read", {"file_path": "/tmp/c/tasks/b1.output"}, "     1→2 failed")
    assert answer(call) == (ANSWERED, "2 failed", 1)


def test_polls_of_a_background_command_are_joined(log, answer):
    call = log.call("Bash", {"command": "pytest"}, "Command running in background with ID: b1")
    log.call("BashOutput", {"bash_id": "b1"}, "<status>running</status><stdout>a</stdout>")
    done = "<status>completed</status><exit_code>0</exit_code><stdout>b</stdout>"
    log.call("BashOutput", {"bash_id": "b1"}, done)
    assert answer(call) == (ANSWERED, "a\nb", 0)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("Exit code 2\n\x1b[31mfailed\x1b[0m", (ANSWERED, "failed", 2)),
        (DENIAL + "the user said:\nNot now", (AnswerState.DENIED, "Not now")),
        ("PreToolUse:Bash hook error: [a[0].sh]: No.", (AnswerState.BLOCKED, "No.")),
        ("<tool_use_error>Bad", (AnswerState.CANCELLED, "<tool_use_error>Bad")),
        ("Command timed out after 2m", (AnswerState.FAILED, "Command timed out after 2m")),
    ],
)
def test_the_clients_own_wording_gives_the_state(result, expected, log, answer):
    assert answer(log.call("Bash", {"command": "x"}, result, is_error=True)) == expected


@pytest.mark.parametrize("note", ["Shell cwd was reset to /srv/shop", "[rerun: b4]"])
@pytest.mark.parametrize("output", ["", "2 passed"])
def test_the_clients_closing_note_is_no_part_of_a_commands_output(log, answer, output, note):
    call = log.call("Bash", {"command": "pytest"}, f"{output}\n{note}".lstrip())
    assert answer(call) == (ANSWERED, output, 0)
