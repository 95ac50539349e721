"""Codex CLI, as a source."""

import os
from collections.abc import Sequence
from pathlib import Path

from gate_ledger.records.actions import Action, HookRun, Intervention
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.records.facts import Session
from gate_ledger.sources.codex.actions import actions_of
from gate_ledger.sources.codex.errands import errands_of
from gate_ledger.sources.codex.launches import launches_in
from gate_ledger.sources.codex.reader import RECORD_TYPES, SOURCE, Reader
from gate_ledger.sources.codex.records import decode
from gate_ledger.sources.codex.stops import hook_runs_of, interventions_of
from gate_ledger.sources.log import Log
from gate_ledger.sources.rows import Rows
from gate_ledger.text.limits import MAX_LINE, TooDeepError
from gate_ledger.text.patterns import Phrases

_FIRST_LINES = 3  # a damaged first line does not hide the file
_FAILURE_NOTICES: Phrases = {
    "stream disconnected before completion": "stream disconnected before completion: timed out",
    "exceeded retry limit, last status": "exceeded retry limit, last status: 429",
    "reviewer failed to output a response": "Reviewer failed to output a response.",
}


class Codex:
    name = SOURCE
    title = "Codex"
    failure_notices = _FAILURE_NOTICES
    resume_command = "codex resume"
    rules_file = "AGENTS.md"
    has_trials = False

    def default_folders(self) -> list[Path]:
        home = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
        return [home / "sessions", home / "archived_sessions"]

    def settings_file(self) -> Path | None:
        return None

    def days_kept(self) -> float | None:
        return None

    def recognises(self, log: Log) -> bool:
        log.stream.seek(0)
        lines = (log.stream.readline(MAX_LINE) for _ in range(_FIRST_LINES))
        return any(_is_record(line) for line in lines if b'"payload"' in line)

    def read(self, log: Log, rows: Rows) -> None:
        reader = Reader(rows, log.path)
        log.cursor.is_read_whole = True
        log.read_new_lines(reader.read_line)
        log.count_unknown(reader.unknown_types)

    def actions(self, session: Session) -> list[Action]:
        return actions_of(session)

    def interventions(self, session: Session) -> list[Intervention]:
        return interventions_of(session)

    def hook_runs(self, session: Session) -> list[HookRun]:
        return hook_runs_of(session)

    def launches(self, session: Session, actions: Sequence[Action]) -> list[Launch]:
        return launches_in(session, actions)

    def errands(self, session: Session, actions: Sequence[Action]) -> list[Errand]:
        return errands_of(session, actions)


def _is_record(line: bytes) -> bool:
    try:
        return any(record.payload and record.type in RECORD_TYPES for record in decode(line)[0])
    except TooDeepError:
        return False
