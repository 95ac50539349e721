"""Runs the real Claude Code, whose full path is in $E2E_CLAUDE, against a scripted API."""

import json
import os
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.end_to_end.browsing import browser, open_page, report, reports  # noqa: F401
from tests.fakes.anthropic import ScriptedApi, text


@pytest.fixture(scope="session")
def client():
    return os.environ.get("E2E_CLAUDE") or pytest.skip("E2E_CLAUDE does not name a Claude Code.")


class Repository:
    """A working copy with one commit that its bare remote does not have yet."""

    def __init__(self, folder, remote):
        self.folder = folder
        self.git("init", "--bare", "--initial-branch=main", remote)
        self.git("init", "--initial-branch=main")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.com")
        self.git("remote", "add", "origin", remote)
        self.git("commit", "--allow-empty", "-m", "Start")
        self.git("push", "--set-upstream", "origin", "main")
        self.git("commit", "--allow-empty", "-m", "Work")

    def git(self, *arguments):
        # Not the caller's GIT_DIR, which would point these commands at a real repository.
        environment = {name: os.environ[name] for name in ("PATH", "HOME")}
        command = ["git", "-C", self.folder, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    @property
    def pushed(self):
        """The subjects of the remote's commits, oldest first."""
        remote = self.git("remote", "get-url", "origin")
        return self.git("-C", remote, "log", "--reverse", "--format=%s").splitlines()


@pytest.fixture
def repository(tmp_path):
    return Repository(Path.cwd(), tmp_path / "remote.git")


class Conversation:
    """One session. Each `ask` is a run of the client, which resumes the run before."""

    def __init__(self, client, home, folder):
        self.api = ScriptedApi(self._respond)
        self.allowed_tools = "Bash,Agent,Read,Write"
        self.permission_mode = "acceptEdits"
        self.subagents = {}  # by a word in its prompt, a function that gives a subagent's report
        self.folder, self.path = folder, os.defpath  # where the client starts, and its PATH
        self._client, self._home = client, home
        self._steps, self._heard = [], []
        self.start_anew()

    def start_anew(self):
        self.session_id, self._session_flag = str(uuid.uuid4()), "--session-id"

    def ask(self, prompt, *steps):
        """Returns the messages of the agent's requests.

        Each step is one response's blocks, or a function that makes them from those messages.
        """
        self._steps, self._heard = list(steps), []
        command = [self._client, "-p", prompt, self._session_flag, self.session_id]
        command += ["--permission-mode", self.permission_mode, "--output-format", "json"]
        ran = subprocess.run(
            [*command, "--allowedTools", self.allowed_tools],
            cwd=self.folder,
            env=self.api.environment(self._home) | {"PATH": self.path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert not self._steps, "The client stopped before the script did."
        self._session_flag = "--resume"
        return self._heard

    def _respond(self, request):
        messages = request["messages"]
        if not request.get("tools") or "summary of the conversation" in json.dumps(messages[-2:]):
            return [text("<summary>Some work was done.</summary>")]
        for word, answer in self.subagents.items():
            if word in json.dumps(messages[0]):
                return [text(answer())]
        self._heard.append(json.dumps(messages, ensure_ascii=False))
        step = self._steps.pop(0) if self._steps else [text("Done.")]
        return step(self._heard[-1]) if callable(step) else step


@pytest.fixture
def conversation(client, home, repository):
    conversation = Conversation(client, home, repository.folder)
    with conversation.api:
        yield conversation
