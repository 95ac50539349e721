"""One run of the agent in a clone of its own, and the commands that judge it."""

import json
import math
import os
import re
import shlex
import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from gate_ledger.errors import LedgerError
from gate_ledger.records.judgments import TrialState
from gate_ledger.records.vocabulary import RunOutcome
from gate_ledger.sources.claude import forks
from gate_ledger.trials import snapshot
from gate_ledger.trials.clones import make_clone
from gate_ledger.trials.git import inherited_environment
from gate_ledger.trials.processes import Ended, Site, remove_folder
from gate_ledger.trials.spec import Recipe, program_of

TRANSCRIPTS = "logs"
# The agent ran out of what its arm allows, which is a result and no failure of the agent.
_OWN_LIMITS = ("error_max_turns", "error_max_budget_usd")
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,3})?")


class Start(Struct, frozen=True):
    """An archived state to go on from."""

    state: TrialState
    with_conversation: bool


class Attempt:
    def __init__(self, recipe: Recipe, site: Site, archives: Path) -> None:
        self.session_id = str(uuid.uuid4())
        # In the scratch folder until the run is stored, so that a kill leaves nothing of it.
        self.archive = site.folder / "archives" / self.session_id
        self.cost: float | None = None
        self.error: str | None = None
        self._recipe, self._site, self._archives = recipe, site, archives
        self._clone = site.folder / self.session_id[:8]
        self._environment = inherited_environment() | recipe.arm.env

    def work(self, prompt: str, start: Start | None) -> None:
        base = make_clone(self._recipe.task, self._clone)
        self.archive.mkdir(mode=0o700, parents=True)
        if (setup := self._recipe.task.setup) and (ended := self._shell(setup)).code != 0:
            raise LedgerError(f"Task {self._recipe.task.name}: `setup` {_failure(ended)}")
        session = self._go_to(start) if start else ["--session-id", self.session_id]
        snapshot.snapshot(self._clone, base, self.archive, None)
        command = [program_of(self._recipe), "-p", "--output-format", "json", *session]
        command += self._arguments(base)
        minutes = self._recipe.timeout_minutes
        self._read(self._site.run(command, self._clone, self._environment, minutes, prompt))
        try:
            snapshot.snapshot(self._clone, base, self.archive, None)
        except LedgerError as error:  # the agent can do anything to its clone
            self.error = self.error or str(error)
        self._keep_transcript()

    def outcome(self) -> RunOutcome:
        if self.error:
            return RunOutcome.ERROR
        has_passed = self._shell(self._recipe.task.check).code == 0
        return RunOutcome.PASS if has_passed else RunOutcome.FAIL

    def number_from(self, command: str | None) -> float | None:
        """The last number that a command prints."""
        if not command or self.error:
            return None
        printed = _NUMBER.findall(self._shell(command).stdout[-1000:])
        return float(printed[-1]) if printed and math.isfinite(float(printed[-1])) else None

    def states(self) -> list[TrialState]:
        """Step 0 is the start, step N follows the Nth call, and the last is the end."""
        lines = (self.archive / snapshot.STATES_FILE).read_text(encoding="utf-8").splitlines()
        return [
            TrialState(f"{self.session_id}:{step}", self.session_id, step, *json.loads(line))
            for step, line in enumerate(lines)
        ]

    def clear_up(self) -> None:
        remove_folder(self._clone)

    def _shell(self, command: str) -> Ended:
        """The agent is not told where the spec is, since a hidden check may lie beside it."""
        environment = inherited_environment() | {"SPEC_DIR": self._recipe.folder}
        return self._site.run(command, self._clone, environment, self._recipe.timeout_minutes)

    def _go_to(self, start: Start) -> list[str]:
        state, parent = start.state, self._archives / start.state.session_id
        snapshot.restore(self._clone, parent, state.source, state.untracked)
        if not (start.with_conversation and state.tool_use_id):
            return ["--session-id", self.session_id]
        target = forks.project_folder(self._claude_folder, self._clone) / f"{self.session_id}.jsonl"
        transcript = parent / TRANSCRIPTS / f"{state.session_id}.jsonl"
        last = forks.write_fork(transcript, state.tool_use_id, target, self._clone)
        return ["--resume", self.session_id, "--resume-session-at", last]

    def _arguments(self, base: str) -> list[str]:
        """The arm's own, and the hook that archives. No permission is added."""
        arm = self._recipe.arm
        arguments, settings = _without_settings(arm.args, Path(self._recipe.folder))
        python, clone, archive = (
            path.as_posix() for path in (Path(sys.executable), self._clone, self.archive)
        )
        program = [python, "-P", "-m", snapshot.__name__, clone, base, archive]
        hook = {"type": "command", "command": shlex.join(program)}
        for event in ("PostToolUse", "PostToolUseFailure"):
            settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [hook]})
        model = ["--model", arm.model] if arm.model else []
        return ["--settings", json.dumps(settings), *model, *arguments]

    def _read(self, ended: Ended) -> None:
        result: Any = {}
        with suppress(ValueError, IndexError):
            printed = json.loads(ended.stdout)
            result = printed[-1] if isinstance(printed, list) else printed
        result = result if isinstance(result, dict) else {}
        self.cost = result.get("total_cost_usd")
        has_failed = ended.code != 0 or result.get("is_error") or not result
        if has_failed and result.get("subtype") not in _OWN_LIMITS:
            self.error = str(result.get("result") or f"the agent {_failure(ended)}")[:300]

    @property
    def _claude_folder(self) -> Path:
        home = self._environment.get("USERPROFILE" if os.name == "nt" else "HOME") or Path.home()
        return Path(self._environment.get("CLAUDE_CONFIG_DIR") or Path(home) / ".claude")

    def _keep_transcript(self) -> None:
        """Claude Code deletes its own in time, and a fork needs it."""
        (kept := self.archive / TRANSCRIPTS).mkdir()
        for found in self._claude_folder.glob(f"projects/*/{self.session_id}*"):
            (shutil.copytree if found.is_dir() else shutil.copyfile)(found, kept / found.name)


def _without_settings(arguments: list[str], folder: Path) -> tuple[list[str], dict[str, Any]]:
    """Claude Code takes one --settings, so the arm's is joined with ours."""
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith("--settings=") else [word])
    ]
    if "--settings" not in words[:-1]:
        return words, {}
    at = words.index("--settings")
    given = words[at + 1]
    try:
        settings = json.loads(
            given if given.lstrip().startswith("{") else (folder / given).read_bytes()
        )
    except (OSError, ValueError) as error:
        raise LedgerError(f"Could not read the arm's --settings: {error}.") from None
    return words[:at] + words[at + 2 :], settings


def _failure(ended: Ended) -> str:
    what = "timed out" if ended.code is None else f"exited with {ended.code}"
    return f"{what}: {(ended.stderr or ended.stdout).strip()[-300:]}".removesuffix(": ")
