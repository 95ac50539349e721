"""Claude Code, as a source."""

from collections.abc import Sequence
from pathlib import Path

from gate_ledger.records.actions import Action, HookRun, Intervention
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.records.facts import Session
from gate_ledger.sources.claude import expiry, folders, subagents
from gate_ledger.sources.claude.actions import actions_of
from gate_ledger.sources.claude.hook_runs import hook_runs_of
from gate_ledger.sources.claude.interventions import interventions_of
from gate_ledger.sources.claude.notices import FAILURE_NOTICES
from gate_ledger.sources.claude.reader import BOOKKEEPING, Reader
from gate_ledger.sources.claude.records import decode
from gate_ledger.sources.log import Log
from gate_ledger.sources.rows import Rows
from gate_ledger.text.limits import MAX_LINE, TooDeepError


class ClaudeCode:
    name = "claude-code"
    title = "Claude Code"
    failure_notices = FAILURE_NOTICES
    resume_command = "claude --resume"
    rules_file = "CLAUDE.md"
    has_trials = True

    def default_folders(self) -> list[Path]:
        return folders.default_sources()

    def settings_file(self) -> Path | None:
        return expiry.settings_file()

    def days_kept(self) -> float | None:
        return expiry.days_kept()

    def recognises(self, log: Log) -> bool:
        return _is_side_file(log) or _may_hold_records(log)

    def read(self, log: Log, rows: Rows) -> None:
        if _is_side_file(log):
            for message in subagents.from_side_file(log.start(), log.path):
                rows.add_message(message)
            return
        reader = Reader(rows, log.path)
        log.read_new_lines(reader.read_line)
        log.count_unknown(reader.unknown_types)
        log.cursor.is_read_whole = reader.ids.has_stamped

    def actions(self, session: Session) -> list[Action]:
        return actions_of(session)

    def interventions(self, session: Session) -> list[Intervention]:
        return interventions_of(session)

    def hook_runs(self, session: Session) -> list[HookRun]:
        return hook_runs_of(session)

    def launches(self, session: Session, actions: Sequence[Action]) -> list[Launch]:
        return []

    def errands(self, session: Session, actions: Sequence[Action]) -> list[Errand]:
        return []


def _is_side_file(log: Log) -> bool:
    return log.path.name.endswith(".meta.json")


def _may_hold_records(log: Log) -> bool:
    """Reads up to the first record, which in a real log is on the first line."""
    log.stream.seek(0)
    while line := log.stream.readline(MAX_LINE + 1):
        try:
            records, whole = ([], False) if len(line) > MAX_LINE else decode(line)
        except TooDeepError:
            return True
        unfinished = line.startswith(b"{") and not whole and not line.endswith(b"\n")
        if unfinished or any(r.session_id or r.type in BOOKKEEPING for r in records):
            return True
    return False
