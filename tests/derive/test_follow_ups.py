import pytest

from tests.steps import APPROVAL, REJECTION, review, run_tests

FIX = "Fix the tax in the cart"


@pytest.mark.parametrize(
    ("step", "follow_up"),
    [
        (lambda log: review(log, APPROVAL), "recovered"),
        (lambda log: review(log, REJECTION), "rejected_again"),
        (lambda log: review(log, "Verdict: ESCALATE"), "escalated"),
        (lambda log: log.edit("src/cart.py"), "edited"),
        (lambda log: log.bash("sed -i 's/a/b/' src/cart.py"), "edited"),
        (lambda log: log.agent(FIX, "Done"), "edited"),
        (
            lambda log: log.agent("Build it", "Done", prompt="Note: the total ignores tax."),
            "edited",
        ),
        (lambda log: log.agent("Write the changelog", "Done"), "unanswered"),
        (lambda log: log.say("That is a false positive: tax is added later."), "dismissed"),
        (lambda log: log.prompt("Ignore that, we have no tax here."), "dismissed"),
        (lambda log: log.prompt("Don't ignore that."), "unanswered"),
        (lambda log: log.edit("shopping_cart.py"), "unanswered"),
        (
            lambda log: log.call("Edit", {"file_path": "cart.py"}, "No match", is_error=True),
            "unanswered",
        ),
        (lambda log: log.bash("cat cart.py 2>/dev/null"), "unanswered"),
        (lambda log: log.say("The reviewer found a bug."), "unanswered"),
        (lambda log: review(log, None), "unanswered"),
    ],
)
def test_what_came_of_a_rejection(step, follow_up, log, derive):
    log.edit("cart.py")
    review(log, REJECTION)
    step(log)
    check = derive().checks[0]
    assert check.follow_up == follow_up
    assert check.is_open_at(log.now) == (follow_up == "unanswered")


def test_any_edit_answers_a_rejection_that_names_no_file(log, derive):
    review(log, "Verdict: REQUEST CHANGES\n\n### Critical\n1. The total ignores tax.")
    log.edit("till.py")
    assert derive().checks[0].follow_up == "edited"


def test_an_edit_before_a_late_answer_does_not_answer_it(log, derive):
    call = review(log, None, background=True)
    log.edit("cart.py")
    log.notify(call, REJECTION)
    assert derive().checks[0].follow_up == "unanswered"


def test_a_test_that_was_meant_to_fail_enters_no_rate(log, ledger_of):
    log.say("The new test should fail.")
    run_tests(log, False)
    log.edit("cart.py")
    run_tests(log, False)
    run_tests(log, True)
    ledger = ledger_of(log)
    follow_ups = ledger.sql("select follow_up from gate_checks order by checked_at")
    assert follow_ups["follow_up"].to_list() == ["expected", "recovered", None]
    tables = ledger.stats().tables
    assert tables["first_pass"].select("count", "total").rows() == [(0, 1)]
    assert (tables["decisions"]["total"][0], tables["recovery"]["total"][0]) == (2, 1)


def test_a_rejection_is_pending_within_an_hour_of_the_newest_record(log, ledger_of):
    review(log, REJECTION)
    assert ledger_of(log).sql("select follow_up from gate_checks").item() == "pending"
    log.wait(61)
    log.say("Anything else?")
    assert ledger_of(log).sql("select follow_up from gate_checks").item() == "unanswered"


def test_the_reviser_is_fresh_when_it_started_after_the_rejection(log, derive):
    review(log, REJECTION)
    log.subagent(log.agent(FIX, "Done")).edit("cart.py")
    review(log, REJECTION)
    log.edit("cart.py")
    review(log, APPROVAL)
    assert [check.reviser for check in derive().checks] == ["fresh", "same", None]


@pytest.mark.parametrize(
    ("said", "follow_up"),
    [
        ("I will run it and watch the new test fail.", "expected"),
        ("Let me run the tests to see what fails.", "unanswered"),
        ("I will confirm nothing else fails.", "unanswered"),
        ("Let me see if it still fails.", "unanswered"),
    ],
)
def test_only_a_failure_that_was_wanted_is_expected(said, follow_up, log, derive):
    log.say(said)
    run_tests(log, False)
    assert derive().checks[0].follow_up == follow_up
