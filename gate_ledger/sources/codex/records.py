"""The fields of Codex's records that are read. The rest is skipped."""

from typing import Any

import msgspec

from gate_ledger.sources.decoding import LineDecoder, Open


class Usage(Open):
    input_tokens: int | None = None  # includes those read from and written to the cache
    cached_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None
    output_tokens: int | None = None


class Counts(Open):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None


class Git(Open):
    branch: str | None = None
    repository_url: str | None = None


class Duration(Open):
    secs: int | None = None
    nanos: int | None = None


class ThreadSettings(Open):
    service_tier: str | None = None


class Mode(Open):
    mode: str | None = None


class Payload(Open):
    """Of any record. An item of the paginated dialect has the fields of the event it replaced."""

    type: str | None = None
    id: str | None = None
    item: "Payload | None" = None

    # The thread
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_base: Any = None  # where a fork's history is, if it holds no copy
    subagent_history_start_ordinal: int | None = None
    timestamp: str | None = None
    cwd: str | None = None
    cli_version: str | None = None
    originator: str | None = None
    model_provider: str | None = None
    source: Any = None
    git: Git | None = None

    # The turn
    turn_id: str | None = None
    model: str | None = None
    effort: str | None = None
    collaboration_mode: Mode | None = None
    collaboration_mode_kind: str | None = None
    thread_settings: ThreadSettings | None = None
    last_agent_message: str | None = None
    error: Any = None
    reason: str | None = None
    num_turns: int | None = None

    # What was said
    role: str | None = None
    author: str | None = None
    kind: str | None = None
    message: str | None = None
    text: str | None = None
    content: Any = None
    user_facing_hint: str | None = None
    review_output: Any = None
    agent_thread_id: str | None = None

    # Calls and their results
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    server: str | None = None
    tool: str | None = None
    arguments: Any = None
    input: str | None = None
    action: Any = None
    output: Any = None
    result: Any = None
    command: Any = None
    changes: Any = None
    success: bool | None = None
    aggregated_output: str | None = None
    exit_code: int | None = None
    status: Any = None
    duration: Duration | None = None

    # Tokens
    info: Counts | None = None
    usage: Usage | None = None
    response_id: str | None = None


class Record(Open):
    timestamp: str | None = None
    ordinal: int | None = None
    type: str | None = None
    payload: Payload | None = None


decode = LineDecoder(Record, r'\{"timestamp":', lambda record: record.payload).decode


def texts_of(content: object) -> list[str]:
    """The texts of a string or of a list of blocks."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return [text for text in texts if isinstance(text, str)]


def field(value: object, *path: str) -> Any:
    """What lies at a path of keys, or None if any step is no object."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_field(value: object, *path: str) -> str:
    found = field(value, *path)
    return found if isinstance(found, str) else ""


def as_json(value: object) -> str:
    return msgspec.json.encode(value, order="sorted").decode()
