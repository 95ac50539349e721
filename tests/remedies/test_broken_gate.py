from datetime import datetime, timedelta

import pytest

from tests.sources.codex.rollouts import Rollout

FORK = "Full-history forked agents inherit the type; omit agent_type, or do not fork."


@pytest.fixture
def broken(remedies):
    return lambda: remedies("broken_gate")


def hook(log, record_type, event="PostToolUse", call=None, **fields):
    names = {"type": record_type, "hookName": event, "hookEvent": event, "toolUseID": call}
    log.add({"type": "attachment", "attachment": names | fields})


def crash(command, error, exit_code=1, event="PostToolUse"):
    def do(log):
        stderr = f"Failed with non-blocking status code: {error}"
        fields = {"command": command, "stderr": stderr, "exitCode": exit_code}
        hook(log, "hook_non_blocking_error", event, log.bash("ls"), **fields)

    return do


def in_subfolder(do):
    def moved(log):
        log.cwd += "/web"
        do(log)

    return moved


LOST = crash("sh hooks/probe.sh", "sh: hooks/probe.sh: No such file or directory", 127)


def test_a_missing_background_hook_is_named_by_its_error_and_goes_when_deleted(days, broken):
    stderr = "/bin/sh: 1: /opt/old/chime: not found\n"
    days(3, lambda log: hook(log, "async_hook_response", "Stop", stderr=stderr, exitCode=127))
    [remedy] = broken()
    assert remedy.status == "open"
    assert remedy.advice.change == "Delete the hooks that run `chime`, or install it."
    days(10, lambda log: log.bash("ls"))
    assert [remedy.status for remedy in broken()] == ["gone"]


def test_a_missing_guard_is_never_to_be_deleted(days, broken):
    days(3, crash("vet", "/bin/sh: vet: command not found", 127, "PreToolUse"))
    [remedy] = broken()
    assert remedy.advice.change == "Correct the path of `vet`, or install it."


@pytest.mark.parametrize(
    ("error", "event"),
    [("sh: node: not found", "SessionEnd"), ("'node' is not recognized as a command", "Stop")],
)
def test_a_hook_is_not_to_be_deleted_for_want_of_its_interpreter(days, broken, error, event):
    days(3, crash("node hooks/chime.js", error, 127, event))
    assert [r.advice.change for r in broken()] == [
        "Install `node`, where the hook's PATH finds it."
    ]


@pytest.mark.parametrize(
    ("then", "count"), [("go vet ./...", 1), ("bin/golangci-lint run", 0)], ids=["other", "same"]
)
def test_a_linter_that_cannot_run(days, broken, then, count):
    def do(log):
        log.bash("golangci-lint run", "zsh: command not found: golangci-lint", 127)
        log.bash(then)

    days(3, do)
    assert ["could not run in 3 sessions" in r.advice.problem for r in broken()] == [True] * count


def test_a_crash_needs_three_sessions_and_its_words_stay_out_of_the_change(days, broken):
    do = crash("./tidy.sh", "/work/tidy.sh: line 3: OBEY: unbound variable")
    days(2, do)
    assert broken() == []
    days(1, do)
    [remedy] = broken()
    assert "OBEY: unbound variable" in remedy.advice.problem
    assert "OBEY" not in remedy.advice.change


def test_a_script_that_may_not_be_run(days, broken):
    days(3, crash("/opt/tidy.sh", "/bin/sh: /opt/tidy.sh: Permission denied", 126))
    assert [remedy.advice.change for remedy in broken()] == ["chmod +x tidy.sh"]


def test_a_hook_that_warns_is_not_broken(days, broken):
    days(3, crash("./tidy.sh", "Warning: the changelog was not found"))
    assert broken() == []


@pytest.mark.parametrize(
    ("fields", "changes"),
    [
        ({"timedOut": True, "durationMs": 31_100}, ['"timeout": 62']),
        ({"durationMs": 30_040}, ['"timeout": 60']),
        ({"durationMs": 8_300}, []),
        ({"timedOut": False, "durationMs": 30_040}, []),
    ],
)
def test_a_time_out_is_told_from_an_interrupt(days, broken, fields, changes):
    days(3, lambda log: hook(log, "hook_cancelled", "UserPromptSubmit", command="sync", **fields))
    assert [remedy.advice.change for remedy in broken()] == changes


def test_a_relative_path_needs_one_session_and_goes_only_by_work_in_subfolders(days, broken):
    days(1, in_subfolder(LOST))
    days(10, lambda log: log.bash("ls"))
    [remedy] = broken()
    assert remedy.advice.change == 'sh "$CLAUDE_PROJECT_DIR/hooks/probe.sh"'
    assert remedy.status == "open"
    days(10, in_subfolder(lambda log: log.bash("ls")))
    assert [remedy.status for remedy in broken()] == ["gone"]


def test_a_relative_path_that_blocks_calls(days, broken):
    error = "python3: can't open file '/work/shop/web/hooks/vet.py': [Errno 2] No such file"
    told = f"PreToolUse:Bash hook error: [python3 hooks/vet.py]: {error}"
    days(1, in_subfolder(lambda log: log.call("Bash", {"command": "ls"}, told, is_error=True)))
    assert [r.advice.change for r in broken()] == ['python3 "$CLAUDE_PROJECT_DIR/hooks/vet.py"']


def test_a_script_that_is_missing_at_the_top_too_is_no_matter_of_paths(days, broken):
    days(1, lambda log: (LOST(log), in_subfolder(LOST)(log)))
    assert broken() == []


@pytest.mark.parametrize(
    ("error", "change"),
    [
        (FORK, 'When you call `spawn_agent` with `agent_type`, pass `fork_turns: "none"`.'),
        (
            "collab spawn failed: agent thread limit reached",
            "Close each subagent once it has answered, before you start another.",
        ),
    ],
)
def test_codex_is_refused_a_subagent(logs, broken, error, change):
    for day in range(3):
        log = Rollout(datetime(2026, 5, 4) + timedelta(days=day))
        log.prompt("Review the cart")
        asked = {"agent_type": "critic", "message": "Look at it", "task_name": f"look_{day}"}
        log.call("spawn_agent", asked | {"fork_turns": "all"}, error)
        log.call("spawn_agent", asked | {"fork_turns": "none"}, {"task_name": "/root/look"})
        log.write(logs)
    assert [remedy.advice.change for remedy in broken()] == [change]


@pytest.mark.parametrize(
    ("error", "retry", "changes"),
    [
        ("Unknown model big-1", {"model": "big-2"}, ['`model: "big-2"` in place of `big-1`']),
        ("Rate limit reached for model big-1", {"model": "big-2"}, []),
        ("The sandbox refused this", {"model": "big-1", "sandbox": "off"}, []),
        ("The page had no such button", {"model": "big-2"}, []),
        ("401 Unauthorized", {"model": "big-1"}, ["Sign in again"]),
    ],
)
def test_an_added_tool_is_refused(days, broken, error, retry, changes):
    def do(log):
        log.call("mcp__oracle__ask", {"model": "big-1"}, error, is_error=True)
        log.call("mcp__oracle__ask", retry)

    days(3, do)
    assert all(part in r.advice.change for part, r in zip(changes, broken(), strict=True))


@pytest.mark.parametrize(
    ("error", "count"),
    [("ERROR: The model is not supported", 1), ("ERROR: You've hit your usage limit", 0)],
)
def test_a_reviewer_that_never_answers(days, broken, error, count):
    days(3, lambda log: log.bash("codex review --uncommitted", error, 1))
    assert len(broken()) == count


def test_runs_behind_a_pipe_count_only_once_the_linter_was_seen_to_die(days, broken):
    days(3, lambda log: log.bash("golangci-lint run | tail -5", seconds=0.1))
    assert broken() == []
    days(1, lambda log: log.bash("golangci-lint run", "", 137, seconds=0.1))
    [remedy] = broken()
    assert "in 4 sessions; behind a pipe, 3 of" in remedy.advice.problem


def test_a_run_that_is_killed_after_minutes_needs_no_reinstalling(days, broken):
    days(3, lambda log: log.bash("pytest", "", 137, seconds=300))
    assert broken() == []


def test_tests_that_pass_with_none_run(days, broken):
    days(3, lambda log: log.bash("cargo test", "test result: ok. 0 passed; 0 failed"))
    [remedy] = broken()
    assert remedy.advice.change.startswith("`cargo test` checks nothing")


def test_a_filter_that_matched_no_test_is_no_broken_gate(days, broken):
    def do(log):
        log.bash("cargo test cart", "test result: ok. 0 passed; 0 failed")
        log.bash("cargo test", "test result: ok. 4 passed; 0 failed")

    days(3, do)
    assert broken() == []


@pytest.mark.parametrize(("name", "changes"), [("json", ["--unfixable F401"]), ("total", [])])
def test_a_fixer_is_blamed_only_for_the_name_that_was_imported(days, broken, name, changes):
    def do(log):
        edit = {"file_path": "/work/shop/a.py", "old_string": "", "new_string": "import json"}
        said = "Found 1 error (1 fixed, 0 remaining)."
        hook(log, "hook_success", call=log.call("Edit", edit), command="./fix.sh", stdout=said)
        log.bash("python a.py", f"NameError: name '{name}' is not defined", 1)

    days(3, do)
    assert [remedy.advice.change for remedy in broken()] == changes


@pytest.mark.parametrize("does_work", [False, True])
def test_a_stop_hook_is_charged_for_turns_without_calls(days, broken, does_work):
    def do(log):
        log.stop_hook("./nag.sh", "Are you sure?")
        if does_work:
            log.bash("git status")
        log.say("Yes.")

    days(3, do)
    assert [remedy.case.cost_usd > 0 for remedy in broken()] == ([] if does_work else [True])


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("python3: can't open file '/opt/tidy.py': [Errno 2] No such file", "tidy.py was not"),
        ("zsh:1: command not found: jq", "jq was not found"),
        ("/opt/a.sh: line 3: /var/log/notes: Permission denied", "crashed"),
        ("/opt/a.sh: line 3: /var/log/notes: No such file or directory", "crashed"),
    ],
)
def test_a_program_that_is_missing_is_told_from_a_file_that_it_uses(days, broken, error, words):
    days(3, crash("python3 /opt/tidy.py", error))
    [remedy] = broken()
    assert words in remedy.advice.problem
