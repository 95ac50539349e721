"""What tests, or linters, said of the final code of a commit."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from gate_ledger.derive.commits.readings import (
    Verdict,
    looks_at_code,
    said_by_line,
    said_on_the_way,
)
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import AnswerState, Checked, Decision, GateType
from gate_ledger.text.patterns import caseless
from gate_ledger.work.contents import Content
from gate_ledger.work.edits import CODE, Edit, EditKind
from gate_ledger.work.history import History
from gate_ledger.work.timeline import Timeline

_ASKS_FOR_CHECKS = caseless(r"\b(?:run|verify|ensure)\b.{0,60}\b(?:tests?|lint)", "Run the tests")
_CHANGES_CODE = CODE | {EditKind.UNNAMED}
_RUNS_READ = 60
_EDITS_READ = 500


class Verdicts:
    def __init__(self, checks: Sequence[Check], history: History) -> None:
        self._history, self._versions = history, history.versions
        looks = (c for c in checks if c.is_git_hook or (c.is_run and looks_at_code(c)))
        self._looks = Timeline(looks, lambda check: check.ran_at)
        self._by_call: dict[str | None, list[Check]] = defaultdict(list)
        for check in checks:
            self._by_call[check.tool_use_id].append(check)

    def of(self, content: Content, kind: GateType) -> Verdict:
        if content.has_code is False:
            return Verdict(Checked.NO_CODE)
        changed_at = content.code_changed_at
        doubts = [edit for edit in content.unseen if edit.at > changed_at and _is_doubt(edit)]
        latest = max((edit.at for edit in doubts), default=changed_at)
        verdict = self._since(latest, content, kind)
        if content.has_code is None:  # nothing shows that any of it is code, so it is no alarm
            return verdict if verdict and self._is_own_pass(verdict, content) else Verdict(None)
        if verdict:
            return verdict
        is_handed_over = any(not edit.command for edit in doubts)
        if is_handed_over or (doubts and self._since(changed_at, content, kind)):
            return Verdict(None)
        # Code that the session did not write may have been tested where it was written.
        return Verdict(Checked.UNTESTED if latest > datetime.min else None)

    def _since(self, changed_at: datetime, content: Content, kind: GateType) -> Verdict | None:
        """None if nothing of this kind ran."""
        verdicts = [
            verdict
            for look in self._on_final_code(content, changed_at)
            if (verdict := self._said_by(look, kind, content.commit.at))
        ]
        failed, passed = (
            next((each for each in reversed(verdicts) if each.checked is word), None)
            for word in (Checked.FAILED, Checked.PASSED)
        )
        if failed and failed.check and failed.check.ending is None and verdicts[-1] is not failed:
            return Verdict(None)  # it was run again, and the log hides how that went
        if verdicts:
            return failed or passed or Verdict(None)
        return self._shown_outside_checks(content, changed_at, kind)

    def _is_own_pass(self, verdict: Verdict, content: Content) -> bool:
        """A pass before an earlier commit is no sign that this one has code."""
        committed_at = self._history.shipments.commits.last_time_before(content.commit.at)
        is_earlier = verdict.check and verdict.check.ran_at < committed_at
        return verdict.checked is Checked.PASSED and not is_earlier

    def _on_final_code(self, content: Content, changed_at: datetime) -> list[Check]:
        commit = content.commit
        if changed_at == datetime.min:  # its code came from elsewhere, so any change may be to it
            edits = self._versions.latest(commit.at, _EDITS_READ)
            changed_at = max((e.at for e in edits if e.kind in CODE), default=changed_at)
        looks = self._looks.after_until(changed_at, commit.at)[-_RUNS_READ:]
        return [look for look in looks if self._saw(look, content)]

    def _saw(self, look: Check, content: Content) -> bool:
        step = self._history.step_of(look)
        if step and not content.is_near(step.folder):
            return False
        undone = self._versions.taken_back(look.ran_at, content.commit.at)
        return not any(edit.kind in _CHANGES_CODE and _is_in(edit, content) for edit in undone)

    def _said_by(self, look: Check, kind: GateType, moment: datetime) -> Verdict | None:
        if look.gate.gate_type is not kind:
            return said_on_the_way(look, kind)
        if look.is_green:
            return Verdict(Checked.PASSED, look)
        if not look.is_rejection:
            is_hidden = look.label.decision is Decision.UNKNOWN
            return Verdict(None) if is_hidden or look.answer.state is AnswerState.PENDING else None
        ending = look.ending
        if ending and ending.gone_at and ending.gone_at <= moment:
            return None
        later = self._versions.made(look.ran_at, moment) if kind is GateType.LINT else []
        if any(edit.kind is EditKind.FORMAT or edit.is_of_comments for edit in later):
            return Verdict(None)
        return Verdict(Checked.FAILED, look)

    def _shown_outside_checks(
        self, content: Content, changed_at: datetime, kind: GateType
    ) -> Verdict | None:
        """A script of the project's own, or a subagent with no log, may have run them."""
        commit = content.commit
        deeds = self._history.deeds(changed_at, commit.at)[-_RUNS_READ:]
        for action in reversed([*deeds, commit.action]):
            if self._history.is_unlogged(action) and _ASKS_FOR_CHECKS.search(action.request):
                return Verdict(None)
            is_own = action.agent_id == commit.action.agent_id and action.started_at >= changed_at
            is_read = any(
                look.gate.gate_type is kind or action is not commit.action
                for look in self._by_call[action.tool_use_id]
            )
            if is_own and not is_read and (verdict := said_by_line(action, kind)):
                return verdict
        return None


def silenced_for(check: Check, contents: Sequence[Content]) -> list[Content]:
    """The commits that hold the edit which silenced a failure, or that skipped the hooks for it."""
    at = check.ending and check.ending.silenced_at
    later = [content for content in contents if content.commit.at >= at] if at else []
    return [c for c in later if at == c.commit.at or any(edit.at == at for edit in c.edits)]


def _is_doubt(edit: Edit) -> bool:
    """What a generator writes is mostly what the tests have seen already."""
    return edit.kind is EditKind.UNNAMED or not edit.command


def _is_in(edit: Edit, content: Content) -> bool:
    return not edit.path or any(each.file == edit.file for each in content.edits)
