import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.guard import hook

FAILED = "FAILED tests/test_cart.py::test_total - assert 2 == 3\n1 failed, 4 passed in 0.10s"
COMMIT = "git commit -am 'Add discounts'"


@pytest.fixture
def log():
    log = Transcript()
    log.prompt("Add discounts to the cart")
    log.edit("cart.py")
    return log


@pytest.fixture
def reason(log, logs, tmp_path):
    """Why the guard asks before a line, or ""."""

    def reason(line="git push", settings=""):
        (config := tmp_path / "own.toml").write_text(f"[guard]\n{settings}")
        event = {
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": line},
            "tool_use_id": log.call("Bash", {"command": line}, None),
            "transcript_path": str(log.write(logs)),
        }
        reply = hook.respond(event, {"--config": str(config)})
        return reply["hookSpecificOutput"]["permissionDecisionReason"] if reply else ""

    return reason
