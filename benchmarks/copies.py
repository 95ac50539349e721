"""Copies a folder of logs with fresh ids, so that the ledger takes each copy for new work."""

import re
from pathlib import Path

# Marks where a copy's number goes: in place of two digits of a UUID, or after an id's prefix.
_MARK = b"\0\1\2"
_UUID = re.compile(rb"(-)[0-9a-f]{2}(?=[0-9a-f]{2}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})")
_CALL = re.compile(rb"(toolu_|call_|msg_|req_)")
_AGENT = re.compile(rb'(<task-id>|"agentId": ?"|agentId: |agent-)(?=[0-9a-f]{6})')


def write_copies(source: Path, target: Path, copies: int) -> None:
    for file in (path for path in source.rglob("*") if path.is_file()):
        data, name = _marked(file.read_bytes()), _marked(bytes(file.relative_to(source)))
        for copy in range(copies):
            number = b"%02d" % copy
            path = target / f"copy{copy}" / name.replace(_MARK, number).decode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.replace(_MARK, number))


def _marked(data: bytes) -> bytes:
    for pattern in (_UUID, _CALL, _AGENT):
        data = pattern.sub(rb"\1" + _MARK, data)
    return data


def fresh_copy(data: bytes, copy: int) -> bytes:
    return _marked(data).replace(_MARK, b"%02d" % copy)
