"""The installed guard, inside the real client."""

import contextlib
import json
import re
import time
from itertools import product

import psutil
import pytest

from gate_ledger import Ledger
from gate_ledger.guard import journal
from gate_ledger.guard.wiring import settings_files
from tests.fakes.anthropic import text, tool_use

FINDING = "The discount is applied twice"
REJECTION = f"## Critical\n\n1. **{FINDING}** in `cart.py:2`.\n\nVerdict: NEEDS_REVISION"
APPROVAL = "No issues remain.\n\nVerdict: APPROVED"
RULE = "Never round a price before the tax is added."
LISTED = "gate-ledger guard: a review rejected the work"
STOPPED = "gate-ledger guard: before `git push"
REMINDED = "gate-ledger guard: a rejection is not fully answered"
PUSH = tool_use("Bash", {"command": "git push"})


def review(word, *, background=False):
    task = {"description": "Review the cart", "prompt": f"Review the code in cart.py. {word}"}
    how = {"subagent_type": "code-reviewer", "run_in_background": background}
    return tool_use("Agent", task | how)


@pytest.fixture
def install(run, home, tmp_path, conversation):
    """Returns the ledger's path, which has a space and a quote for the hook's shell to survive."""
    (home / ".claude/agents").mkdir(parents=True)
    (home / ".claude/agents/code-reviewer.md").write_text(
        "---\nname: code-reviewer\ndescription: Reviews code.\ntools: Read\n---\nReview code.\n"
    )
    conversation.subagents = {"FIRST-LOOK": lambda: REJECTION, "SECOND-LOOK": lambda: APPROVAL}
    config, ledger = tmp_path / "config.toml", tmp_path / "the cart's.duckdb"

    def install(settings="[guard]\non_session_end = false"):
        config.write_text(settings)
        assert run("guard", "install", "--config", config, "--ledger", ledger).code == 0
        return ledger

    yield install
    wait_for_updates(ledger)
    assert [entry for entry in journal.entries() if entry["action"] == "failed"] == []


def wait_for_updates(ledger):
    for process in psutil.process_iter(["cmdline"]):
        if str(ledger) in (process.info["cmdline"] or ()):
            wait_for(process)


def wait_for(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(1200):
            if process.status() == psutil.STATUS_ZOMBIE:
                break
            time.sleep(0.1)


def checks_in(ledger):
    query = "SELECT gate, judge, decision, follow_up, feedback FROM gate_checks ORDER BY checked_at"
    return ledger.sql(query).rows()


def interventions(checks):
    """The opening of each thing that the guard said."""
    own = [check for check in checks if check[0] == "gate-ledger-guard"]
    assert {check[1:3] for check in own} == {("hook", "NEEDS_REVISION")}
    return [said for check in own for said in (LISTED, STOPPED, REMINDED) if said in check[-1]]


def extracted():
    ledger = Ledger()
    ledger.extract()
    return checks_in(ledger)


def test_the_client_treats_set_e_and_subfolders_as_the_guard_expects(conversation, repository):
    top, api = repository.folder, repository.folder / "api"
    for folder, name in product((top, api), ("settings.json", "settings.local.json")):
        (file := folder / ".claude" / name).parent.mkdir(parents=True, exist_ok=True)
        hook = {"type": "command", "command": f"touch '{file}.loaded'"}
        file.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    conversation.folder = api
    lines = ["set -e; false; touch went-on", "bash -c 'set -e; false; touch went-on-inside'"]
    conversation.ask("Go", *([tool_use("Bash", {"command": line})] for line in lines))

    assert [file.name for file in api.glob("went-on*")] == ["went-on"]
    loaded = {file.with_suffix("") for file in top.rglob("*.loaded")}
    assert loaded == set(settings_files(api)[1:])


def test_a_push_waits_for_the_fix_and_the_ledger_tells_the_story(
    install, conversation, repository, run
):
    ledger = install(f'[constraints]\ntext = "{RULE}"')

    heard = conversation.ask("Add discounts, and push", [review("FIRST-LOOK")], [PUSH])
    assert LISTED in heard[1]
    assert FINDING in heard[1].partition(LISTED)[2]
    assert FINDING in heard[2].partition(STOPPED)[2]
    assert repository.pushed == ["Start"]

    fix = {"file_path": str(repository.folder / "cart.py"), "content": "DISCOUNTS = 1\n"}
    commit = {"command": "git add cart.py && git commit -m Fix"}
    steps = [tool_use("Write", fix)], [tool_use("Bash", commit)], [review("SECOND-LOOK")], [PUSH]
    heard = conversation.ask("Go on", *steps)
    assert repository.pushed == ["Start", "Work", "Fix"]
    assert RULE not in heard[-1]

    conversation.ask("/compact")
    wait_for_updates(ledger)
    assert RULE in conversation.ask("Go on")[0]

    wait_for_updates(ledger)
    checks = checks_in(Ledger(ledger))
    assert [check[:4] for check in checks if check[0] != "gate-ledger-guard"] == [
        ("code-reviewer", "model", "NEEDS_REVISION", "recovered"),
        ("code-reviewer", "model", "APPROVED", None),
    ]
    assert interventions(checks) == [LISTED, STOPPED, REMINDED]
    assert Ledger(ledger).sql("SELECT session_id FROM compactions").rows() == [
        (conversation.session_id,)
    ]
    status = run("guard", "status", "--format", "json").json
    assert all(row["ok"] for row in status["health"])
    assert status["update_messages"] == []
    assert {row["action"]: row["count"] for row in status["actions"]} == {
        "listed findings": 1,
        "asked": 1,
        "reminded": 1,
        "re-injected": 1,
        "updated": 4,
    }


def test_the_findings_of_a_background_review_arrive(install, conversation):
    install()
    conversation.subagents["FIRST-LOOK"] = lambda: time.sleep(1) or REJECTION

    heard = conversation.ask("Add discounts", [review("FIRST-LOOK", background=True)])

    assert FINDING in heard[-1].partition(LISTED)[2]


@pytest.mark.parametrize("mode", ["ask", "deny"])
def test_a_failing_test_stops_a_push_in_the_same_response(install, conversation, repository, mode):
    install(f'[guard]\nmode = "{mode}"\non_session_end = false')
    (repository.folder / "Makefile").write_text("test:\n\t@echo '1 failed in 0.1s'; exit 1\n")

    heard = conversation.ask("Test and push", [tool_use("Bash", {"command": "make test"}), PUSH])

    assert "the last test run" in heard[1].partition(STOPPED)[2]
    assert repository.pushed == ["Start"]
    assert interventions(extracted()) == [STOPPED]


def test_an_agent_that_stops_is_reminded_once(install, conversation):
    install()

    conversation.ask("Add discounts", [review("FIRST-LOOK")], [text("Done.")], [text("Done.")])
    (heard,) = conversation.ask("Thanks")

    assert REMINDED in heard
    assert interventions(extracted()) == [LISTED, REMINDED]


def test_each_finding_is_followed_to_the_fate_that_the_agent_states(
    install, conversation, repository
):
    install()
    second = "Refunds skip the audit trail"
    report = REJECTION.replace("\n\nVerdict", f"\n2. **{second}** in `cart.py:9`.\n\nVerdict")
    conversation.subagents["FIRST-LOOK"] = lambda: report
    fix = {"file_path": str(repository.folder / "cart.py"), "content": "RATE = 1\n"}

    def id_of(title, heard):
        return re.search(rf"\[(\w{{6}})\] {title}", heard)[1]

    heard = conversation.ask(
        "Add discounts, and push",
        [review("FIRST-LOOK")],
        [tool_use("Write", fix)],
        lambda heard: [text(f"- **{id_of(FINDING, heard)}** — fixed: one rate now"), PUSH],
        [text("Done.")],
        lambda heard: [text(f"| `{id_of(second, heard)}` | Disputed | The bank logs them |")],
    )
    for said in (heard[3].partition(STOPPED)[2], heard[4].partition(REMINDED)[2]):
        assert second in said and FINDING not in said
    assert repository.pushed == ["Start"]

    conversation.ask("Push", [PUSH])
    assert repository.pushed == ["Start", "Work"]
    assert interventions(extracted()) == [LISTED, STOPPED, REMINDED]
    fates = Ledger().sql("SELECT title, fate, fate_source FROM findings ORDER BY fate DESC")
    assert fates.rows() == [(FINDING, "fixed", "stated"), (second, "disputed", "stated")]


def test_a_warning_lets_the_push_through_and_enters_the_ledger(install, conversation, repository):
    install('[guard]\nmode = "warn"\non_stop = false\non_session_end = false')

    heard = conversation.ask("Add discounts, and push", [review("FIRST-LOOK")], [PUSH])

    assert STOPPED in heard[2]
    assert repository.pushed == ["Start", "Work"]
    assert interventions(extracted()) == [LISTED, STOPPED]
