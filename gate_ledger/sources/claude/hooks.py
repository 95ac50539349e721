"""Reads the records that hooks leave."""

from collections.abc import Iterator

from gate_ledger.masking.masks import head_and_tail, mask
from gate_ledger.records.facts import HookStatus, Kind, Message
from gate_ledger.records.stamps import digest
from gate_ledger.sources.claude.records import Attachment, HookInfo, Record, text_of
from gate_ledger.sources.place import Place
from gate_ledger.text.patterns import compile_lazily

_STATUS_BY_ATTACHMENT = {
    "hook_success": HookStatus.PASSED,
    "hook_blocking_error": HookStatus.BLOCKED,
    "hook_stopped_continuation": HookStatus.BLOCKED,
    "hook_non_blocking_error": HookStatus.CRASHED,
    "hook_error_during_execution": HookStatus.CRASHED,
    "hook_cancelled": HookStatus.CANCELLED,
    "async_hook_response": HookStatus.BACKGROUND,
    "hook_additional_context": HookStatus.CONTEXT,
    "hook_system_message": HookStatus.CONTEXT,
}
_CRASHED = "Failed with non-blocking status code"
_PROMPT_BLOCKED = "UserPromptSubmit operation blocked by hook:"
_MAX_OUTPUT = 4000  # of what a hook printed besides its main text
_BOLD = compile_lazily(r"\x1b\[\d{1,2}m")
_OLD_NOTICE = compile_lazily(
    r"(\w{1,30}(?::\w{1,100})?) \[(.{1,1000}?)\] (completed successfully|failed with non-blocking)"
)


def from_attachment(attachment: Attachment, place: Place) -> Iterator[Message]:
    status = _STATUS_BY_ATTACHMENT.get(attachment.type or "")
    if status is None:
        return
    block, command = attachment.blocking_error, attachment.command
    if isinstance(block, HookInfo):
        command, block = block.command, block.blocking_error
    text = block or text_of(attachment.content) or attachment.stderr or attachment.stdout or ""
    event = attachment.hook_name or attachment.hook_event
    extras: dict[str, object] = {
        "type": attachment.type,
        "duration_ms": attachment.duration_ms,
        "exit_code": attachment.exit_code,
        "timed_out": attachment.timed_out,
    }
    outputs = {"stdout": attachment.stdout, "message": text_of(attachment.message)}
    for name, output in (outputs | {"stderr": attachment.stderr}).items():
        if output and output.strip() != text.strip():
            extras[name] = head_and_tail(mask(output), _MAX_OUTPUT)
    yield _hook(place, event, attachment.tool_use_id, status, command, text, extras)


def from_stop_summary(record: Record, place: Place) -> Message:
    errors = record.hook_errors or []
    crashes = set(record.failed_hook_error_indexes or ())
    blocks = [e for n, e in enumerate(errors) if n not in crashes and not e.startswith(_CRASHED)]
    status = HookStatus.BLOCKED if blocks else HookStatus.CRASHED if errors else HookStatus.PASSED
    commands = "\n".join(run.command or "" for run in record.hook_infos or ())
    extras: dict[str, object] = {
        "type": "stop_hook_summary",
        "hooks": [_listed(run) for run in record.hook_infos or ()],
        "errors": errors or None,
        "failed_errors": record.failed_hook_error_indexes,
        "stop_reason": (record.stop_reason or "") if record.prevented_continuation else None,
    }
    text = "\n".join(blocks or errors)
    return _hook(place, "Stop", record.tool_use_id, status, commands, text, extras)


def _listed(run: HookInfo) -> dict[str, object]:
    """A block names a prompt hook by its prompt, where the summary may show a status message."""
    if run.prompt_text:
        return {"command": run.prompt_text, "duration_ms": run.duration_ms, "is_prompt": True}
    return {"command": run.command, "duration_ms": run.duration_ms}


def from_notice(text: str, record: Record, place: Place) -> Iterator[Message]:
    """Old clients, and prompt hooks, report in a system record's free text."""
    if text.startswith(_PROMPT_BLOCKED):
        reason = text.removeprefix(_PROMPT_BLOCKED).strip()
        yield _hook(place, "UserPromptSubmit", None, HookStatus.BLOCKED, None, reason)
    elif notice := _OLD_NOTICE.match(plain := _BOLD.sub("", text)):
        status = HookStatus.PASSED if notice[3].startswith("completed") else HookStatus.CRASHED
        output = plain[notice.end() :].lstrip(": ")
        yield _hook(place, notice[1], record.tool_use_id, status, notice[2], output)


def _hook(
    place: Place,
    event: str | None,
    run_id: str | None,
    status: HookStatus,
    command: str | None,
    text: str,
    extras: dict[str, object] | None = None,
) -> Message:
    # Run ids can be a mere word such as "SessionStart", so the time is part of the key.
    key = digest(
        place.logged_at.isoformat(), event or "", run_id or "", status, command or "", text
    )
    reference = run_id or place.key(text)
    return place.message(
        Kind.HOOK,
        text,
        key=key,
        name=event,
        ref=reference,
        status=status.value,
        detail=command,
        extras=extras,
    )
