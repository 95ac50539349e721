import pytest

from gate_ledger.derive.fates.stances import stance_of
from gate_ledger.languages import LANGUAGES
from gate_ledger.records.comments import UNREAD_COMMENT
from tests.steps import review

REPORT = """## Critical
1. **Refunds are rounded down** (src/refunds.py:12). `int(amount * rate)` drops the cents.
2. **Expired coupons are accepted** (src/refunds.py:40). Nothing looks at the date.

## Important
3. **No retry for the receipt email** (src/mail.py:8). One outage loses it.

Verdict: REQUEST CHANGES"""
CLAIM = "I fixed the expired coupons that were accepted."


def change(log, old, new, path="src/refunds.py", **options):
    arguments = {"file_path": f"{log.cwd}/{path}", "old_string": old, "new_string": new}
    log.call("Edit", arguments, **options)


def fix_rounding(log, **options):
    change(log, "int(amount * rate)", "round(amount * rate, 2)", **options)


@pytest.fixture
def findings(log, derive):
    review(log, REPORT)
    return lambda: derive().checks[0].findings


@pytest.fixture
def fates(findings):
    return lambda: [finding.fate for finding in findings()]


def test_each_finding_has_its_own_fate_and_evidence(log, findings):
    fix_rounding(log)
    log.say(
        "The expired coupons finding is a false positive: the query filters them.\n\n"
        "**Skipped:**\n- Retry for the receipt email, since a queue is being added"
    )
    assert [(f.fate, f.fate_source, f.fate_evidence) for f in findings()] == [
        ("fixed", "rule", "Edited refunds.py: replaced int(amount * rate)"),
        (
            "disputed",
            "rule",
            "The expired coupons finding is a false positive: the query filters them.",
        ),
        ("deferred", "rule", "Skipped: Retry for the receipt email, since a queue is being added"),
    ]


def test_a_long_reason_is_quoted_whole(log, findings):
    reason = (
        "The expired coupons finding is a false positive: the query that loads a customer's "
        "coupons filters them by the date of the order, in the time zone of the shop, before the "
        "cart or any other part of the checkout has a chance to see them."
    )
    log.say(reason)
    assert findings()[1].fate_evidence == reason


def test_all_fixed_covers_only_what_was_changed(log, fates):
    fix_rounding(log)
    log.say("All three findings are fixed.")
    log.bash("git commit -am 'Answer the review'")
    assert fates() == ["fixed", "ignored", "ignored"]


def test_nothing_is_ignored_while_the_agent_is_still_at_it(log, fates):
    fix_rounding(log)
    assert fates() == ["fixed", None, None]


def test_a_failed_edit_is_no_fix(log, fates):
    fix_rounding(log, is_error=True)
    log.say("I fixed the refunds that were rounded down.")
    assert fates() == [None, None, None]


@pytest.mark.parametrize(
    ("step", "fate"),
    [
        (lambda log: None, None),
        (lambda log: change(log, "", "Expired coupons are not accepted", "CHANGELOG.md"), None),
        (lambda log: change(log, "if coupon:", "if coupon and not coupon.expired:"), "fixed"),
        (lambda log: change(log, "", ""), "fixed"),
        (lambda log: log.bash("sed -i 's/a/b/' src/refunds.py"), "fixed"),
        (lambda log: log.agent("Mend it", "Done", prompt="Expired coupons are accepted"), "fixed"),
    ],
    ids=["nothing", "change log", "edit", "edit without text", "command", "hand-over"],
)
def test_a_claimed_fix_needs_something_behind_it(step, fate, log, fates):
    step(log)
    log.say(CLAIM)
    assert fates()[1] == fate


def test_an_edit_without_text_may_have_answered_its_files_findings(log, fates):
    change(log, "", "")
    log.bash("git commit -am 'Answer the review'")
    assert fates() == [None, None, "ignored"]


def test_the_last_word_wins(log, fates):
    log.say("Expired coupons being accepted is out of scope.")
    log.prompt("No, do it now.")
    change(log, "if coupon:", "if coupon and not coupon.expired:")
    log.say(CLAIM)
    assert fates()[1] == "fixed"


def test_the_person_can_dispute(log, fates):
    log.prompt("Expired coupons are accepted on purpose.")
    assert fates() == [None, "disputed", None]


def test_one_sentence_can_dispute_a_whole_review(log, fates):
    log.say("All three findings are false positives.")
    assert fates() == ["disputed"] * 3


@pytest.mark.parametrize(
    "step",
    [
        lambda log: log.say("The reviewer says that expired coupons are accepted."),
        lambda log: log.bash("gh pr comment 7 --body 'Expired coupons are accepted'"),
    ],
)
def test_a_finding_that_is_passed_on_is_reported(step, log, fates):
    step(log)
    assert fates() == [None, "reported", None]


def test_feedback_on_a_plan_is_fixed_by_the_next_plan(log, derive):
    log.plan("# Refunds\n1. Add a table", "The rollback of the ledger migration is missing")
    log.plan("# Refunds\n1. Add a table\n2. Write the missing rollback for the ledger migration")
    assert [finding.fate for finding in derive().checks[0].findings] == ["fixed"]


@pytest.mark.parametrize(
    ("words", "fate"),
    [
        ("That isn't a real problem", "disputed"),
        ("Skipped (false positives or not worth it)", "deferred"),
        ("This has not been addressed", "ignored"),
        ("We should skip it when the branch is stale", None),
        ("這是誤報", "disputed"),
        ("今回は見送ります", "deferred"),
        ("修正しました", "fixed"),
    ],
)
def test_stances(words, fate):
    stance = stance_of(words)
    assert (stance and stance.fate) == fate


@pytest.mark.parametrize(
    "words",
    [
        "| 2 | Expired coupons are accepted | dismiss |",
        "- Expired coupons are accepted — declined: the query filters them",
        "### Withdrawn\n- Expired coupons are accepted",
        "Expired coupons accepted: the claim does not hold.",
        "The expired coupons finding was rejected because the query filters them.",
    ],
)
def test_ways_to_dispute(words, log, fates):
    log.say(words)
    assert fates() == [None, "disputed", None]


@pytest.mark.parametrize(
    "words",
    [
        "That expired coupons are accepted may be a false positive.",
        "That expired coupons are accepted is not a false positive.",
        "Expired coupons are accepted, and the card is declined.",
        "**4 to patch, 9 dismissed as noise:**\n- Expired coupons are accepted",
        "Expired coupons in `vouchers.py` are accepted by design.",
    ],
)
def test_words_that_dispute_nothing(words, log, fates):
    log.say(words)
    assert "disputed" not in fates()


def test_a_reply_on_a_thread_can_dispute(log, fates):
    body = "Expired coupons are not accepted, so this is a false positive"
    log.call("mcp__github__add_reply_to_pull_request_comment", {"body": body})
    assert fates()[1] == "disputed"


def test_a_rebuttal_answers_only_the_finding_that_it_is_of(log, derive):
    review(
        log,
        "## Critical\n1. **`pickCarrier` mutates the sorted input**\n"
        "2. **`pickCarrier` breaks ties arbitrarily**\n\nVerdict: REQUEST CHANGES",
    )
    log.say("**Not applicable:**\n- `pickCarrier` mutates input")
    assert [finding.fate for finding in derive().checks[0].findings] == ["disputed", None]


PUT_OFF = "- Refunds are rounded down, as `int(amount * rate)` drops the cents: left for later"


def test_what_is_put_off_and_then_changed_is_fixed(log, fates):
    log.say(PUT_OFF)
    assert fates()[0] == "deferred"
    log.prompt("Do it now.")
    fix_rounding(log)
    assert fates()[0] == "fixed"


@pytest.mark.parametrize(
    ("reply", "fate"),
    [
        ("Refunds are now rounded up. I changed how refunds are rounded.", "fixed"),
        ("No luck.", None),
    ],
)
def test_what_is_put_off_and_then_handed_over_is_no_longer_deferred(reply, fate, log, fates):
    log.say(PUT_OFF)
    log.agent("Fix the cents", reply, prompt="Refunds are rounded down. Keep the cents.")
    assert fates()[0] == fate


BRIEF = "### Fix 1: Refunds are rounded down\n\n### Fix 2: Expired coupons are accepted"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("- Fix 1: Swapped the call.\n- Fix 2: Guarded it.", ["fixed", "fixed", None]),
        ("Fix 1 and Fix 2 are done.", ["fixed", "fixed", None]),
        ("- Fix 1: done\n- Fix 2: not done", ["fixed", None, None]),
        ("- Fix 1: blocked by the schema\n- Fix 2: a false positive", [None, "disputed", None]),
        ("All done.", [None, None, None]),
    ],
)
def test_a_subagent_reports_by_the_labels_of_its_brief(reply, expected, log, fates):
    log.agent("Fix the defects", reply, prompt=BRIEF)
    assert fates() == expected


def test_a_subagent_that_only_looks_fixes_nothing(log, fates):
    log.agent("Score the defects", "- Fix 1: scored 80\n- Fix 2: scored 20", prompt=BRIEF)
    assert "fixed" not in fates()


def test_every_languages_cues_give_a_stance():
    fields = ["disputes_finding", "defers_finding", "plays_down_finding", "fixes_finding"]
    cues = [getattr(each, field) for each in LANGUAGES for field in [*fields, "leaves_open"]]
    assert all(stance_of(example) for phrases in cues for example in phrases.values())


def test_a_brief_that_asks_for_a_look_claims_nothing(log, fates):
    change(log, "", "")
    log.agent("Score the defect", "80", prompt="Expired coupons are accepted since it was changed")
    assert fates()[1] is None


def test_a_comment_that_was_not_read_is_not_called_ignored(log, derive):
    review(log, f"## Critical\n1. **{UNREAD_COMMENT}**\n\nVerdict: REQUEST CHANGES")
    log.bash("git commit -am 'Finish'")
    assert [finding.fate for finding in derive().checks[0].findings] == [None]
