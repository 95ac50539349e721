"""Objections of background hooks, which wake the agent with a notification of no task."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from gate_ledger.records.facts import HookStatus, Kind, Message, Session
from gate_ledger.sources.place import FIRST_HAND
from gate_ledger.text.patterns import compile_lazily

UNKNOWN_EVENT = "Background"  # a hook can word its own notice, and the event is then not logged
_USUAL_SUMMARY = "Stop hook feedback"
# It says "Stop" whatever the event was, and "command" before the event's name.
_USUAL_LEAD = compile_lazily(
    r'Stop hook blocking error from command "(?:([A-Z]\w+)(?::\S+)?|(.+?))":'
)


def background_blocks(session: Session) -> Iterator[Message]:
    """A hook's record for each. One is logged when it is queued, when it is delivered, or both."""
    queued: dict[str, list[Message]] = defaultdict(list)
    delivered: dict[str, list[Message]] = defaultdict(list)
    for notice in session.of_kind(Kind.NOTIFICATION):
        if notice.text and not (notice.name or notice.status):
            (delivered if notice.copy_rank == FIRST_HAND else queued)[notice.text].append(notice)
    for text in queued | delivered:
        notices = max(queued[text], delivered[text], key=len)
        yield from map(_as_block, notices)


def _as_block(notice: Message) -> Message:
    lead = _USUAL_LEAD.match(notice.text[:2000])
    reason = notice.text[lead.end() :].strip() if lead else notice.text
    if notice.detail and notice.detail != _USUAL_SUMMARY:
        reason = f"{notice.detail}\n{reason}"
    event, command = lead.groups() if lead else (None, None)
    return replace(
        notice,
        kind=Kind.HOOK,
        text=reason,
        name=event or UNKNOWN_EVENT,
        status=HookStatus.BLOCKED,
        detail=command,
    )
