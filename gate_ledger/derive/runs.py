"""A session as one sample of how a task went."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind, Response, Session
from gate_ledger.records.stamps import digest
from gate_ledger.records.tables import RunRow
from gate_ledger.records.vocabulary import Decision, FollowUp, GateType, Judge, RunOutcome
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.history import History

_PROMPT_START = 40


def run_of(
    session: Session, actions: Sequence[Action], checks: Sequence[Check], history: History
) -> RunRow:
    steps = [r for r in session.responses if r.agent_id is None and not r.is_advice]
    own_calls = [call for call in session.calls if call.agent_id is None]
    meant = {check.tool_use_id for check in checks if check.is_decided and not check.counts}
    errored = {
        id_ for id_, result in session.results.items() if result.is_error and id_ not in meant
    }
    stumbled = errored | {check.tool_use_id for check in checks if _is_setback(check)}
    tests = [c for c in checks if c.is_decided and c.gate.gate_type is GateType.TEST]
    prompt = _first_prompt(session, steps)
    repeats = _repeated_failures(session, actions, errored) | _rechecks(checks)
    return RunRow(
        session_id=session.session_id,
        steps=len(steps),
        tool_calls=len(session.calls),
        retries=sum(call.tool_use_id in repeats for call in session.calls),
        branches=_branches(session),
        rollbacks=len({edit.action_id for edit in history.edits if edit.is_undoing}),
        tokens=sum(response.tokens for response in session.responses),
        model=_commonest(step.model for step in steps),
        effort=_commonest(step.effort for step in steps),
        version=_first_setting(session, "version"),
        route=_first_setting(session, "route"),
        shape=_first_setting(session, "shape"),
        actions=[call.tool for call in own_calls],
        stumbles=[call.tool_use_id in stumbled for call in own_calls],
        prompt_start=prompt[:_PROMPT_START].rstrip() if prompt else None,
        prompt_digest=digest(prompt) if prompt else None,
        last_test=tests[-1].label.decision if tests else None,
        # With no step of its own, it only had others' work reviewed, and attempted nothing.
        inferred_outcome=_inferred_outcome(checks, history.shipments.pushes) if steps else None,
    )


def _repeated_failures(session: Session, actions: Sequence[Action], errored: set[str]) -> set[str]:
    """The calls that are identical to one which failed the last time it was made."""
    failing: set[tuple[str, str]] = set()
    repeats = set()
    # An edit that is tried again seldom has the same text, so it goes by its path.
    paths = {a.action_id: c.path for a in actions for c in a.changes if not c.is_whole_file}
    for call in session.calls:
        key = (call.tool, paths.get(call.tool_use_id, call.input))
        if failing and key in failing:
            repeats.add(call.tool_use_id)
            failing.remove(key)
        if call.tool_use_id in errored:
            failing.add(key)
    return repeats


def _rechecks(checks: Sequence[Check]) -> set[str | None]:
    return {c.tool_use_id for c in checks if c.previous and _is_setback(c.previous)}


def _is_setback(check: Check) -> bool:
    """A test that was meant to fail is none."""
    return check.is_rejection and check.counts


def _branches(session: Session) -> int:
    """A rewind leaves two prompts that follow the same record."""
    parents = [p.ref for p in session.of_kind(Kind.PROMPT) if p.ref and p.agent_id is None]
    return len(parents) - len(set(parents))


def _first_prompt(session: Session, steps: Sequence[Response]) -> str:
    """The one that the first response answers. A local command, such as /clear, gets none."""
    if not steps:
        return ""
    prompts = session.of_kind(Kind.PROMPT, Kind.PLAN)
    before = [p for p in prompts if p.agent_id is None and p.logged_at <= steps[0].logged_at]
    return " ".join(before[-1].text.split()) if before else ""


def _inferred_outcome(checks: Sequence[Check], pushes: Sequence[Shipment]) -> RunOutcome | None:
    for check in reversed(checks):
        gate = check.gate
        if gate.gate_type is GateType.CI and check.counts:
            if not _has_pushed_before(check, pushes) or check.follow_up is FollowUp.DISMISSED:
                continue  # it is no verdict on this session's work
            if check.follow_up is FollowUp.EDITED:
                return None  # nothing judged the fix
        if check.counts and gate.judge is not Judge.HOOK and gate.gate_type is not GateType.LINT:
            return RunOutcome.PASS if check.label.decision is Decision.APPROVED else RunOutcome.FAIL
    return None


def _has_pushed_before(check: Check, pushes: Sequence[Shipment]) -> bool:
    """Whether the session had pushed, and to no other branch than the one that was judged."""
    branch = check.late.branch if check.late else None
    earlier = (push for push in pushes if push.action.started_at <= check.checked_at)
    return any(branch in (None, push.branch) for push in earlier)


def _commonest(values: Iterable[str | None]) -> str | None:
    """Of values that tie, the first."""
    counts = Counter(filter(None, values))
    return counts.most_common(1)[0][0] if counts else None


def _first_setting(session: Session, name: str) -> str | None:
    return next((setting.value for setting in session.settings if setting.name == name), None)
