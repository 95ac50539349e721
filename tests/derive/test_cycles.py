import json

import pytest

from tests.steps import APPROVAL, REJECTION, ask, review, run_tests


def links(derived):
    """For each check, the position of the one that it re-checks."""
    ids = [check.check_id for check in derived.checks]
    return [check.previous and ids.index(check.previous.check_id) for check in derived.checks]


def cycles(derived):
    return [(cycle.rounds, cycle.first_decision, cycle.outcome) for cycle in derived.cycles]


def test_the_same_reviewers_next_look_is_a_recheck(log, derive):
    for report in (REJECTION, REJECTION, APPROVAL):
        review(log, report)
        log.edit("cart.py")
    assert links(derive()) == [None, 0, 1]
    assert cycles(derive()) == [(3, "NEEDS_REVISION", "approved")]


def test_a_review_after_an_approval_starts_a_new_cycle(log, derive):
    review(log, APPROVAL)
    log.edit("cart.py")
    review(log, REJECTION)
    assert cycles(derive()) == [(1, "APPROVED", "approved"), (1, "NEEDS_REVISION", "dropped")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Review Task 1", "Review Task 2"),
        ("Review PR #8", "Re-review PR #9"),
        ("Review the cart module", "Review the login module"),
        ("Review the cart", "Review the billing API v2"),
    ],
)
def test_reviews_of_different_tasks_are_not_retries(first, second, log, derive):
    review(log, REJECTION, first)
    review(log, APPROVAL, second)
    assert links(derive()) == [None, None]
    assert len(derive().cycles) == 2


def test_a_task_number_links_across_other_work(log, derive):
    for task, decision in (("T1", "NEEDS_REVISION"), ("T2", "NEEDS_REVISION"), ("T1", "APPROVED")):
        ask(log, "review_code", decision, task_id=task)
    assert links(derive()) == [None, None, 0]


def test_a_second_round_rechecks_the_rejection_among_a_first_rounds_reviews(log, derive):
    review(log, APPROVAL, "Insider review PR #7", prompt="Phase 1 review")
    review(log, REJECTION, "Synthesis for PR #7", prompt="Phase 2 review")
    review(log, APPROVAL, "Round 2 of PR #7", prompt="Phase 1 review")
    assert links(derive()) == [None, None, 1]


def test_a_thread_links_whatever_the_request_says(log, derive):
    def codex(tool, prompt, content, **request):
        answer = json.dumps({"threadId": "t1", "content": content})
        log.call(f"mcp__codex__{tool}", {"prompt": prompt, **request}, answer)

    codex("codex", "Review the cart changes", REJECTION)
    log.prompt("Now work on the shipping labels")
    codex("codex-reply", "How about now?", APPROVAL, threadId="t1")
    assert links(derive()) == [None, 0]


def test_a_new_request_is_new_work_unless_it_asks_for_another_look(log, derive):
    review(log, REJECTION, "Code review", prompt="Review the discount")
    log.prompt("Build the shipping labels")
    review(log, REJECTION, "Code review", prompt="Review the labels")
    log.prompt("I changed the labels myself, so review them again")
    review(log, APPROVAL, "Code review", prompt="Review the new labels")
    assert links(derive()) == [None, None, 1]


def test_a_panel_is_one_round_with_its_worst_decision(log, derive):
    panel = [review(log, None, f"Review the cart ({n})", background=True) for n in "ab"]
    for call, report in zip(panel, (REJECTION, APPROVAL), strict=True):
        log.notify(call, report)
    review(log, APPROVAL, reviewer="api-reviewer")
    derived = derive()
    assert links(derived) == [None, None, None]
    assert cycles(derived) == [(1, "NEEDS_REVISION", "dropped")]


def test_a_panels_second_look_is_one_more_round(log, derive):
    for reports in ((REJECTION, REJECTION), (APPROVAL, APPROVAL)):
        for reviewer, report in zip(("code-reviewer", "api-reviewer"), reports, strict=True):
            review(log, report, reviewer=reviewer)
        log.edit("cart.py")
    derived = derive()
    assert links(derived) == [None, None, 0, 1]
    assert [check.round for check in derived.checks] == [1, 1, 2, 2]
    assert cycles(derived) == [(2, "NEEDS_REVISION", "approved")]


def test_a_failed_gate_has_a_link_but_makes_no_round(log, derive):
    review(log, REJECTION)
    log.edit("cart.py")
    log.result(review(log, None), "API Error: 529 Overloaded", is_error=True)
    review(log, APPROVAL)
    derived = derive()
    assert links(derived) == [None, 0, 0]
    assert [check.round for check in derived.checks] == [1, None, 2]


def test_a_revised_plan_rechecks_the_rejected_one(log, derive):
    log.plan("# Discounts\n1. Add a column", "Use a table instead")
    log.plan("# Discount rules\n1. Add a table")
    log.plan("# Shipping")
    assert links(derive()) == [None, 0, None]


@pytest.mark.parametrize(
    ("first", "second", "linked"),
    [
        ("pytest", "pytest -q", True),
        ("pytest tests/test_b.py", "pytest tests/", True),
        ("pytest", "pytest tests/test_a.py", True),  # the file that failed
        ("pytest", "pytest tests/test_b.py", False),
        ("cd api && pytest", "cd worker && pytest", False),
        ("cd api && pytest", "cd /work/shop/api/ && pytest", True),
        ("cd api && pytest", "pytest", True),
    ],
)
def test_a_run_rechecks_a_failure_that_it_covers(first, second, linked, log, derive):
    run_tests(log, False, first)
    run_tests(log, True, second)
    assert links(derive()) == [None, 0 if linked else None]


@pytest.mark.parametrize(
    ("first", "second", "linked"),
    [
        ({}, {}, True),
        ({"files": ["src/cart.py"]}, {"files": ["src/cart.py", "src/tax.py"]}, True),
        ({"files": ["src/cart.py"]}, {"files": ["src/login.py"]}, False),
        ({"plan_path": "docs/plans/cart.md"}, {"plan_path": "docs/plans/login.md"}, False),
        ({"task": 4, "summary": "Add tax"}, {"task": 4, "summary": "Round the total"}, True),
        ({"summary": "User export"}, {"summary": "User deletion"}, False),
        (
            {"summary": "Added token expiry to the login handler"},
            {"summary": "Token expiry in the login handler, now on refresh too"},
            True,
        ),
    ],
)
def test_a_tools_arguments_say_which_work_it_is(first, second, linked, log, derive):
    ask(log, "review_code", "NEEDS_REVISION", **first)
    ask(log, "review_code", "APPROVED", **second)
    assert links(derive()) == [None, 0 if linked else None]
    assert len(derive().cycles) == (1 if linked else 2)


@pytest.mark.parametrize(
    ("prompt", "linked"),
    [
        ("fix the findings and re-run the review", True),
        ("Please fix the rounding that the reviewer found", True),
        ("Thanks. Now build the shipping labels", False),
    ],
)
def test_the_persons_prompt_says_whether_a_plain_review_is_of_the_same_work(
    prompt, linked, log, derive
):
    log.agent("Code review", REJECTION)
    log.prompt(prompt)
    log.edit("cart.py")
    log.agent("Code review", APPROVAL)
    assert links(derive()) == [None, 0 if linked else None]


def test_a_second_round_of_later_work_does_not_recheck_an_old_rejection(log, derive):
    review(log, REJECTION, "Review the cart")
    log.prompt("Build the shipping labels")
    review(log, APPROVAL, "Round 2 of the labels")
    assert links(derive()) == [None, None]


def test_one_kind_of_reviewer_in_several_roles_is_a_panel_with_its_synthesis(log, derive):
    review(log, REJECTION, "Review the cart for correctness")
    review(log, APPROVAL, "Review the cart for concurrency")
    review(log, REJECTION, "Synthesize the findings")
    assert links(derive()) == [None, None, None]
    assert cycles(derive()) == [(1, "NEEDS_REVISION", "dropped")]


def test_a_panel_member_who_approved_is_not_a_first_pass_twice(log, derive):
    for second in (REJECTION, APPROVAL):
        review(log, APPROVAL, "Code review")
        review(log, second, "Code review", reviewer="api-reviewer")
        log.edit("cart.py")
    derived = derive()
    assert links(derived) == [None, None, 0, 1]
    assert [check.round for check in derived.checks] == [1, 1, 2, 2]


def test_a_panels_look_at_a_task_that_it_approved_is_one_new_cycle(log, derive):
    for _ in range(2):
        for reviewer in ("code-reviewer", "api-reviewer"):
            review(log, APPROVAL, "Review Task 1", reviewer=reviewer)
        log.edit("cart.py")
    assert cycles(derive()) == [(1, "APPROVED", "approved")] * 2
