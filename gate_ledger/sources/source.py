"""What the product needs to know of one agent."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from gate_ledger.records.actions import Action, HookRun, Intervention
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.records.facts import Session
from gate_ledger.sources.log import Log
from gate_ledger.sources.rows import Rows
from gate_ledger.text.patterns import Phrases


class Source(Protocol):
    name: str  # as the ledger stores it
    title: str  # as people write it
    failure_notices: Phrases  # what the agent prints in place of an answer, in lower case
    resume_command: str  # opens a session again, given its id
    rules_file: str  # where a repository tells the agent how to work
    has_trials: bool  # whether a trial can run it

    def default_folders(self) -> list[Path]:
        """Where its logs are on this machine. They need not exist."""

    def settings_file(self) -> Path | None:
        """Its own settings, if anything here depends on them."""

    def days_kept(self) -> float | None:
        """How long after its last change it deletes a log. None if it never does."""

    def recognises(self, log: Log) -> bool:
        """Whether the file is one of its own."""

    def read(self, log: Log, rows: Rows) -> None:
        """Adds the facts of the file's new lines to `rows`."""

    def actions(self, session: Session) -> list[Action]:
        """What the session's stored calls did, by time."""

    def interventions(self, session: Session) -> list[Intervention]:
        """Each time that the person interrupted or refused, but for a plan turned down."""

    def hook_runs(self, session: Session) -> list[HookRun]:
        """The runs of hooks that could have judged the work."""

    def launches(self, session: Session, actions: Sequence[Action]) -> list[Launch]:
        """Where a session of any agent started this one."""

    def errands(self, session: Session, actions: Sequence[Action]) -> list[Errand]:
        """What one of its own sessions was asked and answered, by time, if a program started it."""
