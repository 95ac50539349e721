"""Turns one file's records into rows. What a record means depends on those before it."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from gate_ledger.records.facts import UNDATED, Kind, Response
from gate_ledger.sources.codex.calls import Calls
from gate_ledger.sources.codex.records import Payload, Record, Usage
from gate_ledger.sources.codex.talk import Talk
from gate_ledger.sources.codex.thread import Thread, marks_made_up_turn
from gate_ledger.sources.decoding import token_count
from gate_ledger.sources.place import Place, project_of, time_of
from gate_ledger.sources.repositories import checkout_of, logged_checkout
from gate_ledger.sources.rows import Rows

SOURCE = "codex"
# Types of record whose payload has a type of its own.
_ENVELOPES = ("response_item", "event_msg")
RECORD_TYPES = frozenset(
    {
        *_ENVELOPES,
        *("session_meta", "turn_context", "compacted", "token_usage_record", "world_state"),
        *("inter_agent_communication", "inter_agent_communication_metadata"),
        *("dynamic_tools_updated", "realtime_item", "security_risk_score"),
    }
)
# During a review, a thread repeats these from its reviewer's.
_MIRRORED = ("exec_command_end", "CommandExecution", "patch_apply_end", "FileChange", "McpToolCall")
_SPEEDS = {"priority": "fast", "default": None, "auto": None}  # any other tier keeps its name

Handler = Callable[[Payload, Place], None]


class Reader:
    def __init__(self, rows: Rows, log: Path) -> None:
        self._rows = rows
        self._log = log
        self._thread_reader: _ThreadReader | None = None

    def read(self, record: Record) -> None:
        if record.type not in RECORD_TYPES or not (payload := record.payload):
            return
        if self._thread_reader is None:
            meta = payload if record.type == "session_meta" else Payload()
            self._thread_reader = _ThreadReader(self._rows, meta, self._log)
            self._thread_reader.begin(record, meta)
        self._thread_reader.read(record, payload)


class _ThreadReader:
    def __init__(self, rows: Rows, meta: Payload, log: Path) -> None:
        self._rows = rows
        self._thread = thread = Thread(meta, log)
        self._talk = talk = Talk(rows, thread)
        self._tokens = tokens = _Tokens(rows, thread, is_fork=bool(meta.forked_from_id))
        calls = Calls(rows, thread)
        self._project = project_of(meta.cwd or "")
        # Each event of the legacy dialect stands beside the item that replaced it.
        self._handlers: dict[str, Handler] = {
            "session_meta": self._resumed,
            "turn_context": self._context,
            "thread_settings_applied": self._thread_settings,
            "task_started": self._turn_started,
            "task_complete": talk.turn_completed,
            "turn_aborted": talk.turn_aborted,
            "thread_rolled_back": talk.rolled_back,
            "compacted": talk.compacted,
            "token_count": tokens.count,
            "token_usage_record": tokens.record,
            "message": talk.message,
            "agent_message": talk.message_from_agent,
            "Plan": talk.plan,
            "FileChange": calls.files_changed,
            "patch_apply_end": calls.patch_ended,
            **dict.fromkeys(("mcp_tool_call_end", "McpToolCall"), calls.tool_ended),
            **dict.fromkeys(("user_message", "UserMessage"), talk.prompt),
            **dict.fromkeys(("entered_review_mode", "EnteredReviewMode"), talk.review_started),
            **dict.fromkeys(("exited_review_mode", "ExitedReviewMode"), talk.review_ended),
            **dict.fromkeys(("exec_command_end", "CommandExecution"), calls.command_ended),
            **dict.fromkeys(("sub_agent_activity", "SubAgentActivity"), calls.subagent_started),
            **dict.fromkeys(("function_call", "custom_tool_call", "local_shell_call"), calls.call),
            **dict.fromkeys(("function_call_output", "custom_tool_call_output"), calls.output),
        }

    def begin(self, record: Record, meta: Payload) -> None:
        thread, at = self._thread, time_of(meta.timestamp or record.timestamp)
        place = Place(thread.session_id, thread.agent_id, at, 0, None)
        remote = meta.git.repository_url if meta.git else None
        self._set(place, source=SOURCE, project=self._project, originator=meta.originator)
        self._set(
            place, checkout=checkout_of(self._project) or logged_checkout(self._project, remote)
        )
        self._set(place, version=meta.cli_version, route=meta.model_provider)
        if thread.is_child:
            described = place.message(
                Kind.AGENT, key=thread.id, name=thread.path, detail=thread.role
            )
            self._rows.add_message(described)
        elif isinstance(meta.source, str):
            self._set(place, entrypoint=meta.source)

    def read(self, record: Record, payload: Payload) -> None:
        if marks_made_up_turn(payload):
            return
        place = self._thread.place_of(record, payload)
        if self._thread.is_inherited(record):
            return
        payload = payload.item or payload
        is_mirrored = self._talk.is_in_review and payload.type in _MIRRORED
        handler = self._handlers.get(
            (payload.type if record.type in _ENVELOPES else record.type) or ""
        )
        if record.type == "response_item" and payload.role not in ("user", "developer"):
            self._tokens.repeats_parent = False
        if handler and not is_mirrored:
            handler(payload, place)
            self._set(place, project=self._project, branch=place.branch)

    def _set(self, place: Place, **values: str | None) -> None:
        at = None if place.logged_at == UNDATED else place.logged_at
        for name, value in values.items():
            if value or name == "project":
                self._rows.add_setting(place.session_id, name, value or "", at)

    def _resumed(self, meta: Payload, place: Place) -> None:
        if meta.id == self._thread.id and meta.git and meta.git.branch:
            self._thread.branch = meta.git.branch

    def _context(self, context: Payload, place: Place) -> None:
        self._tokens.model, self._tokens.effort = context.model, context.effort
        self._thread.cwd = context.cwd or self._thread.cwd
        self._project = self._project or project_of(context.cwd or "")
        if context.collaboration_mode:
            self._talk.is_planning = context.collaboration_mode.mode == "plan"

    def _thread_settings(self, event: Payload, place: Place) -> None:
        tier = event.thread_settings.service_tier if event.thread_settings else None
        self._tokens.speed = _SPEEDS.get(tier or "", tier)

    def _turn_started(self, event: Payload, place: Place) -> None:
        self._talk.is_planning = event.collaboration_mode_kind == "plan"
        self._tokens.turn_started()


class _Tokens:
    """Counts each request's tokens once, however often the log repeats them."""

    def __init__(self, rows: Rows, thread: Thread, *, is_fork: bool) -> None:
        self._rows = rows
        self._thread = thread
        self.model: str | None = None
        self.effort: str | None = None
        self.speed: str | None = None
        # Until the model has answered in a fork, a count only repeats the parent's last.
        self.repeats_parent = is_fork
        self._total: Usage | None = None
        self._has_records = False

    def turn_started(self) -> None:
        self._has_records = False

    def record(self, payload: Payload, place: Place) -> None:
        """Newer versions log each request, before the count that includes it."""
        if payload.usage:
            self._has_records = True
            given = payload.response_id or "response"
            self._add(self._thread.unique(given, "response"), payload.usage, payload.model, place)

    def count(self, payload: Payload, place: Place) -> None:
        info = payload.info
        if not info or not info.last_token_usage:
            return
        total = info.total_token_usage and _as_first_logged(info.total_token_usage)
        if total == self._total:
            return
        self._total, last = total, _as_first_logged(info.last_token_usage)
        is_request = last.input_tokens or last.output_tokens
        if is_request and not (self._has_records or self.repeats_parent):
            self._add(self._thread.key(repr(self._total), repr(last)), last, None, place)

    def _add(self, message_id: str, usage: Usage, model: str | None, place: Place) -> None:
        read = token_count(usage.cached_input_tokens)
        written = token_count(usage.cache_write_input_tokens)
        response = Response(
            **place.stamps(),
            message_id=message_id,
            model=model or self.model,
            effort=self.effort,
            speed=self.speed,
            input_tokens=max(token_count(usage.input_tokens) - read - written, 0),
            output_tokens=token_count(usage.output_tokens),
            cache_read_tokens=read,
            cache_write_tokens=written,
            complete=True,
        )
        self._rows.add_response(response)


def _as_first_logged(usage: Usage) -> Usage:
    """Migrating a file writes a zero where there was no count, which would change the key."""
    return replace(usage, cache_write_input_tokens=usage.cache_write_input_tokens or None)
