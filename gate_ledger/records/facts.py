"""What the logs say, as rows. Each class is a table of the ledger, field for column.

Times are naive UTC. One fact can be logged several times: in a fork, in a progress record,
in history appended again. `copy_rank` is 0 for a first-hand record and higher for a
known copy; `Fact.precedence` says which of two records of one fact is kept.
A column named `extras` holds, as JSON, the few further fields that only some records have.
"""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from gate_ledger.records.errands import Match

# Stands in for a missing or malformed time, so that rows always sort. Public views show NULL.
UNDATED = datetime(1970, 1, 1)
# Opens the name of the folder that trials run in, by which any ledger knows their sessions.
TRIAL_FOLDER_PREFIX = "gate-ledger-trial-"

# Raise it when the reader keeps more or reads better. Logs that are still there are then read
# again, and their new rows replace the old, unless they hold much less.
READER_VERSION = 3

_ARGUMENTS = msgspec.json.Decoder(dict[str, Any])


class Fact(Struct, kw_only=True):
    session_id: str
    agent_id: str | None = None  # None for the main agent
    logged_at: datetime = UNDATED
    copy_rank: int = 0
    reader: int = READER_VERSION
    weight: int = 0  # larger for a fuller record; its low bits are a checksum that breaks ties

    @property
    def precedence(self) -> tuple[int, int, int, str, datetime, str, str]:
        """Lowest wins. `store/loading.py` sorts by the same columns."""
        best = (self.copy_rank, -self.reader, -self.weight)
        return (*best, self.session_id, self.logged_at, self.agent_id or "", self.place)

    @property
    def place(self) -> str:
        """Where it happened. Two copies of one log can differ in that alone."""
        return ""


class Call(Fact, kw_only=True, dict=True):
    tool_use_id: str
    tool: str
    input: str  # JSON
    message_id: str | None = None  # the response that made it
    keeps_result: bool = True  # False for file reads and edits
    plan_digest: str | None = None
    cwd: str | None = None
    branch: str | None = None

    @property
    def place(self) -> str:
        return f"{self.cwd or ''} {self.branch or ''}"

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return _ARGUMENTS.decode(self.input)

    def argument(self, *names: str) -> str:
        """The first of these arguments that is text, else ""."""
        for name in names:
            if isinstance(value := self.arguments.get(name), str) and value:
                return value
        return ""


class Result(Fact, kw_only=True):
    """The immediate result of a call, which may be only a receipt."""

    tool_use_id: str
    text: str | None  # None where the call does not keep its result
    is_error: bool = False
    status: str | None = None  # the client's own word, such as "async_launched"
    task_id: str | None = None  # of the subagent or background task it started
    denial: str | None = None  # the client's word for who refused it; "hook" for a hook
    extras: str | None = None  # an edit's lines, a subagent's tokens, what git did


class Kind(StrEnum):
    """The kinds of message, and what their `name`, `ref`, `status` and `detail` hold."""

    PROMPT = "prompt"  # from a person or program; name: any slash command; ref: parent record
    INSTRUCTION = "instruction"  # to a subagent from its parent
    ASSISTANT = "assistant"  # ref: the response's message id; status: "error" for an API error
    INTERRUPT = "interrupt"
    NOTIFICATION = "notification"  # name: task id; ref: call id; status; detail: summary
    PEER = "peer"  # from a teammate or a hand-back; name: the sender
    PLAN = "plan"  # an approved plan handed to a new session; ref: its digest; name: old session;
    # detail: the project
    PROPOSAL = "proposal"  # a plan put to the person outside any call; ref: its digest
    REVIEW = "review"  # a review that the person asked the client for
    SKILL = "skill"  # a skill's body; name: the skill
    RULES = "rules"  # CLAUDE.md and the like; name: its path
    HOOK = "hook"  # name: event; ref: call or run id; status: a HookStatus; detail: command
    HOOK_FEEDBACK = "hook_feedback"  # what a blocking hook told the agent; name: event
    OUTPUT = "output"  # of the client, such as a forked skill's answer or talk that it imported
    AGENT = "agent"  # a subagent's description; name: a teammate's; ref: its workflow run;
    # detail: its type
    SPAWN = "spawn"  # name: a subagent's id; ref: the call that started it; detail: its skill
    COMPACTION = "compaction"  # status: its trigger
    SUMMARY = "summary"  # what a compaction kept


class HookStatus(StrEnum):
    PASSED = "passed"
    BLOCKED = "blocked"
    CRASHED = "crashed"
    CANCELLED = "cancelled"  # timed out or interrupted
    BACKGROUND = "background"  # ran in the background, so it could not block
    CONTEXT = "context"  # only added text for the agent


class Message(Fact, kw_only=True):
    message_key: str
    kind: Kind
    text: str = ""
    name: str | None = None
    ref: str | None = None
    status: str | None = None
    detail: str | None = None
    extras: str | None = None  # each hook's command, time and exit code; a subagent's tokens


class Response(Fact, kw_only=True):
    """One API response. Each counter is the largest that any of its records shows."""

    message_id: str
    model: str | None = None
    effort: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_5m_tokens: int | None = None  # these two split cache_write_tokens, where logged
    cache_write_1h_tokens: int | None = None
    speed: str | None = None
    complete: bool = False  # without a stop reason, output_tokens is a lower bound
    is_advice: bool = False  # an advisor's, given within another response

    @property
    def tokens(self) -> int:
        cached = self.cache_read_tokens + self.cache_write_tokens
        return self.input_tokens + self.output_tokens + cached


# Of all the records of one response, the largest value of each of these is kept.
MERGED_BY_MAXIMUM = (
    *("model", "effort", "speed", "complete", "input_tokens", "output_tokens"),
    *("cache_read_tokens", "cache_write_tokens", "cache_write_5m_tokens", "cache_write_1h_tokens"),
)


class Setting(Struct):
    """A value that a session had, and when it was seen.

    The names are project, branch, pull_request (its URL), origin (the folder that a worktree was
    made from), checkout (what git said of a folder),
    source, team, teammate, version, entrypoint, originator, route and shape.
    """

    session_id: str
    name: str
    value: str
    first_at: datetime | None
    last_at: datetime | None


class Cursor(Struct):
    """How far a file has been read, and what was wrong with it. A table of the ledger."""

    path: str
    size: int = 0
    modified_ns: int = 0
    bytes_read: int = 0
    checksum: int = 0  # of those bytes, to notice a rewrite
    bad_lines: int = 0
    oversized_lines: int = 0  # too long or too deeply nested
    unknown_types: str = "{}"  # JSON: record type to count
    skipped: str | None = None  # why the file is no log that we read
    error: str | None = None  # why it could not be read to its end; it is tried again
    reader: int = READER_VERSION
    is_read_whole: bool = False  # its rows depend on earlier lines, so reading cannot resume
    source: str | None = None  # the agent that wrote it

    @property
    def lost_lines(self) -> int:
        return self.bad_lines + self.oversized_lines


class Session(Struct, kw_only=True):
    """One session with its subagents: all that later steps see. Lists are by time."""

    session_id: str
    calls: list[Call] = []
    results: dict[str, Result] = {}  # by tool_use_id
    messages: list[Message] = []
    responses: list[Response] = []
    settings: list[Setting] = []
    handovers: list[Message] = []  # its plans, as handed to any session
    matches: list[Match] = []  # the errands that it started, and its own that another started

    def of_kind(self, *kinds: Kind) -> list[Message]:
        return [message for message in self.messages if message.kind in kinds]


def assemble(
    calls: Iterable[Call],
    results: Iterable[Result],
    messages: Iterable[Message],
    responses: Iterable[Response],
    settings: Iterable[Setting],
    matches: Iterable[Match] = (),
) -> list[Session]:
    """Groups facts by session. An answer goes to its call's session, wherever it was logged."""
    sessions: dict[str, Session] = {}
    call_owners: dict[str | None, Session] = {}
    plan_owners: dict[str | None, dict[str, Session]] = {}

    def session(session_id: str) -> Session:
        if session_id not in sessions:
            sessions[session_id] = Session(session_id=session_id)
        return sessions[session_id]

    for setting in sorted(settings, key=lambda s: (s.first_at or datetime.max, s.name, s.value)):
        session(setting.session_id).settings.append(setting)
    for response in sorted(responses, key=lambda r: (r.logged_at, r.message_id)):
        session(response.session_id).responses.append(response)
    for call in sorted(calls, key=lambda c: (c.logged_at, c.tool_use_id)):
        owner = call_owners[call.tool_use_id] = session(call.session_id)
        owner.calls.append(call)
        if call.plan_digest:
            plan_owners.setdefault(call.plan_digest, {})[owner.session_id] = owner
    for result in results:
        if result.tool_use_id in call_owners:
            call_owners[result.tool_use_id].results[result.tool_use_id] = result
    in_order = sorted(messages, key=lambda m: (m.logged_at, m.message_key))
    for plan in (message for message in in_order if message.kind is Kind.PROPOSAL):
        plan_owners.setdefault(plan.ref, {})[plan.session_id] = session(plan.session_id)
    for message in in_order:
        home = session(message.session_id)
        home.messages.append(message)
        if message.kind is Kind.NOTIFICATION and call_owners.get(message.ref, home) is not home:
            call_owners[message.ref].messages.append(message)
        if message.kind is Kind.PLAN:
            named = {message.name: session(message.name)} if message.name else {}
            for owner in (plan_owners.get(message.ref, {}) | named).values():
                owner.handovers.append(message)
    for match in matches:
        session(match.session_id).matches.append(match)
        session(match.caller_id).matches.append(match)
    return [sessions[session_id] for session_id in sorted(sessions)]
