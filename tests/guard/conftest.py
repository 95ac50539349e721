import io
import json
import sys
from pathlib import Path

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


@pytest.fixture
def event(log, logs):
    def event(name, **fields):
        known = {
            "session_id": "s1",
            "transcript_path": str(log.write(logs)),
            "cwd": str(Path.cwd()),
        }
        return {"hook_event_name": name, **known, **fields}

    return event


@pytest.fixture
def send(monkeypatch, capsys):
    """Runs the hook program in this process, and returns its reply."""

    def send(event):
        data = event if isinstance(event, bytes) else json.dumps(event).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        monkeypatch.setattr(sys, "argv", ["gate-ledger-hook"])
        hook.answer_stdin()
        return json.loads(capsys.readouterr().out or "null")

    return send


@pytest.fixture
def before(log, event):
    def before(command="git push"):
        call = log.call("Bash", {"command": command}, None)
        return event(
            "PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=call
        )

    return before
