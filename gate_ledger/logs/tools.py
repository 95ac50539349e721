"""Reads tool calls and their results, and decides how much of each is kept."""

import re
from pathlib import Path
from typing import Any

import msgspec

from gate_ledger.facts import Call, Result
from gate_ledger.logs.masking import safe_text, safe_value
from gate_ledger.logs.place import Place
from gate_ledger.logs.records import Block, Record, ToolDetails, text_of
from gate_ledger.logs.user_text import plan_digest

SUBAGENT_TOOLS = frozenset({"Agent", "Task"})
EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "NotebookEdit", "Write"})
PLAN_TOOLS = frozenset({"ExitPlanMode", "exit_plan_mode"})
HUMAN_TOOLS = PLAN_TOOLS | {"AskUserQuestion"}  # their result is a person's answer
_FILE_TOOLS = EDIT_TOOLS | {"Read", "NotebookRead", "Grep", "Glob", "LS"}
_PATH_ARGUMENTS = ("file_path", "notebook_path")
_TASK_OUTPUT = re.compile(
    r"[/\\](?:tasks[/\\][\w-]{1,100}\.output|tool-results[/\\][\w.-]{1,200})$"
)
_OVERSIZED = ("<persisted-output>", "Error: result (")
_SIDE_FILE = re.compile(r"saved to:? [^\n]{0,1000}?tool-results[/\\](\w[\w.-]{0,200}\w)")
_MAX_SIDE_FILE = 4_000_000


def call_of(block: Block, call_id: str, message_id: str | None, place: Place) -> Call:
    tool = block.name or ""
    arguments: dict[str, Any] = block.input if isinstance(block.input, dict) else {}
    if tool in EDIT_TOOLS and tool != "Write":
        arguments = {name: arguments[name] for name in _PATH_ARGUMENTS if name in arguments}
    arguments = safe_value(arguments)
    path, plan = arguments.get("file_path"), arguments.get("plan")
    reads_task = tool == "Read" and isinstance(path, str) and _TASK_OUTPUT.search(path)
    return Call(
        session_id=place.session_id,
        agent_id=place.agent_id,
        logged_at=place.logged_at,
        copy_rank=place.copy_rank,
        tool_use_id=call_id,
        tool=tool,
        input=msgspec.json.encode(arguments).decode(),
        message_id=message_id,
        keeps_result=tool not in _FILE_TOOLS or bool(reads_task),
        plan_digest=plan_digest(plan) if tool in PLAN_TOOLS and isinstance(plan, str) else None,
    )


def result_of(
    block: Block, call_id: str, record: Record, place: Place, log: Path, *, wanted: bool
) -> Result:
    details = record.tool_use_result
    details = details if isinstance(details, ToolDetails) else ToolDetails()
    task_id = details.background_task_id or details.agent_id or details.task_id
    status = "interrupted" if details.interrupted is True else details.status
    keeps_text = wanted or block.is_error
    return Result(
        session_id=place.session_id,
        agent_id=place.agent_id,
        logged_at=place.logged_at,
        copy_rank=place.copy_rank,
        tool_use_id=call_id,
        text=safe_text(_full_text(block, details, place, log)) if keeps_text else None,
        is_error=bool(block.is_error),
        status=status[:100] if isinstance(status, str) else None,
        task_id=task_id if isinstance(task_id, str) else None,
        denial=_denial(record),
    )


def _denial(record: Record) -> str | None:
    permission = record.permission_decision
    if permission and permission.decision != "accept":
        by_hook = permission.source == "hook" or (permission.reason_code or "").startswith("hook")
        if by_hook:
            return "hook"
    return record.tool_denial_kind


def _full_text(block: Block, details: ToolDetails, place: Place, log: Path) -> str:
    if details.agent_id and isinstance(details.content, list) and details.content:
        return text_of(details.content)  # a subagent's report without its frame
    text = text_of(block.content)
    if text.startswith(_OVERSIZED) and (named := _SIDE_FILE.search(text[:2000])):
        whole = _side_file(named[1], place.session_id, log) or details.stdout
        return whole if whole and isinstance(whole, str) else text
    return text


def _side_file(name: str, session_id: str, log: Path) -> str | None:
    """Found by name beside the log. A path is never opened just because log text names it."""
    folders = [log.parent / log.name.partition(".")[0]]
    folders += [folder for folder in log.parents if folder.name == session_id]
    for path in (folder / "tool-results" / name for folder in folders):
        try:
            if path.is_file() and not path.is_symlink():
                return _blocks_as_text(_head_and_tail_of(path))
        except OSError:
            continue
    return None


def _head_and_tail_of(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_MAX_SIDE_FILE // 2)
        file.seek(max(file.tell(), path.stat().st_size - _MAX_SIDE_FILE // 2))
        return (head + file.read(_MAX_SIDE_FILE // 2)).decode(errors="replace")


def _blocks_as_text(content: str) -> str:
    try:
        return text_of(msgspec.json.decode(content, type=list[Block])) or content
    except (msgspec.DecodeError, RecursionError):
        return content
