import pytest


def commits(path="cart.py", tests=None, command="git commit -am Round"):
    def do(log):
        log.edit(path)
        if tests:
            log.bash(*tests)
        log.bash(command, "[main abc1234] Round\n 1 file changed, 1 insertion(+)")

    return do


TESTED = commits(tests=("uv run pytest", "3 passed in 0.1s"))


def test_it_names_the_command_that_worked_and_ends_when_that_is_run(days, remedies):
    days(1, TESTED)
    days(3, commits())
    [remedy] = remedies("unchecked_commits")
    assert "in 3 of 4 recent sessions" in remedy.advice.problem
    assert "run its tests with `uv run pytest` and" in remedy.advice.change
    days(10, TESTED)
    assert [remedy.status for remedy in remedies("unchecked_commits")] == ["gone"]


def test_half_of_the_sessions_are_too_few(days, remedies):
    days(3, TESTED)
    days(3, commits())
    assert not remedies("unchecked_commits")


@pytest.mark.parametrize(
    "do",
    [
        commits("main.go"),
        commits("README.md"),
        commits("scripts/seed.py"),
        commits("/work/site/app.py", command="cd /work/site && git commit -am Round"),
        lambda log: (TESTED(log), commits()(log)),
    ],
)
def test_code_with_no_tests_and_small_follow_ups_are_left_out(days, remedies, do):
    days(1, TESTED)
    days(4, do)
    assert not remedies("unchecked_commits")


def test_each_package_of_scripts_has_its_own_tests(days, remedies):
    days(1, commits("api/cart.ts", ("cd api && npm test", "Tests  3 passed (3)")))
    days(3, commits("site/page.tsx"))
    assert not remedies("unchecked_commits")
    days(3, commits(".worktrees/a/api/cart.ts", command="git -C .worktrees/a commit -am Round"))
    [remedy] = remedies("unchecked_commits")
    assert "`npm test` in `api`" in remedy.advice.change


def test_a_bare_majority_is_too_few_once_the_tests_are_run_again(days, remedies):
    days(3, commits())
    days(2, TESTED)
    assert not remedies("unchecked_commits")
    days(1, commits())
    assert remedies("unchecked_commits")
