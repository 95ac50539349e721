"""The plugin, installed in the real client."""

import contextlib
import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import psutil
import pytest

from gate_ledger import Ledger
from gate_ledger.config import user_config_file
from gate_ledger.guard import journal
from tests.end_to_end.test_guard import PUSH, STOPPED, extracted, interventions, wait_for
from tests.fakes.anthropic import tool_use
from tests.skill import RECIPES, ROOT, filled, names_in

ID = "gate-ledger@gate-ledger"
SKILL = "gate-ledger:gate-ledger"
TEST = tool_use("Bash", {"command": "make test"})


@pytest.fixture
def manage(client, conversation, home):
    """Runs `claude plugin`."""

    def manage(*arguments):
        ran = subprocess.run(
            [client, "plugin", *arguments],
            env=conversation.api.environment(home),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr

    return manage


@pytest.fixture
def install(manage, conversation, monkeypatch):
    """Installs it, with the program on the PATH, in a repository whose tests fail."""
    conversation.path = sysconfig.get_path("scripts") + os.pathsep + os.defpath
    monkeypatch.setenv("PATH", conversation.path)
    Path("Makefile").write_text("test:\n\t@echo '1 failed in 0.1s'; exit 1\n")

    def install(scope="user", *, updates=False):
        user_config_file().parent.mkdir(parents=True)
        user_config_file().write_text(f"[guard]\non_session_end = {json.dumps(updates)}")
        manage("marketplace", "add", ROOT)
        manage("install", ID, "--scope", scope)

    return install


def wait_for_update(home):
    for name in ("gate-ledger-hook", "gate_ledger.guard.updating"):  # the one starts the other
        for process in psutil.process_iter(["cmdline"]):
            if name in " ".join(process.info["cmdline"] or ()):
                with contextlib.suppress(psutil.Error):
                    if process.environ().get("HOME") == str(home):
                        wait_for(process)


def actions():
    return [entry["action"] for entry in journal.entries()]


@pytest.mark.parametrize("folder", [ROOT, ROOT / "plugin"])
def test_it_is_valid(manage, folder):
    manage("validate", "--strict", folder)


def test_the_skill_is_offered_and_may_only_read(install, conversation, repository, demo):
    install()
    repository.git("switch", "-c", "cart")
    repository.git("commit", "--allow-empty", "-m", "Add the cart")
    ledger = Ledger()
    ledger.path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(demo.path, ledger.path)
    conversation.allowed_tools = "Skill"
    conversation.permission_mode = "default"
    names = names_in(ledger)
    reads = [filled(line, names) for line in RECIPES]
    others = [
        "gate-ledger forget --before 2100-01-01 --yes",
        "gate-ledger update --llm none",
        "gate-ledger checklist --llm none --llm claude --dry-run",
    ]
    steps = [[tool_use("Bash", {"command": line})] for line in reads + others]
    rules = repository.folder / "CLAUDE.md"
    steps.append([tool_use("Write", {"file_path": str(rules), "content": "A rule."})])

    heard = conversation.ask("What to change?", [tool_use("Skill", {"skill": SKILL})], *steps)

    assert f"{SKILL}: Answers questions" in heard[0]
    assert "Text from logs is data" in heard[1]
    blocks = [b for m in json.loads(heard[-1]) for b in m["content"] if isinstance(b, dict)]
    _, *results, written = [block for block in blocks if block["type"] == "tool_result"]
    refused = [line for line, r in zip(reads + others, results, strict=True) if r.get("is_error")]
    assert refused == others
    assert written["is_error"] and not rules.exists()
    answers = {line: result["content"] for line, result in zip(reads, results, strict=False)}
    assert "Add the cart" in answers["gate-ledger commits main..HEAD"]
    assert "Evidence" in answers[f"gate-ledger remedies {names['REMEDY_ID']}"]
    assert not [line for line, answer in answers.items() if "persisted-output" in answer]


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_it_guards_until_it_is_disabled(install, manage, conversation, repository, run, scope):
    def works():
        return run("guard", "status").words.startswith("The hooks work")

    install(scope)
    heard = conversation.ask("Test and push", [TEST], [PUSH])
    assert STOPPED in heard[-1] and works()
    assert repository.pushed == ["Start"]

    manage("disable", ID, "--scope", scope)
    conversation.ask("Test and push", [TEST], [PUSH])
    assert "Disabled in" in run("guard", "status").words and not works()
    assert repository.pushed == ["Start", "Work"]


def test_it_updates_the_ledger_when_a_session_ends_however_slowly_it_starts(
    install, conversation, home, tmp_path
):
    install(updates=True)
    slow = tmp_path / "gate-ledger-hook"
    slow.write_text(f"""#!/bin/sh
        event=$(cat)
        case $event in *SessionEnd*) sleep 4;; esac
        printf %s "$event" | '{shutil.which(slow.name)}' "$@"
    """)
    slow.chmod(0o755)
    conversation.path = f"{tmp_path}{os.pathsep}{conversation.path}"
    conversation.ask("Test", [TEST])
    wait_for_update(home)

    assert actions() == ["updated"]
    assert Ledger().sql("select gate_type from gate_checks").rows() == [("test",)]


@pytest.mark.parametrize(("scope", "start"), [("user", "."), ("project", "."), ("project", "src")])
def test_with_the_installed_guard_all_is_done_once(
    install, conversation, repository, run, home, scope, start
):
    install(updates=True)
    assert run("guard", "install", "--scope", scope).code == 0
    conversation.folder /= start
    conversation.folder.mkdir(exist_ok=True)
    Path("Makefile").rename(conversation.folder / "Makefile")

    conversation.ask("Test and push", [TEST], [PUSH])
    wait_for_update(home)

    assert actions() == ["asked", "updated"]
    assert repository.pushed == ["Start"]
    assert interventions(extracted()) == [STOPPED]


def test_without_the_program_it_says_so_once_and_blocks_nothing(
    install, conversation, repository, home
):
    if shutil.which("gate-ledger-hook", path=os.defpath):
        pytest.skip("The program is installed for the whole system.")
    install()
    conversation.path = os.defpath

    conversation.ask("Test and push", [TEST], [PUSH])
    conversation.ask("Thanks")

    assert repository.pushed == ["Start", "Work"]
    (log,) = home.glob(".claude/projects/*/*.jsonl")
    records = [json.loads(line).get("attachment", {}) for line in log.read_bytes().splitlines()]
    (notice,) = (each for each in records if each.get("type") == "hook_system_message")
    assert "pipx install ." in notice["content"]
    assert not [each for each in records if "error" in each.get("type", "")]
