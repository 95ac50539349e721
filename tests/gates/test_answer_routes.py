import pytest

from gate_ledger.records.vocabulary import AnswerState

WAITING = "Waiting for the finder agents to report."
FAULT = "basket.py:4 ignores tax"


def fork(log, report):
    result = f'Skill "code-review" completed (forked execution).\n\nResult:\n{report}'
    details = {"status": "forked", "agentId": "afork"}
    return log.call("Skill", {"skill": "code-review"}, result, details=details)


def notify(log, task, title, report, status="completed"):
    log.prompt(
        f"<task-notification><task-id>{task}</task-id><status>{status}</status>"
        f'<summary>Agent "{title}" ended</summary><result>{report}</result></task-notification>'
    )


def answers(checks):
    return [(check.gate.name, check.answer.text) for check in checks()]


def test_a_review_that_only_waits_has_not_answered(log, checks):
    fork(log, WAITING)
    assert [check.answer.state for check in checks()] == [AnswerState.PENDING]


def test_a_review_that_waited_answers_later(log, checks):
    fork(log, WAITING)
    notify(log, "afork", "code-review", FAULT)
    call = log.agent("Review the diff", background=True)
    log.notify(call, WAITING)
    log.notify(call, "Approved.")
    assert answers(checks) == [("code-review", FAULT), ("code-review", "Approved.")]


def test_finders_that_outlive_their_review_answer_for_it(log, checks):
    other = log.agent("Map the basket", background=True)
    fork(log, WAITING)
    notify(log, "a1", "Angle A", "Now let me", status="failed")
    notify(log, "a1", "Angle A", FAULT)
    notify(log, "a2", "Verify candidate 1", "CONFIRMED")
    log.notify(other, "It has three parts.")
    assert answers(checks) == [("code-review/finder", FAULT)]


def test_a_review_that_broke_off_stays_beside_its_finders(log, checks):
    fork(log, "API Error: 529")
    notify(log, "a1", "Reuse finder", FAULT)
    assert answers(checks) == [("code-review/finder", FAULT), ("code-review", "API Error: 529")]


def test_a_finished_review_claims_no_strangers_report(log, checks):
    fork(log, FAULT)
    notify(log, "a1", "Browser sweep", "Two pages are slow.")
    assert answers(checks) == [("code-review", FAULT)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"gh pr comment 4 --body '{FAULT}'", FAULT),
        (f"gh pr comment 4 --body \"$(cat <<'EOF'\n{FAULT}\nEOF\n)\"", FAULT),
        (f"gh pr review 4 --comment --body-file - <<'EOF'\n{FAULT}\nEOF", FAULT),
        (
            "gh api repos/a/b/pulls/4/comments -f body='No tax.' -f path=basket.py -F line=4",
            "- `basket.py:4` — No tax.",
        ),
    ],
)
def test_what_a_skill_posts_is_its_answer(log, checks, command, expected):
    log.call("Skill", {"skill": "code-review"}, "Launching skill: code-review")
    log.bash(command)
    log.edit("basket.py")
    log.bash("gh pr comment 4 --body 'Mended.'")
    log.say("Posted and mended.")
    assert answers(checks) == [("code-review", expected)]


def test_a_verdict_in_a_file_comes_with_the_last_poll(log, checks):
    for verdict in (FAULT, "Approved."):
        log.bash("codex review > /tmp/verdict.txt 2>&1 &\necho started", "started")
        log.bash("cat /tmp/verdict.txt", "Reading the diff")
        log.bash("sleep 60; cat /tmp/verdict.txt", verdict)
        log.bash("cat /tmp/verdict.txt | wc -l", "1")
    assert answers(checks) == [("codex-review", FAULT), ("codex-review", "Approved.")]


def rewake(summary, words):
    notice = f"<task-notification>\n<summary>{summary}</summary>\n</task-notification>"
    return f"{notice}\n<system-reminder>\n{words}\n</system-reminder>"


@pytest.mark.parametrize("routes", ["queued", "delivered", "queued and delivered"])
def test_each_objection_of_a_background_hook_is_one_block(log, checks, routes):
    lead = 'Stop hook blocking error from command "PostToolUse:Edit":'
    text = rewake("Stop hook feedback", f"{lead} {FAULT}")
    for _ in range(2):
        if "queued" in routes:
            log.add({"type": "queue-operation", "operation": "enqueue", "content": text})
        if "delivered" in routes:
            log.prompt(text)
    assert answers(checks) == [("hook:PostToolUse", FAULT)] * 2
    assert {check.answer.state for check in checks()} == {AnswerState.BLOCKED}


def test_a_background_hook_may_word_its_own_notice(log, gates):
    log.prompt(rewake("Commit security review found: an open redirect", "Please look at it."))
    assert gates() == ["security-guidance security"]


def test_a_prompt_hook_is_one_gate_whatever_it_says(log, checks):
    unmet = "Prompt hook condition was not met: two tests fail"
    for prompt, errors in (("npm test passes", [unmet]), ("every page loads", [])):
        hooks = [
            {"command": prompt, "promptText": prompt, "durationMs": 900},
            {"command": "bell.sh", "durationMs": 5},
        ]
        summary = {"subtype": "stop_hook_summary", "hookInfos": hooks, "hookErrors": errors}
        log.add({"type": "system", "toolUseID": prompt, **summary})
    assert [(c.gate.name, c.answer.state) for c in checks() if "bell" not in c.gate.name] == [
        ("hook:Stop:prompt", AnswerState.BLOCKED),
        ("hook:Stop:prompt", AnswerState.ANSWERED),
    ]
