"""What a push is about to carry: failures that were silenced, and code that no test has seen."""

from collections.abc import Iterator
from datetime import datetime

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
        self._session, self._checks = session, derived.checks
        shipments = Shipments(derived.actions, session.settings, about_to_run=call_id)
        self.carried: list[Content] = []
        self._pushed_before: list[Content] = []
        self._push: Shipment | None = None
        if not shipments.commits:
            return
        self._history = derived.history.with_shipments(shipments)
        for content in contents_of(self._history):
            push = push_of(content, self._history)
            if push and push.action.tool_use_id == call_id:
                self.carried.append(content)
                self._push = push
            elif push:
                self._pushed_before.append(content)

    def untold_silencings(self) -> Iterator[tuple[Check, str]]:
        """For each silencing, the last run that it answered, and the words for it."""
        if not self.carried:
            return
        resolve_failures(self._session, self._checks, self._history)
        by_moment: dict[datetime, list[Check]] = {}
        for run in self._checks:
            # An amendment holds again what an earlier push has carried.
            is_new = silenced_for(run, self.carried) and not silenced_for(run, self._pushed_before)
            if is_new and run.ending and run.ending.silenced_at:
                by_moment.setdefault(run.ending.silenced_at, []).append(run)
        for run in (runs[-1] for runs in by_moment.values()):
            if run.ending and not was_told(run, run.ending, self._session):
                how = run.ending.evidence
                yield run, f"{_what_failed(run, how)} was silenced, and you were not told: {how}"

    def untested(self) -> str | None:
        """The words for code that changed after the last test. A run since the commit counts."""
        code = [content for content in self.carried if content.code]
        if not (code and self._push):
            return None
        edits = [edit for content in code for edit in content.edits]
        as_pushed = replace(code[-1], commit=self._push, edits=edits)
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
