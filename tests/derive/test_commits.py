import pytest

from gate_ledger.records.vocabulary import GateType
from tests.agents import Claude, Codex, commit, edit, run, say, write
from tests.derive.suites import HOOK_REFUSES, MISSES_FLOOR, PYTEST, SUITES

FAILS, PASSES, CODE, COMMIT = PYTEST.fails, PYTEST.passes, edit("cart.py"), commit()
MORE_CODE, AMEND = edit("pay.py"), commit("git commit -a --amend --no-edit")
STASH, POP = run("git stash"), run("git stash pop")
NO_VERIFY = commit("git commit --no-verify -am Round")
PROSE, STAGED = edit("README.md"), commit("git commit -m Round")
CONFLICT = run("git merge main", "CONFLICT (content): Merge conflict in README.md", 1)
MERGE = run("git add README.md && git commit --no-edit", "[main abc1234] Merge branch 'main'")


def commit_of(files, command="git commit -m Round", subject="Round"):
    return run(command, f"[main abc1234] {subject}\n {files} files changed, 2 insertions(+)")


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
    "the commit names its files": ("no_code", CODE, PROSE, commit("git commit -m a.b README.md")),
    "staged code waits": (
        "no_code untested",
        CODE,
        run("git add cart.py"),
        commit("git commit README.md -m Round"),
        STAGED,
    ),
    "a pattern is staged": ("no_code", CODE, PROSE, run("git add *.md"), STAGED),
    "code is unstaged": ("no_code", CODE, PROSE, run("git add -A; git reset HEAD cart.py"), STAGED),
    "and staged again": (
        "untested",
        CODE,
        run("git add -A; git restore --staged cart.py; git add cart.py"),
        STAGED,
    ),
    "squashed": ("untested untested", CODE, COMMIT, run("git reset --soft HEAD~1"), PROSE, COMMIT),
    "a merge brings code": ("passed None", CODE, PASSES, COMMIT, CONFLICT, PROSE, MERGE),
    "a tested merge": ("passed", CONFLICT, PROSE, PASSES, MERGE),
    "prose on a new branch": (
        "no_code",
        PASSES,
        run("git switch main && git pull"),
        PROSE,
        run("git commit -qam Round"),
    ),
    "files of one name": ("no_code", edit("a/x.json"), edit("b/x.json"), commit_of(2)),
    "git lists prose": ("no_code", run("git status -s", "M  a.md\nM  b.md"), commit_of(2)),
    "a quiet commit of listed prose": (
        "no_code",
        run("git status -s; git add -A; git commit -qm Round", " M a.md"),
    ),
    "a quiet commit of listed code": (
        "None",
        PROSE,
        run("git status -s; git add -A; git commit -qm Round", " M README.md\n M pay.py"),
    ),
    "a test with no ending": ("passed", edit("e2e/test_cart"), PASSES, COMMIT),
    "a part is staged by a patch": ("passed", CODE, PASSES, run("git apply --cached a"), STAGED),
    "git lists too little": ("None", run("git status -s", "M  a.md"), commit_of(2)),
    "unknown files after a tested commit": ("passed None", CODE, PASSES, COMMIT, commit_of(2)),
    "only formatted": (
        "no_code",
        run("ruff format ."),
        commit_of(2, "git add cart.py pay.py && git commit -m Format", "Format"),
    ),
    "a script with no ending": ("untested", write("bin/deploy", "#!/bin/sh"), COMMIT),
    "a runner's settings": ("no_code", edit("vitest.config.ts"), COMMIT),
    "a comment after code": ("passed", CODE, PASSES, edit("a.py", "a = 1", "a = 1  # b"), COMMIT),
    "a division": ("untested", CODE, PASSES, edit("a.py", "a = b // 2", "a = b // 3"), COMMIT),
    "a docstring": ("passed", CODE, PASSES, edit("a.py", '"""Adds."""', '"""Sums."""'), COMMIT),
    "built files go": ("passed", CODE, PASSES, run("rm dist/cart.js"), COMMIT),
    "sed of settings": ("passed", CODE, PASSES, run("sed -i s/a/b/ Makefile"), COMMIT),
    "sed of found prose": ("passed", CODE, PASSES, run("ls *.md | xargs sed -i s/a/b/"), COMMIT),
    "sed of found code": (
        "untested",
        CODE,
        PASSES,
        run("find . -name '*.py' -exec sed -i s/a/b/ {} +"),
        COMMIT,
    ),
    "sed of unknown files": ("None", CODE, PASSES, run("sed -i s/a/b/ $FILES"), COMMIT),
    "a patch after the pass": ("untested", CODE, PASSES, run("git apply a.patch"), COMMIT),
    "an old stash stays": ("passed", STASH, CODE, PASSES, STASH, POP, COMMIT),
    "tested afterwards": (
        "untested",
        CODE,
        run("git commit -am Round && pytest", "[main abc1234] Round\n4 passed in 1s"),
    ),
    "a hook checks names": ("untested", CODE, commit(before="python tests naming.....Passed\n")),
    "hooks run by hand": ("passed", CODE, run("pre-commit run -a", "pytest.....Passed"), COMMIT),
    "a script shows a failure": ("failed", CODE, run("./dev go", PYTEST.failure, 1), COMMIT),
    "a build that tests": ("passed", CODE, run("./gradlew clean build"), COMMIT),
    "a build that does not": ("untested", CODE, run("mvn install -DskipTests"), COMMIT),
    "a test file is run": ("passed", CODE, run("python tests/test_cart.py", "ok"), COMMIT),
    "tests of another worktree": (
        "untested",
        edit(".trees/tax/cart.py"),
        PASSES,
        commit("cd .trees/tax && git commit -am Round"),
    ),
    "a trial repository": ("", commit("cd $(mktemp -d) && git init && git commit -m Round")),
    "rtk hides a refusal": ("", CODE, run("rtk git commit -am Round", "FAILED: git commit")),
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
        (run("markdownlint README.md", "README.md:1:1 error MD013/line-length", 1), "untested"),
    ],
)
def test_what_linters_said(agent, deed, word):
    assert agent.does(CODE, deed, COMMIT).verdicts(GateType.LINT) == [word]


@pytest.mark.parametrize(
    ("output", "word"),
    [
        ("ruff.....Passed", "passed"),
        ("ruff.....(no files to check)Skipped\ncheck yaml.....Passed", "untested"),
        ("ruff-format.....Passed\ncommitlint.....Passed", "untested"),
        ("> shop@1.0.0 lint\n> eslint .", "passed"),
        ("│ 🥊 lefthook v1.12.2  hook: pre-commit │\n✔️ ruff (0.1 seconds)", "passed"),
        ("Running pre-commit hooks\nAnalyze with RuboCop.....[RuboCop] OK", "passed"),
    ],
)
def test_what_linters_said_in_a_hook(agent, output, word):
    assert agent.does(CODE, commit(before=f"{output}\n")).verdicts(GateType.LINT) == [word]


@pytest.mark.parametrize(
    ("whole", "choice"),
    [
        ("xcodebuild test", "-only-testing:PayTests"),
        ("mvn test", "-Dtest=PayTest"),
        ("rspec", "-e refunds"),
        ("ctest", "-R refunds"),
        ("flutter test", "--plain-name refunds"),
    ],
)
def test_a_pass_of_chosen_tests_cancels_no_other_failure(agent, whole, choice):
    agent.does(CODE, run(whole, "The cart is wrong", 1), run(f"{whole} {choice}"), COMMIT)
    assert agent.verdicts() == ["failed"]


def test_a_pipe_may_hide_a_hooks_linter(agent):
    cut = commit("git commit -am Round | tail -3", "check yaml.....Passed\n")
    assert agent.does(CODE, cut).verdicts(GateType.LINT) == [None]


@pytest.mark.parametrize(
    ("task", "word"), [("Fix the refunds", None), ("Find what to fix in refunds", "passed")]
)
def test_an_unlogged_subagent_may_have_changed_tested_code(logs, task, word):
    agent = Claude(logs).does(CODE, PASSES)
    agent.log.agent(task, "Done.")
    assert agent.does(COMMIT).verdicts() == [word]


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
