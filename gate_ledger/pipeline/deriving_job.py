"""A worker's share of deriving: some sessions' facts in, their derived rows out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from gate_ledger import facts, spool
from gate_ledger.classify.judgments import label_check
from gate_ledger.classify.votes import by_subject
from gate_ledger.gates.candidates import find_candidates
from gate_ledger.gates.catalog import Catalog, load_catalog
from gate_ledger.gates.checks import find_checks
from gate_ledger.model import Check, Decision, Judgment, Source
from gate_ledger.tables import DERIVED_TABLES, AgreementRow, CandidateRow, CheckRow, FindingRow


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
    judgments = by_subject(spool.read(job.folder, "judgments", Judgment))
    rows = [row for s in sessions if s.session_id in wanted for row in _rows(s, catalog, judgments)]
    for table, kind in DERIVED_TABLES.items():
        spool.append(job.folder, table, (row for row in rows if type(row) is kind))
    return job.folder


def _rows(
    session: facts.Session, catalog: Catalog, judgments: dict[str, list[Judgment]]
) -> Iterator[Struct]:
    for check in find_checks(session, catalog):
        label_check(check, judgments.get(check.check_id, ()))
        yield from _agreement_rows(check, session.session_id)
        if all(opinion.is_gate for opinion in check.opinions.values()):
            yield _check_row(check, session.session_id)
            yield from _finding_rows(check, session.session_id)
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
        is_unsure=check.is_unsure,
        error_class=check.error_class,
        error_class_source=check.error_class_source,
    )


def _finding_rows(check: Check, session_id: str) -> Iterator[FindingRow]:
    for position, finding in enumerate(check.findings, start=1):
        yield FindingRow(
            finding_id=f"{check.check_id}-{position}",
            check_id=check.check_id,
            session_id=session_id,
            position=position,
            **structs.asdict(finding),
        )


def _agreement_rows(check: Check, session_id: str) -> Iterator[AgreementRow]:
    person = check.opinions.get(Source.HUMAN)
    if person is None:
        return
    drawn = "random" if person.sampled else "chosen"
    for labeller in (Source.RULE, Source.MODEL):
        other = check.opinions[labeller]
        if other.decision not in (None, Decision.UNKNOWN) and (
            person.decision or not person.is_gate
        ):
            agrees = person.is_gate and other.decision is person.decision
            yield AgreementRow(session_id, drawn, labeller, "decision", agrees)
        if other.error_class and person.error_class:
            agrees = other.error_class is person.error_class
            yield AgreementRow(session_id, drawn, labeller, "error_class", agrees)
