"""Reads the commits of the checkout in the working folder.

Only git's plumbing is run, which takes no lock and starts no hook, pager or diff tool.
"""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from gate_ledger.errors import LedgerError
from gate_ledger.masking.masks import mask

MOST_COMMITS = 1000
_LIST = ("rev-list", "--no-walk", "--encoding=UTF-8", "--format=%x00%H%n%T%n%P%n%at%n%ct%n%B")
_DIFF = ("diff-tree", "-p", "-U0", "--binary", "--root", "--no-commit-id", "--no-ext-diff")


@dataclass(frozen=True)
class GitCommit:
    sha: str
    tree: str
    parents: tuple[str, ...]
    authored_at: datetime  # which an amendment and a rebase keep
    committed_at: datetime
    subject: str

    @cached_property
    def changes(self) -> tuple[bytes, ...]:
        """Its patch without what a rebase alters. `git patch-id` would overlook indentation."""
        patch = _git(*_DIFF, *self.parents[:1], self.sha, "--")
        if patch.returncode:  # a partial clone may lack the files, so it equals no other
            return (self.sha.encode(),)
        lines = patch.stdout.split(b"\n")
        return tuple(line for line in lines if not line.startswith((b"@@", b"index ")))


def commits_named(revisions: str) -> list[GitCommit]:
    """The one commit of a hash or a name, or those of a range, oldest first."""
    if revisions.startswith("-"):
        raise LedgerError(f"{revisions!r} is no hash or range. Give one such as main..HEAD.")
    found = _git("rev-parse", "--git-dir")
    if found.returncode:
        said = found.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise LedgerError(
            f"To find {revisions!r}, run this in a checkout of its repository. Git says: {said}"
        )
    # Any limit on the count would make git walk the history behind a single commit.
    counted = _git("rev-list", "--no-walk", revisions, "--")
    if counted.returncode:
        raise LedgerError(f"This checkout has no commit or range {revisions!r}.")
    hashes = counted.stdout.decode().split()
    if not hashes:
        raise LedgerError(f"There are no commits in {revisions!r}.")
    if len(hashes) > MOST_COMMITS:
        raise LedgerError(
            f"{revisions!r} has {len(hashes):,} commits, and a receipt takes {MOST_COMMITS:,} "
            "at most. Give a shorter range."
        )
    by_hash = {commit.sha: commit for commit in _read(hashes)}
    return [by_hash[sha] for sha in reversed(hashes)]


def earlier_versions(hashes: Iterable[str]) -> list[GitCommit]:
    """The commits in the reflogs, and those with these hashes that git still has."""
    return _read(hashes, "--reflog", "--ignore-missing")


def _read(hashes: Iterable[str], *options: str) -> list[GitCommit]:
    listed = _git(*_LIST, *options, "--stdin", typed="".join(f"{sha}\n" for sha in hashes))
    return [_parsed(entry) for entry in listed.stdout.decode(errors="replace").split("\0")[1:]]


def _parsed(entry: str) -> GitCommit:
    sha, tree, parents, authored, committed, subject, *_ = entry.split("\n")
    times = _moment(authored), _moment(committed)
    return GitCommit(sha, tree, tuple(parents.split()), *times, mask(subject.strip()))


def _moment(seconds: str) -> datetime:
    return datetime.fromtimestamp(int(seconds or 0), UTC).replace(tzinfo=None)


def _git(*arguments: str, typed: str = "") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments],
            input=typed.encode(),
            capture_output=True,
            # With no protocol allowed, a partial clone cannot fetch what it lacks.
            env=os.environ | {"GIT_ALLOW_PROTOCOL": ""},
            check=False,
        )
    except FileNotFoundError:
        raise LedgerError("A receipt needs git, which is not on the PATH.") from None
