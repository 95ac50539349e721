"""What one session shows of a problem."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from msgspec import Struct, json

from gate_ledger.records.actions import Action, ActionKind, HookRun, HookTime
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Session
from gate_ledger.records.tables import CommitRow, SignRow
from gate_ledger.sources.source import Source

if TYPE_CHECKING:  # the rules are slow to import, and a question has no use for them
    from gate_ledger.derive.session import Derived

Where = Check | Action | CommitRow | HookRun | HookTime
Details = Mapping[str, str | bool | None]  # True is kept as "yes", and False and None as ""
_NO_DETAILS: Details = {}

# The opportunities that are counted for every kind. `runs_of` and `calls_like` name others.
CALLS, PROMPTS, COMMANDS = "calls", "prompts", "commands"
COMMITS, PUSHES, MERGES = "commits", "pushes", "merges"
NOTES = "notes"  # what a note is among
_CALLS = {ActionKind.SHELL: COMMANDS, ActionKind.EDIT: "edits", ActionKind.DELEGATE: "hand-overs"}
# The fields that a sign and its row have alike.
_AS_IN_ROW = set(SignRow.__struct_fields__) - {"kind", "first_at", "details"}


def runs_of(gate: str) -> str:
    return f"runs of {gate}"


def calls_like(action: Action) -> str:
    return _CALLS.get(action.kind, CALLS)


class Seen(Struct):
    """All that a kind may look at in one session."""

    session: Session
    source: Source
    derived: "Derived"
    commits: list[CommitRow]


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
    where: Where,
    subject: str,
    key: str,
    among: str,
    details: Details = _NO_DETAILS,
    minutes: float | None = None,
    cost_usd: float | None = None,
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
        details={name: "yes" if value is True else value or "" for name, value in details.items()},
    )


def opportunity(where: Where, name: str) -> Sign:
    """A time at which the problem could have happened, whether or not it did."""
    at = _time_of(where)
    return Sign(subject=name, at=at, last_at=at)


def note(where: Where | datetime, name: str, details: dict[str, str] | None = None) -> Sign:
    """Something else that a kind's advice needs, such as a command that worked."""
    at = where if isinstance(where, datetime) else _time_of(where)
    return Sign(subject=name, among=NOTES, at=at, last_at=at, details=details or {})


def _time_of(where: Where) -> datetime:
    if isinstance(where, (Action, HookRun)):
        return where.started_at
    if isinstance(where, Check):
        return where.checked_at
    return where.at if isinstance(where, HookTime) else where.committed_at


def tally(signs: Sequence[Sign], detail: str, separator: str = "") -> Counter[str]:
    """How many sessions have each value of a detail, or each part of one, the latest first."""
    texts = ((sign.session_id, sign.details.get(detail, "")) for sign in reversed(signs))
    pairs = dict.fromkeys(
        (session_id, value)
        for session_id, text in texts
        for value in (text.split(separator) if separator else [text])
    )
    return Counter(value for _, value in pairs if value)


def row_of(sign: Sign, kind: str) -> SignRow:
    own = {name: getattr(sign, name) for name in _AS_IN_ROW}
    details = json.encode(sign.details).decode() if sign.details else None
    return SignRow(**own, kind=kind, first_at=sign.at, details=details)


def sign_of(row: Mapping[str, Any]) -> Sign:
    """From a `SignRow`, with the source of its session."""
    own = {name: row[name] for name in _AS_IN_ROW}
    details = json.decode(row["details"] or "{}")
    return Sign(**own, at=row["first_at"], details=details, source=row["source"])
