"""Runs that were meant to fail: a test written first, or a fault put in on purpose."""

from datetime import datetime

from gate_ledger.derive.resolutions.following import Trail
from gate_ledger.derive.resolutions.remarks import Remarks
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import FollowUp, GateType
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.edits import Edit
from gate_ledger.work.history import History
from gate_ledger.work.timeline import timelines_by

_NOT_WRITTEN_YET = pattern(
    r"ImportError|ModuleNotFoundError|has no attribute|undefined: |cannot find |is not a function"
    r"|Cannot find module|Failed to (?:resolve import|load url)|no (?:method|variant|field) named"
    r"|unresolved import|could not be found|NotImplementedError",
    "undefined: Total",
)
# A heading in a line that breaks the code, runs the tests, puts the code back and runs them again.
_HEADING = caseless(
    r"""\becho ["']\W{0,9}(?:mutation|mutant|revert(?:ed|ing)|restor(?:e|ed|ing)|negative c)""",
    'echo "== restored =="',
)


class Purposes:
    def __init__(self, runs: list[Check], history: History, remarks: Remarks) -> None:
        self._history, self._versions, self._remarks = history, history.versions, remarks
        self._by_agent = timelines_by(lambda run: run.agent_id, runs, lambda run: run.checked_at)

    def _previous_at(self, run: Check) -> datetime:
        """When the same agent asked for its run before this one."""
        return self._by_agent[run.agent_id].last_time_before(run.checked_at)

    def _next_at(self, run: Check) -> datetime:
        later = self._by_agent[run.agent_id].after(run.checked_at, 1)
        return later[0].checked_at if later else datetime.max

    def _made_for(self, run: Check) -> list[Edit]:
        made = self._versions.made(self._previous_at(run), run.ran_at)
        return [edit for edit in made if edit.agent_id == run.agent_id]

    def fault_put_in(self, run: Check) -> str | None:
        """What shows that the code was broken on purpose, to see the gate catch it."""
        made, step = self._made_for(run), self._history.step_of(run)
        title = step.action.title if step else ""
        words = self._remarks.purpose(run, title, self._previous_at(run))
        if words and (made or run.gate.gate_type is GateType.TEST):
            return words
        if run.sharing > 1 and run.gate.gate_type is GateType.TEST and _HEADING.search(run.request):
            return "Its own command line broke the code, to see the tests fail."
        # An edit that is tried in earnest, and then given up, is made with the edit tool.
        by_command = (edit for edit in made if edit.command and not edit.git_verb)
        fault = next((edit for edit in by_command if edit in self._versions.undone_at), None)
        return f"{fault.file or 'The code'} was changed, and then put back." if fault else None

    def test_put_first(self, run: Check, trail: Trail, edits: list[Edit]) -> str | None:
        made = self._made_for(run)
        answer = next((e for e in edits if e.is_code and e.agent_id == run.agent_id), None)
        # Tests that are brought into line with a change were foreseen to fail, but not meant to.
        is_brought_in_line = answer and answer.is_of_tests and not all(e.is_of_tests for e in made)
        if run.gate.gate_type is not GateType.TEST or (is_brought_in_line and trail.gone_in):
            return None
        if words := self._remarks.seen_red(run, self._next_at(run)):
            return words
        if run.follow_up is FollowUp.EXPECTED:
            return "The agent said that it was meant to fail."
        return self._written_first(run, made, answer)

    def _written_first(self, run: Check, made: list[Edit], answer: Edit | None) -> str | None:
        code = [edit for edit in made if edit.is_code]
        if not (code and answer and all(edit.is_of_tests for edit in code)) or answer.is_of_tests:
            return None
        if words := self._remarks.tests_first(run):
            return words
        is_new = answer.change.is_whole_file or len(answer.added) > 2 * len(answer.removed) + 2
        if is_new and _NOT_WRITTEN_YET.search(run.answer.text):
            return f"{code[-1].file} was written before the code that it tests."
        return None
