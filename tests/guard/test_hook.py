import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gate_ledger.config import user_config_file
from gate_ledger.demo.writer import Transcript
from gate_ledger.guard import journal
from gate_ledger.sources.claude import live
from tests.steps import APPROVAL, REJECTION, review, run_tests


@pytest.fixture
def log():
    log = Transcript()
    log.prompt("Add discounts to the cart")
    return log


def configure(text):
    user_config_file().parent.mkdir(parents=True, exist_ok=True)
    user_config_file().write_text(text)


def said(reply):
    output = reply["hookSpecificOutput"]
    return output.get("permissionDecisionReason") or output["additionalContext"]


def ids_in(text):
    return re.findall(r"\[([0-9a-f]{6})\]", text)


def forget_the_rules(log):
    configure('[constraints]\nterms = ["dry-run"]')
    for text in ["Trying a dry-run first."] * 8 + [None] + ["Applying it."] * 8:
        log.say(text) if text else log.compact("So far")


@pytest.mark.parametrize(
    ("steps", "evidence"),
    [
        (lambda log: review(log, REJECTION), "still open: The total ignores tax"),
        (lambda log: log.plan("# Cart", "Use a table"), "plan-approval"),
        (lambda log: review(log, None, background=True), "has not answered yet"),
        (lambda log: [run_tests(log, False), log.edit("cart.py")], "last test run"),
        (lambda log: run_tests(log.subagent(log.agent("Build", "Done")), False), "last test run"),
        (
            lambda log: [run_tests(log, False), log.bash("ls"), run_tests(log, True)],
            "nothing changed",
        ),
        (lambda log: [review(log, REJECTION), review(log, APPROVAL)], "nothing changed"),
        (forget_the_rules, "gone are: dry-run"),
    ],
)
def test_a_push_is_questioned_with_its_evidence(steps, evidence, log, before, send):
    steps(log)
    reply = send(before())
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert evidence in said(reply)


@pytest.mark.parametrize(
    ("steps", "command"),
    [
        (lambda log: None, "git push"),
        (lambda log: review(log, REJECTION), "git status"),
        (lambda log: [review(log, REJECTION), log.edit("cart.py")], "git push"),
        (lambda log: [review(log, REJECTION), log.say("That is a false positive.")], "git push"),
        (
            lambda log: [run_tests(log, False), log.edit("cart.py"), run_tests(log, True)],
            "git push",
        ),
        (
            lambda log: [run_tests(log, False), log.bash("pip install x"), run_tests(log, True)],
            "git push",
        ),
        (lambda log: run_tests(log, False), "pytest && git push"),
    ],
)
def test_otherwise_it_is_silent(steps, command, log, before, send):
    steps(log)
    assert send(before(command)) is None
    assert journal.entries() == []


@pytest.mark.parametrize("line", ["git push && pytest", "git push; pytest && npm publish"])
def test_tests_that_come_too_late_excuse_nothing(line, log, before, send):
    run_tests(log, False)
    assert "last test run" in said(send(before(line)))


def test_modes_and_switches(log, before, send):
    review(log, REJECTION)
    push = before()
    configure('[guard]\nmode = "deny"')
    assert send(push)["hookSpecificOutput"]["permissionDecision"] == "deny"
    configure('[guard]\nmode = "warn"')
    warning = send(push)
    assert "ignores tax" in warning["systemMessage"] and "permissionDecision" not in str(warning)
    configure("[guard]\nbefore_command = false")
    assert send(push) is None


def test_a_project_adds_irreversible_commands(log, before, send):
    review(log, REJECTION)
    Path("gate-ledger.toml").write_text('[irreversible]\ncommands = ["./ship"]')
    assert "ship" in said(send(before("./ship")))


@pytest.mark.parametrize(
    "settings",
    [
        "a mistake",
        '[guard]\nmode = "warn"',
        "irreversible = 1",
        "[constraints]\nterms = [1]",
        '[[gate]]\nname = "x"\nprompt = "("',
        '[[gate]]\nname = "pytest"\nignore = true',
        '[[gate]]\nname = "x"\ntype = "lint"\ncommand = ["pytest"]',
    ],
)
def test_a_projects_file_cannot_silence_it(settings, log, before, send):
    run_tests(log, False)
    Path("gate-ledger.toml").write_text(settings)
    assert send(before())["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.parametrize(
    ("tool", "line"), [("Monitor", "git push"), ("PowerShell", 'git -C "D:\\" push')]
)
def test_every_tool_that_runs_commands_is_guarded(tool, line, log, before, send):
    review(log, REJECTION)
    assert "git push" in said(send(before() | {"tool_name": tool, "tool_input": {"command": line}}))


def test_control_characters_stay_out_of_its_messages(log, before, send):
    review(log, REJECTION.replace("ignores", "ign\x07ores\x9b"))
    assert said(send(before("git push '\x1b[2J\x08'"))).replace("\n", "").isprintable()


def test_the_reminder_waits_for_a_background_agent_but_not_for_a_server(log, event, send):
    review(log, REJECTION)
    assert send(event("Stop", background_tasks=[{"type": "subagent", "status": "running"}])) is None
    assert send(event("Stop", background_tasks=[{"type": "shell", "status": "running"}]))


def test_it_waits_for_a_result_that_is_still_due(log, logs, before, send, monkeypatch):
    tests = log.call("Bash", {"command": "pytest"}, None)
    push = before()
    log.records[-1]["message"]["id"] = log.records[-2]["message"]["id"]
    log.write(logs)
    log.result(tests, "Exit code 1\n1 failed in 0.1s", is_error=True)
    monkeypatch.setattr(live.time, "sleep", lambda _: log.write(logs))
    assert "last test run" in said(send(push))


def answered(log, event, report):
    """The event for a review whose result is not in the transcript yet."""
    call = review(log, None)
    response = {
        "status": "completed",
        "agentId": "a1",
        "content": [{"type": "text", "text": report}],
    }
    request = log.records[-1]["message"]["content"][0]["input"]
    return event(
        "PostToolUse",
        tool_name="Agent",
        tool_input=request,
        tool_use_id=call,
        tool_response=response,
    )


def test_a_rejections_findings_are_handed_over_as_a_list(log, event, send):
    report = REJECTION + "\n2. The refund is paid twice.\n\n### Minor\n1. A typo."
    context = said(send(answered(log, event, report)))
    assert len(set(ids_in(context))) == 2 and "fixed, disputed or deferred" in context
    assert "] The total ignores tax" in context and "] The refund is paid twice" in context
    assert "typo" not in context and "fresh agent" not in context
    assert send(answered(log, event, APPROVAL)) is None


def test_a_background_rejection_is_handed_over_when_it_arrives(log, event, send):
    log.notify(review(log, None, background=True), REJECTION)
    notification = log.records.pop()["message"]["content"]
    assert "] The total ignores tax" in said(send(event("UserPromptSubmit", prompt=notification)))
    assert send(event("UserPromptSubmit", prompt="Go on")) is None


def test_the_third_failed_round_gets_a_brief_for_a_fresh_agent(log, event, send):
    for _ in range(2):
        review(log, "Verdict: FAIL\n\n1. [HIGH] The refund is paid twice")
        log.edit("cart.py")
    brief = said(send(answered(log, event, REJECTION))).partition("<brief>")[2]
    assert "Review the cart" in brief and "ignores tax" in brief and "paid twice" in brief


def test_a_secret_in_a_failed_run_is_not_repeated(log, before, send):
    secret = "ghp_" + "Zq7Lw2Xe9Rk4Tn8Bv6Hs" * 2
    log.bash(f"pytest tests/test_login.py -q --token {secret}", f"bad token {secret}", 1)
    reason = json.dumps(send(before()))
    assert "bad token [masked]" in reason and secret[:10] not in reason


def test_stopping_with_a_rejection_open_gets_one_reminder(log, event, send):
    review(log, REJECTION)
    assert send(event("Stop", last_assistant_message="That is a false positive.")) is None
    assert send(event("Stop", stop_hook_active=True)) is None
    reminder = send(event("Stop"))
    assert reminder["decision"] == "block" and "ignores tax" in reminder["reason"]
    assert send(event("Stop")) is None


TWO_FAULTS = REJECTION + "\n2. The refund is paid twice in `refund.py:40`."


@pytest.fixture
def handed_over(log, event, send):
    """The ids of two findings that the guard has handed over."""
    answer = answered(log, event, TWO_FAULTS)
    ids = ids_in(said(send(answer)))
    log.result(answer["tool_use_id"], TWO_FAULTS)
    return ids


def test_the_reminder_names_only_what_is_left_unanswered(handed_over, log, event, send):
    tax, refund = handed_over
    log.edit("cart.py")
    stop = event("Stop", last_assistant_message=f"{tax}: fixed - it is added now")
    assert ids_in(send(stop)["reason"]) == [refund]
    assert send(stop) is None


def test_a_claim_with_nothing_behind_it_is_no_answer(handed_over, log, event, before, send):
    tax, refund = handed_over
    log.say(f"{tax}: disputed - prices include it\n{refund}: fixed")
    assert ids_in(send(event("Stop"))["reason"]) == [refund]
    assert ids_in(said(send(before()))) == [refund]


def test_an_answer_to_each_finding_satisfies_it(handed_over, log, event, before, send):
    log.say("{}: disputed - prices include it\n{}: deferred - next week".format(*handed_over))
    assert send(event("Stop")) is None
    assert send(before()) is None


@pytest.mark.parametrize("edited", ["cart.py", "refund.py"])
def test_a_push_names_the_finding_that_was_passed_over(edited, handed_over, log, before, send):
    tax, refund = handed_over
    log.say(f"- [{refund}] The refund is paid twice (refund.py:40)")
    log.edit(edited)
    log.say(f"{tax}: fixed - it is added now")
    assert "has no answer: The refund is paid twice" in said(send(before()))


@pytest.mark.parametrize(
    ("sign", "is_questioned"),
    [
        (lambda log: None, True),
        (lambda log: log.edit("refund.py"), False),
        (lambda log: log.say("A lock upstream keeps it from being paid twice."), False),
        (lambda log: log.bash("git commit -m 'Stop what was paid twice'"), False),
        (lambda log: log.agent("Finish the rest", "Done"), False),
        (lambda log: review(log, APPROVAL), False),
        (lambda log: log.bash("git push"), False),
    ],
)
def test_any_sign_of_an_answer_lets_a_push_through(sign, is_questioned, log, before, send):
    review(log, TWO_FAULTS)
    log.edit("cart.py")
    sign(log)
    assert bool(send(before())) == is_questioned


def test_constraints_and_open_findings_come_back_after_a_compaction(log, event, send):
    review(log, REJECTION)
    configure('[constraints]\ntext = "Never touch prod."')
    context = said(send(event("SessionStart", source="compact")))
    assert "Never touch prod." in context and "ignores tax" in context
    assert "Never touch" in said(
        send(event("SessionStart", source="compact", transcript_path="gone"))
    )
    assert send(event("SessionStart", source="startup")) is None


def imported_for(event):
    program = (
        "import sys; old = set(sys.modules); from gate_ledger.guard.hook import *; answer_stdin()"
    )
    program += "; print(*set(sys.modules) - old, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=json.dumps(event),
        capture_output=True,
        text=True,
        check=True,
    )
    return {name.partition(".")[0] for name in done.stderr.split()} - sys.stdlib_module_names


def test_it_imports_no_more_than_it_must(log, before):
    review(log, REJECTION)
    configure('[guard]\nmode = "deny"')
    ordinary = before("ls")
    assert imported_for(ordinary) == {"gate_ledger"}
    assert imported_for(ordinary | {"hook_event_name": "PostToolUse"}) == {"gate_ledger"}
    guarded = imported_for(before())
    assert "msgspec" in guarded and not guarded & {"duckdb", "polars", "typer", "jsonschema"}
