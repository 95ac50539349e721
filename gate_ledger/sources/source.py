"""What the product needs to know of one agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from gate_ledger.records.actions import Action, ActionKind, HookRun, HookTime, Intervention
from gate_ledger.records.checks import Answer
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.records.facts import Call, Session
from gate_ledger.sources.log import Log
from gate_ledger.sources.rows import Rows
from gate_ledger.text.patterns import Phrases


class Source(ABC):
    """A new agent fills in the abstract methods, and those of the others that apply to it."""

    name: str  # as the ledger stores it
    title: str  # as people write it
    failure_notices: Phrases  # each opens, in lower case, what it prints in place of an answer
    resume_command: str  # opens a session again, given its id
    rules_file: str  # where a repository tells the agent how to work
    project_settings: str | None = None  # the file that holds its hooks in a repository
    project_variable = ""  # holds the folder of the project, in the command of a hook
    folder_reset: str | None = None  # a setting there that undoes a `cd` after each command
    has_trials = False  # whether a trial can run it

    @abstractmethod
    def default_folders(self) -> list[Path]:
        """Where its logs are on this machine. They need not exist."""

    @abstractmethod
    def recognises(self, log: Log) -> bool:
        """Whether the file is one of its own."""

    @abstractmethod
    def read(self, log: Log, rows: Rows) -> None:
        """Adds the facts of the file's new lines to `rows`."""

    @abstractmethod
    def actions(self, session: Session) -> list[Action]:
        """What the session's stored calls did, by time."""

    def settings_file(self) -> Path | None:
        """Its own settings, if anything here depends on them."""
        return None

    def days_kept(self) -> float | None:
        """How long after its last change it deletes a log. None if it never does."""
        return None

    def interventions(self, session: Session) -> list[Intervention]:
        """Each time that the person interrupted or refused, but for a plan turned down."""
        return []

    def hook_runs(self, session: Session) -> list[HookRun]:
        """The runs of hooks that could have judged the work."""
        return []

    def hook_times(self, session: Session) -> list[HookTime]:
        """Each wait for a hook, if it logs them."""
        return []

    def is_scripted(self, session: Session) -> bool:
        """Whether its log says that the client exits as soon as the turn ends."""
        return False

    def is_denied_by_rule(self, error: str) -> bool:
        """Whether a call's error says that one of the user's permission rules forbids it."""
        return False

    def hook_faults(self, session: Session) -> list[HookRun]:
        """The runs of any hook that failed, warned or blocked, in the background too."""
        return []

    def launches(self, session: Session, actions: Sequence[Action]) -> list[Launch]:
        """Where a session of any agent started this one."""
        return []

    def errands(self, session: Session, actions: Sequence[Action]) -> list[Errand]:
        """What one of its own sessions was asked and answered, by time, if a program started it."""
        return []


def bare_action(call: Call, session: Session, answer_to: Callable[[Call], Answer]) -> Action:
    """What a call's action holds for any agent, before its source says what the tool did."""
    result = session.results.get(call.tool_use_id)
    return Action(
        action_id=call.tool_use_id,
        tool_use_id=call.tool_use_id,
        kind=ActionKind.OTHER,
        agent_id=call.agent_id,
        started_at=call.logged_at,
        returned_at=result.logged_at if result else None,
        has_failed=bool(result and result.is_error),
        cwd=call.cwd,
        branch=call.branch,
        find_answer=partial(answer_to, call),
        name=call.tool,
    )
