"""Reads logs straight into sessions, with no ledger."""

from collections.abc import Iterable
from pathlib import Path

from gate_ledger.records.facts import Session
from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import find_logs
from gate_ledger.sources.rows import Rows


def read_sessions(paths: Iterable[Path]) -> list[Session]:
    rows = Rows()
    for file in find_logs(paths).files:
        read_file(file, rows)
    return rows.sessions()
