"""Where a path lies, seen from `home`: the folder in which its session began."""

from gate_ledger.text.patterns import pattern
from gate_ledger.work.steps import is_absolute, is_within

_WORKTREE = pattern(r".*worktrees?/[^/]+(?:/|$)", "/work/shop/.worktrees/dates/")


def from_home(path: str, home: str) -> str | None:
    """It is "." for `home` itself, and None for a path elsewhere."""
    is_inside = home and path and is_within(path, home)
    return (path[len(home) :].strip("/") or ".") if is_inside else None


def from_top(path: str, home: str) -> str | None:
    """Likewise, but from the top of its own worktree if it lies in one."""
    inside = from_home(path, home)
    return outside_worktree(inside or path) if inside or _WORKTREE.match(path) else None


def outside_worktree(path: str) -> str:
    worktree = _WORKTREE.match(path)
    return (path[worktree.end() :] or ".") if worktree else path


def is_elsewhere(folder: str, home: str) -> bool:
    """Whether it is seen to be of another repository than the session's."""
    is_known = is_absolute(folder) and is_absolute(home)
    return is_known and from_top(folder, home) is None and not is_within(home, folder)
