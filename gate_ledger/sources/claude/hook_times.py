"""How long the agent waited for each hook. Most of these runs judge nothing, and are no checks."""

from collections.abc import Iterator

from msgspec import Struct, json

from gate_ledger.records.actions import HookTime
from gate_ledger.records.facts import HookStatus, Kind, Message, Session

_PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"
# With these in its output, a hook tells the client what to do or the agent what to know.
_READ_BY_MODEL = ("SessionStart", "UserPromptSubmit")  # whatever their hooks print
_STEERING = ("hookSpecificOutput", '"decision"', '"stopReason"')


class _Listed(Struct):
    command: str | None = None
    duration_ms: float | None = None


class _Extras(Struct):
    hooks: list[_Listed] | None = None
    duration_ms: float | None = None
    stdout: str = ""


_EXTRAS = json.Decoder(_Extras)


def hook_times_of(session: Session) -> list[HookTime]:
    """A Stop hook may have a record of its own as well as a line in the summary."""
    times: dict[tuple[str | None, str, str], HookTime] = {}
    for record in session.of_kind(Kind.HOOK):
        for time in _times(record):
            key = (record.ref, time.event, time.command)
            if key not in times or time.steers:
                times[key] = time
    return list(times.values())


def _times(record: Message) -> Iterator[HookTime]:
    extras = _EXTRAS.decode(record.extras or "{}")
    is_block = record.status == HookStatus.BLOCKED
    if extras.hooks is not None:
        for hook in extras.hooks:  # the one that blocks is not timed
            if hook.command and (hook.duration_ms or is_block):
                yield _time(record, hook.command, hook.duration_ms, steers=not hook.duration_ms)
    elif record.detail and (is_block or record.status == HookStatus.PASSED):
        output = record.text + extras.stdout
        is_context = bool(output.strip()) and (record.name or "").startswith(_READ_BY_MODEL)
        steers = is_block or is_context or any(word in output for word in _STEERING)
        yield _time(record, record.detail, extras.duration_ms, steers=steers)


def _time(record: Message, command: str, duration_ms: float | None, *, steers: bool) -> HookTime:
    event = (record.name or "").partition(":")[0]
    return HookTime(
        at=record.logged_at,
        event=event,
        tool_use_id=record.ref if "ToolUse" in event else None,
        command=command,
        seconds=(duration_ms or 0) / 1000,
        steers=steers,
        is_plugins=_PLUGIN_ROOT in command,
    )
