import pytest

from gate_ledger.records.vocabulary import GateType
from tests.agents import Claude, Codex, commit, edit, run, say, write
from tests.derive.suites import HOOK_REFUSES, MISSES_FLOOR, PYTEST, SUITES

FAILS, PASSES, CODE, COMMIT = PYTEST.fails, PYTEST.passes, edit("cart.py"), commit()
MORE_CODE, AMEND = edit("pay.py"), commit("git commit -a --amend --no-edit")
STASH, POP = run("git stash"), run("git stash pop")
NO_VERIFY = commit("git commit --no-verify -am Round")


@pytest.fixture(params=[Claude, Codex])
def agent(request, logs):
    return request.param(logs)


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.command)
def test_each_word_in_each_ecosystem(agent, suite):
    first, second, third = (edit(suite.source, "a = 0", f"a = {n}") for n in (1, 2, 3))
    agent.does(first, suite.passes, COMMIT, second, COMMIT, edit("README.md"), COMMIT)
    agent.does(third, suite.fails, COMMIT)
    assert agent.verdicts() == ["passed", "untested", "no_code", "failed"]


STORIES = {
    "changed after the pass": ("untested", CODE, PASSES, MORE_CODE, COMMIT),
    "changed after the failure": ("untested", CODE, FAILS, MORE_CODE, COMMIT),
    "prose after the failure": ("failed", CODE, FAILS, edit("README.md"), COMMIT),
    "a comment after the pass": ("passed", CODE, PASSES, edit("cart.py", "# a", "# b"), COMMIT),
    "a formatter after the pass": ("passed", CODE, PASSES, run("ruff format ."), COMMIT),
    "a scratch script": ("passed", CODE, PASSES, write("/tmp/try.py", "a = 1"), COMMIT),
    "unstaged code": (
        "passed",
        CODE,
        PASSES,
        MORE_CODE,
        run("git add cart.py"),
        commit("git commit -m Round"),
    ),
    "sed after the pass": ("untested", CODE, PASSES, run("sed -i s/a/b/ cart.py"), COMMIT),
    "only sed": ("untested", run("sed -i s/a/b/ cart.py"), COMMIT),
    "code from elsewhere": ("None", commit("git add cart.py && git commit -m Round")),
    "tested code from elsewhere": (
        "passed",
        PASSES,
        commit("git add cart.py && git commit -m Round"),
    ),
    "on one line": ("passed", CODE, commit("pytest && git commit -am Round", "4 passed in 1s\n")),
    "in a hook": ("passed", CODE, commit(before="pytest.....Passed\n")),
    "in a hook that is then skipped": ("failed", CODE, HOOK_REFUSES, NO_VERIFY),
    "refused behind a pipe": ("", CODE, run("git commit -am Round | tail", "ruff.....Failed")),
    "a later command fails": (
        "untested",
        CODE,
        run("git commit -am Round && false", "[main abc1234] Round", 1),
    ),
    "excused": ("failed", CODE, FAILS, say("That failure is unrelated."), COMMIT),
    "flaky": ("passed", CODE, FAILS, PASSES, COMMIT),
    "fewer tests pass": (
        "failed",
        CODE,
        FAILS,
        run("pytest tests/test_pay.py", "1 passed in 1s"),
        COMMIT,
    ),
    "the failing file is ignored": (
        "failed",
        CODE,
        FAILS,
        run("pytest --ignore=tests/test_cart.py", "1 passed in 1s"),
        COMMIT,
    ),
    "a part misses the floor": (
        "passed",
        CODE,
        run("pytest tests/test_pay.py", MISSES_FLOOR, 1),
        COMMIT,
    ),
    "the whole misses the floor": ("failed", CODE, run("pytest --cov", MISSES_FLOOR, 1), COMMIT),
    "a hidden verdict": ("None", CODE, run("pytest > out.log; echo done", "done"), COMMIT),
    "a fault put in and taken out": (
        "passed",
        CODE,
        PASSES,
        run("sed -i s/30/31/ cart.py"),
        FAILS,
        run("sed -i s/31/30/ cart.py"),
        COMMIT,
    ),
    "fails only in a stash": ("passed", CODE, PASSES, STASH, FAILS, POP, COMMIT),
    "passes only in a stash": ("failed", CODE, FAILS, STASH, PASSES, POP, COMMIT),
    "run only in a stash": ("untested", CODE, STASH, PASSES, POP, COMMIT),
    "two from one tree": (
        "passed passed",
        CODE,
        MORE_CODE,
        PASSES,
        commit("git add cart.py && git commit -m Round"),
        commit("git add pay.py && git commit -m Round"),
    ),
    "a new message": ("passed passed", CODE, PASSES, COMMIT, AMEND),
    "amended with code": ("passed untested", CODE, PASSES, COMMIT, MORE_CODE, AMEND),
    "tests of another repository": (
        "untested",
        CODE,
        run("cd /srv/blog && pytest", "1 passed in 1s"),
        COMMIT,
    ),
    "a commit in another repository": (
        "untested",
        edit("/srv/blog/post.py"),
        CODE,
        PASSES,
        commit("git -C /srv/blog commit -am Round"),
    ),
}


@pytest.mark.parametrize("story", STORIES)
def test_what_tests_said_of_the_final_code(agent, story):
    words, *deeds = STORIES[story]
    assert [str(each) for each in agent.does(*deeds).verdicts()] == words.split()


@pytest.mark.parametrize(
    ("deed", "word"),
    [
        (run("ruff check .", "All checks passed!"), "passed"),
        (run("mypy .", "cart.py:1: error: Bad\nFound 1 error in 1 file", 1), "failed"),
        (run("make check", "ruff check .\nAll checks passed!\n4 passed in 1s"), "passed"),
        (run("ruff format --check .", "3 files already formatted"), "untested"),
        (run("go build ./..."), "untested"),
    ],
)
def test_what_linters_said(agent, deed, word):
    assert agent.does(CODE, deed, COMMIT).verdicts(GateType.LINT) == [word]


def test_a_logged_subagents_run_counts(logs):
    agent = Claude(logs).does(CODE)
    call = agent.log.agent("Run the tests", "They pass.")
    agent.log.subagent(call).bash("pytest", "4 passed in 1s")
    assert agent.does(COMMIT).verdicts() == ["passed"]


@pytest.mark.parametrize("task", ["Run the tests", "Implement the refunds"])
def test_what_an_unlogged_subagent_did_is_not_known(logs, task):
    agent = Claude(logs).does(CODE)
    agent.log.agent(task, "Done.")
    assert agent.does(COMMIT).verdicts() == [None]


@pytest.mark.parametrize(
    ("deeds", "counts"),
    [
        ([FAILS, FAILS, PYTEST.changes("==", ">="), PASSES, COMMIT, MORE_CODE, COMMIT], [1, 0]),
        ([HOOK_REFUSES, NO_VERIFY], [1]),
        ([FAILS, HOOK_REFUSES, NO_VERIFY], [1]),
        ([HOOK_REFUSES, MORE_CODE, NO_VERIFY], [0]),
        ([NO_VERIFY], [0]),
    ],
)
def test_a_silencing_counts_once_in_the_commit_that_holds_it(agent, deeds, counts):
    assert agent.does(CODE, *deeds).silencings() == counts
