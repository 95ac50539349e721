"""Runs git, unswayed by the caller's repository or preferences. Standard library only."""

import os
import subprocess
from pathlib import Path

from gate_ledger.errors import LedgerError

_PLAIN = (
    "core.autocrlf=false",
    "core.longpaths=true",
    "core.hooksPath=" + os.devnull,
    "commit.gpgSign=false",
)
# Set inside a git hook, these would aim every command at the user's own repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def inherited_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATING}


def git(folder: Path, *arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
    command = ["git", *(word for setting in _PLAIN for word in ("-c", setting)), *arguments]
    environment = inherited_environment() | {"GIT_OPTIONAL_LOCKS": "0"} | variables
    try:
        done = subprocess.run(
            command, cwd=folder, input=stdin, capture_output=True, env=environment
        )
    except OSError as error:
        raise LedgerError(f"Could not run git in {folder}: {error.strerror}.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        raise LedgerError(f"`git {arguments[0]}` failed in {folder}: {cause}")
    return done.stdout
