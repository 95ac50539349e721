"""Turns one record, or a subagent's side file, into rows.

Each record is read on its own, apart from a gateway's repeated ids.
"""

import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from gate_ledger.masking.masks import mask
from gate_ledger.records.facts import UNDATED, Kind, Message, Response
from gate_ledger.records.stamps import digest
from gate_ledger.sources.claude import hooks, tools
from gate_ledger.sources.claude.ids import Ids
from gate_ledger.sources.claude.records import (
    Attachment,
    Block,
    Body,
    OpenCamel,
    Record,
    Usage,
    text_of,
)
from gate_ledger.sources.claude.user_text import (
    between,
    command_output,
    notification,
    user_messages,
)
from gate_ledger.sources.decoding import token_count
from gate_ledger.sources.locating import storable
from gate_ledger.sources.place import (
    COPIED,
    FIRST_HAND,
    RELAYED,
    Place,
    is_unique,
    project_of,
    time_of,
)
from gate_ledger.sources.repositories import checkout_of
from gate_ledger.sources.rows import Rows
from gate_ledger.text.patterns import compile_lazily

# Known, and holding nothing that the ledger keeps beyond their envelope.
BOOKKEEPING = frozenset(
    """summary custom-title ai-title agent-name agent-setting agent-color tag last-prompt mode
    permission-mode bridge-session pr-link file-history-snapshot file-history-delta
    content-replacement fork-context-ref continued-in cost-state api-request api-request-shape
    api-request-blob api-request-route call-started tools-used relocated worktree-state
    session-owner atis-latch data-flow-records frame-link artifact-autoreact-ledger observer-ref
    artifact-comment-monitor attribution-snapshot api-request-resumed history-suppression
    ended-by-model isolation-latch launched started result""".split()  # noqa: SIM905
)
_LAUNCH_FIELD = compile_lazily(r"(agentId|skillName)\W{1,4}([\w:.@/-]{1,200})")
_ASK_NO_REVIEW = {*tools.SHELL_TOOLS, *tools.EDIT_TOOLS, *tools.LOOKING_TOOLS}
_UNNAMED_AGENT = "sidechain"  # old logs do not say which subagent wrote an inline record


class Reader:
    def __init__(self, rows: Rows, log: Path) -> None:
        self.rows = rows
        self.log = log
        self.ids = Ids()
        self._checkout_of = cache(checkout_of)

    def read(self, record: Record) -> None:
        handler = _HANDLERS.get(record.type or "")
        # A quarter of all records only say that a hook or a command is still running.
        is_tick = record.type == "progress" and not (record.data and record.data.message)
        if record.session_id and not is_tick:
            place = _place_of(record, record.session_id)
            self._settings(record, place)
            if handler:
                self.ids.stamp(record, place)
                handler(self, record, place)

    def _settings(self, record: Record, place: Place) -> None:
        at = None if place.logged_at == UNDATED else place.logged_at
        add, session_id = self.rows.add_setting, place.session_id
        if record.cwd or record.type in ("user", "assistant"):
            project = project_of(record.cwd or "")
            add(session_id, "project", project, at)
            if checkout := self._checkout_of(project):
                add(session_id, "checkout", checkout, at)
        if record.git_branch:
            add(session_id, "branch", record.git_branch, at)
        if record.pr_url:
            add(session_id, "pull_request", mask(record.pr_url), at)
        if record.worktree_session and record.worktree_session.original_cwd:
            add(session_id, "origin", record.worktree_session.original_cwd, at)
        if record.team_name:
            add(session_id, "team", record.team_name, at)
            if record.agent_name and not place.agent_id:
                add(session_id, "teammate", record.agent_name, at)
        if record.version:
            add(session_id, "version", record.version, at)
        if record.entrypoint:
            add(session_id, "entrypoint", record.entrypoint, at)
        if record.provider and record.type == "api-request-route":
            add(session_id, "route", record.provider, at)
        # A subagent's file has its own prompt and tools, which say nothing of the session's.
        if record.shape_hash and not place.agent_id and not self.log.name.startswith("agent-"):
            add(session_id, "shape", record.shape_hash, at)

    def _assistant(self, record: Record, place: Place) -> None:
        body = record.message or Body()
        if record.is_compact_summary:
            self.rows.add_message(place.message(Kind.SUMMARY, text_of(body.content)))
            return
        if body.id and body.model != "<synthetic>":
            self._usage(body.id, body, record, place)
        for block in _blocks(body):
            if block.type == "text" and block.text and block.text.strip():
                key = f"{body.id or place.key(block.text)}:{zlib.crc32(block.text.encode()):x}"
                status = "error" if record.is_api_error_message else None
                said = place.message(
                    Kind.ASSISTANT, block.text, key=key, ref=body.id, status=status
                )
                self.rows.add_message(said)
            elif block.type in ("tool_use", "server_tool_use") and block.id:
                is_masked = self.rows.is_stored or block.name not in _ASK_NO_REVIEW
                self.rows.add_call(tools.call_of(block, block.id, body.id, place, is_masked))
            elif block.tool_use_id:
                self._result(block, block.tool_use_id, record, place)

    def _usage(self, message_id: str, body: Body, record: Record, place: Place) -> None:
        if not self.rows.is_stored and message_id in self.rows.responses:
            return  # its later lines add only to its count of tokens
        usage = body.usage or Usage()
        response = _response(message_id, body.model, usage, place)
        response.effort, response.complete = record.effort, body.stop_reason is not None
        self.rows.add_response(response)
        # The advisor's tokens are in no other count, and belong to its own model.
        for number, step in enumerate(usage.iterations or ()):
            if step.type == "advisor_message":
                advice = _response(f"{message_id}:advisor:{number}", step.model, step, place)
                advice.complete = advice.is_advice = True
                self.rows.add_response(advice)

    def _user(self, record: Record, place: Place) -> None:
        body = record.message or Body()
        results = [block for block in _blocks(body) if block.type == "tool_result"]
        for block in results:
            if block.tool_use_id:
                self._result(block, block.tool_use_id, record, place)
        if not results:
            self._user_text(text_of(body.content), record, place)

    def _user_text(self, text: str, record: Record, place: Place) -> None:
        for message in user_messages(text, record, place):
            self.rows.add_message(message)

    def _result(self, block: Block, call_id: str, record: Record, place: Place) -> None:
        wanted, call = self.rows.wants_result(call_id), self.rows.calls.get(call_id)
        # A review is always masked, since the ids of its findings come from its text.
        may_be_review = wanted and not (call and call.tool in tools.SHELL_TOOLS)
        is_masked = self.rows.is_stored or may_be_review
        self.rows.add_result(
            tools.result_of(
                block, call_id, record, place, self.log, wanted=wanted, is_masked=is_masked
            )
        )

    def _progress(self, record: Record, place: Place) -> None:
        """Some subagents' records exist only here, relayed through the parent's file."""
        data = record.data
        if not data or not isinstance(inner := data.message, Record):
            return
        inner.timestamp = inner.timestamp or record.timestamp
        inner.agent_id = data.agent_id or record.parent_tool_use_id or place.agent_id
        inner.cwd, inner.git_branch = inner.cwd or place.cwd, inner.git_branch or place.branch
        relayed = _place_of(inner, place.session_id)
        relayed.copy_rank = max(place.copy_rank, RELAYED)
        if inner.agent_id and record.parent_tool_use_id:
            link = _spawn(relayed, inner.agent_id, record.parent_tool_use_id)
            self.rows.add_message(link)
        if inner.type in ("assistant", "user"):
            self.ids.stamp(inner, relayed)
            _HANDLERS[inner.type](self, inner, relayed)

    def _system(self, record: Record, place: Place) -> None:
        text = text_of(record.content)
        if record.subtype == "compact_boundary":
            trigger = record.compact_metadata.trigger if record.compact_metadata else None
            self.rows.add_message(place.message(Kind.COMPACTION, status=trigger))
        elif record.subtype == "stop_hook_summary":
            self.rows.add_message(hooks.from_stop_summary(record, place))
        elif record.subtype == "local_command":
            self._local_command(text, place)
        else:
            for message in hooks.from_notice(text, record, place):
                self.rows.add_message(message)

    def _local_command(self, text: str, place: Place) -> None:
        launch = dict(_LAUNCH_FIELD.findall(between(text, "forked-skill-launch") or ""))
        if "agentId" in launch:
            link = _spawn(place, launch["agentId"], None, launch.get("skillName"))
            self.rows.add_message(link)
        for message in command_output(text, place):
            self.rows.add_message(message)

    def _attachment(self, record: Record, place: Place) -> None:
        attachment = record.attachment or Attachment()
        if attachment.type == "queued_command":
            record.origin = attachment.origin or record.origin
            record.is_meta = record.is_meta or attachment.command_mode not in (None, "prompt")
            self._user_text(text_of(attachment.prompt), record, place)
        elif attachment.type == "nested_memory":
            content, path = attachment.content, text_of(attachment.path)
            rules = text_of(content.get("content") if isinstance(content, dict) else content)
            key = digest(place.session_id, rules)
            self.rows.add_message(place.message(Kind.RULES, rules, key=key, name=path))
        elif self.rows.is_stored or _may_end_a_turn(attachment):
            for message in hooks.from_attachment(attachment, place):
                self.rows.add_message(message)

    def _queue(self, record: Record, place: Place) -> None:
        """A notification can be queued and never delivered; then this is its only record."""
        text = text_of(record.content)
        if record.operation == "enqueue" and text.startswith("<task-notification>"):
            place.copy_rank = max(place.copy_rank, RELAYED)
            self.rows.add_message(notification(text.strip(), place))


_HANDLERS = {
    "assistant": Reader._assistant,
    "user": Reader._user,
    "progress": Reader._progress,
    "system": Reader._system,
    "attachment": Reader._attachment,
    "queue-operation": Reader._queue,
}
RECORD_TYPES = BOOKKEEPING | set(_HANDLERS)


def _may_end_a_turn(hook: Attachment) -> bool:
    """The guard reads nothing else from a hook's record."""
    return (hook.hook_name or hook.hook_event or "").endswith("Stop")


def _blocks(body: Body) -> list[Block]:
    content = body.content
    parts: list[Block | str] = [content] if isinstance(content, str) else content or []
    return [Block(type="text", text=part) if isinstance(part, str) else part for part in parts]


def _response(message_id: str, model: str | None, usage: Usage, place: Place) -> Response:
    tiers = usage.cache_creation
    return Response(
        session_id=place.session_id,
        agent_id=place.agent_id,
        logged_at=place.logged_at,
        copy_rank=place.copy_rank,
        message_id=message_id,
        model=model,
        input_tokens=token_count(usage.input_tokens),
        output_tokens=token_count(usage.output_tokens),
        cache_read_tokens=token_count(usage.cache_read_input_tokens),
        cache_write_tokens=token_count(usage.cache_creation_input_tokens),
        cache_write_5m_tokens=token_count(tiers.ephemeral_5m_input_tokens) if tiers else None,
        cache_write_1h_tokens=token_count(tiers.ephemeral_1h_input_tokens) if tiers else None,
        speed=usage.speed,
    )


def _place_of(record: Record, session_id: str) -> Place:
    fork = record.forked_from
    is_copy = fork is not None or record.request_session_id not in (None, session_id)
    return Place(
        session_id,
        record.agent_id or (_UNNAMED_AGENT if record.is_sidechain else None),
        time_of(record.timestamp),
        COPIED if is_copy else FIRST_HAND,
        (fork and fork.message_uuid) or record.uuid,
        record.cwd,
        record.git_branch or None,
    )


class _Meta(OpenCamel):
    tool_use_id: str | None = None
    agent_type: str | None = None
    description: str | None = None
    name: str | None = None
    team_name: str | None = None
    parent_agent_id: str | None = None
    model: str | None = None


def _spawn(place: Place, agent_id: str, call_id: str | None, skill: str | None = None) -> Message:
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
        yield _spawn(place, agent_id, meta.tool_use_id)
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
