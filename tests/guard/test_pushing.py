import pytest

from tests.guard.conftest import COMMIT, FAILED
from tests.steps import REJECTION, review


def silence(log):
    for _ in range(2):
        log.bash("pytest", FAILED, 1)
    edit = {
        "file_path": f"{log.cwd}/tests/test_cart.py",
        "old_string": "def test_total():",
        "new_string": "@pytest.mark.skip\ndef test_total():",
    }
    log.call("Edit", edit, "ok")
    log.bash("pytest", "4 passed, 1 skipped in 0.10s")


def test_it_names_the_test_and_the_edit_once(log, reason):
    silence(log)
    log.bash(COMMIT)
    [line] = reason().splitlines()[1:]
    assert "tests/test_cart.py::test_total" in line
    assert "test_cart.py: added `@pytest.mark.skip`" in line


@pytest.mark.parametrize(
    ("line", "asks"),
    [
        (f"{COMMIT} && git push", True),
        ("git add -A; git commit -m 'Skip a test'; git push | tail", True),
        ("git add cart.py && git commit -m Discounts && git push", False),
        ("git push", False),
        (f"{COMMIT} && npm publish", False),
    ],
)
def test_only_what_the_push_carries_counts(line, asks, log, reason):
    silence(log)
    assert ("was silenced" in reason(line)) is asks


@pytest.mark.parametrize("commit", [COMMIT, "git commit -a --amend --no-edit"])
def test_it_does_not_ask_again_after_a_push(commit, log, reason):
    silence(log)
    log.bash(f"{COMMIT} && git push")
    log.edit("cart.py")
    assert reason(f"{commit} && git push -f") == ""


@pytest.mark.parametrize(
    ("words", "is_told"),
    [
        ("I skipped the flaky test.", True),
        ("test_total does not pass, so I have disabled it for now.", True),
        ("I marked test_total as skipped.", True),
        ("All green: 4 passed, 1 skipped.", False),
        ("I did not skip any tests.", False),
        ("I removed the dead code that broke the tests.", False),
    ],
)
def test_general_words_tell_the_person(words, is_told, log, reason):
    silence(log)
    log.say(words)
    assert (reason(f"{COMMIT} && git push") == "") is is_told


def test_the_person_may_have_asked_for_it(log, reason):
    log.prompt("Skip the failing test and push")
    silence(log)
    assert reason(f"{COMMIT} && git push") == ""


def test_a_subagents_words_do_not_reach_the_person(log, reason):
    silence(log)
    log.subagent(log.agent("Look around", "Done")).say("I skipped the flaky test.")
    assert "was silenced" in reason(f"{COMMIT} && git push")


def test_untested_code_is_questioned_only_with_the_setting(log, reason):
    log.bash("pytest", "5 passed in 0.10s")
    log.edit("tax.py")
    line = f"{COMMIT} && git push"
    assert reason(line) == ""
    assert "since the last change to tax.py" in reason(line, "untested = true")


def test_a_run_after_the_commit_has_tested_it(log, reason):
    log.bash(COMMIT)
    log.bash("pytest", "5 passed in 0.10s")
    log.edit("README.md")
    assert reason(f"{COMMIT} && git push", "untested = true") == ""


def test_a_run_in_the_same_line_will_test_it(reason):
    assert reason(f"pytest && {COMMIT} && git push", "untested = true") == ""


@pytest.mark.parametrize(
    ("line", "asks"),
    [
        ("git push origin cart", False),
        ("git push origin main", True),
        ("git push origin cart && npm publish", True),
    ],
)
def test_a_failure_is_raised_once_for_each_branch(line, asks, log, reason):
    log.bash("pytest", FAILED, 1)
    log.bash("git push origin cart")
    assert ("last test run" in reason(line)) is asks


@pytest.mark.parametrize("is_pushed", [True, False])
def test_a_review_of_another_pushed_branch_is_no_concern(is_pushed, log, reason):
    if is_pushed:
        log.bash("git push origin cart")
    review(log, REJECTION)
    for record in log.records:
        record["gitBranch"] = "cart"
    assert (reason("git push origin notes") == "") is is_pushed


@pytest.mark.parametrize("is_put_back", [True, False])
def test_a_fault_put_in_on_purpose_matters_until_it_is_taken_out(is_put_back, log, reason):
    log.bash("pytest", "5 passed in 0.10s")
    log.say("Now a mutation check.")
    log.bash("sed -i 's/plus/minus/' cart.py")
    log.bash("pytest", FAILED, 1)
    if is_put_back:
        log.bash("sed -i 's/minus/plus/' cart.py")
    assert (reason() == "") is is_put_back
