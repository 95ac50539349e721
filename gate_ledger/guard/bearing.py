"""Whether a check bears on a command, which may be of other work or add nothing to it."""

from gate_ledger.derive.session import Derived
from gate_ledger.derive.shipping import files_named_in, pull_request_of
from gate_ledger.gates.ci.readings import TRUNKS
from gate_ledger.guard.irreversible import Irreversible
from gate_ledger.guard.pushing import carried_by
from gate_ledger.guard.telling import asks_for_push, has_heard_excuse
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Session
from gate_ledger.records.vocabulary import AnswerState, Judge, Resolution
from gate_ledger.work.attempts import Shipment, Stage
from gate_ledger.work.contents import Content
from gate_ledger.work.edits import EditKind


class Bearing:
    def __init__(
        self, command: Irreversible, session: Session, derived: Derived, call_id: str
    ) -> None:
        self._steps, self._call_id = command.steps, call_id
        self._session, self._derived = session, derived
        shipments = derived.history.shipments
        own = (action for action in derived.actions if action.tool_use_id == call_id)
        attempts = (each for action in own for each in shipments.attempts_by(action))
        self._shipments = [attempt for attempt in attempts if attempt.stage >= Stage.PUSH]
        self._pushed = [push for push in shipments.pushes if push.action.tool_use_id != call_id]

    def holds_for(self, check: Check) -> bool:
        steps = self._steps
        if check.answer.state is AnswerState.PENDING:  # tidying up need not wait for a verdict
            steps = [step for step in steps if step[0] != "rm"]
        if len(steps) != len(self._shipments):  # anything may bear on a deployment or a deletion
            return True
        return any(
            self._on_push(check, each) if each.stage is Stage.PUSH else _on_merge(check, each)
            for each in self._shipments
        )

    def _on_push(self, check: Check, push: Shipment) -> bool:
        if self._is_accepted(check):
            return False
        # The branch into which it was merged may be the one that is pushed.
        if self._derived.history.was_merged(check.branch, check.checked_at):
            return True
        is_open_review = check.is_review and check.closed_at is None
        return not (self._is_past(check, push) or (is_open_review and self._is_beside(check, push)))

    def _is_accepted(self, check: Check) -> bool:
        """Whether the person knows of it, or of the same failure, and has let the work go on."""
        if check.gate.judge is Judge.HUMAN:
            return asks_for_push(check, self._session)
        shown = (check.label.evidence, check.failures)
        runs = (run for run in self._derived.checks if (run.label.evidence, run.failures) == shown)
        return _is_excused(check) and any(
            _is_excused(run) and has_heard_excuse(run, self._session) for run in runs
        )

    def _is_past(self, check: Check, push: Shipment) -> bool:
        """Whether the work in question has gone out already, and this push adds nothing to it."""
        if not push.branch:
            return False
        if any(each.branch == push.branch and each.at > check.ended_at for each in self._pushed):
            return True
        # Work that is reviewed on a trunk is often given its own branch afterwards.
        is_of_another_branch = check.is_review and check.branch not in (None, push.branch, *TRUNKS)
        return is_of_another_branch and any(each.branch == check.branch for each in self._pushed)

    def _is_beside(self, review: Check, push: Shipment) -> bool:
        """Whether the push holds nothing that the review saw. With no commit in the log, it may."""
        carried = carried_by(self._call_id, self._derived.history)
        if not carried or any(_may_have_seen(review, each) for each in carried):
            return False
        has_no_code = all(content.has_code is False for content in carried)
        if pull_request_of(review) or (review.is_of_a_document and has_no_code):
            return True
        # A branch's first push may also hold rejected work from before the session.
        return not review.is_rejection or any(each.branch == push.branch for each in self._pushed)


def _on_merge(check: Check, merge: Shipment) -> bool:
    reviewed = pull_request_of(check) if check.is_review else None
    return None in (reviewed, merge.pull_request) or reviewed == merge.pull_request


def _is_excused(run: Check) -> bool:
    return run.ending is not None and run.ending.resolution is Resolution.EXCUSED


def _may_have_seen(review: Check, content: Content) -> bool:
    """Any code that was there when it began, and other files only if it names them."""
    sure = (edit for edit in content.edits if edit.kind is not EditKind.POSSIBLE)
    made = [edit for edit in sure if edit.at < review.checked_at]
    if content.has_code is not False:
        return bool(made) or content.commit.at < review.checked_at
    named = files_named_in(review)
    return any(not named.isdisjoint(edit.names) for edit in made)
