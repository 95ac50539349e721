"""Runs a trial's commands so that none outlives it, even if the trial is killed."""

import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil

from gate_ledger.errors import LedgerError
from gate_ledger.records.facts import TRIAL_FOLDER_PREFIX
from gate_ledger.trials.git import git

# Every process inherits this, so even one that has left its parent and session can be found.
_MARK = "GATE_LEDGER_TRIAL_PROCESS"
# Or Ctrl-C would end the watchdog, and be taken for a run's own failure.
_OWN_GROUP: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


class Ended(NamedTuple):
    code: int | None  # None after a time-out
    stdout: str
    stderr: str


class StoppedError(Exception):
    """The trial is being stopped, so this run has no result."""


class Site:
    """One trial's scratch folder and processes."""

    def __init__(self, folder: Path, started: float) -> None:
        self.folder = folder
        self.stopping = threading.Event()
        self._started = started

    def run(
        self,
        command: str | list[str],
        cwd: Path,
        environment: dict[str, str],
        minutes: float,
        stdin: str = "",
    ) -> Ended:
        """Text is run by the shell. Whatever the command leaves running is ended with it."""
        if isinstance(command, str):
            command = [git_bash(cwd) if sys.platform == "win32" else "/bin/sh", "-c", command]
        mark, deadline = f"{self.folder.name}/{uuid.uuid4()}", time.monotonic() + minutes * 60
        # Files, since a background process would hold a pipe open.
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            given.write(stdin.encode())
            given.seek(0)
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=environment | {_MARK: mark},
                stdin=given,
                stdout=out,
                stderr=err,
                **_OWN_GROUP,
            )
            while (code := process.poll()) is None and time.monotonic() < deadline:
                if self.stopping.wait(0.05):
                    break
            _end_group(process.pid)
            end_marked(mark, self._started)
            process.kill()
            process.wait()
            if self.stopping.is_set():
                raise StoppedError
            return Ended(code, _text_of(out), _text_of(err))


def git_bash(cwd: Path) -> str:
    """The shell on Windows, so that a spec means the same everywhere."""
    programs = Path(git(cwd, "--exec-path").decode().strip())
    for folder in programs.parents:
        if (bash := folder / "bin" / "bash.exe").is_file():
            return str(bash)
    raise LedgerError("A trial's commands need Git Bash. Install Git for Windows.")


def _end_group(leader: int) -> None:
    """macOS can hide the environment of its own programs, and with it their mark."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


@contextmanager
def site() -> Iterator[Site]:
    """A watchdog clears it up when its input closes, which a kill does too."""
    folder, started = Path(tempfile.mkdtemp(prefix=TRIAL_FOLDER_PREFIX)).resolve(), time.time()
    command = [sys.executable, "-P", "-m", __name__, str(folder), str(started)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **_OWN_GROUP):
        yield Site(folder, started)


def end_marked(mark: str, since: float) -> None:
    """Again and again, in case one starts another while it is being ended."""
    while marked := [p for p in psutil.process_iter() if _is_marked(p, mark, since)]:
        for process in marked:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.02)


def _is_marked(process: psutil.Process, mark: str, since: float) -> bool:
    try:
        is_recent = process.create_time() > since - 5  # the clock of start times is coarse
        return is_recent and process.environ().get(_MARK, "").startswith(mark)
    except (psutil.Error, OSError):
        return False


def remove_folder(folder: Path) -> None:
    """Git's objects are read-only, and Windows deletes no such file."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(path.stat().st_mode | stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.read()
    end_marked(Path(sys.argv[1]).name, float(sys.argv[2]))
    remove_folder(Path(sys.argv[1]))
