"""Starts `update` when a session ends, and does not wait for it."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from gate_ledger.config import default_sources
from gate_ledger.guard import journal

ERRORS_FILE = "last-update.log"
# Only warnings and failures belong in that file, since `guard status` shows all of it.
_QUIETLY = "import logging, gate_ledger.cli.main as cli; logging.disable(logging.INFO); cli.run()"


def start_update(event: dict[str, Any], options: dict[str, str]) -> None:
    command = [sys.executable, "-P", "-c", _QUIETLY, "update", "--llm", "none"]
    command += [word for option in options.items() for word in option]
    sources = [source for source in default_sources() if source.exists()]
    transcript = Path(event.get("transcript_path") or "")
    if transcript.is_file() and not any(map(transcript.is_relative_to, sources)):
        sources += filter(Path.exists, [transcript, transcript.with_suffix("")])
    command += [word for source in sources for word in ("--source-dir", str(source))]
    folder = Path(event.get("cwd") or ".")
    journal.note("SessionEnd", event.get("session_id"), "updated", "started `update`")
    # Claude Code waits for any process that still holds the hook's output.
    with (journal.folder() / ERRORS_FILE).open("wb") as errors:
        subprocess.Popen(
            command,
            cwd=folder if folder.is_dir() else Path.home(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
            # On Windows, a hidden console of its own, which the processes that it starts share.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
