"""Counts each request's tokens once, however often the log repeats them."""

from msgspec.structs import replace

from gate_ledger.records.facts import Response
from gate_ledger.sources.codex.records import Payload, Usage
from gate_ledger.sources.codex.thread import Thread
from gate_ledger.sources.decoding import token_count
from gate_ledger.sources.place import Place
from gate_ledger.sources.rows import Rows


class Tokens:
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
