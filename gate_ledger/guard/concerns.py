"""The reasons to think twice before an irreversible command."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from gate_ledger.derive import constraints
from gate_ledger.derive.resolutions.resolving import resolve_failures
from gate_ledger.derive.session import Derived
from gate_ledger.guard.bearing import Bearing
from gate_ledger.guard.failing import ends_in_failure, last_failures
from gate_ledger.guard.irreversible import Irreversible
from gate_ledger.guard.pushing import carried_by, untested_code, untold_silencings
from gate_ledger.guard.tests_first import tests_come_first
from gate_ledger.guard.unanswered import (
    awaits_answers,
    has_spoken_since,
    surely_unanswered,
    without_fate,
)
from gate_ledger.masking.masks import mask
from gate_ledger.records.checks import Check, Finding
from gate_ledger.records.facts import Kind, Session
from gate_ledger.records.vocabulary import AnswerState, FollowUp, GateType, Judge
from gate_ledger.work.attempts import Stage
from gate_ledger.work.contents import Content
from gate_ledger.work.history import History

# Past this, a review with no answer has been lost, and is not still running.
_LONGEST_REVIEW = timedelta(hours=1)
_SILENCED = "failure silenced"


class Concern(NamedTuple):
    kind: str
    evidence: str
    check: Check | None = None


def concerns(
    session: Session,
    derived: Derived,
    call_id: str | None,
    terms: Sequence[str],
    command: Irreversible | None = None,
    *,
    untested: bool = False,
) -> list[Concern]:
    """Before the call with this id, which was `about_to_run` when the session was derived."""
    earlier = [check for check in derived.checks if not call_id or check.tool_use_id != call_id]
    is_red = ends_in_failure(earlier) and not _is_protected(command, call_id, derived)
    has_failure = any(check.is_run and check.is_rejection for check in derived.checks)
    is_push = command and command.has_push and (has_failure or untested)
    carried = carried_by(call_id, derived.history) if call_id and is_push else []
    if is_red or carried:  # only now is it worth the agent's wait
        resolve_failures(session, derived.checks, derived.history)
    found = [
        *(_open(check, derived) for check in _open_rejections(earlier)),
        *_unanswered(session, derived, earlier, call_id),
        *_running(session, earlier),
        *(_failed_tests(derived, earlier) if is_red else ()),
        *(_silenced(carried, session, derived) if carried and has_failure else ()),
        *(_untested(carried, derived) if carried and untested else ()),
        *_flips(derived, earlier),
        *_decay(session, terms),
    ]
    if not (found and command and call_id):
        return found
    bearing = Bearing(command, session, derived, call_id)
    return [c for c in found if not c.check or c.kind == _SILENCED or bearing.holds_for(c.check)]


def _is_protected(command: Irreversible | None, call_id: str | None, derived: Derived) -> bool:
    """Whether the line runs tests of its own, and goes on only if they pass."""
    own = (check for check in derived.checks if check.tool_use_id == call_id and check.is_run)
    steps = (derived.history.step_of(run) for run in own if run.gate.gate_type is GateType.TEST)
    tests = [step.argv for step in steps if step]
    return bool(command and tests_come_first(command.line, command.shell, tests, command.steps))


def _open_rejections(checks: Sequence[Check]) -> list[Check]:
    local = (check for check in checks if check.is_review and not check.late)
    own = (check for check in local if not check.is_anothers_work)
    return [check for check in own if check.is_rejection and check.closed_at is None]


def _open(check: Check, derived: Derived) -> Concern:
    owed = without_fate(check, derived) or check.blocking_findings
    what = _first_of(owed) if owed else (check.label.evidence or "").strip("#* ")
    evidence = f"{_named(check)} rejected the work, and that is still open: {what}"
    return Concern("open rejection", evidence, check)


def _unanswered(
    session: Session, derived: Derived, checks: list[Check], call_id: str | None
) -> Iterator[Concern]:
    """Of rejections that were answered in part. Once the work is pushed, it is too late to ask."""
    earlier = (each for each in derived.history.shipments.all if each.action.action_id != call_id)
    pushed_at = max((each.at for each in earlier if each.stage >= Stage.PUSH), default=datetime.min)
    for check in filter(awaits_answers, checks):
        is_due = check.closed_at is not None and check.closed_at > pushed_at
        if is_due and (owed := surely_unanswered(check, session, derived)):
            evidence = f"a blocking finding of {_named(check)} has no answer: {_first_of(owed)}"
            yield Concern("unanswered finding", evidence, check)


def _first_of(findings: Sequence[Finding]) -> str:
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    return f"{findings[0].title} [{findings[0].short_id}]{more}"


def _named(check: Check) -> str:
    return f"{check.gate.name} (“{mask(check.title)[:60]}”, check {check.check_id[:8]})"


def _running(session: Session, checks: list[Check]) -> Iterator[Concern]:
    for check in checks:
        is_unanswered = (
            check.gate.judge is Judge.MODEL and check.answer.state is AnswerState.PENDING
        )
        if is_unanswered and not _is_lost(check, session):
            yield Concern("review still running", f"{_named(check)} has not answered yet", check)


def _is_lost(review: Check, session: Session) -> bool:
    """Whether it is overdue, or its call never returned and the person has gone on without it."""
    if session.calls[-1].logged_at - review.checked_at >= _LONGEST_REVIEW:
        return True
    is_cut_off = review.tool_use_id is not None and review.tool_use_id not in session.results
    return is_cut_off and has_spoken_since(review.checked_at, session)


def _failed_tests(derived: Derived, checks: list[Check]) -> Iterator[Concern]:
    for run in last_failures(derived, checks):
        evidence = f"the last test run, {_named(run)}, failed: {run.label.evidence}"
        yield Concern("tests failed", evidence, run)


def _silenced(carried: list[Content], session: Session, derived: Derived) -> Iterator[Concern]:
    for run, evidence in untold_silencings(carried, session, derived):
        yield Concern(_SILENCED, evidence, run)


def _untested(carried: list[Content], derived: Derived) -> Iterator[Concern]:
    if words := untested_code(carried, derived):
        yield Concern("code untested", words)


def _flips(derived: Derived, checks: list[Check]) -> Iterator[Concern]:
    """A pass that came with nothing changed says no more than the failure did."""
    for check in checks:
        before = check.previous
        if not before or before.follow_up is not FollowUp.RECOVERED or not check.is_decided:
            continue
        if check.gate.judge is Judge.TOOL:  # what CI judges can change outside the session
            is_same = check.title == before.title and not check.late
        else:  # a reviewer may fairly be talked round, once the agent has said why
            is_same = check.gate.judge is Judge.MODEL and before.closed_at == check.ended_at
        if is_same and _was_left_alone(before, check, derived.history):
            evidence = f"{_named(check)} failed and then passed, with nothing changed"
            yield Concern("verdict flipped", evidence, check)


def _was_left_alone(before: Check, check: Check, history: History) -> bool:
    """Nothing was done between the two, and the work has not changed since."""
    deeds = history.deeds(before.ended_at, check.checked_at)
    is_idle = all(
        deed.tool_use_id in (None, before.tool_use_id, check.tool_use_id) for deed in deeds
    )
    return is_idle and history.has_changed(before.ran_at) is False


def _decay(session: Session, terms: Sequence[str]) -> Iterator[Concern]:
    own = [m for m in session.of_kind(Kind.COMPACTION, Kind.SUMMARY) if m.agent_id is None]
    for compaction in own[-1:]:
        given = (message for message in session.messages if message.agent_id is None)
        terms = terms or constraints.suggest_terms(given)
        score = constraints.score(session.messages, compaction, terms)
        if score.ccs is not None and score.ccs < constraints.THRESHOLD:
            gone = f"; gone are: {', '.join(score.vanished[:5])}" if score.vanished else ""
            use = f"uses the terms of its rules {score.ccs:.0%} as often"
            yield Concern("constraints decayed", f"since the compaction, the agent {use}{gone}")
