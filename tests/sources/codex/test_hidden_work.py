"""Records that hide what was done, or show what Codex did not do."""

import pytest

from gate_ledger.records.actions import Change
from tests.sources.codex.rollouts import Rollout, printed


@pytest.mark.parametrize(
    ("brief", "shown"), [("gAAAAAB" + "x_9-" * 30 + "==", ""), ("Review it", "Review it")]
)
def test_an_encrypted_brief_is_no_request(log, derived, brief, shown):
    log.call("spawn_agent", {"task_name": "code_review", "message": brief}, {"agent_id": "a1"})
    log.call("followup_task", {"target": "a1", "message": brief}, "")
    assert [action.request for action in derived(log).actions] == [shown, shown]


@pytest.mark.parametrize("paginated", [False, True])
def test_only_the_work_after_an_import_counts(derived, paginated):
    log = Rollout(paginated=paginated)
    for number, request in enumerate(["Add a basket to the shop", "Write the release notes"], 1):
        log.event("task_started", turn_id=f"external-import-turn-{number}")
        log.event("user_message", message=request)
        log.message("assistant", "It is done.")
    assert derived(log).arcs.all() == []

    log.prompt("Round the cart's total")
    log.finish()
    assert len(derived(log).arcs.all()) == 1


def test_imported_talk_keeps_the_key_that_it_had_as_a_prompt(sessions):
    log = Rollout()
    log.event("task_started", turn_id="external-import-turn-1")
    log.event("user_message", message="Add a basket to the shop")
    [message] = sessions(log)[0].messages
    assert (message.kind, message.message_key.partition(":")[0]) == ("output", "prompt")


@pytest.mark.parametrize("state", ["completed", "failed"])
def test_a_patch_that_a_script_built_is_an_edit_but_no_call(sessions, derived, state):
    log = Rollout()
    log.prompt("Round the cart's total")
    script = log.start_call("exec", "await tools.apply_patch(lines.join(''))")
    for path, success in [("/srv/shop/cart.py", True), ("/srv/shop/tax.py", False)]:
        changes = {path: {"type": "update", "unified_diff": "@@\n-int\n+round"}}
        log.event("patch_apply_end", call_id=f"exec-{success}", success=success, changes=changes)
    log.output(script, printed("{}", state=state))

    [action] = derived(log).actions
    assert action.changes == [Change("/srv/shop/cart.py", "int", "round")]
    assert not action.has_failed
    assert [call.tool for call in sessions(log)[0].calls] == ["exec"]


@pytest.mark.parametrize(
    ("tier", "speed"),
    [("priority", "fast"), ("ultrafast", "ultrafast"), ("flex", "flex"), ("default", None)],
)
def test_a_response_has_the_speed_of_its_service_tier(log, sessions, tier, speed):
    log.event("thread_settings_applied", thread_settings={"service_tier": tier})
    log.finish()
    assert [response.speed for response in sessions(log)[0].responses] == [speed]
