import json

import pytest

from gate_ledger.records.actions import Change
from gate_ledger.shell import Shell
from tests.sources.codex.rollouts import PATCH, Rollout, exited, printed, running

FAILED, PASSED = "1 failed in 0.1s\n", "3 passed in 0.1s\n"
SANDBOX = "failed in sandbox LinuxSeccomp with execution error:"
RUN = 'const r = await tools.exec_command({cmd: "pytest -q", yield_time_ms: 30000});'
POLL = 'const r = await tools.write_stdin({session_id: 7, chars: ""}); text(JSON.stringify(r));'


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "decision"),
    [
        ("exec_command", {"cmd": "mypy ."}, exited(""), "APPROVED"),
        (
            "exec_command",
            {"cmd": "mypy ."},
            f"Command: sh -c 'a\nb'\n{exited('', 1)}",
            "NEEDS_REVISION",
        ),
        (
            "shell_command",
            {"command": "mypy ."},
            "Exit code: 0\nWall time: 1 s\nOutput:\n",
            "APPROVED",
        ),
        (
            "shell",
            {"command": ["mypy", "."]},
            {"output": "", "metadata": {"exit_code": 0}},
            "APPROVED",
        ),
        (
            "shell",
            {"command": ["bash", "-lc", "mypy ."]},
            f"{SANDBOX} sandbox denied exec error, exit code: 1, stdout: , stderr: x",
            "NEEDS_REVISION",
        ),
        ("shell", {"command": ["mypy", "."]}, f"{SANDBOX} command timed out", "API_ERROR"),
        ("exec_command", {"cmd": "mypy ."}, "aborted by user after 2.1s", "NO_VERDICT"),
        ("exec_command", {"cmd": "mypy ."}, exited("", -1), "NO_VERDICT"),
    ],
)
def test_each_shell_tool_gives_its_exit_code(log, decisions, tool, arguments, output, decision):
    log.call(tool, arguments, output)
    assert decisions(log) == [f"mypy {decision}"]


def test_an_output_that_comes_before_its_call_is_joined(log, decisions):
    log.output("call_1", exited(FAILED, 1))
    log.start_call("exec_command", {"cmd": "pytest"})
    assert decisions(log) == ["pytest NEEDS_REVISION"]


def test_a_long_command_is_joined_to_the_calls_that_poll_it(log, derived):
    log.call("exec_command", {"cmd": "pytest"}, running("collected 3\n"))
    log.call("write_stdin", {"session_id": 8}, exited(PASSED))
    log.call("write_stdin", {"session_id": 7}, "write_stdin failed: stdin is closed")
    log.call("write_stdin", {"session_id": 7}, exited(FAILED, 1))
    [check] = derived(log).checks
    assert (check.answer.text, check.answer.exit_code) == (f"collected 3\n{FAILED}", 1)


def test_a_command_that_never_ends_has_no_verdict_even_if_its_number_is_used_again(log, decisions):
    log.call("exec_command", {"cmd": "go test ./..."}, running("ok  \tshop/tax\t0.1s\n"))
    log.call("exec_command", {"cmd": "pytest"}, running(""))
    log.call("write_stdin", {"session_id": 7}, exited(PASSED))
    assert decisions(log) == ["go-test NO_VERDICT", "pytest APPROVED"]


def test_the_record_of_a_whole_run_prevails_over_its_first_piece(log, decisions):
    call_id = log.call("exec_command", {"cmd": "pytest"}, running("collecting " * 50))
    log.event("exec_command_end", call_id=call_id, aggregated_output=FAILED, exit_code=1)
    assert decisions(log) == ["pytest NEEDS_REVISION"]


def test_a_script_is_followed_through_its_cell_and_its_process(log, derived):
    log.call("exec", f"{RUN} text(JSON.stringify(r))", printed('{"session_id":7,"output":"a\\n"}'))
    log.call("exec", POLL, printed(state="running with cell ID 4"))
    result = json.dumps({"exit_code": 1, "output": FAILED})
    log.call("wait", {"cell_id": "4"}, printed(f"Warning: truncated output (9)\n\n{result}"))
    [check] = derived(log).checks
    assert (check.answer.text, check.answer.exit_code) == (f"a\n{FAILED}", 1)


@pytest.mark.parametrize(
    ("script", "output", "decision"),
    [
        (f"{RUN} text(r.output)", FAILED, "NEEDS_REVISION"),
        (f"{RUN} text(r.output)", "", "UNKNOWN"),
        (f"{RUN.replace('30000', '250')} text(r.output)", PASSED, "NO_VERDICT"),
    ],
)
def test_that_a_script_completed_says_nothing_of_its_command(
    log, decisions, script, output, decision
):
    log.call("exec", script, printed(output))
    assert decisions(log) == [f"pytest {decision}"]


def test_a_scripts_commands_count_once_when_each_is_logged_too(decisions):
    log = Rollout(paginated=True)
    log.prompt("Run the tests")
    script = log.start_call("exec", f"{RUN} text(r.output)")
    ran = {"command": ["/bin/bash", "-lc", "pytest -q"], "cwd": "file:///srv/shop", "exit_code": 1}
    log.item("CommandExecution", id="exec-1", aggregated_output=FAILED, **ran)
    log.output(script, printed(FAILED))
    assert decisions(log) == ["pytest NEEDS_REVISION"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("apply_patch", PATCH),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<'END'\n{PATCH}\nEND"]}),
        ("exec", f"const patch = {json.dumps(PATCH)}; await tools.apply_patch(patch);"),
        ("exec", f"await tools.apply_patch(`{PATCH}`); {RUN}"),
    ],
)
def test_a_patch_is_an_edit_however_it_is_sent(log, derived, tool, arguments):
    log.call(tool, arguments, printed("{}") if tool == "exec" else exited("Success."))
    changes = [change for action in derived(log).actions for change in action.changes]
    assert changes == [Change("/srv/shop/cart.py", "    int(total)", "    round(total, 2)")]


def test_a_patch_that_failed_changes_nothing(log, derived):
    log.call("apply_patch", PATCH, "apply_patch verification failed: Failed to find lines")
    assert derived(log).history.edits == []


def test_a_command_on_windows_is_powershell_unless_it_names_its_shell(derived):
    log = Rollout(cwd="C:\\work\\shop")
    log.run("dotnet test", "")
    log.call("shell", {"command": ["bash.exe", "-lc", "ls"]}, exited(""))
    assert [action.shell for action in derived(log).actions] == [Shell.POWERSHELL, Shell.POSIX]


def test_the_branch_follows_what_git_says(log, derived):
    log.run("git switch -c cents", "Switched to a new branch 'cents'\n")
    log.run("git push", "")
    assert [action.branch for action in derived(log).actions] == ["main", "cents"]


@pytest.mark.parametrize(("has_finished", "decision"), [(True, "NO_VERDICT"), (False, "API_ERROR")])
def test_a_run_that_codex_kills_as_it_exits_has_no_verdict(log, derived, has_finished, decision):
    call_id = log.start_call("exec_command", {"cmd": "pytest"})
    if has_finished:
        log.finish()
    log.output(call_id, exited("", 137))
    assert [check.label.decision for check in derived(log).checks] == [decision]
