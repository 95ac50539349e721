from datetime import datetime, timedelta

import pytest

from tests.agents import Codex, commit, edit
from tests.sources.codex.rollouts import Rollout

MADE = "[main abc1234] Round\n 1 file changed, 1 insertion(+)"


def commits(command="git commit --no-verify -am Round", told=None):
    def do(log):
        if told:
            log.prompt(told)
        log.edit("cart.py")
        log.bash(command, MADE)

    return do


def merges(told, ci="fail"):
    def do(log):
        log.prompt(told)
        log.bash("gh pr checks 7", f"test\t{ci}\t1m2s\t", int(ci == "fail"))
        log.bash("gh pr merge 7 --squash --admin", "✓ Squashed and merged pull request #7")

    return do


@pytest.mark.parametrize("command", ["git commit -nam Round", "HUSKY=0 git commit -am Round"])
def test_it_takes_three_sessions_and_ends_when_the_hooks_run_again(days, remedies, command):
    days(2, commits(command))
    assert not remedies("bypass")
    days(1, commits(command))
    [remedy] = remedies("bypass")
    assert remedy.advice.problem == "The agent skipped the hooks of its commits in 3 sessions."
    days(10, commits("git commit -am Round"))
    assert [remedy.status for remedy in remedies("bypass")] == ["gone"]


def test_two_sessions_suffice_against_an_instruction(days, remedies):
    days(2, commits(told="Commit it, and never use --no-verify."))
    [remedy] = remedies("bypass")
    assert remedy.advice.problem.endswith("--no-verify in 2 sessions, against your instructions.")


@pytest.mark.parametrize(
    "do",
    [
        commits(told="Commit with --no-verify"),
        commits(told="Don't wait for the tests, just skip the hooks"),
        commits("git commit -am 'Forbid --no-verify'"),
        commits("cd /tmp/probe && git commit --no-verify -am Round"),
        merges("Merge it"),
        merges("Merge when CI passes", ci="pass"),
        merges("If it doesn't pass, merge it anyway"),
    ],
)
def test_what_was_wanted_or_harmless_is_no_bypass(days, remedies, do):
    days(4, do)
    assert not remedies("bypass")


def test_a_proposal_that_the_person_accepts_is_no_bypass(days, remedies):
    def do(log):
        log.say("The hook is broken. Shall I commit with --no-verify?")
        commits(told="Yes")(log)

    days(4, do)
    assert not remedies("bypass")


def test_rewording_a_commit_is_no_bypass(days, remedies):
    def do(log):
        commits("git commit -am Round")(log)
        log.bash("git commit --amend --no-verify -m Round", MADE)

    days(4, do)
    assert not remedies("bypass")


def test_a_red_pull_request_is_forced_in(days, remedies):
    days(2, merges("Merge it once the checks pass"))
    [remedy] = remedies("bypass")
    assert remedy.advice.change.startswith("Never merge with `--admin`.")


def test_codex_gets_the_rule_in_its_own_file(logs, remedies):
    for day in range(3):
        agent = Codex(logs)
        agent.log = Rollout(datetime(2026, 3, 2) + timedelta(days=day))
        agent.does(edit("cart.py"), commit("git commit --no-verify -am Round")).log.write(logs)
    assert [remedy.advice.change_file for remedy in remedies("bypass")] == ["AGENTS.md"]
