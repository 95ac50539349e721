"""The update at the end of a session, and how mistakes in it or the settings are told."""

from pathlib import Path

import psutil
import pytest

from gate_ledger import Ledger
from gate_ledger.config import user_config_file
from gate_ledger.demo.writer import Transcript
from gate_ledger.guard import hook, journal
from tests.guard.test_hook import configure, said
from tests.steps import REJECTION, review, run_tests


@pytest.fixture
def log():
    log = Transcript()
    log.prompt("Add discounts to the cart")
    return log


def end_session(event, options):
    running = set(psutil.Process().children())
    assert hook.respond(event("SessionEnd"), options) is None
    [update] = set(psutil.Process().children()) - running
    assert Path(update.cwd()) != Path.cwd()
    update.wait(120)


def test_the_end_of_a_session_updates_the_ledger_with_the_projects_gates(log, event):
    log.bash("./vet", "no problems")
    Path("gate-ledger.toml").write_text('[[gate]]\nname = "vet"\ncommand = ["./vet"]')
    end_session(event, {"--ledger": "own.duckdb"})
    assert Ledger("own.duckdb").sql("select gate from gate_checks").item() == "vet"
    assert (journal.folder() / "last-update.log").read_text() == ""


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("own.toml", b"[guard]\nmode = deny"),
        ("own.toml", b"guard = 1"),
        ("gate-ledger.toml", b"# caf\xe9"),
        ("own.toml", None),
    ],
)
def test_a_session_is_stored_in_spite_of_a_mistake_in_the_settings(file, content, log, event):
    run_tests(log, True)
    Path("own.toml").touch()
    Path(file).write_bytes(content) if content else Path(file).unlink()
    end_session(event, {"--config": "own.toml"})
    assert Ledger().sql("select gate from gate_checks").item() == "pytest"
    assert file in (journal.folder() / "last-update.log").read_text()


@pytest.mark.parametrize("is_projects", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        b"[guard",
        b"# caf\xe9",
        b"guard = []",
        b"[gaurd]",
        b'[guard]\nmode = "allow"',
        b"[guard]\nbefore_command = 0",
        b'[irreversible]\nexcept = "git"',
        b"[[gate]]\nname = 1",
    ],
)
def test_a_mistake_is_told_once_a_session_and_the_guard_goes_on(
    content, is_projects, log, event, before, send
):
    run_tests(log, False)
    configure("")
    file = Path("gate-ledger.toml").resolve() if is_projects else user_config_file()
    file.write_bytes(content)
    prompt = event("UserPromptSubmit", prompt="Go on")
    assert str(file) in send(prompt)["systemMessage"]
    assert send(prompt) is None
    assert send(prompt | {"session_id": "s2"})
    assert "last test run" in said(send(before()))


def test_the_settings_beside_a_mistake_still_hold(log, event, before, send):
    run_tests(log, False)
    configure('[guard]\nmode = "deny"\non_session_end = false\non_stop = "no"')
    assert send(before())["hookSpecificOutput"]["permissionDecision"] == "deny"
    send(event("SessionEnd"))
    assert "updated" not in [entry["action"] for entry in journal.entries()]


def test_a_failed_background_update_is_told_at_the_end_of_a_turn(event, send):
    journal.note("SessionEnd", "s0", "failed", "OSError")
    assert "background update" in send(event("Stop"))["systemMessage"]
    assert send(event("Stop")) is None


@pytest.mark.parametrize(
    "spoil",
    [
        lambda push: b"not json",
        lambda push: b"[]",
        lambda push: push | {"tool_input": None},
        lambda push: push | {"transcript_path": "gone.jsonl"},
    ],
)
def test_a_failure_of_its_own_lets_the_action_through_and_is_noted(spoil, log, before, send):
    review(log, REJECTION)
    assert send(spoil(before())) is None
    assert [entry["action"] for entry in journal.entries()] == ["failed"]
