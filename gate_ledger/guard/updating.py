"""Starts `update` when a session ends, and does not wait for it."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from gate_ledger.config import FOLDER_VARIABLE, load_config
from gate_ledger.errors import LedgerError
from gate_ledger.guard import journal
from gate_ledger.guard.events import Event
from gate_ledger.sources.claude.folders import default_sources

ERRORS_FILE = "last-update.log"
# Only warnings and failures belong in that file, since `guard status` shows all of it.
_QUIET_CLI = "import logging, gate_ledger.cli.main as cli; logging.disable(logging.INFO); cli.run()"
# How an error begins, unlike a warning. The second is Python's, as from a broken installation.
_ERROR_PREFIXES = ("gate-ledger: ", "Traceback ")


def start_update(event: Event, options: dict[str, str]) -> None:
    folder = Path(event.get("cwd") or ".").absolute()
    command = [sys.executable, "-P", "-m", __name__]
    if ledger := options.get("--ledger") or os.environ.get("GATE_LEDGER_PATH"):
        command += ["--ledger", str(folder / Path(ledger).expanduser())]
    if config := options.get("--config"):
        command += ["--config", str(Path(config).expanduser().absolute())]
    transcript = Path(event.get("transcript_path") or "").absolute()
    if transcript.is_file() and not any(map(transcript.is_relative_to, default_sources())):
        command += _as_options([transcript, transcript.with_suffix("")])
    journal.note("SessionEnd", event.get("session_id"), "updated", "started `update`")
    file = journal.folder() / ERRORS_FILE
    file.write_bytes(b"")
    # Claude Code waits for any process that still holds the hook's output.
    with file.open("ab") as errors:  # appended to, since an earlier update may still be writing
        subprocess.Popen(
            command,
            # Not the session's folder: Windows cannot remove one in which a process works.
            cwd=journal.folder(),
            env=os.environ | {FOLDER_VARIABLE: str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
            # On Windows, a hidden console of its own, which the processes that it starts share.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _as_options(places: list[Path]) -> list[str]:
    return [word for place in places if place.exists() for word in ("--source-dir", str(place))]


def _usual_folders(config: str | None) -> list[Path]:
    """Those that `update` would read, if no --source-dir took their place."""
    from gate_ledger.sources.registry import default_folders  # too slow for the hook itself

    try:
        return default_folders(load_config(config))
    except LedgerError:  # `update` will report it
        return default_folders(None)


def last_messages() -> list[str]:
    """The lines of the last background update's warnings and errors."""
    text = ""
    with suppress(OSError):
        text = (journal.folder() / ERRORS_FILE).read_text("utf-8", errors="replace")
    return [line for line in text.splitlines() if line.strip()]


def has_failed() -> bool:
    """Whether the last background update ended badly, or could not be started."""
    ends = [entry for entry in journal.entries() if entry.get("event") == "SessionEnd"]
    if ends and ends[-1]["action"] == "failed":
        return True
    return any(line.startswith(_ERROR_PREFIXES) for line in last_messages())


def _watch_update(options: list[str]) -> None:
    """Runs it in a further process, because one that crashes or is killed cannot say so itself."""
    config = dict(zip(options[::2], options[1::2], strict=True)).get("--config")
    is_gone = config is not None and not Path(config).is_file()
    if "--source-dir" in options or is_gone:
        options = [*_as_options(_usual_folders(config)), *options]
    if is_gone:  # `update` would refuse to start, and the logs would expire
        print(f"gate-ledger: {config} is missing, so `update` ran without it.", file=sys.stderr)
        options = [word for word in options if word not in ("--config", config)]
    command = [sys.executable, "-P", "-c", _QUIET_CLI, "update", "--llm", "none", *options]
    if code := subprocess.run(command).returncode:
        sys.exit(f"gate-ledger: `update` ended with exit code {code}.")


if __name__ == "__main__":
    _watch_update(sys.argv[1:])
