"""Where a command ran, and how a rule may tell an agent to repeat it."""

import shlex
from collections import Counter
from collections.abc import Sequence

from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Decision
from gate_ledger.remedies import pasting
from gate_ledger.remedies.signs import Sign
from gate_ledger.text.patterns import pattern
from gate_ledger.work.coverage import reach_of
from gate_ledger.work.edits import is_source
from gate_ledger.work.history import History
from gate_ledger.work.steps import is_absolute, is_within

_WORKTREE = pattern(r".*worktrees?/[^/]+(?:/|$)", "/work/shop/.worktrees/dates/")


def from_top(path: str, history: History) -> str | None:
    """From the top of the checkout, which is itself "". None if it lies elsewhere."""
    if history.home and is_within(path, history.home):
        return outside_worktree(path[len(history.home) :].strip("/"))
    return outside_worktree(path) if _WORKTREE.match(path) else None


def outside_worktree(path: str) -> str:
    worktree = _WORKTREE.match(path)
    return path[worktree.end() :] if worktree else path


def is_elsewhere(folder: str, history: History) -> bool:
    """Whether it is seen to be of another repository than the session's."""
    is_known = is_absolute(folder) and is_absolute(history.home)
    return is_known and from_top(folder, history) is None and not is_within(history.home, folder)


def repeatable(run: Check, history: History) -> str | None:
    """As in "`npm test` in `web`". None unless it passed, and took in whole folders."""
    step = history.step_of(run) if run.label.decision is Decision.APPROVED else None
    if step is None:
        return None
    reach, folder = reach_of(step), from_top(step.folder, history)
    is_partial = reach.filters or any(map(is_source, reach.paths))
    command = pasting.command(shlex.join(step.command.written))
    if is_partial or folder is None or not command:
        return None
    if not folder:
        return f"`{command}`"
    return f"`{command}` in `{folder}`" if pasting.identifier(folder) else None


def usual(signs: Sequence[Sign]) -> str | None:
    """The `run` that most sessions have. Of those that tie, the shortest."""
    pairs = {(sign.session_id, run) for sign in signs if (run := sign.details.get("run"))}
    counts = Counter(run for _, run in pairs)
    return min(counts, key=lambda run: (-counts[run], len(run), run), default=None)
