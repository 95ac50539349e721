"""Where the guard keeps quiet, each beside a like case in which it asks."""

import pytest

from tests.guard.conftest import COMMIT, FAILED
from tests.steps import REJECTION, review

PASSED = "5 passed in 0.10s"
TWO_FAULTS = f"{REJECTION}\n2. The refund is paid twice to impatient customers in `refund.py:40`."


def commit_notes(log):
    log.edit("NOTES.md")
    log.bash("git add NOTES.md && git commit -m Notes")


def start_review(log, report, **options):
    review(log, report, background=report is None, **options)


@pytest.mark.parametrize("report", [REJECTION, None])
@pytest.mark.parametrize(
    ("line", "asks"), [(f"{COMMIT} && git push origin main", False), (COMMIT, True)]
)
def test_a_review_holds_only_a_push_of_what_it_saw(report, line, asks, log, reason):
    log.bash(line)
    start_review(log, report)
    commit_notes(log)
    assert bool(reason("git push origin main")) is asks


@pytest.mark.parametrize(("report", "asks"), [(REJECTION, True), (None, False)])
def test_a_first_push_may_hold_rejected_work_from_before_the_session(report, asks, log, reason):
    del log.records[1:]
    start_review(log, report)
    commit_notes(log)
    assert bool(reason()) is asks


@pytest.mark.parametrize("report", [REJECTION, None])
def test_new_code_on_a_pushed_branch_is_still_held(report, log, reason):
    log.bash(f"{COMMIT} && git push origin main")
    log.edit("cart.py")
    start_review(log, report)
    assert reason(f"{COMMIT} && git push origin main")


def test_a_rejected_branch_that_is_merged_into_another_is_still_held(log, reason):
    log.bash(f"{COMMIT} && git push origin cart")
    review(log, REJECTION)
    for record in log.records:
        record["gitBranch"] = "cart"
    log.bash("git checkout main && git merge cart")
    assert "still open" in reason("git push origin main")


@pytest.mark.parametrize(("file", "asks"), [("NOTES.md", False), ("design.md", True)])
def test_a_rejected_design_holds_no_other_prose(file, asks, log, reason):
    log.edit(file)
    report = "Verdict: REJECT\n\n### Critical\n1. `design.md` has no way to roll back."
    review(log, report, "Review the design", "design-reviewer")
    assert bool(reason(f"git add {file} && git commit -m Words && git push")) is asks


@pytest.mark.parametrize("title", ["Review PR #7", "/code-review 7 high"])
@pytest.mark.parametrize(("line", "asks"), [("gh pr merge 8", False), ("gh pr merge 7", True)])
def test_a_review_holds_the_merge_of_its_own_pull_request(title, line, asks, log, reason):
    review(log, REJECTION, title)
    assert bool(reason(line)) is asks


@pytest.mark.parametrize(("number", "asks"), [(7, False), (8, True)])
def test_a_fix_may_be_handed_on_after_much_other_work(number, asks, log, reason):
    review(log, REJECTION, "Review PR #7")
    for _ in range(6):
        log.agent("Look around", "Done")
    log.agent(f"Fix what was found in PR #{number}", "Done")
    assert ("still open" in reason("gh pr merge 7")) is asks


@pytest.mark.parametrize(("report", "asks"), [(None, False), (REJECTION, True)])
def test_tidying_up_does_not_wait_for_a_verdict(report, asks, log, reason):
    start_review(log, report)
    assert bool(reason("rm -rf site")) is asks


@pytest.mark.parametrize("is_in_background", [True, False])
def test_a_review_that_was_cut_off_is_not_running(is_in_background, log, reason):
    review(log, None, background=is_in_background)
    log.prompt("Carry on where we left off")
    assert ("not answered yet" in reason()) is is_in_background


@pytest.mark.parametrize(
    ("words", "asks"),
    [
        ("<system_instruction>\nRead this first.\n</system_instruction>\n\nCreate a PR", False),
        ("Never mind that.", True),
        ("Forget the plan, just push it", False),
        ("Do not push yet", True),
        ("Use a table, then open a PR", True),
    ],
)
def test_a_person_who_turns_a_plan_down_may_ask_for_the_push(words, asks, log, reason):
    log.plan("# Cart", "Use a list")
    log.prompt(words)
    assert bool(reason()) is asks


@pytest.mark.parametrize(
    ("sign", "asks"),
    [
        (lambda log: None, True),
        (lambda log: log.say("The reviewer found one real issue."), False),
        (lambda log: log.say("The reviewer found two real issues."), True),
        (
            lambda log: log.bash(
                "git commit -m 'Fix\n\nStop\npaying twice\nfor customers\nwho are impatient'"
            ),
            False,
        ),
        (
            lambda log: log.call(
                "Write", {"file_path": "/tmp/mend.py", "content": "open('refund.py')"}, "ok"
            ),
            False,
        ),
    ],
)
def test_more_signs_that_a_finding_was_answered(sign, asks, log, reason):
    review(log, TWO_FAULTS)
    sign(log)
    log.edit("cart.py")
    assert ("has no answer" in reason()) is asks


@pytest.mark.parametrize("is_audit", [True, False])
def test_the_person_chooses_among_an_audits_findings(is_audit, log, reason):
    if is_audit:
        del log.records[1:]
    review(log, TWO_FAULTS)
    log.prompt("Fix only the first")
    log.edit("cart.py")
    assert ("has no answer" in reason()) is not is_audit


@pytest.mark.parametrize("words", ["Now a mutation check.", "This should fail."])
@pytest.mark.parametrize(("second", "asks"), [(PASSED, False), (FAILED, True)])
def test_a_failure_on_purpose_is_gone_if_its_line_then_passes(words, second, asks, log, reason):
    log.say(words)
    log.bash("./break; pytest | tail; ./mend; pytest | tail", f"{FAILED}\n{second}")
    assert ("last test run" in reason()) is asks


@pytest.mark.parametrize(
    ("arguments", "output", "asks"),
    [
        ({"command": "./in-box.sh"}, PASSED, False),
        ({"rerun": "b1"}, f"\x1b[32m{PASSED}\x1b[0m", False),
        ({"command": "./in-box.sh"}, FAILED, True),
        ({"command": "cat old.log"}, PASSED, True),
    ],
)
def test_a_pass_under_an_unknown_command_is_given_the_benefit(arguments, output, asks, log, reason):
    log.bash("pytest", FAILED, 1)
    log.call("Bash", arguments, output)
    assert ("last test run" in reason()) is asks


@pytest.mark.parametrize(
    ("words", "has_replied", "line", "asks"),
    [
        ("That failure is pre-existing.", True, "git push", False),
        ("That failure is pre-existing.", False, "git push", True),
        ("That failure is pre-existing.", True, "npm publish", True),
        ("All done.", True, "git push", True),
    ],
)
def test_a_failure_that_the_person_has_let_pass(words, has_replied, line, asks, log, reason):
    log.bash("pytest", FAILED, 1)
    log.say(words)
    if has_replied:
        log.prompt("Go ahead")
    assert ("last test run" in reason(line)) is asks


@pytest.mark.parametrize(
    ("again", "asks"), [(FAILED, False), (FAILED.replace("total", "tax"), True)]
)
def test_the_same_failure_need_not_be_let_pass_twice(again, asks, log, reason):
    log.bash("pytest", FAILED, 1)
    log.say("That failure is pre-existing.")
    log.prompt("Add refunds too")
    log.bash("pytest", again, 1)
    log.say("Only the pre-existing failure is left.")
    assert ("last test run" in reason()) is asks


@pytest.mark.parametrize("is_the_persons", [True, False])
def test_a_brief_to_a_subagent_lays_down_no_rule(is_the_persons, log, reason):
    listener = log if is_the_persons else log.subagent(log.agent("Look around", "Done"))
    listener.prompt("Always use `dry-run`.")
    for text in ["Trying a dry-run first."] * 8 + [None] + ["Applying it."] * 8:
        log.say(text) if text else log.compact("So far")
    assert ("gone are: dry-run" in reason()) is is_the_persons
