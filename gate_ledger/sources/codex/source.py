"""Codex CLI, as a source."""

import os
from pathlib import Path

from gate_ledger.masking.masks import TooDeepError
from gate_ledger.sources.codex.actions import actions_of
from gate_ledger.sources.codex.errands import errands_of
from gate_ledger.sources.codex.launches import launches_in
from gate_ledger.sources.codex.reader import RECORD_TYPES, SOURCE, Reader
from gate_ledger.sources.codex.records import decode
from gate_ledger.sources.codex.stops import hook_runs_of, interventions_of
from gate_ledger.sources.log import MAX_LINE, Log
from gate_ledger.sources.rows import Rows
from gate_ledger.sources.source import Source
from gate_ledger.text.patterns import Phrases

_FIRST_LINES = 3  # a damaged first line does not hide the file
_FAILURE_NOTICES: Phrases = {
    "stream disconnected before completion": "stream disconnected before completion: timed out",
    "exceeded retry limit, last status": "exceeded retry limit, last status: 429",
    "reviewer failed to output a response": "Reviewer failed to output a response.",
}


class Codex(Source):
    name = SOURCE
    title = "Codex"
    failure_notices = _FAILURE_NOTICES
    resume_command = "codex resume"
    rules_file = "AGENTS.md"

    actions = staticmethod(actions_of)
    interventions = staticmethod(interventions_of)
    hook_runs = staticmethod(hook_runs_of)
    launches = staticmethod(launches_in)
    errands = staticmethod(errands_of)

    def is_denied_by_rule(self, error: str) -> bool:
        return "rejected: policy forbids" in error or "rejected: blocked by policy" in error

    def default_folders(self) -> list[Path]:
        home = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
        return [home / "sessions", home / "archived_sessions"]

    def recognises(self, log: Log) -> bool:
        log.stream.seek(0)
        lines = (log.stream.readline(MAX_LINE) for _ in range(_FIRST_LINES))
        return any(_is_record(line) for line in lines if b'"payload"' in line)

    def read(self, log: Log, rows: Rows) -> None:
        log.cursor.is_read_whole = True
        log.read_new_records(decode, RECORD_TYPES, Reader(rows, log.path).read)


def _is_record(line: bytes) -> bool:
    try:
        return any(record.payload and record.type in RECORD_TYPES for record in decode(line)[0])
    except TooDeepError:
        return False
