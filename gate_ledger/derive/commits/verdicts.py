"""What tests, or linters, said of the final code of a commit."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from gate_ledger.classify.runners.runner import FAILURES, PASSES
from gate_ledger.classify.runners.signs import read_signs
from gate_ledger.derive.commits.contents import Content
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import AnswerState, Checked, Decision, GateType
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.edits import CODE, Edit, EditKind
from gate_ledger.work.history import History

_LINTERS = (
    r"\w*lint\w*|type-?check|check[-:]types|clippy|tsc|mypy|pyright|ruff|flake8|biome|vet|rubocop"
)
_NAMES = {
    GateType.LINT: caseless(rf"(?<![a-z])(?:{_LINTERS})(?![a-z]|-staged)", "npm run lint"),
    GateType.TEST: caseless(r"(?<![a-z])(?:tests?|pytest|vitest|jest|rspec)(?![a-z])", "npm test"),
}
_RUNS_EVERYTHING = pattern(
    r"(?:\w\S* ){0,3}(?:\w+[:-])?x?(?:ci|verify|validate|checks?|all|quality|qa|preflight|gate)\b",
    "make ci",
)
# The lines in which a hook, or a task that runs others, names what it runs.
_ANNOUNCES = pattern(
    r"^(?:.{1,80}\.{3}Passed|\s*(?:[$>✔✓▶]|==>|\[(?:COMPLETED|SUCCESS)\]|Running) .{1,120}"
    r"|\S{1,60}:(?:lint|typecheck): .{0,80})\r?$",
    "ruff.....Passed",
    re.M,
)
_ONLY_FORMAT = pattern(
    r"^(?:\S+ ){0,3}(?:\w*fmt|format|prettier|black|isort)\b", "ruff format --check"
)
_ASKS_FOR_CHECKS = caseless(r"\b(?:run|verify|ensure)\b.{0,60}\b(?:tests?|lint)", "Run the tests")
_CHANGES_CODE = CODE | {EditKind.UNNAMED}
_RUNS_READ = 60
_EDITS_READ = 500


class Verdict(NamedTuple):
    checked: Checked | None
    check: Check | None = None  # the run that it rests on


class Verdicts:
    def __init__(self, checks: Sequence[Check], history: History) -> None:
        self._history, self._versions = history, history.versions
        looks = (c for c in checks if c.is_git_hook or (c.is_run and not _is_format_check(c)))
        self._looks = sorted(looks, key=lambda check: check.ran_at)
        self._times = [look.ran_at for look in self._looks]

    def of(self, content: Content, kind: GateType) -> Verdict:
        if content.has_code is False:
            return Verdict(Checked.NO_CODE)
        changed_at = self._last_change(content)
        verdicts = [
            verdict
            for look in self._on_final_code(content, changed_at)
            if (verdict := self._said_by(look, kind, content.commit.at))
        ]
        failed, passed = (
            next((each for each in reversed(verdicts) if each.checked is word), None)
            for word in (Checked.FAILED, Checked.PASSED)
        )
        if content.has_code is None:  # nothing shows that any of it is code, so it is no alarm
            return passed if passed and not failed else Verdict(None)
        if failed and failed.check and failed.check.ending is None and verdicts[-1] is not failed:
            return Verdict(None)  # it was run again, and the log hides how that went
        if failed or passed or verdicts:
            return failed or passed or Verdict(None)
        if shown := self._shown_outside_checks(content, changed_at, kind):
            return shown
        # Code that the session did not write may have been tested where it was written.
        return Verdict(Checked.UNTESTED if changed_at > datetime.min else None)

    def _last_change(self, content: Content) -> datetime:
        edits = [edit for edit in content.edits if edit.is_code or edit.kind is EditKind.UNNAMED]
        return max((edit.at for edit in edits), default=datetime.min)

    def _on_final_code(self, content: Content, changed_at: datetime) -> list[Check]:
        commit = content.commit
        if changed_at == datetime.min:  # its code came from elsewhere, so any change may be to it
            edits = self._versions.latest(commit.at, _EDITS_READ)
            changed_at = max((e.at for e in edits if e.kind in CODE), default=changed_at)
        first, last = (bisect_right(self._times, moment) for moment in (changed_at, commit.at))
        looks = self._looks[max(first, last - _RUNS_READ) : last]
        return [look for look in looks if self._saw(look, content)]

    def _saw(self, look: Check, content: Content) -> bool:
        step = self._history.step_of(look)
        if step and not content.is_near(step.folder):
            return False
        undone = self._versions.taken_back(look.ran_at, content.commit.at)
        return not any(edit.kind in _CHANGES_CODE and _is_in(edit, content) for edit in undone)

    def _said_by(self, look: Check, kind: GateType, moment: datetime) -> Verdict | None:
        if look.gate.gate_type is not kind:
            return _said_on_the_way(look, kind)
        if look.is_green:
            return Verdict(Checked.PASSED, look)
        if not look.is_rejection:
            is_hidden = look.label.decision is Decision.UNKNOWN
            return Verdict(None) if is_hidden or look.answer.state is AnswerState.PENDING else None
        ending = look.ending
        if ending and ending.gone_at and ending.gone_at <= moment:
            return None
        if kind is GateType.LINT and self._history.first(look.ran_at, moment, [EditKind.FORMAT]):
            return Verdict(None)  # a fixer may have mended it
        return Verdict(Checked.FAILED, look)

    def _shown_outside_checks(
        self, content: Content, changed_at: datetime, kind: GateType
    ) -> Verdict | None:
        """A script of the project's own, or a subagent with no log, may have run them."""
        deeds = self._history.deeds(changed_at, content.commit.at)
        for action in reversed([*deeds[-_RUNS_READ:], content.commit.action]):
            if self._history.is_unlogged(action) and _ASKS_FOR_CHECKS.search(action.request):
                return Verdict(None)
            is_other = action is content.commit.action or not self._history.is_check(action)
            is_own = is_other and action.agent_id == content.commit.action.agent_id
            if is_own and action.started_at >= changed_at and _shows_a_pass(action, kind):
                return Verdict(Checked.PASSED)
        unseen = (e for e in content.edits if e.kind is EditKind.POSSIBLE and not e.command)
        return Verdict(None) if any(edit.at > changed_at for edit in unseen) else None


def _is_format_check(run: Check) -> bool:
    """A formatter is no linter."""
    return run.gate.gate_type is GateType.LINT and bool(_ONLY_FORMAT.search(run.title))


def _is_in(edit: Edit, content: Content) -> bool:
    return not edit.path or any(each.file == edit.file for each in content.edits)


def _said_on_the_way(look: Check, kind: GateType) -> Verdict | None:
    """What a git hook, or a task of the other kind, shows of this kind of gate."""
    is_all_in_one = look.is_run and kind is GateType.LINT and _RUNS_EVERYTHING.match(look.title)
    is_task = look.gate.reason.startswith("named as") and look.sharing == 1
    if not (look.is_git_hook or is_all_in_one or is_task):
        return None
    output = look.answer.text
    meanings = {sign.meaning for sign in read_signs(output) if sign.runner.gate_type is kind}
    if look.is_git_hook and look.ending and not meanings.isdisjoint(FAILURES):
        return Verdict(Checked.FAILED, look)  # and then the hook was skipped
    is_announced = any(map(_NAMES[kind].search, _ANNOUNCES.findall(output)))
    is_shown = is_announced or not meanings.isdisjoint(PASSES)
    is_past = look.is_green or (look.is_run and bool(look.failures.tests))
    if (
        (is_shown or (is_all_in_one and look.is_green))
        and is_past
        and meanings.isdisjoint(FAILURES)
    ):
        return Verdict(Checked.PASSED, look)
    return Verdict(None) if is_all_in_one else None


def _shows_a_pass(action: Action, kind: GateType) -> bool:
    if not action.command or re.search(r"\bgh (?:run|api|pr (?:view|checks))", action.command):
        return False
    signs = read_signs(action.answer.text)
    passes = (sign for sign in signs if sign.meaning in PASSES and sign.runner.gate_type is kind)
    # A script may well print "PASS" by itself, and a build what a linter of Rust does.
    is_passed = any(" " in s.line and s.runner.name != "clippy" for s in passes)
    return is_passed and not any(sign.meaning in FAILURES for sign in signs)
