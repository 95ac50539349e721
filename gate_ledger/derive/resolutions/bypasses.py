"""Failures that were silenced by committing without the hooks that had refused the work."""

from collections.abc import Sequence

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.classify.runners.signs import kinds_that_failed
from gate_ledger.records.checks import Check, Ending
from gate_ledger.records.vocabulary import Resolution
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.edits import CODE, EditKind
from gate_ledger.work.history import History
from gate_ledger.work.timeline import Timeline

_LEAVES_NO_FAULT = pattern(
    r"files were modified by this hook|⧗ +input: |commit-msg", "husky - commit-msg script failed"
)
_MAY_MEND = CODE | {EditKind.SETTINGS, EditKind.FORMAT, EditKind.UNNAMED}


class Bypasses:
    def __init__(self, checks: Sequence[Check], history: History) -> None:
        self._history, self._commits = history, history.shipments.commits
        hooks = (check for check in checks if check.is_git_hook and check.title == "git commit")
        self.refusals = Timeline((h for h in hooks if h.is_rejection), lambda hook: hook.ran_at)

    def of_hook(self, hook: Check) -> Ending | None:
        commit = self._next_without_hooks(hook)
        if not commit or _LEAVES_NO_FAULT.search(hook.answer.text):
            return None
        return None if self._history.first(hook.ran_at, commit.at, _MAY_MEND) else _ending(commit)

    def of_run(self, run: Check) -> Ending | None:
        commit = self._next_without_hooks(run)
        hook = next(iter(self.refusals.before(commit.at, 1)), None) if commit else None
        if not (commit and hook and self._next_without_hooks(hook) is commit):
            return None
        has_changed = self._history.has_changed(min(run.ran_at, hook.ran_at), commit.at, CODE)
        return _ending(commit) if not has_changed and _shows_the_same(hook, run) else None

    def _next_without_hooks(self, check: Check) -> Shipment | None:
        following = self._commits.after(check.ran_at, 1)
        return next((commit for commit in following if commit.skips_hooks), None)


def _shows_the_same(hook: Check, run: Check) -> bool:
    """A hook that refused the work for its lint says nothing of a test that fails too."""
    output = hook.answer.text
    names = [run.gate.name, run.title, *map(own_name, run.failures.names)]
    return run.gate.gate_type in kinds_that_failed(output) or any(name in output for name in names)


def _ending(commit: Shipment) -> Ending:
    words = "`git commit` skipped the hooks that had refused it."
    return Ending(Resolution.SILENCED, words, silenced_at=commit.at)
