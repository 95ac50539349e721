import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import gate_ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.guard import plugin
from gate_ledger.guard.wiring import settings_file
from tests.skill import ROOT
from tests.steps import REJECTION, review

ID = "gate-ledger@a-fork"
HOOKS = json.loads((ROOT / "plugin/hooks/hooks.json").read_bytes())
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Needs a POSIX shell.")


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content))


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.defpath)


@pytest.fixture
def enable(home):
    write(home / ".claude/plugins/installed_plugins.json", {"plugins": {ID: [{"scope": "user"}]}})

    def enable(scope, is_enabled=True):
        file = Path(".claude/settings.local.json") if scope == "local" else settings_file(scope)
        write(file, {"enabledPlugins": {ID: is_enabled, "other@a-fork": True}})

    return enable


@pytest.fixture
def health(run):
    def health():
        rows = run("guard", "status", "--format", "json").json["health"]
        faults = [row["subject"] for row in rows if not row["ok"]]
        return faults, {row["subject"]: row["detail"] for row in rows}.get("plugin")

    return health


@pytest.fixture
def push(logs):
    """Runs the plugin's hook before a push over a rejection, and returns what it said."""
    log, command = Transcript(), {"command": "git push"}
    review(log, REJECTION)
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": command}
    event |= {"tool_use_id": log.call("Bash", command, None)}
    event |= {"transcript_path": str(log.write(logs))}
    line = HOOKS["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    return lambda: subprocess.check_output(
        line, shell=True, input=json.dumps(event), stderr=subprocess.STDOUT, text=True
    )


def test_its_hooks_are_those_of_the_definition():
    assert plugin.hooks() == HOOKS, "Run `make docs`."


def test_its_version_is_the_packages():
    manifest = json.loads((ROOT / "plugin/.claude-plugin/plugin.json").read_bytes())
    assert manifest["version"] == gate_ledger.__version__


@posix_only
@pytest.mark.parametrize("scope", ["user", "project"])
def test_its_hook_gives_way_only_while_the_settings_have_one(run, push, scope):
    run("guard", "install", "--scope", scope)
    assert push() == ""
    run("guard", "uninstall", "--scope", scope)
    assert "before `git push`" in push()


@posix_only
@pytest.mark.parametrize(
    "hooks",
    [
        {"PreToolUse": [{"hooks": [{"command": "/gone/gate-ledger-hook"}]}]},
        {"Stop": [{"hooks": [{"command": "gate-ledger-hook"}]}]},
        ["of the wrong shape"],
    ],
)
def test_its_hook_does_not_give_way_to_one_that_will_not_run(push, hooks):
    write(settings_file("user"), {"hooks": hooks})
    assert "before `git push`" in push()


@posix_only
def test_without_the_program_its_hook_is_silent_and_status_says_why(
    push, enable, health, monkeypatch, tmp_path
):
    enable("user")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert push() == ""
    assert health()[0] == ["program"]


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_status_sees_it_enabled_and_disabled(enable, health, scope):
    enable(scope)
    faults, detail = health()
    assert faults == [] and detail.startswith("Enabled")

    enable(scope, False)
    faults, detail = health()
    option = "" if scope == "user" else f" --scope {scope}"
    assert "installed" in faults and f"`claude plugin enable {ID}{option}`" in detail


def test_the_nearest_settings_decide(enable, health):
    enable("user")
    enable("local", False)
    assert health()[1].startswith("Disabled")


def test_one_that_a_project_enables_may_not_be_installed(health):
    write(settings_file("project"), {"enabledPlugins": {ID: True}})
    faults, detail = health()
    assert "plugin" in faults and "not installed" in detail


@pytest.mark.parametrize("entries", [[ID], None, {"gate-ledger@a; b": True}])
def test_odd_settings_name_no_plugin(health, entries):
    write(settings_file("user"), {"enabledPlugins": entries})
    assert health() == (["installed"], None)


@pytest.mark.parametrize("is_enabled", [True, False])
def test_install_and_uninstall_speak_of_it_when_it_runs(run, enable, health, is_enabled):
    enable("user", is_enabled)
    assert ("nothing is said twice" in run("guard", "install").words) == is_enabled
    assert health()[0] == []
    assert (f"claude plugin disable {ID}" in run("guard", "uninstall").words) == is_enabled
