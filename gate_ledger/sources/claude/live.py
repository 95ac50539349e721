"""Reads a transcript that is still being written, for a hook."""

import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from gate_ledger.errors import LedgerError
from gate_ledger.records.facts import Cursor, Session
from gate_ledger.records.stamps import as_logged
from gate_ledger.sources.claude.reader import Reader
from gate_ledger.sources.claude.records import decode, text_of
from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import find_logs
from gate_ledger.sources.place import is_unique
from gate_ledger.sources.rows import Rows

# The transcript lags behind a hook by about a tenth of a second.
_SECONDS_FOR_CALL = 0.4
_SECONDS_FOR_RESULTS = 2.0
_POLL_SECONDS = 0.04


class _LiveRows(Rows):
    is_stored = False  # and the guard masks all that it says


class LiveTranscript:
    """A hook event's session with its subagents, and what the event tells that they do not yet."""

    def __init__(self, event: dict[str, Any]) -> None:
        self._event = event
        self._path = Path(event["transcript_path"]).expanduser()
        if not self._path.is_file():
            raise LedgerError(f"There is no transcript at {self._path}.")
        self._rows = _LiveRows()
        self._cursors: dict[str, Cursor] = {}
        self._has_result = False
        self._read()

    def session(self) -> Session:
        sessions = self._rows.sessions()
        own = (s for s in sessions if s.session_id == self._event.get("session_id"))
        return next(own, None) or max(
            sessions, key=lambda s: len(s.calls), default=Session(session_id="")
        )

    @property
    def call_id(self) -> str | None:
        """The id that the event's call has in the session. A gateway's gains a stamp there."""
        given = self._event.get("tool_use_id")
        if not given or is_unique(given):
            return given or None
        same = [
            call
            for call in self._rows.calls.values()
            if as_logged(call.tool_use_id) == given and call.agent_id == self._event.get("agent_id")
        ]
        latest = max(same, key=lambda call: call.logged_at, default=None)
        is_own = latest and (latest.tool_use_id not in self._rows.results or self._has_result)
        return latest.tool_use_id if latest and is_own else None

    def wait_for_earlier_results(self) -> None:
        """A failing test and a push can come in one response."""
        started = time.monotonic()
        while time.monotonic() - started < self._patience():
            time.sleep(_POLL_SECONDS)
            self._read()

    def add_call(self) -> None:
        event = self._event
        if event.get("tool_use_id") and self.call_id not in self._rows.calls:
            call = {
                "id": event["tool_use_id"],
                "name": event["tool_name"],
                "input": event["tool_input"],
            }
            self._add("assistant", [{"type": "tool_use", **call}])

    def add_result(self) -> None:
        self.add_call()
        event, response = self._event, self._event.get("tool_response")
        call_id, self._has_result = self.call_id, True
        if call_id not in self._rows.results:
            content = event.get("error") or _content_of(response)
            result = {"tool_use_id": call_id, "is_error": "error" in event}
            self._add("user", [{"type": "tool_result", "content": content, **result}], response)

    def add_prompt(self) -> None:
        self._add("user", self._event["prompt"])

    def add_last_words(self) -> None:
        if said := self._event.get("last_assistant_message"):
            self._add("assistant", said)

    def _patience(self) -> float:
        own = self._rows.calls.get(self.call_id or "")
        if own is None:
            return _SECONDS_FOR_CALL
        is_due = any(
            (call.message_id, call.agent_id) == (own.message_id, own.agent_id)
            and call.logged_at <= own.logged_at
            and call is not own
            and call.tool_use_id not in self._rows.results
            for call in self._rows.calls.values()
        )
        return _SECONDS_FOR_RESULTS if is_due else 0

    def _read(self) -> None:
        for file in find_logs([self._path, self._path.with_suffix("")]).files:
            old = self._cursors.get(file.path)
            if old is None or old.size != file.size:
                self._cursors[file.path] = read_file(file, self._rows, old)

    def _add(self, role: str, content: object, details: object = None) -> None:
        """As the record that will follow, just after the latest one."""
        times = [setting.last_at for setting in self._rows.settings.values() if setting.last_at]
        latest = max(times, default=datetime.now(UTC).replace(tzinfo=None))
        owners = [call.session_id for call in self._rows.calls.values()]
        session_id = self._event.get("session_id")
        record = {
            "type": role,
            "sessionId": session_id if session_id in owners or not owners else owners[-1],
            "agentId": self._event.get("agent_id"),
            "timestamp": (latest + timedelta(milliseconds=1)).isoformat(),
            "message": {"content": content},
            "toolUseResult": details,
        }
        for decoded in decode(json.dumps(record).encode())[0]:
            Reader(self._rows, self._path).read(decoded)


def _content_of(response: Any) -> str:
    if not isinstance(response, dict):
        return text_of(response)
    if "stdout" in response:
        return f"{response['stdout']}\n{response.get('stderr', '')}"
    if isinstance(task := response.get("task"), dict):
        return f"<status>{task.get('status')}</status><output>{task.get('output')}</output>"
    return text_of(response.get("content")) or json.dumps(response)
