import json

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.records.vocabulary import AnswerState

REPORT = "Critical: the total ignores discounts (basket.py:12)."
CODEX = "node /plugins/codex-companion.mjs"


def answers(checks):
    return [check.answer.text for check in checks()]


def command(log, name):
    log.prompt(f"<command-name>/{name}</command-name>")


def own_file(log, folder, agent_id, **side_file):
    """A subagent that no call names. Returns its transcript, and what writes it."""
    child = Transcript(start=log.now, agent_id=agent_id)

    def write():
        folder.mkdir(parents=True, exist_ok=True)
        lines = "".join(json.dumps(record) + "\n" for record in child.records)
        (folder / f"agent-{agent_id}.jsonl").write_text(lines)
        (folder / f"agent-{agent_id}.meta.json").write_text(json.dumps(side_file))
        log.wait(1)

    return child, write


@pytest.fixture
def subagents(tmp_path):
    return tmp_path / "-work-shop" / "s1" / "subagents"


@pytest.mark.parametrize(
    "reply",
    [
        "Keep the basket in the session.",
        "Looks good, but drop the cache",
        "Go ahead, but without the migration",
        "Implement it with a queue",
        "Okay. Why a second table?",
        "继续，但不要新建表",
        "テーブルは増やさないでください",
    ],
)
def test_the_next_prompt_is_a_plans_feedback(log, checks, reply):
    log.plan("# Basket", "")
    command(log, "context")
    log.prompt(reply)
    command(log, "cost")
    assert answers(checks) == [reply]


@pytest.mark.parametrize(
    "reply",
    [
        "go ahead",
        "Sorry, the plan is fine. Please implement it.",
        "LGTM!",
        "Let's do it",
        "はい、そのまま進めてください",
        "好的，开始吧",
        "네, 진행해 주세요",
        "Sí, adelante",
        "Save the plan to a file",
        "First commit the earlier changes",
    ],
)
def test_a_go_ahead_or_another_matter_is_no_feedback(log, checks, reply):
    log.plan("# Basket", "")
    log.prompt(reply)
    log.prompt("The button is too small.")
    assert answers(checks) == [""]


def test_a_prompt_after_a_skill_or_a_later_plan_is_no_feedback(log, checks):
    log.plan("# Basket", "")
    log.plan("# Smaller basket", "")
    command(log, "build")
    log.say("Built.")
    log.prompt("The button is too small.")
    assert answers(checks) == ["", ""]


def start_teammate(log):
    request = {"subagent_type": "code-reviewer", "description": "Review it", "name": "ann"}
    log.call("Agent", request, "Spawned successfully.")


def teammate_says(log, text):
    log.prompt(f'<teammate-message teammate_id="ann">{text}</teammate-message>')


def goes_idle(log, **fields):
    teammate_says(log, json.dumps({"type": "idle_notification", **fields}))


def test_an_idle_notice_holds_the_report(log, checks):
    start_teammate(log)
    teammate_says(log, "Starting now.")
    goes_idle(log, result=REPORT)
    teammate_says(log, "I have looked at the new commit as well, and it is approved as it stands.")
    assert answers(checks) == [REPORT]


def test_a_summary_counts_only_if_it_judges(log, checks):
    start_teammate(log)
    goes_idle(log, summary="[to bo] Notes on the basket")
    assert answers(checks) == [""]
    goes_idle(log, summary="[to bo] Basket approved")
    assert answers(checks) == ["Basket approved"]


@pytest.mark.parametrize("is_command_logged", [True, False])
def test_a_launched_fork_is_one_check(log, checks, subagents, is_command_logged):
    if is_command_logged:
        command(log, "code-review")
    fork = json.dumps({"agentId": "a1", "skillName": "code-review"})
    launch = f"<forked-skill-launch>{fork}</forked-skill-launch>"
    log.add({"type": "system", "subtype": "local_command", "content": launch})
    child, write = own_file(log, subagents, "a1")
    child.say(REPORT)
    write()
    assert answers(checks) == [REPORT]


def test_a_teammate_can_fail(log, checks):
    start_teammate(log)
    goes_idle(log, idleReason="failed", failureReason="Overloaded")
    assert [check.answer.state for check in checks()] == [AnswerState.FAILED]


def test_a_teammates_file_holds_the_report(log, checks, subagents):
    start_teammate(log)
    child, write = own_file(log, subagents, "a1", name="ann")
    child.say(REPORT)
    write()
    goes_idle(log)
    assert answers(checks) == [REPORT]


def test_a_workflows_reviewers_are_checks(log, checks, subagents):
    for number, task in enumerate(["Review the diff for bugs.", "Implement the basket."]):
        child, write = own_file(log, subagents / "workflows" / "wf_1", f"a{number}")
        child.prompt(task)
        child.call("StructuredOutput", {"verdict": "APPROVED"})
        child.say("Sent.")
        write()
    assert list(map(json.loads, answers(checks))) == [{"verdict": "APPROVED"}]


@pytest.mark.parametrize(("last", "expected"), [("Done.", REPORT), ("Approved.", "Approved.")])
def test_a_sign_off_does_not_hide_the_report(log, checks, last, expected):
    child = log.subagent(log.agent("Review it", last, subagent_type="code-reviewer"))
    child.say(REPORT)
    child.prompt("SubagentStop hook feedback:\nClose your task.")
    child.say(last)
    assert answers(checks)[0] == expected  # the hook's block is a check too


@pytest.mark.parametrize(
    ("logged", "expected"),
    [("a &lt; b &amp;&amp; &amp;lt;", "a < b && &lt;"), ("Write < as &lt;", "Write < as &lt;")],
)
def test_a_notification_is_unescaped_once(log, checks, logged, expected):
    log.notify(log.agent("Review it", subagent_type="code-reviewer", background=True), logged)
    assert answers(checks) == [expected]


def test_a_forked_skills_output_is_its_answer(log, checks):
    command(log, "code-review")
    log.prompt(f"<local-command-stdout>{REPORT}</local-command-stdout>")
    assert answers(checks) == [REPORT]


def test_a_skill_in_the_background_answers_later(log, checks):
    receipt = 'Skill "code-review" launched (forked execution, running in the background).'
    log.notify(log.call("Skill", {"skill": "code-review"}, receipt), REPORT)
    assert answers(checks) == [REPORT]


@pytest.mark.parametrize("is_started_here", [True, False])
def test_a_review_fetched_twice_is_one_check(log, checks, is_started_here):
    report = f"# Codex Review\n\n{REPORT}"
    if is_started_here:
        log.bash(f"{CODEX} review --background", "Started.")
    log.bash(f"{CODEX} result review-a1", "The job is still running.", 1)
    log.bash(f"{CODEX} result review-a1", report)
    log.bash(f"{CODEX} result", report)
    log.bash(f"{CODEX} result task-b2", "I renamed the module.\nIt builds.")
    assert answers(checks) == [report]


def test_a_result_goes_to_the_review_with_its_job(log, checks):
    log.bash(f"{CODEX} review --background", "Started as review-a1.")
    log.bash(f"{CODEX} review --background", "Started as review-b2.")
    log.bash(f"{CODEX} result review-a1", "# Codex Review\nOne")
    assert answers(checks) == ["# Codex Review\nOne", "Started as review-b2."]
