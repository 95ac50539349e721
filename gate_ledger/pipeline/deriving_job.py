"""A worker's share of deriving: some sessions' facts in, their derived rows out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from gate_ledger import facts, spool
from gate_ledger.classify.rules import apply_rules
from gate_ledger.gates.candidates import find_candidates
from gate_ledger.gates.catalog import Catalog, load_catalog
from gate_ledger.gates.checks import find_checks
from gate_ledger.model import Check
from gate_ledger.tables import DERIVED_TABLES, CandidateRow, CheckRow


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
    wanted = set(job.session_ids)
    rows = [row for s in sessions if s.session_id in wanted for row in _rows(s, catalog)]
    for table, kind in DERIVED_TABLES.items():
        spool.append(job.folder, table, (row for row in rows if type(row) is kind))
    return job.folder


def _rows(session: facts.Session, catalog: Catalog) -> Iterator[Struct]:
    for check in find_checks(session, catalog):
        apply_rules(check)
        yield _check_row(check, session.session_id)
    for candidate in find_candidates(session, catalog):
        yield CandidateRow(session_id=session.session_id, **structs.asdict(candidate))


def _check_row(check: Check, session_id: str) -> CheckRow:
    gate, label = check.gate, check.label
    return CheckRow(
        check_id=check.check_id,
        tool_use_id=check.tool_use_id,
        session_id=session_id,
        agent_id=check.agent_id,
        gate=gate.name,
        gate_type=gate.gate_type,
        judge=gate.judge,
        gate_reason=gate.reason,
        silent_passes=gate.silent_passes,
        sees=gate.sees,
        checked_at=check.checked_at,
        answered_at=check.answer.answered_at,
        title=check.title,
        request=check.request,
        feedback=check.answer.text or None,
        decision=label.decision,
        conditional=label.conditional,
        decision_source=label.source,
        rule=label.rule,
        evidence=label.evidence,
    )
