"""Follows a failure through later runs, whatever their commands, until one shows it gone."""

import re
from datetime import datetime
from typing import NamedTuple

from gate_ledger.classify.runners.failures import misses_floor, own_name
from gate_ledger.classify.runners.known.general import COMPILER
from gate_ledger.classify.runners.signs import lint_job, runners_in, starts
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Decision, GateType
from gate_ledger.text.patterns import pattern
from gate_ledger.work.coverage import Reach
from gate_ledger.work.history import History
from gate_ledger.work.steps import are_in_one_worktree
from gate_ledger.work.timeline import Timeline

_ANNOUNCED = pattern(r"^(?:\S{1,60} )?[$>❯✔] (.{1,99})", "[lint] $ ruff check .", re.M)
_MOST_ANNOUNCED = 2_000
_NOT_BUILT = pattern(r"^vet: |\(typecheck\)", "vet: cart.go:3:2: undefined: total", re.M)
_RUNS_FOLLOWED = 80
_HIDDEN = (Decision.UNKNOWN, Decision.NO_VERDICT)


class Trail(NamedTuple):
    last_seen: Check  # the last run that showed the failure, which may be the first
    gone_in: Check | None = None  # the run that showed it gone, or a part of it
    is_hidden: bool = False  # a later run may have, but its verdict is not in the log

    @property
    def gone_at(self) -> datetime | None:
        return self.gone_in.ran_at if self.gone_in else None


class Follower:
    def __init__(self, runs: Timeline[Check], history: History) -> None:
        self._runs, self._history, self._versions = runs, history, history.versions

    def follow(self, failed: Check, since: datetime) -> Trail:
        last_seen, is_hidden = failed, False
        for later in self._runs.after(max(since, failed.ran_at), _RUNS_FOLLOWED):
            is_of_other_code = self._versions.is_set_aside(failed.ran_at, later.ran_at)
            if is_of_other_code or not self._looks_again(later, failed):
                continue
            if later.is_green or (later.is_rejection and _has_moved_on(later, failed)):
                return Trail(last_seen, later)
            # One that names no test may well have failed on another.
            if later.is_rejection and (later.failures.tests or not failed.failures.tests):
                last_seen, is_hidden = later, False
            is_hidden = is_hidden or later.label.decision in _HIDDEN
        return Trail(last_seen, is_hidden=is_hidden)

    def _looks_again(self, later: Check, failed: Check) -> bool:
        """Whether the later run took in what had failed."""
        own, other = self._history.reach_of(later), self._history.reach_of(failed)
        if own and other and not are_in_one_worktree(own.folder, other.folder):
            return False
        start, end = failed.ran_at, later.ran_at
        if _has_run_its_linter(later, failed) and self._versions.made(start, end, most=1):
            return not (own and other) or own.covers(other) is not False
        if later.gate.gate_type is not failed.gate.gate_type or _is_other_tool(later, failed):
            return False
        if not (own and other):
            return later.title == failed.title
        if _leaves_out(own.left_out - other.left_out, failed):
            return False
        if not failed.failures.count and misses_floor(failed.answer.text):
            is_whole = own._replace(folder=other.folder).is_all_of(other.folder)
            return is_whole or bool(own.covers(other))
        if later.title == failed.title and not (own.filters or own.paths):
            return own.covers(other) is not False or _is_in(own, failed)
        return bool(own.covers(other)) or _picks_the_failed(own, failed) or _is_in(own, failed)


def _leaves_out(names: frozenset[str], failed: Check) -> bool:
    failures = failed.failures.names or (failed.answer.text,)
    return bool(names) and all(any(name in each for name in names) for each in failures)


def _has_run_its_linter(later: Check, failed: Check) -> bool:
    """Whether a task that passed says that it ran the very linter that had failed."""
    if not later.is_green or failed.gate.gate_type is not GateType.LINT or _tools(later):
        return False
    announced = " ".join(_ANNOUNCED.findall(later.answer.text) if later.sharing == 1 else ())
    return not _tools(failed).isdisjoint(runners_in(announced[:_MOST_ANNOUNCED]))


def _tools(run: Check) -> frozenset[str]:
    return runners_in(f"{run.gate.name} {run.title}") - {COMPILER.name}


def _is_other_tool(later: Check, failed: Check) -> bool:
    """A task may run any runner of tests. One linter says nothing of another."""
    if later.gate.name == failed.gate.name:
        return False
    own, other = _tools(later), _tools(failed)
    if own and other:
        compiles = starts(COMPILER.name, later.title)
        return own.isdisjoint(other) and not (compiles and _NOT_BUILT.search(failed.answer.text))
    is_lint = later.gate.gate_type is GateType.LINT
    return is_lint and lint_job(later.title) != lint_job(failed.title)


def _picks_the_failed(reach: Reach, failed: Check) -> bool:
    """Whether a run of chosen tests has one that failed among them."""
    tests = failed.failures.tests
    picked = [name for names in reach.filters.values() for name in names if name]
    if tests and picked:
        return any(name in test for name in picked for test in tests)
    files = [path.partition("::")[0].rpartition("/")[2] for path in reach.paths]
    if any("::" in path for path in reach.paths):
        return any(own_name(path) == own_name(test) for path in reach.paths for test in tests)
    places = [name for name in (*tests, *failed.failures.files) if "/" in name or "::" in name]
    if places and files and not reach.filters:
        return any(file in place for file in files for place in places)
    return reach.is_named_in(failed.answer.text)


def _is_in(reach: Reach, failed: Check) -> bool:
    """Whether all of a package was run, and the failure was in that package."""
    package = reach.folder.rpartition("/")[2]
    is_whole = not (reach.paths or reach.filters)
    return is_whole and any(f"/{package}/" in f"/{name}" for name in failed.failures.names)


def _has_moved_on(later: Check, failed: Check) -> bool:
    """Whether a run that failed too no longer shows something that failed before."""
    before, after = failed.failures, later.failures
    if before.tests and after.tests:
        # A list that is cut short, or a run that stops at its first failure, leaves names out.
        is_whole = (after.count or 0) <= len(after.tests)
        gone = set(map(own_name, before.tests)) - set(map(own_name, after.tests))
        return is_whole and bool(gone) and later.title == failed.title
    if after.tests and before.files and " pass" not in failed.answer.text:
        return True  # what did not build before has now run
    is_fewer = (after.count or 0) < (before.count or 0) and after.count is not None
    is_elsewhere = before.files and after.files and set(before.files).isdisjoint(after.files)
    return later.title == failed.title and bool(is_fewer or is_elsewhere)
