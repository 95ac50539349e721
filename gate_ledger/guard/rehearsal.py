"""Runs the hook program on a made-up session, to see that it would stop a push."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from gate_ledger.demo.writer import Transcript
from gate_ledger.guard import wiring
from gate_ledger.render.wording import one_line
from gate_ledger.sources.claude.hook_outcomes import GUARD_MARK


def fault_in_rehearsal(program: str) -> str | None:
    """What went wrong when the program was shown a push after a failed test, or None.

    Its journal goes to a scratch folder.
    """
    with tempfile.TemporaryDirectory() as folder:
        log, push = Transcript(), {"command": "git push"}
        log.prompt("Test it and push it")
        log.call("Bash", {"command": "pytest"}, "Exit code 1\n1 failed in 0.10s", is_error=True)
        event = {
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": push,
            "tool_use_id": log.call("Bash", push, None),
            "transcript_path": str(log.write(Path(folder))),
            "cwd": folder,
        }
        (defaults := Path(folder, "defaults.toml")).touch()
        try:
            ran = subprocess.run(
                [program, "--config", str(defaults)],
                input=json.dumps(event).encode(),
                capture_output=True,
                timeout=wiring.TIMEOUT_SECONDS,
                env=os.environ | {"XDG_DATA_HOME": folder, "WIN_PD_OVERRIDE_LOCAL_APPDATA": folder},
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
    if ran.returncode == 0 and GUARD_MARK.encode() in ran.stdout:
        return None
    last_words = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return one_line(last_words) or f"it exited with {ran.returncode} and no objection"
