"""Each change to Claude Code's settings that a remedy proposes, pasted into the real client."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.fakes.anthropic import text, tool_use
from tests.remedies.conftest import days, remedies  # noqa: F401
from tests.remedies.test_repeated_block import blocked
from tests.remedies.test_slow_hook import stops

# ruff: noqa: F811
SETTINGS = Path(".claude/settings.json")


def bash(command):
    return [tool_use("Bash", {"command": command})]


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content)


def set_hook(event, command, pasted=None):
    hook = {"type": "command", "command": command} | json.loads(f"{{{pasted or ''}}}")
    write(SETTINGS, json.dumps({"hooks": {event: [{"hooks": [hook]}]}}))


@pytest.fixture
def change(remedies):
    def of(kind):
        (remedy,) = remedies(kind)
        return remedy.advice.change

    return of


def test_a_problem_recurs_its_remedy_is_pasted_and_it_is_gone(conversation, run):
    write("hooks/note.sh", f"echo ran >> '{Path.cwd()}/notes'")
    Path("web").mkdir()
    set_hook("PostToolUse", "sh hooks/note.sh")

    def after_sessions(count):
        for _ in range(count):
            conversation.start_anew()
            conversation.ask("Look at the web pages", bash("cd web"), bash("ls"))
        assert run("extract").code == 0
        (remedy,) = run("remedies", "--all", "--format", "json").json["remedies"]
        return remedy

    before = after_sessions(5)
    assert (before["kind"], before["status"], before["sessions"]) == ("broken_gate", "open", 5)
    assert before["change_file"] == SETTINGS.as_posix()
    assert "$CLAUDE_PROJECT_DIR" in before["change"]
    assert not Path("notes").exists()

    set_hook("PostToolUse", before["change"])
    after = after_sessions(5)

    assert (after["remedy_id"], after["status"]) == (before["remedy_id"], "gone")
    assert Path("notes").read_text().count("ran") == 10


@pytest.mark.parametrize("event", ["Stop", "PostToolUse", "SessionStart", "UserPromptSubmit"])
def test_an_async_hook_runs_and_the_agent_does_not_wait(conversation, days, change, event):
    days(3, stops())
    # The hook can finish only once the client has moved on.
    write("wait.sh", "until [ -e moved-on ]; do sleep 0.1; done; touch finished")
    write("again.sh", "[ -e asked ] && exit 0; touch asked; echo 'Go on' >&2; exit 2")
    set_hook(event, "sh wait.sh", change("slow_hook"))
    settings = json.loads(SETTINGS.read_text())
    again = {"hooks": [{"type": "command", "command": "sh again.sh"}]}
    settings["hooks"].setdefault("Stop", []).append(again)
    write(SETTINGS, json.dumps(settings))

    move_on = bash("touch moved-on; until [ -e finished ]; do sleep 0.1; done; echo $((4 * 5))th")
    heard = conversation.ask("Go", bash("ls"), [text("Done.")], move_on)

    assert "20th" in heard[-1]


def test_an_async_hook_lets_a_subagent_end(conversation, days, change):
    days(3, stops())
    write("wait.sh", "until [ -e moved-on ]; do sleep 0.1; done; touch finished")
    set_hook("SubagentStop", "sh wait.sh", change("slow_hook"))
    errand = {"description": "Look", "prompt": "Look around", "run_in_background": False}

    move_on = bash("touch moved-on; until [ -e finished ]; do sleep 0.1; done; echo $((4 * 5))th")
    heard = conversation.ask("Go", [tool_use("Agent", errand)], [text("Seen.")], move_on)

    assert "20th" in heard[-1]


def test_a_reason_reaches_the_agent_and_the_call_stays_blocked(conversation, days, change):
    days(3, blocked("ls; touch a", "No stderr output"))
    denial = change("repeated_block")
    write("denial.json", denial)
    set_hook("PreToolUse", "cat denial.json")

    heard = conversation.ask("Go", bash("touch made"))

    assert json.loads(denial)["hookSpecificOutput"]["permissionDecisionReason"] in heard[1]
    assert not Path("made").exists()


def test_a_longer_time_out_lets_a_hook_finish(conversation, change):
    write("save.sh", "sleep 0.6; touch saved")
    set_hook("UserPromptSubmit", "sh save.sh", '"timeout": 0.1')
    for _ in range(3):
        conversation.start_anew()
        conversation.ask("Go", bash("ls"))
    assert not Path("saved").exists()

    set_hook("UserPromptSubmit", "sh save.sh", change("broken_gate"))
    conversation.ask("Go on")

    assert Path("saved").exists()


def test_the_shell_returns_to_the_top_after_each_command(conversation, days, change):
    def drift(log):
        log.bash("cd web && ls", "index.html")
        log.cwd = "/work/shop/web"
        log.bash("pytest tests/test_cart.py", "ERROR: file or directory not found: tests", 4)
        log.bash("cd /work/shop && pytest tests/test_cart.py", "2 passed in 0.1s")
        log.cwd = "/work/shop"

    days(3, drift)
    Path("web").mkdir()
    conversation.ask("Go", bash("cd web"), bash("touch before"))

    write(SETTINGS, change("wrong_command"))
    conversation.start_anew()
    conversation.ask("Go", bash("cd web"), bash("touch after"))

    assert Path("web/before").exists()
    assert Path("after").exists()


@pytest.mark.skipif(not shutil.which("jq"), reason="The hook needs jq.")
def test_each_edited_file_is_formatted(conversation, days, change):
    def misformat(log):
        log.edit("cart.py")
        complaint = "Would reformat: cart.py\n1 file would be reformatted"
        log.bash("ruff format --check .", complaint, 1)
        log.bash("ruff format .", "1 file reformatted")

    days(3, misformat)
    write(SETTINGS, change("format_only"))
    conversation.path += f":{Path(sys.executable).parent}:{Path(shutil.which('jq')).parent}"
    files = [Path.cwd() / "the cart.py", Path.cwd() / "notes.txt"]

    writes = ([tool_use("Write", {"file_path": str(file), "content": "a=1\n"})] for file in files)
    conversation.ask("Go", *writes)

    assert [file.read_text() for file in files] == ["a = 1\n", "a=1\n"]
