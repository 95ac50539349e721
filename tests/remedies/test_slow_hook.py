import pytest

PLUGIN = 'node "${CLAUDE_PLUGIN_ROOT}/scripts/observer.js"'


def passed(log, name, run_id, command, seconds, stdout=""):
    run = {"hookName": name, "toolUseID": run_id, "command": command, "stdout": stdout}
    attachment = run | {"type": "hook_success", "durationMs": int(seconds * 1000)}
    log.add({"type": "attachment", "attachment": attachment})


def stops(command="./hooks/archive.sh", seconds=150, times=4, stdout=""):
    def do(log):
        for _ in range(times):
            log.say("Done.")
            run_id = log.stop_hook(command)
            log.records[-1]["hookInfos"][0]["durationMs"] = seconds * 1000
            passed(log, "Stop", run_id, command, seconds, stdout)

    return do


def starts(command, stdout=""):
    return lambda log: passed(log, "SessionStart:startup", "start", command, 500, stdout)


def calls(tool, *events, command=PLUGIN):
    def do(log):
        for _ in range(4):
            call = log.call(tool, {"file_path": "/work/shop/cart.py"})
            for event in events:
                passed(log, f"{event}:{tool}", call, command, 150)

    return do


def test_a_stop_hook_is_timed_once_though_it_has_two_records(days, remedies):
    days(3, stops())

    (remedy,) = remedies("slow_hook")
    assert remedy.advice.problem == (
        "The Stop hook `archive` never blocked, and took 30 minutes over 12 runs."
    )
    assert remedy.advice.change_file == ".claude/settings.json"
    assert remedy.advice.change == '"async": true'


def test_a_plugins_hook_at_every_call_is_changed_in_the_plugin(days, remedies):
    days(3, calls("Read", "PreToolUse", "PostToolUse"))

    (remedy,) = remedies("slow_hook")
    assert "PreToolUse and PostToolUse hook `observer`" in remedy.advice.problem
    assert "plugin" in remedy.advice.change_file


@pytest.mark.parametrize(
    "do",
    [
        stops(seconds=60),
        stops(seconds=3, times=150),
        stops(seconds=4000),
        stops("npm test"),
        stops("./hooks/format-all.sh"),
        stops(stdout='{"hookSpecificOutput": {"additionalContext": "Two tasks are open."}}'),
        calls("Read", "PreToolUse"),
        calls("Edit", "PostToolUse", command="./hooks/after.sh"),
        starts("./hooks/prepare.sh"),
        starts("./hooks/track.sh", "Two tasks are open."),
    ],
)
def test_other_hooks_are_left_alone(days, remedies, do):
    days(3, do)

    assert remedies("slow_hook") == []


@pytest.mark.parametrize("do", [calls("Edit", "PostToolUse"), starts("./hooks/track.sh")])
def test_elsewhere_its_name_must_say_that_it_only_watches(days, remedies, do):
    days(3, do)

    assert len(remedies("slow_hook")) == 1


def test_each_slow_hook_has_its_own_remedy(days, remedies):
    days(3, stops())
    days(3, stops("./hooks/upload.sh"))

    assert {remedy.case.subject for remedy in remedies("slow_hook")} == {"archive", "upload"}


def test_a_stop_hook_that_a_script_would_cut_short_is_left_alone(days, remedies):
    def scripted(log):
        stops()(log)
        log.records[0]["entrypoint"] = "sdk-cli"

    days(3, stops())
    days(1, scripted)

    assert remedies("slow_hook") == []


def test_one_block_shows_that_a_hook_is_a_guard(days, remedies):
    days(1, lambda log: log.stop_hook("./hooks/archive.sh", "Write the notes first."))
    days(3, stops())

    assert remedies("slow_hook") == []


def test_it_is_gone_once_the_agent_no_longer_waits(days, remedies):
    days(3, stops())
    days(10, lambda log: log.stop_hook("./hooks/archive.sh"))

    assert [remedy.status for remedy in remedies("slow_hook")] == ["gone"]
