"""The fields of Claude Code's records that are read. The rest is skipped."""

from typing import Any

import msgspec

from gate_ledger.sources.decoding import LineDecoder, Open


class OpenCamel(Open, rename="camel"):
    pass


class Block(Open):
    type: str | None = None
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None


class CacheCreation(Open):
    ephemeral_5m_input_tokens: int | None = None
    ephemeral_1h_input_tokens: int | None = None


class Usage(Open):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_creation: CacheCreation | None = None
    speed: str | None = None
    iterations: "list[Usage] | None" = None
    type: str | None = None
    model: str | None = None


class Body(Open):
    id: str | None = None
    model: str | None = None
    content: str | list[Block | str] | None = None
    stop_reason: str | None = None
    usage: Usage | None = None


class Hunk(OpenCamel):
    new_start: int | None = None
    lines: list[str] | None = None


class FileDiff(OpenCamel):
    file_path: str | None = None
    hunks: list[Hunk] | None = None


class CommandDiff(OpenCamel):
    files: list[FileDiff] | None = None
    changed_files: list[str] | None = None  # also those whose hunks are left out


class ToolDetails(OpenCamel):
    """Each tool has its own shape here, so no field's type is certain."""

    status: Any = None
    agent_id: Any = None
    background_task_id: Any = None
    task_id: Any = None
    content: Any = None
    stdout: Any = None
    interrupted: Any = None
    structured_patch: list[Hunk] | None = None
    total_tokens: Any = None
    total_duration_ms: Any = None
    resolved_model: Any = None
    run_id: Any = None
    git_operation: Any = None
    bash_edit_diff: CommandDiff | None = None
    worktree_path: Any = None
    worktree_branch: Any = None


class Origin(OpenCamel):
    kind: str | None = None


class HookInfo(OpenCamel):
    command: str | None = None
    prompt_text: str | None = None  # of a hook that asks a model
    blocking_error: str | None = None
    duration_ms: int | None = None


class Attachment(OpenCamel):
    type: str | None = None
    prompt: Any = None
    command_mode: str | None = None
    origin: Origin | None = None
    content: Any = None
    path: Any = None
    skills: Any = None
    hook_name: str | None = None
    hook_event: str | None = None
    tool_use_id: str | None = msgspec.field(default=None, name="toolUseID")
    command: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    blocking_error: HookInfo | str | None = None
    message: Any = None
    duration_ms: int | None = None
    exit_code: int | None = None
    timed_out: bool | None = None


class Progress(OpenCamel):
    type: str | None = None
    agent_id: str | None = None
    message: "Record | str | None" = None


class ForkedFrom(OpenCamel):
    message_uuid: str | None = None


class Permission(OpenCamel):
    decision: str | None = None
    source: str | None = None
    reason_code: str | None = None


class CompactMetadata(Open):
    trigger: str | None = None


class Worktree(OpenCamel):
    original_cwd: str | None = None


class Record(OpenCamel):
    type: str | None = None
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    pr_url: str | None = None
    worktree_session: Worktree | None = None
    team_name: str | None = None
    agent_name: str | None = None
    request_id: str | None = None
    version: str | None = None
    entrypoint: str | None = None
    effort: str | None = None
    provider: str | None = None
    shape_hash: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    forked_from: ForkedFrom | None = None
    request_session_id: str | None = None
    origin: Origin | None = None
    prompt_source: str | None = None
    plan_content: str | None = None
    operation: str | None = None
    content: Any = None
    message: Body | None = None
    attachment: Attachment | None = None
    data: Progress | None = None
    tool_use_result: ToolDetails | str | list[Any] | None = None
    tool_denial_kind: str | None = None
    permission_decision: Permission | None = None
    tool_use_id: str | None = msgspec.field(default=None, name="toolUseID")
    parent_tool_use_id: str | None = msgspec.field(default=None, name="parentToolUseID")
    compact_metadata: CompactMetadata | None = None
    hook_infos: list[HookInfo] | None = None
    hook_errors: list[str] | None = None
    failed_hook_error_indexes: list[int] | None = None
    prevented_continuation: bool | None = None
    stop_reason: str | None = None


# Blocks inside a cut record look like records too, but have no session.
decode = LineDecoder(
    Record, r'\{"(?:parentUuid|type|uuid|sessionId)":', lambda record: record.session_id
).decode


def text_of(content: Any) -> str:
    """The text of a string, a block or a list of either."""
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else [content]
    texts = (
        part.text if isinstance(part, Block) else part.get("text") if type(part) is dict else part
        for part in parts
    )
    return "\n".join(text for text in texts if isinstance(text, str))
