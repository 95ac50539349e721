"""One session's rows of the derived tables."""

from collections.abc import Iterator

from msgspec import Struct, structs

from gate_ledger.derive import later_looks
from gate_ledger.derive.commits.rows import commit_rows
from gate_ledger.derive.costs import Costs
from gate_ledger.derive.misses import push_rows, sighting_rows
from gate_ledger.derive.runs import run_of
from gate_ledger.derive.session import Derived
from gate_ledger.derive.shipping import shipped_while_open
from gate_ledger.gates.candidates import find_candidates
from gate_ledger.gates.catalog import Catalog
from gate_ledger.records.checks import Check, Late
from gate_ledger.records.comments import UNREAD_COMMENT
from gate_ledger.records.facts import Session
from gate_ledger.records.stamps import digest
from gate_ledger.records.tables import (
    AgreementRow,
    CandidateRow,
    CheckRow,
    FindingRow,
    InterventionRow,
    ReviewerResponseRow,
    ShipmentRow,
)
from gate_ledger.records.vocabulary import Decision, LabelSource
from gate_ledger.sources.registry import source_of
from gate_ledger.text.words import gist_of


def derived_rows(session: Session, derived: Derived, catalog: Catalog) -> Iterator[Struct]:
    session_id, costs = session.session_id, Costs(session, derived.actions)
    for position, check in enumerate(derived.checks):
        yield _check_row(check, session_id, costs, later_looks.later_look(derived, position))
        yield from _finding_rows(check, session_id)
        for response_id in costs.response_ids(check):
            yield ReviewerResponseRow(check.check_id, session_id, response_id)
    for check in (*derived.checks, *derived.removed):
        yield from _agreement_rows(check, session_id)
    for stop in source_of(session).interventions(session):
        stop_id, arc_id = digest(session_id, stop.key), derived.arcs.id_at(None, stop.at)
        yield InterventionRow(stop_id, session_id, arc_id, stop.at, stop.kind, stop.words)
    yield from derived.launches
    yield from derived.errands
    yield from derived.cycles
    yield from derived.arcs.all()
    if session.responses:
        yield run_of(session, derived.actions, derived.checks, derived.history)
    yield from _shipment_rows(derived, session_id)
    yield from commit_rows(session_id, derived.checks, derived.history)
    yield from push_rows(session_id, derived.checks, derived.history)
    yield from sighting_rows(derived, session_id)
    for candidate in find_candidates(derived.actions, catalog, [*derived.checks, *derived.removed]):
        yield CandidateRow(session_id=session_id, **structs.asdict(candidate))


def _check_row(check: Check, session_id: str, costs: Costs, later: Check | None) -> CheckRow:
    gate, label, late = check.gate, check.label, check.late or Late(branch=check.branch)
    ending = check.ending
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
        # A subagent can read whatever it likes.
        sees=gate.sees or ("project" if check.answer.agent_id else None),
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
        arc_id=check.arc_id,
        cycle_id=check.cycle_id,
        round=check.round,
        previous_check_id=check.previous.check_id if check.previous else None,
        follow_up=check.follow_up,
        resolution=ending.resolution if ending else None,
        resolution_evidence=ending.evidence if ending and ending.resolution else None,
        silenced_at=ending.silenced_at if ending else None,
        failures=list(check.failures.names),
        failure_count=check.failures.count,
        reviser=check.reviser,
        finding_came_back=later_looks.finding_came_back(check),
        later_gate=later.gate.name if later else None,
        escaped=later.is_rejection if later else None,
        minutes=costs.minutes(check),
        tokens=costs.tokens(check),
        model=costs.model(check),
        reported_tokens=costs.reported_tokens(check),
        reported_model=costs.reported_model(check),
        reviewer_model=costs.reviewer_model(check),
        branch=late.branch,
        late_key=late.key,
        pull_request=late.pull_request,
        commit_hash=late.commit,
        late_kinds=list(late.kinds),
    )


def _shipment_rows(derived: Derived, session_id: str) -> Iterator[ShipmentRow]:
    for check in derived.checks:
        if not (check.is_review and check.is_rejection):
            continue
        if shipment := shipped_while_open(check, derived.history):
            yield ShipmentRow(
                check_id=check.check_id,
                session_id=session_id,
                tool_use_id=shipment.action.action_id,
                shipped_at=shipment.action.started_at,
                action=shipment.stage.name.lower(),
                command=" ".join(shipment.step.argv)[:200],
            )


def _finding_rows(check: Check, session_id: str) -> Iterator[FindingRow]:
    for position, finding in enumerate(check.findings, start=1):
        fields = structs.asdict(finding)
        del fields["is_resolved"]  # it only decides what was shipped while open
        yield FindingRow(
            check_id=check.check_id,
            session_id=session_id,
            position=position,
            gist=None if finding.title == UNREAD_COMMENT else gist_of(finding.title),
            **fields,
        )


def _agreement_rows(check: Check, session_id: str) -> Iterator[AgreementRow]:
    person = check.opinions.get(LabelSource.HUMAN)
    if person is None:
        return
    drawn = "random" if person.sampled else "chosen"
    for labeller in (LabelSource.RULE, LabelSource.MODEL):
        other = check.opinions[labeller]
        if other.decision not in (None, Decision.UNKNOWN) and (
            person.decision or not person.is_gate
        ):
            agrees = person.is_gate and other.decision is person.decision
            yield AgreementRow(session_id, drawn, labeller, "decision", agrees)
        if other.error_class and person.error_class:
            agrees = other.error_class is person.error_class
            yield AgreementRow(session_id, drawn, labeller, "error_class", agrees)
