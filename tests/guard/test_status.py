import json
import os
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.guard import journal
from gate_ledger.guard.events import SWITCHES
from gate_ledger.guard.hook import respond
from gate_ledger.guard.updating import ERRORS_FILE, last_messages

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Needs a shell script.")


@pytest.fixture
def faults(run):
    def faults():
        health = run("guard", "status", "--format", "json").json["health"]
        return {row["subject"]: row["detail"] for row in health if not row["ok"]}

    return faults


def write(file, settings):
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(settings))


def hooks_that_run(program, events=SWITCHES):
    group = {"hooks": [{"type": "command", "command": program.as_posix()}]}
    return {"hooks": {event: [group] for event in events}}


def script(folder, body):
    (program := folder / "gate-ledger-hook").write_text(f"#!/bin/sh\n{body}\n")
    program.chmod(0o755)
    return program


def test_it_says_how_to_install(faults):
    assert faults() == {"installed": "No. Run `gate-ledger guard install`."}


def test_working_hooks_are_tried_without_a_trace(run):
    Path("own.toml").write_text('[guard]\nmode = "warn"\non_stop = false')
    run("guard", "install", "--config", "own.toml")

    said = run("guard", "status").words
    assert said.startswith("The hooks work")
    assert "stopped a trial push" in said
    assert "mode ok warn switched off ok on_stop" in said
    assert journal.entries() == []


def test_an_installation_that_misses_a_tool_is_a_fault(run, faults, home):
    run("guard", "install")
    file = home / ".claude/settings.json"
    file.write_text(file.read_text().replace("Monitor|", ""))
    assert "older matcher for PreToolUse" in faults()["installed"]


def test_a_missing_program_and_missing_events_are_named(faults, home, tmp_path):
    write(home / ".claude/settings.json", hooks_that_run(tmp_path / "gate-ledger-hook", ["Stop"]))
    found = faults()

    assert "was not found" in found["program"]
    assert "lacks PreToolUse" in found["installed"]


@posix_only
@pytest.mark.parametrize(
    ("body", "cause"), [("echo No module >&2; exit 1", "No module"), ("exit 0", "no objection")]
)
def test_a_program_that_lets_the_trial_through_is_a_fault(faults, home, tmp_path, body, cause):
    write(home / ".claude/settings.json", hooks_that_run(script(tmp_path, body)))
    assert cause in faults()["program"]


@posix_only
def test_a_program_that_a_project_names_is_not_run(faults, tmp_path):
    program = script(tmp_path, f"touch {tmp_path}/ran")
    write(Path(".claude/settings.json"), hooks_that_run(program))

    assert "was not run" in faults()["program"]
    assert not (tmp_path / "ran").exists()


def test_hooks_in_both_scopes_would_speak_twice(run, faults, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    run("guard", "install", "--scope", "project")
    assert faults() == {}
    run("guard", "install")
    assert "More than once" in faults()["installed"]


def test_in_a_subfolder_only_the_hooks_that_load_there_count(run, faults, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    top = Path.cwd()
    for folder in (".git", "api"):
        Path(folder).mkdir()
    run("guard", "install", "--scope", "project")
    monkeypatch.chdir("api")
    assert "this subfolder" in faults()["installed"]
    (top / ".claude/settings.json").rename(top / ".claude/settings.local.json")
    assert faults() == {}
    (top / ".claude/settings.local.json").unlink()
    write(top / ".claude/settings.json", {"enabledPlugins": {"gate-ledger@a": True}})
    assert "this subfolder" in faults()["installed"]


def test_the_nearest_disable_all_hooks_decides(faults, home):
    write(home / ".claude/settings.json", {"disableAllHooks": True})
    assert "disableAllHooks" in faults()["settings"]
    write(Path(".claude/settings.local.json"), {"disableAllHooks": False})
    assert "settings" not in faults()


def test_settings_that_cannot_be_read_are_a_fault(faults, home):
    write(home / ".claude/settings.json", {"hooks": []})
    assert "shape" in faults()["settings"]


@pytest.mark.parametrize("content", ["[guard", '[guard]\nmode = "shout"'])
def test_the_configuration_that_the_hooks_use_is_checked(run, faults, content):
    Path("own.toml").touch()
    run("guard", "install", "--config", "own.toml")
    Path("own.toml").write_text(content)
    found = faults()

    assert list(found) == ["configuration"]
    assert "own.toml" in found["configuration"]


def test_a_failure_shows_however_much_came_after_it(run):
    journal.note("Stop", 7, "failed", "There is no transcript")
    for _ in range(20):
        journal.note("PreToolUse", "s1", "asked", "tests failed", checks=["c1"])
    (journal.folder() / ERRORS_FILE).write_text("gate-ledger: The disk is full.\n")

    said = run("guard", "status").words
    assert "asked 20" in said and "failed 1" in said
    assert "There is no transcript" in said and "The disk is full." in said


def end_session():
    """Returns the process that the hook leaves running."""
    running = set(psutil.Process().children())
    respond({"hook_event_name": "SessionEnd"}, {})
    [watcher] = set(psutil.Process().children()) - running
    return watcher


def test_a_failed_background_update_is_a_fault_until_one_succeeds(run, faults, logs):
    run("guard", "install")
    log = Transcript()
    log.prompt("Fix the cart")
    log.write(logs)
    (ledger := Ledger().path).parent.mkdir(parents=True, exist_ok=True)
    ledger.write_text("These are notes, and no ledger.")
    end_session().wait(120)
    said = run("guard", "status").words
    assert said.startswith("The hooks need attention")
    assert "is not a gate-ledger ledger" in said

    ledger.unlink()
    end_session().wait(120)
    assert faults() == {}


@posix_only
def test_a_background_update_that_is_killed_is_a_fault(faults):
    watcher = end_session()
    while not watcher.children():
        assert watcher.status() != psutil.STATUS_ZOMBIE
        time.sleep(0.01)
    watcher.children()[0].kill()
    watcher.wait(120)
    assert "background update" in faults()
    assert last_messages() == ["gate-ledger: `update` ended with exit code -9."]


def test_a_background_update_that_could_not_start_is_a_fault_unless_switched_off(run, faults):
    journal.note("SessionEnd", "s1", "failed", "LedgerError: a broken file")
    assert "background update" in faults()
    Path("own.toml").write_text("[guard]\non_session_end = false")
    run("guard", "install", "--config", "own.toml")
    assert faults() == {}


def test_a_warning_of_the_background_update_is_no_fault(faults):
    journal.note("SessionEnd", "s1", "updated", "started `update`")
    (journal.folder() / ERRORS_FILE).write_text("Waiting for the ledger.\n")
    assert "background update" not in faults()
