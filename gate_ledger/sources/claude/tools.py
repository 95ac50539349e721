"""Reads tool calls and their results, and decides how much of each is kept."""

from pathlib import Path
from typing import Any

import msgspec

from gate_ledger.masking.masks import MAX_TEXT, head_and_tail, mask, safe_text
from gate_ledger.records.facts import Call, Result
from gate_ledger.shell import Shell
from gate_ledger.sources.claude.records import (
    Block,
    CommandDiff,
    Hunk,
    Record,
    ToolDetails,
    text_of,
)
from gate_ledger.sources.inputs import plan_digest, stored_input
from gate_ledger.sources.place import Place, as_extras
from gate_ledger.text.patterns import compile_lazily

SHELL_TOOLS = {"Bash": Shell.POSIX, "PowerShell": Shell.POWERSHELL}
SUBAGENT_TOOLS = frozenset({"Agent", "Task"})
GENERAL_AGENTS = frozenset(
    {"", "general-purpose", "Explore", "Plan", "claude", "fork", "workflow-subagent"}
)
EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "NotebookEdit", "Write"})
PLAN_TOOLS = frozenset({"ExitPlanMode", "exit_plan_mode"})
HUMAN_TOOLS = PLAN_TOOLS | {"AskUserQuestion"}  # their result is a person's answer
LOOKING_TOOLS = frozenset(
    {"Read", "Grep", "Glob", "TodoWrite", "TaskUpdate", "TaskCreate", "ToolSearch"}
)
_FILE_TOOLS = EDIT_TOOLS | {"Read", "NotebookRead", "Grep", "Glob", "LS"}
_TASK_OUTPUT = compile_lazily(
    r"[/\\](?:tasks[/\\][\w-]{1,100}\.output|tool-results[/\\][\w.-]{1,200})$"
)
_OVERSIZED = ("<persisted-output>", "Error: result (")
_SIDE_FILE = compile_lazily(r"saved to:? [^\n]{0,1000}?tool-results[/\\](\w[\w.-]{0,200}\w)")
_MAX_SIDE_FILE = 4_000_000
_MAX_EDIT = 8000  # characters of the text that an edit replaces, and of the new text
_MAX_HUNKS, _MAX_EDITS = 10, 250  # that are kept of one file, and of one command


def call_of(
    block: Block, call_id: str, message_id: str | None, place: Place, is_masked: bool
) -> Call:
    tool = block.name or ""
    arguments: dict[str, Any] = block.input if isinstance(block.input, dict) else {}
    if tool in EDIT_TOOLS and tool != "Write":
        arguments = _clipped_edit(arguments)
    path, plan = arguments.get("file_path"), arguments.get("plan")
    reads_task = tool == "Read" and isinstance(path, str) and _TASK_OUTPUT.search(path)
    return Call(
        session_id=place.session_id,
        agent_id=place.agent_id,
        logged_at=place.logged_at,
        copy_rank=place.copy_rank,
        tool_use_id=call_id,
        tool=tool,
        input=stored_input(arguments) if is_masked else msgspec.json.encode(arguments).decode(),
        message_id=message_id,
        keeps_result=tool not in _FILE_TOOLS or bool(reads_task),
        plan_digest=plan_digest(safe_text(plan))
        if tool in PLAN_TOOLS and isinstance(plan, str)
        else None,
        cwd=place.cwd,
        branch=place.branch,
    )


def _clipped_edit(edit: dict[str, Any]) -> dict[str, Any]:
    clipped = {name: _clipped_text(value) for name, value in edit.items()}
    if isinstance(parts := edit.get("edits"), list):
        clipped["edits"] = [
            {name: _clipped_text(value) for name, value in part.items()}
            for part in parts
            if isinstance(part, dict)
        ]
    return clipped


def _clipped_text(value: object) -> object:
    """Masked first, since a cut could part a secret from what gives it away."""
    is_long = isinstance(value, str) and len(value) > _MAX_EDIT
    return head_and_tail(mask(str(value)), _MAX_EDIT) if is_long else value


def result_of(
    block: Block,
    call_id: str,
    record: Record,
    place: Place,
    log: Path,
    *,
    wanted: bool,
    is_masked: bool,
) -> Result:
    details = record.tool_use_result
    details = details if isinstance(details, ToolDetails) else ToolDetails()
    task_id = details.background_task_id or details.agent_id or details.task_id
    status = "interrupted" if details.interrupted is True else details.status
    text = _full_text(block, details, place, log) if wanted or block.is_error else None
    return Result(
        session_id=place.session_id,
        agent_id=place.agent_id,
        logged_at=place.logged_at,
        copy_rank=place.copy_rank,
        tool_use_id=call_id,
        text=text and (safe_text(text) if is_masked else head_and_tail(text, MAX_TEXT)),
        is_error=bool(block.is_error),
        status=status[:100] if isinstance(status, str) else None,
        task_id=task_id if isinstance(task_id, str) else None,
        denial=_denial(record),
        extras=as_extras(_extras(details)) if is_masked or wanted else None,
    )


def _extras(details: ToolDetails) -> dict[str, object]:
    lines = [span for hunk in details.structured_patch or () if (span := _changed_lines(hunk))]
    return {
        "lines": lines or None,
        "tokens": _if(int, details.total_tokens),
        "duration_ms": _if(int, details.total_duration_ms),
        "model": _if(str, details.resolved_model),
        "run_id": _if(str, details.run_id),
        "git": _if(dict, details.git_operation),
        "edits": _edits_in(details.bash_edit_diff or CommandDiff()) or None,
        "worktree": _if(str, details.worktree_path),
        "branch": _if(str, details.worktree_branch),
    }


def _edits_in(diff: CommandDiff) -> list[dict[str, object]]:
    """What a command changed, in the terms of the edit tool, so that it is masked as an edit is."""
    hunks = {file.file_path: file.hunks for file in diff.files or () if file.file_path}
    edits = [
        {"file_path": path, "old_string": _side(hunk, "-"), "new_string": _side(hunk, "+")}
        for path in dict.fromkeys([*hunks, *(diff.changed_files or ())])
        for hunk in (hunks.get(path) or [Hunk()])[:_MAX_HUNKS]
    ]
    return [_clipped_edit(edit) for edit in edits[:_MAX_EDITS]]


def _side(hunk: Hunk, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.lines or () if line.startswith((" ", sign)))


def _if(kind: type, value: object) -> object:
    return value if type(value) is kind else None


def _changed_lines(hunk: Hunk) -> list[int] | None:
    """The first and last line that a hunk changed, as numbered after the edit."""
    if hunk.new_start is None:
        return None
    changed, number = [], hunk.new_start
    for line in hunk.lines or ():
        if line.startswith(("+", "-")):
            changed.append(number)
        if not line.startswith(("-", "\\")):
            number += 1
    return [changed[0], changed[-1]] if changed else None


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
