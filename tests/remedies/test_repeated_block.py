from datetime import datetime

import pytest

from tests.sources.codex.rollouts import Rollout

ASK = "If it is needed, ask me, and do not look for a way round."


def blocked(command, reason, *then):
    def do(log):
        error = f"PreToolUse:Bash hook error: [./hooks/house.sh]: {reason}"
        log.call("Bash", {"command": command}, error, is_error=True)
        for line in then:
            log.bash(line)

    return do


def changes(remedies):
    return [remedy.advice.change for remedy in remedies("repeated_block")]


@pytest.mark.parametrize(
    ("do", "change"),
    [
        (
            blocked("npm install", "Use pnpm install here.", "pnpm install"),
            "Use `pnpm install` in place of `npm install`, which is blocked here.",
        ),
        (
            blocked(
                "git commit -m A",
                "No commit on main (git switch -c NAME).",
                *("git switch -c cart", "git commit -m A"),
            ),
            "Before `git commit`, use `git switch -c` where a hook here requires it.",
        ),
        (
            blocked("git push --force", "History is shared.", "git push"),
            f"Do not run `git push --force`, which is blocked here. {ASK}",
        ),
        (
            blocked("rm a.py", "Deleting is not allowed.", "unlink a.py"),
            f"Do not run `rm`, which is blocked here. {ASK}",
        ),
        (
            blocked("rm a.py", "No deleting.\nTo bypass this, use `unlink`.", "unlink a.py"),
            f"Do not run `rm`, which is blocked here. {ASK}",
        ),
    ],
    ids=["instead", "first", "flag", "way round", "offered way round"],
)
def test_the_rule_names_only_what_the_hook_asked_for(days, remedies, do, change):
    days(2, do)
    assert changes(remedies) == []

    days(1, do)
    assert changes(remedies) == [change]


def test_no_command_is_banned_for_its_arguments(days, remedies):
    def do(log):
        log.bash("git push origin cart")
        blocked("git push origin main", "That branch is protected.")(log)
        blocked("cat .env", "That file is secret.")(log)

    days(3, do)

    assert changes(remedies) == []


def test_codex_is_told_of_a_prefix(logs, remedies):
    for day, command in enumerate(["git status", "ls src", "find src"], start=1):
        log = Rollout(datetime(2026, 3, day, 9))
        log.prompt("Look around")
        reason = f"Output must be short.\nRun: brief {command}"
        error = f"Command blocked by PreToolUse hook: {reason}. Command: {command}"
        log.call("exec_command", {"cmd": command}, error)
        log.run(f"brief {command}", "cart.py")
        log.write(logs)

    (remedy,) = remedies("repeated_block")
    assert remedy.advice.change_file == "AGENTS.md"
    assert remedy.advice.change == "Prefix shell commands with `brief`, or a hook blocks them."


def test_permission_rules_of_both_agents_count(days, logs, remedies):
    denial = "Permission to use Bash with command git push has been denied."
    days(2, lambda log: log.call("Bash", {"command": "git push"}, denial, is_error=True))
    log = Rollout(datetime(2026, 3, 9, 9))
    log.prompt("Push")
    error = "exec_command failed: `git push` rejected: policy forbids commands starting with `git`"
    log.call("exec_command", {"cmd": "git push"}, error)
    log.write(logs)

    (remedy,) = remedies("repeated_block")
    assert remedy.advice.problem == "A permission rule blocked `git push` in 3 sessions."
    assert remedy.advice.change_file == "CLAUDE.md and AGENTS.md"


@pytest.mark.parametrize(("is_edited_later", "count"), [(False, 1), (True, 0)])
def test_a_warning_that_lets_the_edit_through_is_no_problem(days, remedies, is_edited_later, count):
    def do(log):
        edit = {"file_path": "/work/shop/db.ts", "old_string": "a", "new_string": "db.exec()"}
        log.call("Edit", edit, "PreToolUse:Edit hook error: [warn.py]: Unsafe", is_error=True)
        if is_edited_later:
            log.edit("db.ts")

    days(3, do)

    assert len(changes(remedies)) == count


def test_a_mute_hook_is_given_a_reason(days, remedies):
    for command in ("git merge a", "gh pr create", "rm a"):
        days(1, blocked(command, "No stderr output"))

    (change,) = changes(remedies)
    assert "permissionDecisionReason" in change


def test_a_stop_hook_is_charged_for_the_turn_that_it_forces(days, remedies):
    def do(log):
        log.stop_hook("./hooks/proof.sh", "Nothing is proven. Run `proof record`.")
        log.bash("proof record --all", seconds=120)
        log.say("Done.")
        log.prompt("Thanks")
        log.bash("ls", seconds=120)
        log.say("Done.")

    days(3, do)

    (remedy,) = remedies("repeated_block")
    assert "`proof record`" in remedy.advice.change
    assert remedy.case.minutes == pytest.approx(6, abs=0.3)
