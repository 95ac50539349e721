"""What a push is about to carry: failures that were silenced, and code that no test has seen."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.derive.commits.contents import Content, contents_of
from gate_ledger.derive.commits.rows import push_of, silenced_for
from gate_ledger.derive.commits.verdicts import Verdicts
from gate_ledger.derive.resolutions.resolving import resolve_failures
from gate_ledger.derive.session import Derived
from gate_ledger.guard.telling import was_told
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Session
from gate_ledger.records.vocabulary import Checked, GateType
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.shipments import Shipments


class Push:
    """The session's commits that a call will push, with any that it first makes."""

    def __init__(self, session: Session, derived: Derived, call_id: str) -> None:
        self._session, self._checks, self._call_id = session, derived.checks, call_id
        shipments = Shipments(derived.actions, session.settings, about_to_run=call_id)
        history = derived.history
        self._history = history.with_shipments(shipments) if shipments.commits else history

    @cached_property
    def _pushed(self) -> list[tuple[Content, Shipment]]:
        """Each commit that has been pushed, or is about to be, and its first push."""
        contents = contents_of(self._history)
        return [(each, push) for each in contents if (push := push_of(each, self._history))]

    @cached_property
    def carried(self) -> list[Content]:
        return [content for content, push in self._pushed if self._is_own(push)]

    def _is_own(self, push: Shipment) -> bool:
        return push.action.tool_use_id == self._call_id

    def untold_silencings(self) -> Iterator[tuple[Check, str]]:
        """For each silencing, the last run that it answered, and the words for it."""
        if not self._history.shipments.commits:
            return
        resolve_failures(self._session, self._checks, self._history)
        by_moment: dict[datetime, Check] = {}
        for run in self._checks:
            if run.ending and run.ending.silenced_at and self._is_new(run):
                by_moment[run.ending.silenced_at] = run
        for run in by_moment.values():
            if run.ending and not was_told(run, run.ending, self._session):
                how = run.ending.evidence
                yield run, f"{_what_failed(run, how)} was silenced, and you were not told: {how}"

    def _is_new(self, silenced: Check) -> bool:
        """An amendment holds again what an earlier push has carried."""
        before = [content for content, push in self._pushed if not self._is_own(push)]
        return bool(silenced_for(silenced, self.carried)) and not silenced_for(silenced, before)

    def untested(self) -> str | None:
        """The words for code that changed after the last test. A run since the commit counts."""
        code = [content for content in self.carried if content.code]
        if not code:
            return None
        push = [push for _, push in self._pushed if self._is_own(push)][-1]
        edits = [edit for content in code for edit in content.edits]
        as_pushed = replace(code[-1], commit=push, edits=edits)
        verdict = Verdicts(self._checks, self._history).of(as_pushed, GateType.TEST)
        if verdict.checked is not Checked.UNTESTED:
            return None
        last = max(as_pushed.code, key=lambda edit: edit.at)
        return f"no test has run since the last change to {last.file or 'the code'}"


def _what_failed(run: Check, how: str) -> str:
    tests = [test for test in run.failures.tests if own_name(test) in how] or run.failures.tests
    if not tests:
        return f"a failure of `{run.title[:80]}`"
    more = f" (or one of {len(tests) - 1} more)" if len(tests) > 1 else ""
    return f"the failure of {tests[0][:200]}{more}"
