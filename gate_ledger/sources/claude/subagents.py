"""Reads the side file in which Claude Code describes a subagent."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from gate_ledger.records.facts import UNDATED, Kind, Message
from gate_ledger.sources.claude.records import OpenCamel
from gate_ledger.sources.locating import storable
from gate_ledger.sources.place import RELAYED, Place, is_unique


class _Meta(OpenCamel):
    tool_use_id: str | None = None
    agent_type: str | None = None
    description: str | None = None
    name: str | None = None
    team_name: str | None = None
    parent_agent_id: str | None = None
    model: str | None = None


def spawn(place: Place, agent_id: str, call_id: str | None, skill: str | None = None) -> Message:
    """The link from a subagent to the call or the skill that started it."""
    key = f"{agent_id}:{call_id}"
    return place.message(Kind.SPAWN, key=key, name=agent_id, ref=call_id, detail=skill)


def from_side_file(content: bytes, path: Path) -> Iterator[Message]:
    """What the subagent is, and the call that started it if the file names one."""
    try:
        meta = msgspec.json.decode(content, type=_Meta)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return
    session = next((f.parent.name for f in path.parents if f.name == "subagents"), None)
    if not session:
        return
    agent_id = storable(path.name).removeprefix("agent-").removesuffix(".meta.json")
    place = Place(storable(session), agent_id, UNDATED, RELAYED, None)
    if meta.tool_use_id and is_unique(meta.tool_use_id):
        yield spawn(place, agent_id, meta.tool_use_id)
    is_in_workflow = path.parent.parent.name == "workflows"
    yield place.message(
        Kind.AGENT,
        meta.description or "",
        key=agent_id,
        name=meta.name,
        ref=storable(path.parent.name) if is_in_workflow else None,
        detail=meta.agent_type,
        extras={"team": meta.team_name, "parent": meta.parent_agent_id, "model": meta.model},
    )
