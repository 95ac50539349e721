"""What one session shows of a problem."""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from msgspec import Struct, json

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Session
from gate_ledger.records.tables import CommitRow
from gate_ledger.sources.source import Source

if TYPE_CHECKING:  # the rules are slow to import, and a question has no use for them
    from gate_ledger.derive.costs import Costs
    from gate_ledger.derive.session import Derived

# The opportunities that are counted for every kind. `runs_of` names those of one gate.
CALLS = "calls"
COMMANDS = "commands"
EDITS = "edits"
HAND_OVERS = "hand-overs"
PROMPTS = "prompts"
COMMITS = "commits"
PUSHES = "pushes"
MERGES = "merges"


def runs_of(gate: str) -> str:
    return f"runs of {gate}"


class Seen(Struct):
    """All that a kind may look at in one session."""

    session: Session
    source: Source
    derived: "Derived"
    commits: list[CommitRow]
    costs: "Costs"


class Sign(Struct, kw_only=True):
    """An occurrence of a problem or, if it has no key, an opportunity. Like ones may be merged."""

    subject: str  # of an occurrence, the gate, hook or program; of an opportunity, its name
    key: str | None = None  # tells a subject's problems apart. A remedy's id rests on it.
    among: str | None = None  # the name of the opportunities that an occurrence is one of
    at: datetime
    last_at: datetime
    times: int = 1
    minutes: float | None = None  # that it cost
    cost_usd: float | None = None
    check_id: str | None = None
    tool_use_id: str | None = None
    details: dict[str, str] = {}  # whatever its kind needs for its words
    session_id: str = ""
    source: str = ""


def occurrence(
    where: Check | Action | CommitRow,
    subject: str,
    key: str,
    among: str,
    *,
    minutes: float | None = None,
    cost_usd: float | None = None,
    details: dict[str, str] | None = None,
) -> Sign:
    at = _time_of(where)
    return Sign(
        subject=subject,
        key=key,
        among=among,
        at=at,
        last_at=at,
        minutes=minutes,
        cost_usd=cost_usd,
        check_id=where.check_id if isinstance(where, Check) else None,
        tool_use_id=where.tool_use_id,
        details=details or {},
    )


def opportunity(
    where: Check | Action | CommitRow | datetime, name: str, details: dict[str, str] | None = None
) -> Sign:
    """A time at which the problem could have happened, whether or not it did.

    A kind also notes in this way what else its words need, such as a command that worked.
    """
    at = where if isinstance(where, datetime) else _time_of(where)
    return Sign(subject=name, at=at, last_at=at, details=details or {})


def sign_of(row: Mapping[str, Any]) -> Sign:
    """From a `SignRow`, with the source of its session."""
    own = {name: row[name] for name in Sign.__struct_fields__ if name not in ("at", "details")}
    return Sign(**own, at=row["first_at"], details=json.decode(row["details"] or "{}"))


def _time_of(where: Check | Action | CommitRow) -> datetime:
    if isinstance(where, Check):
        return where.checked_at
    return where.started_at if isinstance(where, Action) else where.committed_at
