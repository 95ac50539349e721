import pytest


@pytest.mark.parametrize(
    ("agent", "description", "prompt"),
    [
        ("Bash", "Review the staged diff", "Show what git diff --staged prints."),
        ("Explore", "Diff for review", "Run git diff main and return the raw output."),
        ("review-lookup", "Last week's notes", "Where are the notes on the basket?"),
        ("Explore", "Check review status of PR 4", "Has this PR been approved yet?"),
        ("Explore", "Re-check PR 4 eligibility for review", "Is this PR still open?"),
        ("claude", "Audit the sample", "Try the link-audit skill on this fixture. List issues."),
        ("code-reviewer", "Review the sample", "Review samples/shop, which has planted bugs."),
        ("code-reviewer", "Run review eval 2", "Review the code in /tmp/case2."),
        ("claude", "Review and merge PR 4", "Review the PR, fix the findings, then merge."),
        ("claude", "Edits for link-audit-skill", "Tighten the wording, given these findings."),
        ("claude", "Verify batch 2", "You are verifying whether open issues were fixed."),
    ],
)
def test_work_that_only_sounds_like_a_review_is_none(log, gates, agent, description, prompt):
    log.agent(description, "High: the port is wrong.", subagent_type=agent, prompt=prompt)
    assert gates() == []


@pytest.mark.parametrize(
    ("agent", "description", "prompt"),
    [
        ("claude", "Review the eval harness", "Review the eval harness and its fixtures for bugs."),
        ("claude", "Review the skill", "Review this diff, which runs the skill on a fixture."),
        ("claude", "Finish the review", "Review the rest of the diff."),
        ("search-reviewer", "The ranking", "Is the ranking sound?"),
    ],
)
def test_a_review_of_such_things_is_one(log, gates, agent, description, prompt):
    log.agent(description, "High: the port is wrong.", subagent_type=agent, prompt=prompt)
    assert len(gates()) == 1


@pytest.mark.parametrize(
    ("skill", "args", "expected"),
    [
        ("workflows:plan_review", "plans/basket.md", ["plan-review plan"]),
        ("review-plan", "", ["plan-review plan"]),
        ("plan-review-fixes", "", []),
        ("security-review", "evals/fixtures/leaky-shop", []),
    ],
)
def test_which_skills_judge(log, gates, skill, args, expected):
    log.call("Skill", {"skill": skill, "args": args}, f"Launching skill: {skill}")
    log.say("Two gaps.")
    assert gates() == expected
