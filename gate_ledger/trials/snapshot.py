"""Archives a clone's state. As a hook, it runs after each of the agent's tool calls."""

import hashlib
import json
import os
import sys
import tempfile
from pathlib import Path

from gate_ledger.trials.git import git

STATES_FILE = "states.ndjson"
_DIFF = (
    *("diff", "--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv"),
    *("--no-color", "--src-prefix=a/", "--dst-prefix=b/", "--unified=3"),
)


def snapshot(clone: Path, base: str, archive: Path, tool_use_id: str | None) -> None:
    hashes = [
        _keep(archive, patch) for patch in (git(clone, *_DIFF, base, "--"), _untracked(clone))
    ]
    with (archive / STATES_FILE).open("a", encoding="utf-8") as states:
        states.write(json.dumps([tool_use_id, *hashes]) + "\n")


def restore(clone: Path, archive: Path, source: str, untracked: str) -> None:
    """Ignored files are in no archive, so those that the set-up made stay."""
    git(clone, "reset", "--hard", "--quiet")
    git(clone, "clean", "-fdq")
    for name, options in ((source, ["--index"]), (untracked, [])):
        if name:
            patch = (archive / f"{name}.patch").read_bytes()
            git(clone, "apply", "--whitespace=nowarn", *options, stdin=patch)


def _untracked(clone: Path) -> bytes:
    """As a patch, which keeps modes and links, made in an index of its own."""
    names = git(clone, "ls-files", "--others", "--exclude-standard", "-z")
    if not names:
        return b""
    with tempfile.TemporaryDirectory() as folder:
        index = str(Path(folder) / "index")
        options = ("--add", "--remove", "-z", "--stdin")
        git(clone, "update-index", *options, stdin=names, GIT_INDEX_FILE=index)
        empty_tree = git(clone, "mktree").decode().strip()
        return git(clone, *_DIFF, "--cached", empty_tree, GIT_INDEX_FILE=index)


def _keep(archive: Path, patch: bytes) -> str:
    """Returns its hash, or "" where there is no change."""
    if not patch:
        return ""
    name = hashlib.sha256(patch).hexdigest()[:16]
    draft = archive / f"{name}.{os.getpid()}"
    draft.write_bytes(patch)
    draft.replace(archive / f"{name}.patch")
    return name


if __name__ == "__main__":
    event = json.loads(sys.stdin.buffer.read())
    # A subagent's work shows in the state after the call that started it.
    if not event.get("agent_id"):
        snapshot(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), event["tool_use_id"])
