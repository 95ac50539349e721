"""A worker's share of deriving: some sessions' facts in, their derived rows out."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec import Struct

from gate_ledger import facts, spool
from gate_ledger.classify.votes import by_subject
from gate_ledger.derive.rows import rows_of
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.model import Judgment
from gate_ledger.tables import DERIVED_TABLES


class DerivingJob(Struct):
    session_ids: list[str]
    definitions: list[dict[str, Any]]
    folder: Path


def derive_sessions(job: DerivingJob) -> Path:
    catalog = load_catalog(job.definitions)
    sessions = facts.assemble(
        spool.read(job.folder, "calls", facts.Call),
        spool.read(job.folder, "results", facts.Result),
        spool.read(job.folder, "messages", facts.Message),
        spool.read(job.folder, "responses", facts.Response),
        spool.read(job.folder, "settings", facts.Setting),
    )
    judgments = by_subject(spool.read(job.folder, "judgments", Judgment))
    wanted, rows = set(job.session_ids), defaultdict(list)
    for session in sessions:
        if session.session_id in wanted:
            for row in rows_of(session, catalog, judgments):
                rows[type(row)].append(row)
    for table, kind in DERIVED_TABLES.items():
        spool.append(job.folder, table, rows[kind])
    return job.folder
