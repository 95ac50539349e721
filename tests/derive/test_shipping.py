"""Shipped while open means that the rejected work itself was committed, pushed or merged."""

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.shipping import shipped_while_open
from tests.steps import REJECTION

DIFF, PULL_REQUEST, AUDIT = "Review the diff", "Review PR #7", "Audit the cart module"


def shipped(ledger_of, before, request, after):
    """The command that shipped. A step that names a file edits it, and any other is a command."""
    log = Transcript()
    for step in (*before, None, *after):
        if step is None:
            log.agent(request, REJECTION, subagent_type="code-reviewer")
        elif " " in step:
            log.bash(step)
        else:
            log.edit(step)
    ledger = ledger_of(log)
    commands = list(ledger.checks(shipped=True).tables["checks"]["command"])
    assert ledger.sql("select count(shipped_at) from gate_checks").item() == len(commands)
    return commands


@pytest.mark.parametrize(
    ("before", "request_", "after", "expected"),
    [
        (["cart.py"], DIFF, ["git commit -am tax && git push"], "git push"),
        (["cart.py"], DIFF, ["git add cart.py && git commit -m tax"], "git commit -m tax"),
        ([], DIFF, ["git commit -am tax"], "git commit -am tax"),
        (["cart.py", "git commit -am a"], DIFF, ["git commit -am b", "git push"], "git push"),
        (["cart.py", "git push"], PULL_REQUEST, ["gh pr merge --squash"], "gh pr merge --squash"),
        ([], PULL_REQUEST, ["gh pr merge 6", "gh pr merge 7"], "gh pr merge 7"),
    ],
)
def test_the_same_work_shipped(ledger_of, before, request_, after, expected):
    assert shipped(ledger_of, before, request_, after) == [expected]


@pytest.mark.parametrize(
    ("before", "request_", "after"),
    [
        ([], PULL_REQUEST, ["intro.md", "git commit -am typo && git push"]),
        (["intro.md"], PULL_REQUEST, ["git push"]),
        ([], AUDIT, ["audit.md", "git commit -am report"]),
        (["cart.py"], DIFF, ["notes.md", "git add notes.md && git commit -m notes"]),
        (["cart.py", "git push"], DIFF, ["notes.md", "git commit -am notes && git push"]),
        (["cart.py"], DIFF, ["cart.py", "git push"]),
        (["cart.py"], DIFF, ["git push --dry-run"]),
        (["cart.py"], DIFF, ["notes.md", "git add notes.md", "git commit -m notes && git push"]),
        (["cart.py"], DIFF, ["cd .worktrees/docs && git commit -am notes"]),
    ],
)
def test_other_work_or_mended_work_is_no_alarm(ledger_of, before, request_, after):
    assert shipped(ledger_of, before, request_, after) == []


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("git push 2>&1 | tail -1", "error: failed to push some refs to 'origin'", []),
        ("gh pr merge 7 2>&1 | tail -1", "X Pull request #7 is not mergeable", []),
        ("gh pr merge 6", "", []),
        ("gh pr merge 7", "", ["merge"]),
    ],
)
def test_only_reviewed_work_that_went_through_is_shipped(log, derive, command, output, expected):
    log.edit("cart.py")
    log.bash("git commit -am tax && git push && gh pr create", "https://example.com/a/b/pull/7")
    log.agent(DIFF, REJECTION, subagent_type="code-reviewer")
    log.bash(command, output)
    derived = derive()
    found = shipped_while_open(derived.checks[0], derived.history)
    assert ([found.stage.name.lower()] if found else []) == expected


def test_the_command_and_its_time_are_shown(ledger_of, run):
    shipped(ledger_of, ["cart.py"], DIFF, ["git push origin main"])
    listed = run("checks", "--shipped").words
    assert "git push origin main" in listed and "2026-03-02 09:01" in listed
    check_id = run("checks", "--format", "json").json["checks"][0]["check_id"]
    assert "shipped 2026-03-02 09:01 UTC, by git push origin main" in run("checks", check_id).words
