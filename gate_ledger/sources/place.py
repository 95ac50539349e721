"""Where and when a record was written, and how it is known: what all of its rows have in common."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from gate_ledger.masking.masks import safe_text, safe_value
from gate_ledger.records.facts import UNDATED, Kind, Message
from gate_ledger.records.stamps import STAMP, UUID, digest
from gate_ledger.text.patterns import compile_lazily

# Values of Fact.copy_rank.
FIRST_HAND, RELAYED, COPIED = 0, 1, 2
_WORKTREE = compile_lazily(r"[/\\]\.claude[/\\]worktrees[/\\]")

_SURELY_UNIQUE = compile_lazily(
    r"(?:toolu|msg)_01[A-Za-z]\w{21}"  # msg_01XFDUDYJgAACzvnptvVoYEL
    r"|toolu_(?=\d*[A-Za-z])(?=\D*\d)[A-Za-z0-9]{8,}"  # toolu_7c1e09ab
    rf"|(?=[^-]*+-).*{UUID}.*"
    rf"|.*{STAMP}"
)
_COUNTED = compile_lazily(r"[A-Za-z]+\d+|.*[_:.-]\d{1,6}")  # functionsBash12, functions.Bash:12
_LONG_RUN = compile_lazily(r"[A-Za-z0-9]{16,}")
_DISTINCT_CHARACTERS = 6  # fewer is a counter padded with zeros


class Place(Struct, gc=False):
    session_id: str
    agent_id: str | None
    logged_at: datetime
    copy_rank: int
    uuid: str | None
    cwd: str | None = None
    branch: str | None = None

    def key(self, text: str) -> str:
        """The record's identity. Some have no uuid, and are known by their time and text."""
        return self.uuid or digest(self.logged_at.isoformat(), text)

    def stamps(self) -> dict[str, Any]:
        """The fields that every fact has."""
        return {
            "session_id": self.session_id,
            "agent_id": self.agent_id,
            "logged_at": self.logged_at,
            "copy_rank": self.copy_rank,
        }

    def message(
        self,
        kind: Kind,
        text: str = "",
        *,
        key: str | None = None,
        name: str | None = None,
        ref: str | None = None,
        status: str | None = None,
        detail: str | None = None,
        extras: dict[str, object] | None = None,
    ) -> Message:
        return Message(
            session_id=self.session_id,
            agent_id=self.agent_id,
            logged_at=self.logged_at,
            copy_rank=self.copy_rank,
            message_key=f"{kind}:{key or self.key(text)}",
            kind=kind,
            text=safe_text(text),
            name=name,
            ref=ref,
            status=status,
            detail=detail and safe_text(detail),
            extras=as_extras(extras) if extras else None,
        )


def as_extras(fields: dict[str, object]) -> str | None:
    """The fields that have a value, masked, as JSON."""
    given = {name: value for name, value in fields.items() if value is not None}
    return msgspec.json.encode(safe_value(given)).decode() if given else None


@lru_cache(maxsize=256)
def project_of(cwd: str) -> str:
    """The folder, or the one that holds its worktree. This goes by text, since it is often gone."""
    return _WORKTREE.split(cwd, maxsplit=1)[0]


def time_of(timestamp: str | None) -> datetime:
    try:
        moment = datetime.fromisoformat((timestamp or "").removesuffix("Z"))
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return UNDATED
    return moment if 2000 <= moment.year < 3000 else UNDATED


@lru_cache(maxsize=256)  # each id is on several lines, close together
def is_unique(given: str) -> bool:
    """Whether an id looks random enough that no other call or response can have it."""
    if _SURELY_UNIQUE.fullmatch(given):
        return True
    is_random = any(len(set(run)) >= _DISTINCT_CHARACTERS for run in _LONG_RUN.findall(given))
    return is_random and not _COUNTED.fullmatch(given)
