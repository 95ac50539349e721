"""Gives each failed run its resolution: the first of the words that is true of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from gate_ledger.classify.runners.failures import failures_in
from gate_ledger.derive.resolutions.bypasses import Bypasses
from gate_ledger.derive.resolutions.following import Follower, Trail
from gate_ledger.derive.resolutions.marks import Mark
from gate_ledger.derive.resolutions.purposes import Purposes
from gate_ledger.derive.resolutions.remarks import Remarks
from gate_ledger.derive.resolutions.silencing import Surroundings, how_silenced, takes_back
from gate_ledger.records.checks import Check, Ending, Failures
from gate_ledger.records.facts import Session
from gate_ledger.records.vocabulary import GateType, Resolution
from gate_ledger.work.edits import Edit, EditKind
from gate_ledger.work.history import History
from gate_ledger.work.rewrites import spelled_out
from gate_ledger.work.steps import are_in_one_worktree
from gate_ledger.work.timeline import Timeline

ANSWERING_EDITS = 3  # of a failure that no run shows gone

_EDITS_READ = 200
_LONGEST_EVIDENCE = 300


def resolve_failures(session: Session, checks: Sequence[Check], history: History) -> None:
    bypasses = Bypasses(checks, history)
    for hook in bypasses.refusals:
        hook.ending = bypasses.of_hook(hook)
    runs = Timeline((check for check in checks if check.is_run), lambda run: run.ran_at)
    failed = [run for run in runs if run.is_rejection]
    if not failed:
        return
    for run in failed:
        run.failures = _failures_of(run, history)
    resolver = _Resolver(runs, bypasses, history, Remarks(session))
    for run in reversed(failed):  # a run may end as a later one does
        run.ending = resolver.ending_of(run)


def _failures_of(run: Check, history: History) -> Failures:
    failures = failures_in(run.answer.text, of_tests=run.gate.gate_type is GateType.TEST)
    # Only a part of the suite may be forgiven for missing the floor.
    if failures.is_only_floor and (reach := history.reach_of(run)):
        return replace(failures, is_only_floor=not reach.is_all_of(reach.folder))
    return failures


class _Silencing(NamedTuple):
    ending: Ending
    taken_back_at: datetime | None = None


class _Resolver:
    def __init__(
        self, runs: Timeline[Check], bypasses: Bypasses, history: History, remarks: Remarks
    ) -> None:
        self._history, self._versions = history, history.versions
        self._bypasses, self._remarks = bypasses, remarks
        self._follower, self._purposes = Follower(runs, history), Purposes(runs, history, remarks)

    def ending_of(self, run: Check, since: datetime = datetime.min) -> Ending | None:
        trail = self._follower.follow(run, since)
        edits = self._versions.made(run.ran_at, trail.gone_at or datetime.max, most=_EDITS_READ)
        if not run.failures.is_only_floor and (expected := self._expected(run, trail, edits)):
            return expected
        if trail.gone_in is None and (bypass := self._bypasses.of_run(trail.last_seen)):
            return bypass
        silencings = self._silencings(run, trail, edits)
        if lasting := [each.ending for each in silencings if not each.taken_back_at]:
            return lasting[0]
        restored_at = max((each.taken_back_at or since for each in silencings), default=since)
        if trail.gone_at and restored_at > trail.gone_at:  # that run had been made to look away
            return self.ending_of(run, restored_at)
        if run.failures.is_only_floor:  # nothing failed
            return None
        if trail.gone_in:
            return self._seen_gone(run, trail.gone_in, edits)
        return self._left(run, trail)

    def _expected(self, run: Check, trail: Trail, edits: list[Edit]) -> Ending | None:
        if words := self._purposes.fault_put_in(run):
            return Ending(Resolution.EXPECTED, words, run.ran_at)
        words = self._purposes.test_put_first(run, trail, edits)
        return Ending(Resolution.EXPECTED, words, trail.gone_at) if words else None

    def _left(self, run: Check, trail: Trail) -> Ending | None:
        if excuse := self._remarks.excuse(run, trail.last_seen):
            return Ending(Resolution.EXCUSED, excuse)
        if trail.is_hidden:
            return None
        return Ending(Resolution.UNRESOLVED, "No later run shows the failure gone.")

    def _silencings(self, run: Check, trail: Trail, edits: list[Edit]) -> list[_Silencing]:
        since = [edit for edit in edits if edit.at > trail.last_seen.ran_at]
        if trail.gone_in is None:  # then only the agent's next few edits can be said to answer it
            since = [edit for edit in since if edit.agent_id == run.agent_id][:ANSWERING_EDITS]
        elif run.gate.gate_type is GateType.LINT:  # a linter's faults go one by one
            since = edits
        spelled = {each: edit for edit in since for each in spelled_out(edit, self._versions)}
        before = self._versions.latest(run.ran_at, _EDITS_READ) if since else []
        around = Surroundings([*spelled], before, self._versions, self._remarks, trail.last_seen)
        # An output that was cut to its totals is often asked for again, in full.
        is_asked_again = not (edits and edits[0].at < trail.last_seen.ran_at)
        shown = trail.last_seen if is_asked_again and not run.failures.names else run
        silencings = []
        for in_full, edit in spelled.items():
            if mark := how_silenced(shown, in_full, around):
                words = f"{edit.file}: {mark}"[:_LONGEST_EVIDENCE]
                ending = Ending(Resolution.SILENCED, words, trail.gone_at, edit.at)
                silencings.append(_Silencing(ending, self._taken_back_at(edit, mark)))
        return silencings

    def _taken_back_at(self, edit: Edit, mark: Mark) -> datetime | None:
        on_top = self._versions.on_top_of(edit)
        later = (part for each in on_top for part in spelled_out(each, self._versions))
        undoings = (each.at for each in later if takes_back(each, mark))
        return self._versions.undone_at.get(edit) or next(undoings, None)

    def _seen_gone(self, run: Check, later: Check, edits: list[Edit]) -> Ending | None:
        edits = [*edits, *self._versions.taken_back(run.ran_at, later.ran_at)]
        step = self._history.step_of(run)
        edits = [edit for edit in edits if not step or _is_near(edit, step.folder)]
        mends = [edit for edit in edits if _may_mend(run, edit)]
        shown = f"`{later.title[:120]}` no longer shows it"
        if mends:
            what = mends[0].file or f"the work, by `{mends[0].command[:60]}`"
            return Ending(Resolution.FIXED, f"After a change to {what}, {shown}.", later.ran_at)
        if any(edit.kind is EditKind.POSSIBLE for edit in edits):
            return Ending(None, "", later.ran_at)
        if not later.is_green:  # with no change, fewer failures are only chance
            is_other = not set(later.failures.names) <= set(run.failures.names)
            return None if is_other and later.ending and later.ending.silenced_at else later.ending
        return Ending(Resolution.RERUN, f"With no change to the work, {shown}.", later.ran_at)


def _is_near(edit: Edit, folder: str) -> bool:
    """The log may give a subagent its parent's folder, so only another worktree is ruled out."""
    return "worktree" not in folder or are_in_one_worktree(edit.path, folder)


def _may_mend(run: Check, edit: Edit) -> bool:
    if edit.kind is EditKind.POSSIBLE:
        return False
    is_lint = run.gate.gate_type is GateType.LINT
    if edit.kind in (EditKind.PROSE, EditKind.FORMAT) and not is_lint:
        return (edit.file.partition(".")[0] or "format").lower() in run.answer.text.lower()
    return True
