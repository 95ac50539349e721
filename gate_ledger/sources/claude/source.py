"""Claude Code, as a source."""

import math
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gate_ledger.config import read_text
from gate_ledger.errors import LedgerError
from gate_ledger.masking.masks import TooDeepError
from gate_ledger.records.facts import Session
from gate_ledger.sources.claude import folders
from gate_ledger.sources.claude.actions import actions_of
from gate_ledger.sources.claude.hook_times import hook_times_of
from gate_ledger.sources.claude.reader import BOOKKEEPING, RECORD_TYPES, Reader, from_side_file
from gate_ledger.sources.claude.records import decode
from gate_ledger.sources.claude.stops import hook_faults_of, hook_runs_of, interventions_of
from gate_ledger.sources.log import MAX_LINE, Log
from gate_ledger.sources.rows import Rows
from gate_ledger.sources.source import Source
from gate_ledger.text.patterns import Phrases

_DEFAULT_DAYS = 30
_PROJECT_SETTINGS = ("settings.local.json", "settings.json")  # the first outranks the second

# What it prints in place of an answer when a call or a subagent fails.
_FAILURE_NOTICES: Phrases = {
    r"api error(?:[:(]| \(| \d)": "API Error: 529 Overloaded",
    "<tool_use_error>": "<tool_use_error>No such tool available</tool_use_error>",
    "mcp error": "MCP error -32001: Request timed out",
    "request timed out": "Request timed out",
    "prompt is too long": "Prompt is too long",
    "credit balance is too low": "Credit balance is too low",
    "invalid api key": "Invalid API key · Please run /login",
    "not logged in ·": "Not logged in · Please run /login",
    "please run /login": "Please run /login · API Error: 401",
    "oauth token (?:has expired|revoked)": "OAuth token revoked · Please run /login",
    "failed to authenticate[.:]": "Failed to authenticate. API Error: 401",
    "there's an issue with the selected model": "There's an issue with the selected model (x)",
    "(?:5-hour|session|weekly|opus weekly) limit reached": "5-hour limit reached ∙ resets 2am",
    "you(?:'ve|’ve| have) (?:hit|reached|exceeded) your": "You've hit your limit · resets 3pm",
    "you're out of": "You're out of extra usage",
    "(?:claude (?:ai )?)?usage limit reached": "Claude AI usage limit reached",
    "agent type '.{1,80}' not found": "Agent type 'critic' not found",
}


class _Settings(Struct, rename="camel"):
    cleanup_period_days: Annotated[float, Meta(ge=0)] | None = None


class ClaudeCode(Source):
    name = "claude-code"
    title = "Claude Code"
    failure_notices = _FAILURE_NOTICES
    resume_command = "claude --resume"
    rules_file = "CLAUDE.md"
    project_settings = ".claude/settings.json"
    project_variable = "$CLAUDE_PROJECT_DIR"
    folder_reset = '{"env": {"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1"}}'
    has_trials = True

    actions = staticmethod(actions_of)
    interventions = staticmethod(interventions_of)
    hook_runs = staticmethod(hook_runs_of)
    hook_times = staticmethod(hook_times_of)
    hook_faults = staticmethod(hook_faults_of)

    def is_scripted(self, session: Session) -> bool:
        return any(s.name == "entrypoint" and s.value == "sdk-cli" for s in session.settings)

    def is_denied_by_rule(self, error: str) -> bool:
        by_folder = "denied by your permission settings" in error[:200]
        by_tool = error.startswith("Permission to use") and error.endswith("has been denied.")
        return by_folder or by_tool

    def default_folders(self) -> list[Path]:
        return folders.default_sources()

    def settings_file(self) -> Path:
        return folders.claude_folder() / "settings.json"

    def days_kept(self) -> float:
        """Any session clears the logs of all projects, so a project can only shorten the time."""
        own = _days_in(self.settings_file())
        projects = (_days_in(Path(".claude", name)) for name in _PROJECT_SETTINGS)
        here = next((days for days in projects if days is not None), math.inf)
        return min(_DEFAULT_DAYS if own is None else own, here)

    def recognises(self, log: Log) -> bool:
        return _is_side_file(log) or _may_hold_records(log)

    def read(self, log: Log, rows: Rows) -> None:
        if _is_side_file(log):
            for message in from_side_file(log.start(), log.path):
                rows.add_message(message)
            return
        reader = Reader(rows, log.path)
        log.read_new_records(decode, RECORD_TYPES, reader.read)
        log.cursor.is_read_whole = reader.ids.has_stamped


def _days_in(settings: Path) -> float | None:
    if not settings.exists():
        return None
    try:
        return msgspec.json.decode(read_text(settings), type=_Settings).cleanup_period_days
    except (LedgerError, msgspec.DecodeError) as error:
        import logging  # the guard waits for this module, and never comes here

        problem = f"Ignoring cleanupPeriodDays, as {settings} is unreadable: {error}"
        logging.getLogger(__name__).warning(problem)
        return None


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
