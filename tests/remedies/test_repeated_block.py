from datetime import datetime

import pytest

from tests.sources.codex.rollouts import Rollout

ASK = "If it is needed, ask me, and do not look for a way round."
BRANCH = (
    "Do not work on the main branch. Create another with `git switch -c` before you edit or commit."
)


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
            BRANCH,
        ),
        (
            blocked("git commit -m A", "Run `stamp now` first.", "stamp now", "git commit -m A"),
            "Before `git commit`, use `stamp now` where a hook here requires it.",
        ),
        (
            blocked("git commit -m A", "No tests were run.", "go test ./...", "git commit -m A"),
            "Before `git commit`, run `go test ./...` and mend what it finds.",
        ),
        (
            blocked("npm ci", "This project uses pnpm, not npm.", "pnpm install"),
            "Use `pnpm` in place of `npm`, which is blocked here.",
        ),
        (
            blocked("python a.py", "No bare python. Use `uv run`.", "uv run a.py"),
            "Use `uv run` in place of `python`, which is blocked here.",
        ),
        (
            blocked("git commit -m A", "Name a ticket.", "git commit -m 'A (7)'"),
            "Read the hook `house`, and propose a line for CLAUDE.md that has you meet its demand "
            "before it blocks. Leave the hook as it is.",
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
)
def test_the_rule_names_only_what_the_hook_asked_for(days, remedies, do, change):
    days(2, do)
    assert changes(remedies) == []

    days(1, do)
    assert changes(remedies) == [change]


@pytest.mark.parametrize(
    ("refused", "error", "then", "wanted"),
    [
        ("git commit -m A", "don't commit to branch.....Failed", "git switch -c a", [BRANCH]),
        ("git push", "remote: error: Protected branch update failed", "git switch -c a", [BRANCH]),
        (
            "git commit -m A",
            "husky - commit-msg script failed (code 1)",
            "git commit -m 'feat: a'",
            ["Write each commit's subject as `type: summary`."],
        ),
        ("git commit -m A", "don't commit to branch.....Passed\nmypy.....Failed", "ls", []),
    ],
)
def test_git_refuses_a_branch_or_a_message(days, remedies, refused, error, then, wanted):
    days(3, lambda log: (log.bash(refused, error, 1), log.bash(then)))

    assert changes(remedies) == wanted


def test_another_tool_is_advised_where_the_hook_names_it(days, remedies):
    def do(log):
        blocked("cat a.py", "Use the Read tool.")(log)
        log.call("Read", {"file_path": "/work/shop/a.py"})

    days(3, do)

    assert changes(remedies) == ["Use `Read` in place of `cat`, which is blocked here."]


@pytest.mark.parametrize(
    ("reason", "wanted"),
    [
        ("NEWS.md has no entry.", ["Before you finish a turn with edits, update `NEWS.md`."]),
        ("NEWS.md:3: error: bad link", []),
        ("Keep working until it is done.", []),
    ],
)
def test_a_stop_hook_that_finds_faults_is_doing_its_job(days, remedies, reason, wanted):
    days(3, lambda log: (log.stop_hook("./hooks/news.sh", reason), log.edit("NEWS.md")))

    assert changes(remedies) == wanted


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
    assert remedy.case.cost_usd == pytest.approx(0.047, abs=0.005)  # of six responses
