"""Writes a session's beginning as a new session, which Claude Code can resume elsewhere."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate_ledger.model import LedgerError

# The rest is bookkeeping, and some of it, such as the running cost, belongs to the parent alone.
_CONVERSATION = {"user", "assistant", "system", "attachment"}


def project_folder(claude_folder: Path, cwd: Path) -> Path:
    return claude_folder / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))


def write_fork(transcript: Path, tool_use_id: str, target: Path, cwd: Path) -> str:
    """Copies up to a call's result, with paths leading to `cwd`. Returns that record's uuid."""
    records = _up_to_result(transcript, tool_use_id)
    old_cwd = next(record["cwd"] for record in records if "cwd" in record)
    old, new = (json.dumps(str(folder))[1:-1] for folder in (old_cwd, cwd))
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("w", encoding="utf-8", newline="\n") as out:
        for record in records:
            # Marked as a copy, so that the ledger leaves these calls and tokens with the parent.
            origin = {"sessionId": record.get("sessionId"), "messageUuid": record.get("uuid")}
            copy = {"forkedFrom": origin} | record | {"sessionId": target.stem}
            out.write(json.dumps(copy).replace(old, new) + "\n")
    return str(records[-1]["uuid"])


def _up_to_result(transcript: Path, tool_use_id: str) -> list[dict[str, Any]]:
    records = []
    for line in transcript.read_bytes().split(b"\n"):
        with suppress(ValueError):
            record = json.loads(line)
            if record.get("type") in _CONVERSATION:
                records.append(record)
                content = record.get("message", {}).get("content")
                blocks = content if isinstance(content, list) else []
                if any(block.get("tool_use_id") == tool_use_id for block in blocks):
                    return records
    raise LedgerError(f"{transcript} has no result for that step's call. Choose another step.")
