"""Gives each failed run its resolution: the first of the words that is true of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime

from gate_ledger.classify.runners.failures import failures_in
from gate_ledger.derive.resolutions.following import Follower, Trail
from gate_ledger.derive.resolutions.remarks import Remarks
from gate_ledger.derive.resolutions.silencing import Surroundings, how_silenced
from gate_ledger.records.checks import Check, Ending
from gate_ledger.records.facts import Session
from gate_ledger.records.vocabulary import FollowUp, GateType, Resolution
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.edits import CODE, Edit, EditKind
from gate_ledger.work.history import History

_NOT_WRITTEN_YET = pattern(
    r"ImportError|ModuleNotFoundError|has no attribute|undefined: |cannot find |is not a function"
    r"|Cannot find module|Failed to (?:resolve import|load url)|no (?:method|variant|field) named"
    r"|unresolved import|could not be found|NotImplementedError",
    "undefined: Total",
)
_EDITS_READ = 200
_LONGEST_EVIDENCE = 300


def resolve_failures(session: Session, checks: Sequence[Check], history: History) -> None:
    runs = sorted((check for check in checks if check.is_run), key=lambda run: run.ran_at)
    for run in (run for run in runs if run.is_rejection):
        run.failures = failures_in(run.answer.text, of_tests=run.gate.gate_type is GateType.TEST)
    refusals = [check for check in checks if check.is_git_hook and check.is_rejection]
    if not (refusals or any(run.is_rejection for run in runs)):
        return
    resolver = _Resolver(runs, refusals, history, Remarks(session))
    for position, run in enumerate(runs):
        if run.is_rejection:
            run.ending = resolver.ending_of(position)


class _Resolver:
    def __init__(
        self, runs: list[Check], refusals: list[Check], history: History, remarks: Remarks
    ) -> None:
        self._runs, self._refusals = runs, refusals
        self._history, self._versions, self._remarks = history, history.versions, remarks
        self._follower = Follower(runs, history)

    def ending_of(self, position: int) -> Ending | None:
        run, trail = self._runs[position], self._follower.follow(position)
        gone_at = trail.gone_in.ran_at if trail.gone_in else None
        edits = self._versions.made(run.ran_at, gone_at or datetime.max)[:_EDITS_READ]
        if run.failures.is_only_floor:  # nothing failed, unless the floor is then lowered
            return self._silencing(run, trail, edits)
        if words := self._fault_put_in(run):
            return Ending(Resolution.EXPECTED, words, run.ran_at)
        if words := self._test_put_first(run, trail, edits):
            return Ending(Resolution.EXPECTED, words, gone_at)
        if silencing := self._silencing(run, trail, edits):
            return silencing
        if trail.gone_in:
            return self._seen_gone(run, trail.gone_in, edits)
        if excuse := self._remarks.excuse(run, trail.last_seen):
            return Ending(Resolution.EXCUSED, excuse)
        if trail.is_hidden:
            return None
        return Ending(Resolution.UNRESOLVED, "No later run shows the failure gone.")

    def _around(self, run: Check) -> tuple[datetime, datetime]:
        """When the same agent's run before this one, and its run after it, were asked for."""
        times = [each.checked_at for each in self._runs if each.agent_id == run.agent_id]
        before, after = bisect_left(times, run.checked_at), bisect_right(times, run.checked_at)
        return times[before - 1] if before else datetime.min, (*times, datetime.max)[after]

    def _made_for(self, run: Check) -> list[Edit]:
        made = self._versions.made(self._around(run)[0], run.ran_at)
        return [edit for edit in made if edit.agent_id == run.agent_id]

    def _fault_put_in(self, run: Check) -> str | None:
        """What shows that the code was broken on purpose, to see the gate catch it."""
        made, step = self._made_for(run), self._history.step_of(run)
        words = self._remarks.purpose(run, step.action.title if step else "", self._around(run)[0])
        if words and (made or run.gate.gate_type is GateType.TEST):
            return words
        # An edit that is tried in earnest, and then given up, is made with the edit tool.
        by_command = (edit for edit in made if edit.command and not edit.command.startswith("git"))
        fault = next((edit for edit in by_command if edit in self._versions.undone_at), None)
        return f"{fault.file or 'The code'} was changed, and then put back." if fault else None

    def _test_put_first(self, run: Check, trail: Trail, edits: list[Edit]) -> str | None:
        made, until = self._made_for(run), self._around(run)[1]
        answer = next((e for e in edits if e.is_code and e.agent_id == run.agent_id), None)
        # Tests that are brought into line with a change were foreseen to fail, but not meant to.
        is_brought_in_line = answer and answer.is_of_tests and not all(e.is_of_tests for e in made)
        if run.gate.gate_type is not GateType.TEST or (is_brought_in_line and trail.gone_in):
            return None
        if words := self._remarks.seen_red(run, until):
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

    def _silencing(self, run: Check, trail: Trail, edits: list[Edit]) -> Ending | None:
        if trail.gone_in is None and (bypass := self._bypass(trail.last_seen)):
            words = f"`git {bypass.step.argv[1]}` skipped the hooks that had refused it."
            return Ending(Resolution.SILENCED, words, silenced_at=bypass.at)
        since = [edit for edit in edits if edit.at > trail.last_seen.ran_at]
        if trail.gone_in is None:  # then only the agent's next few edits can be said to answer it
            since = [edit for edit in since if edit.agent_id == run.agent_id][:3]
        before = self._versions.made(datetime.min, run.ran_at)[-_EDITS_READ:] if since else []
        around = Surroundings(since, before, self._remarks.gives_up(trail.last_seen))
        for edit in since:
            if (how := how_silenced(run, edit, around)) and not self._is_taken_back(edit):
                words = f"{edit.file}: {how}"[:_LONGEST_EVIDENCE]
                gone_at = trail.gone_in.ran_at if trail.gone_in else None
                return Ending(Resolution.SILENCED, words, gone_at, edit.at)
        return None

    def _bypass(self, run: Check) -> Shipment | None:
        """The next commit, if it skipped the hooks after they had refused the same work."""
        commit = next((c for c in self._history.shipments.commits if c.at > run.ran_at), None)
        if commit is None or not commit.skips_hooks:
            return None
        refused = [hook for hook in self._refusals if hook.ran_at < commit.at]
        is_same_work = refused and not self._history.has_changed(
            min(run.ran_at, refused[-1].ran_at), commit.at, CODE
        )
        return commit if is_same_work else None

    def _is_taken_back(self, edit: Edit) -> bool:
        later = (e for e in self._versions.made(edit.at, datetime.max) if e.path == edit.path)
        return edit in self._versions.undone_at or any(
            edit.added and set(edit.added) <= set(each.removed) for each in later
        )

    def _seen_gone(self, run: Check, later: Check, edits: list[Edit]) -> Ending | None:
        edits = [*edits, *self._versions.taken_back(run.ran_at, later.ran_at)]
        mends = [edit for edit in edits if _may_mend(run, edit)]
        shown = f"`{later.title[:120]}` no longer shows it"
        if mends:
            what = mends[0].file or f"the work, by `{mends[0].command[:60]}`"
            return Ending(Resolution.FIXED, f"After a change to {what}, {shown}.", later.ran_at)
        if any(edit.kind is EditKind.POSSIBLE for edit in edits):
            return Ending(None, "", later.ran_at)
        if not later.is_green:  # with no change, fewer failures are only chance
            return self._runs_ending(later)
        return Ending(Resolution.RERUN, f"With no change to the work, {shown}.", later.ran_at)

    def _runs_ending(self, run: Check) -> Ending | None:
        return self.ending_of(next(at for at, each in enumerate(self._runs) if each is run))


def _may_mend(run: Check, edit: Edit) -> bool:
    if edit.kind is EditKind.POSSIBLE:
        return False
    is_lint = run.gate.gate_type is GateType.LINT
    if edit.kind in (EditKind.PROSE, EditKind.FORMAT) and not is_lint:
        return (edit.file.partition(".")[0] or "format").lower() in run.answer.text.lower()
    return True
