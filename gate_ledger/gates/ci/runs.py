"""Folds the readings of a session into runs. A run is all that CI did on one push."""

from itertools import chain

from msgspec import Struct

from gate_ledger.gates.ci.readings import Job, Reading, State
from gate_ledger.records.actions import Action

_LOOK_BACK = 50


class Run(Struct, kw_only=True):
    name: str  # unique in its session, and the same however the session goes on
    seen: Reading  # each job's latest state
    pushes: int  # how many the session had made when it first looked
    told_by: Action  # the first call that showed its final state
    attempt: int = 1
    state: State = State.OPEN
    was_green: bool = False

    def add(self, reading: Reading, action: Action) -> None:
        seen = self.seen
        seen.take_subject(reading)
        seen.commit = seen.commit or reading.commit
        if not seen.in_state(State.OPEN):  # or else a job may have failed before it was cancelled
            _stop_whole_runs(seen, reading)
        _stop_whole_runs(reading, seen)
        _stop_jobs(seen, reading)
        _stop_jobs(reading, seen)
        shown = {(job.name, job.is_whole) for job in reading.jobs}
        kept = [job for job in seen.jobs if not _is_outdated(job, reading, shown)]
        lines = {job.line for job in kept}
        seen.jobs = kept + [job for job in reading.jobs if job.line not in lines]
        self.was_green |= reading.is_green
        if seen.in_state(State.FAILED):
            state = State.FAILED
        else:
            is_over = not seen.in_state(State.OPEN, State.STOPPED)
            state = State.PASSED if self.was_green and is_over else State.OPEN
        if state is not self.state:
            self.state, self.told_by = state, action


class Runs:
    def __init__(self, branches: dict[int, str]) -> None:
        """Takes the branch of each pull request that is known to have one."""
        self._branches = branches
        self.all: list[Run] = []
        self._listed: dict[int, Reading] = {}

    def add(self, reading: Reading, action: Action, name: str, pushes: int) -> None:
        if reading.is_history:
            self._listed |= dict.fromkeys(reading.run_ids, reading)
            if reading.in_state(State.STOPPED):
                for old in self.all[-_LOOK_BACK:]:
                    if old.state is State.FAILED and reading.run_ids & old.seen.run_ids:
                        old.add(reading, old.told_by)
            return
        self._complete(reading)
        recent = self.all[-_LOOK_BACK:][::-1]
        same = _same_run(reading, recent, pushes)
        if same and not _starts_again(reading, same):
            same.add(reading, action)
            self._join_unlinked(same, reading, recent)
            return
        if reading.is_log and reading.is_anonymous and any(r.state is State.FAILED for r in recent):
            return  # most likely it is the log of one of those
        run = Run(name=name, seen=Reading(), pushes=pushes, told_by=action)
        if same:
            is_same_id = reading.run_ids & same.seen.run_ids or reading.commit
            run.attempt = same.attempt + 1 if is_same_id else 1
            run.seen.take_subject(same.seen)
        run.add(reading, action)
        self.all.append(run)

    def _complete(self, reading: Reading) -> None:
        """Adds what was seen earlier of its run, its pull request or its branch."""
        for listed in filter(None, map(self._listed.get, sorted(reading.run_ids))):
            reading.branch = reading.branch or listed.branch
            reading.commit = reading.commit or listed.commit
        if reading.pull_request and reading.branch:
            self._branches[reading.pull_request] = reading.branch
        elif reading.pull_request:
            reading.branch = self._branches.get(reading.pull_request)
        else:
            numbers = [n for n, branch in self._branches.items() if branch == reading.branch]
            reading.pull_request = numbers[0] if len(numbers) == 1 else None

    def _join_unlinked(self, run: Run, reading: Reading, recent: list[Run]) -> None:
        """A failure's log can show that a table with no links was of this very run."""
        unlinked = (r for r in recent if r.pushes == run.pushes and not r.seen.run_ids)
        twin = next((r for r in unlinked if reading.is_log and _repeats(reading, r.seen)), None)
        if twin and twin is not run and not twin.seen.is_of_other_work(run.seen):
            twin.add(run.seen, run.told_by)
            self.all = [other for other in self.all if other is not run]


def threads(runs: list[Run]) -> list[str]:
    """For each run, a name that it shares with the earlier runs of the same work."""
    names: list[str] = []
    subjects: dict[str, Reading] = {}
    for position, run in enumerate(runs):
        earlier = (
            names[at]
            for at in reversed(range(max(0, position - _LOOK_BACK), position))
            if _follows(run, runs[at]) and not run.seen.is_of_other_work(subjects[names[at]])
        )
        names.append(next(earlier, run.name))
        subjects.setdefault(names[-1], Reading()).take_subject(run.seen)
    return names


def _stop_jobs(reading: Reading, other: Reading) -> None:
    """Takes back each bare failure that the other reading shows to be a job that was stopped."""
    for stopped in other.in_state(State.STOPPED):
        for job in _bare_failures(reading, stopped.run_id):
            if (job.name, job.is_whole) == (stopped.name, stopped.is_whole):
                job.state = State.STOPPED


def _stop_whole_runs(reading: Reading, other: Reading) -> None:
    failing = {job.run_id for job in other.in_state(State.FAILED)}
    for stopped in other.in_state(State.STOPPED):
        if stopped.is_whole and stopped.run_id not in failing:
            for job in _bare_failures(reading, stopped.run_id):
                job.state = State.STOPPED


def _bare_failures(reading: Reading, run_id: int | None) -> list[Job]:
    """Those of a run for which no step was seen to fail."""
    failed = reading.in_state(State.FAILED)
    shown = {job.name for job in failed if job.steps or reading.is_log}
    return [j for j in failed if j.name not in shown and (not run_id or j.run_id in (None, run_id))]


def _is_outdated(job: Job, reading: Reading, shown: set[tuple[str, bool]]) -> bool:
    """Whether a job that was open has been read again, by itself or as part of what passed."""
    if job.state not in (State.OPEN, State.STOPPED):
        return False
    is_covered = reading.is_of_all or job.run_id is None or job.run_id in reading.run_ids
    return is_covered and (reading.is_green or (job.name, job.is_whole) in shown)


def _same_run(reading: Reading, recent: list[Run], pushes: int) -> Run | None:
    """By the surest sign that there is."""
    ids = reading.run_ids
    unsettled = [run for run in recent if _may_be_same(reading, run.seen)]
    since_push = [run for run in unsettled if run.pushes == pushes]
    alike = [run for run in since_push if _has_same_jobs(reading, run.seen)]
    # A note that a job was not started may not say whose it is.
    is_note = reading.is_anonymous and reading.in_state(State.STOPPED) and not _names(reading.jobs)
    matches = chain(
        (run for run in recent if ids & run.seen.run_ids),
        (run for run in recent if reading.started_with(run.seen)),
        (run for run in since_push if reading.is_of_same_work(run.seen)),
        (run for run in unsettled if _repeats(reading, run.seen)),
        alike if len(alike) == 1 else (),
        (run for run in since_push if is_note and run.state is State.FAILED),
    )
    return next(matches, None)


def _may_be_same(reading: Reading, seen: Reading) -> bool:
    """Whether neither subjects nor ids tell them apart."""
    if reading.is_of_other_work(seen) or (reading.commit and seen.commit):
        return False
    unlinked = _names([job for job in seen.jobs if job.run_id is None])
    return not (reading.run_ids and seen.run_ids) or bool(unlinked & _names(reading.jobs))


def _repeats(reading: Reading, seen: Reading) -> bool:
    """Whether it is the log of a failure that was seen, or the same rows with the same times."""
    if reading.is_log:
        return bool(_names(reading.jobs) & _names(seen.in_state(State.FAILED)))
    rows = {job.line for job in reading.jobs}
    is_table = all("\t" in row for row in rows) and not reading.in_state(State.OPEN)
    return is_table and rows <= {job.line for job in seen.jobs}


def _has_same_jobs(reading: Reading, seen: Reading) -> bool:
    own, others = _names(reading.jobs), _names(seen.jobs)
    return bool(own & others) or (reading.is_anonymous and seen.is_anonymous and own == others)


def _starts_again(reading: Reading, run: Run) -> bool:
    """Whether what had failed is now running or has passed, so that it was run again."""
    if run.state is not State.FAILED or reading.in_state(State.FAILED):
        return False
    failed = run.seen.in_state(State.FAILED)
    is_replaced = _names(failed) and _names(failed) <= _names(reading.in_state(State.PASSED))
    if reading.is_green and reading.is_of_all and (is_replaced or not run.seen.run_ids):
        return True
    return any(_is_rerun(new, old) for new in reading.jobs for old in failed)


def _is_rerun(new: Job, old: Job) -> bool:
    is_another = new.run_id and old.run_id and new.run_id != old.run_id
    if is_another or new.state in (State.SKIPPED, State.STOPPED):
        return False
    if new.is_whole:  # a run goes on after one of its jobs has failed
        return new.run_id == old.run_id and (old.is_whole or new.state is State.PASSED)
    return new.name == old.name and not old.is_whole


def _follows(run: Run, earlier: Run) -> bool:
    """Whether it is a later run of the same work, and not of some other workflow."""
    new, old = run.seen, earlier.seen
    if new.run_ids and max(new.run_ids) < min(old.run_ids, default=0):
        return False
    if new.run_ids & old.run_ids:
        return True
    at_stake = old.in_state(State.FAILED) or old.jobs
    has_same_jobs = bool(_names(new.jobs) & _names(at_stake))
    if new.is_of_same_work(old):
        workflows = [_names([j for j in jobs if j.is_whole]) for jobs in (new.jobs, at_stake)]
        return has_same_jobs or not all(workflows)
    return run.pushes > earlier.pushes and (has_same_jobs or not _names(new.jobs))


def _names(jobs: list[Job]) -> set[str]:
    return {job.name for job in jobs if job.name}
