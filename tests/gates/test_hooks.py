import pytest

from gate_ledger.classify.rules import apply_rules
from gate_ledger.gates.hooks import hook_name
from gate_ledger.records.facts import Kind
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude.stops import hook_runs_of


def attach(log, kind, name, run_id):
    attachment = {"type": kind, "hookName": name, "toolUseID": run_id, "command": "lint.sh"}
    log.add({"type": "attachment", "attachment": attachment})


def test_a_stop_run_is_one_check_whether_it_blocks_or_passes(log, checks):
    log.stop_hook("done.sh", "Tests are red.")
    log.stop_hook("done.sh")
    block, passed = checks()
    assert (block.answer.state, block.answer.text) == (AnswerState.BLOCKED, "Tests are red.")
    assert passed.answer.state is AnswerState.ANSWERED
    assert block.gate == passed.gate
    assert not passed.gate.silent_passes


def test_a_block_before_a_call_is_a_check_without_a_rate(log, checks):
    reason = "PreToolUse:Edit hook error: [tdd-guard]: Write a test first."
    call_id = log.call("Edit", {"file_path": "a.py"}, reason, is_error=True)
    [check] = checks()
    assert (check.gate.name, check.tool_use_id) == ("tdd-guard", call_id)
    assert (check.answer.state, check.answer.text) == (AnswerState.BLOCKED, "Write a test first.")
    assert check.gate.silent_passes


def test_a_hook_that_stops_a_call_only_by_crashing_has_given_no_rejection(log, checks):
    reason = 'PreToolUse:Edit hook error: [vet.sh]: Failed; blocking because onFailure is "block"'
    log.call("Edit", {"file_path": "a.py"}, reason, is_error=True)
    [check] = checks()
    apply_rules(check)
    assert (check.gate.name, check.label.decision) == ("hook:PreToolUse:vet", "API_ERROR")


def test_other_hooks_count_only_when_they_could_judge_and_did_not_pass(log, checks):
    attach(log, "hook_non_blocking_error", "SessionStart:startup", "SessionStart")
    attach(log, "hook_success", "PostToolUse:Edit", log.edit("a.py"))
    attach(log, "hook_non_blocking_error", "PostToolUse:Edit", log.edit("b.py"))
    [check] = checks()
    assert (check.gate.name, check.answer.state) == ("hook:PostToolUse:lint", AnswerState.FAILED)


def test_a_known_hook_is_not_blamed_for_another_in_its_run(log, checks):
    hooks = [{"command": "notify.sh"}, {"command": "node stop-review-gate-hook.mjs"}]
    for error in ("Not done.", "Codex stop-time review found issues"):
        summary = {"subtype": "stop_hook_summary", "hookInfos": hooks, "hookErrors": [error]}
        log.add({"type": "system", "toolUseID": error, "failedHookErrorIndexes": [], **summary})
    blocks = [check.gate.name for check in checks() if check.answer.state is AnswerState.BLOCKED]
    assert blocks == ["hook:Stop", "codex-stop-review"]


def test_a_hook_that_may_be_switched_off_is_credited_with_no_pass(log, checks):
    log.stop_hook("node stop-review-gate-hook.mjs")
    log.stop_hook("node stop-review-gate-hook.mjs", "Codex stop-time review found issues")
    named = [(check.gate.name, check.gate.silent_passes) for check in checks()]
    assert named == [("hook:Stop:stop-review-gate-hook", False), ("codex-stop-review", True)]


def stop(log, hooks, errors=(), **more):
    """A Stop summary of hooks given as a command and its milliseconds."""
    infos = [{"command": command, "durationMs": ms} for command, ms in hooks.items()]
    summary = {"subtype": "stop_hook_summary", "hookInfos": infos, "hookErrors": list(errors)}
    log.add({"type": "system", "toolUseID": "run", **summary, **more})


def decisions(found):
    for check in found:
        apply_rules(check)
    return {check.gate.name: check.label.decision for check in found}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("python3 ${CLAUDE_PLUGIN_ROOT}/hooks/done.py", "done"),
        ('bash "/home/ann/plugins/tidy/1.2.0/tidy-up.sh" --fast', "tidy-up"),
        (r"powershell -File C:\Users\ann\hooks\beep.ps1", "beep"),
        ("sh -c 'if ! command -v snap >/dev/null; then exit 0; fi; exec snap save'", "snap"),
        ('[ -x "$DIR/ping.sh" ] && "$DIR/ping.sh" || true', "ping"),
        ('"${BELL_BIN:-bell}" ring', "bell"),
        ("npx -y status-bar@2.1.0 --hook", "status-bar"),
        ("cd /srv/shop && npm run lint", "npm-lint"),
        ("node -e \"require('./secret.js')\"", "inline"),
        ("echo the launch is on Friday", "inline"),
        ("Check that the launch plan is complete.", "prompt"),
        ("acme wants tests, so look for them", "prompt"),
    ],
)
def test_a_hook_is_named_after_what_it_runs(command, name):
    assert hook_name(command) == name


@pytest.mark.parametrize(("error", "ms"), [("[done.sh]: Not yet.", 7), ("Not yet.", None)])
def test_a_block_goes_to_its_own_hook_with_the_id_of_the_event(log, checks, error, ms):
    stop(log, {"bell.sh": 30, "done.sh": ms}, [error], failedHookErrorIndexes=[])
    bell, done = found = checks()
    assert decisions(found) == {"hook:Stop:bell": "APPROVED", "hook:Stop:done": "NEEDS_REVISION"}
    assert done.check_id == digest("run", "Stop") != bell.check_id
    assert (bell.answer.duration_ms, done.answer.duration_ms) == (30, ms)


def test_an_error_that_the_agent_was_not_told_is_a_crash_of_no_one_hook(log, checks):
    stop(log, {"bell.sh": 30, "done.sh": 900}, ["Unreadable output"])
    assert decisions(checks()) == {
        "hook:Stop:bell": "NO_VERDICT",
        "hook:Stop:done": "NO_VERDICT",
        "hook:Stop": "API_ERROR",
    }


def test_a_time_out_is_no_pass(log, checks):
    cancelled = {"type": "hook_cancelled", "hookName": "Stop", "toolUseID": "run", "timedOut": True}
    log.add({"type": "attachment", "attachment": cancelled | {"command": "slow.sh"}})
    stop(log, {"bell.sh": 30, "slow.sh": 60_000})
    assert decisions(checks()) == {"hook:Stop:bell": "APPROVED", "hook:Stop:slow": "API_ERROR"}


@pytest.mark.parametrize(
    ("words", "decision"),
    [
        ("This file is getting long.", "NO_VERDICT"),
        ("notify.rb:4:in `<main>': undefined method `fetch' for nil (NoMethodError)", "API_ERROR"),
        ("Warning: NOTES.md: not found", "NO_VERDICT"),
        ("No stderr output", "API_ERROR"),
        ("Traceback (most recent call last):\nKeyError: 'path'", "API_ERROR"),
        ("failed to save the state: disk full", "API_ERROR"),
    ],
)
def test_a_warning_is_told_from_a_crash_by_its_words(log, checks, words, decision):
    stop(log, {"size.sh": 5}, [f"Failed with non-blocking status code: {words}"])
    assert decisions(checks()) == {"hook:Stop:size": decision}


def test_a_block_that_left_only_feedback_is_found(log, checks):
    message = {"role": "user", "content": "TaskCompleted hook feedback:\n[done.sh]: Not yet."}
    log.add({"type": "user", "isMeta": True, "message": message})
    assert decisions(checks()) == {"hook:TaskCompleted:done": "NEEDS_REVISION"}


def test_a_summary_stored_by_the_first_release_is_split_too(log, session):
    stop(log, {"bell.sh": 30, "done.sh": 5}, ["[done.sh]: Not yet."])
    read = session()
    for message in read.of_kind(Kind.HOOK):
        message.extras = None
    states = {run.command: run.state for run in hook_runs_of(read)}
    assert states == {"bell.sh": AnswerState.ANSWERED, "done.sh": AnswerState.BLOCKED}


def test_a_definition_of_an_event_holds_for_its_hooks(log, gates):
    stop(log, {"bell.sh": 30, "done.sh": 5})
    own = {"name": "hook:Stop:done", "type": "test"}
    assert gates({"name": "hook:Stop", "ignore": True}, own) == ["hook:Stop:done test"]
