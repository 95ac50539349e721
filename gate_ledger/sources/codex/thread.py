"""What a file has said so far: whose thread it is, which turn it is in, and what is a copy."""

from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from gate_ledger.records.stamps import UUID, digest
from gate_ledger.sources.codex.records import Payload, Record, field, text_field
from gate_ledger.sources.place import COPIED, FIRST_HAND, Place, is_unique, time_of
from gate_ledger.text.patterns import compile_lazily

REVIEWER, GUARDIAN = "review", "guardian"  # the roles of the client's own subagents

_THREAD_ID = compile_lazily(UUID)
_ORDERED_ID = compile_lazily(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # a UUID of version 7 sorts by time
_MADE_UP_TURN = compile_lazily(r"rollout-\d+")
_PAUSE_AFTER_COPY = timedelta(seconds=1)
_TICK = timedelta(microseconds=1)


class Thread:
    def __init__(self, meta: Payload, log: Path) -> None:
        named = _THREAD_ID.search(log.name)
        self.id = meta.id or (named[0] if named else log.name)
        subagent = field(meta.source, "subagent")
        spawn = field(subagent, "thread_spawn")
        parent = meta.parent_thread_id or text_field(spawn, "parent_thread_id")
        self.is_child = subagent is not None
        # Where a file named no root, migrating it writes the thread's own id there.
        root = meta.session_id if meta.session_id != self.id else None
        self.session_id = (root or parent or self.id) if self.is_child else self.id
        self.agent_id = self.id if self.is_child else None
        self.role = (
            text_field(subagent) or text_field(subagent, "other") or text_field(spawn, "agent_role")
        )
        self.path = text_field(spawn, "agent_path")
        self.cwd, self.branch = meta.cwd, meta.git.branch if meta.git else None
        self.turn: str | None = None
        # Migrating a fork drops the parent's header, which would have marked the copy.
        copied = None if meta.history_base else meta.forked_from_id
        self.is_copying = bool(copied)
        self._first_own_ordinal = meta.subagent_history_start_ordinal or 0
        self._author = copied or self.id  # of the history that is being read
        self._has_header = False
        self._logged_at = self._placed_at = datetime.min
        self._uses: Counter[tuple[str, ...]] = Counter()

    @property
    def is_imported(self) -> bool:
        """Whether the turn is another agent's, which the app copied from that one's log."""
        return (self.turn or "").startswith("external-import-turn")

    def is_inherited(self, record: Record) -> bool:
        """Whether it is of the parent's history, which a paginated subagent has in part."""
        return record.ordinal is not None and record.ordinal < self._first_own_ordinal

    def place_of(self, record: Record, payload: Payload) -> Place:
        """Moves on to this record."""
        at = time_of(record.timestamp)
        self._follow_history(record, payload, at)
        # Many records share a millisecond, and later steps know their order only by their time.
        self._placed_at = self._placed_at + _TICK if at == self._logged_at else at
        self._logged_at = at
        is_roots = self.is_copying and self._author == self.session_id
        return Place(
            self.session_id,
            None if is_roots else self.agent_id,
            self._placed_at if record.timestamp else at,
            COPIED if self.is_copying else FIRST_HAND,
            None,
            self.cwd,
            self.branch,
        )

    def _follow_history(self, record: Record, payload: Payload, at: datetime) -> None:
        """A legacy fork opens with its parent's records, with their ids but new times."""
        if record.type == "session_meta" and payload.id:
            if self._has_header:
                self._author, self.is_copying = payload.id, payload.id != self.id
            self._has_header = True
            return
        starts_turn = record.type == "turn_context" or payload.type == "task_started"
        if starts_turn and payload.turn_id:
            self.turn = payload.turn_id
        if self.is_copying and self._is_past_copy(record, at):
            self._author, self.is_copying = self.id, False
        if starts_turn and not self.is_copying:
            self._first_own_ordinal = 0  # migrating a file sets it to the end

    def _is_past_copy(self, record: Record, at: datetime) -> bool:
        if record.ordinal and record.ordinal == self._first_own_ordinal:
            return True
        if self.turn and _ORDERED_ID.match(self.turn) and _ORDERED_ID.match(self.id):
            return self.turn >= self.id
        return at - self._logged_at >= _PAUSE_AFTER_COPY

    def key(self, *parts: str) -> str:
        """The identity of a record that has no id. A copy of the record gets the same."""
        scope = (self.turn or self._author, digest(*parts))
        self._uses[scope] += 1
        return digest(*scope, str(self._uses[scope]))

    def unique(self, given: str, use: str) -> str:
        """An id as it is stored. One that a gateway may repeat gains a stamp."""
        return given if is_unique(given) else f"{given}~{self.key(use, given)}"


def marks_made_up_turn(payload: Payload) -> bool:
    """Migrating a file puts turns around the records that had none. They change no key."""
    is_marker = payload.type in ("task_started", "task_complete")
    return is_marker and bool(_MADE_UP_TURN.fullmatch(payload.turn_id or ""))
