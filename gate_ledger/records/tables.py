"""The derived tables, each a class with a field for each column.

They hold nothing that facts and judgments do not, so changing one needs no migration:
they are dropped and built again whenever the code or the gate definitions change.

A field's type also says what an export without text has in its place. Numbers, flags, times, enums
and ids (`*_id`) are kept, and other text is NULL, unless the type is wrapped in one of these marks.
"""

from datetime import datetime
from enum import Enum, auto
from typing import Annotated, TypeVar

from msgspec import Struct

T = TypeVar("T")


class Mark(Enum):
    NAME = auto()
    GATE = auto()
    MODEL = auto()
    RULE = auto()
    KEY = auto()
    COMMIT = auto()
    FILE = auto()
    PRIVATE = auto()
    LONG = auto()


Name = Annotated[T, Mark.NAME]  # kept if it has the shape of a name, such as a word of ours
GateName = Annotated[T, Mark.GATE]  # kept, since it was vetted when it was given
ModelName = Annotated[T, Mark.MODEL]  # kept if it has that shape, or else a stand-in
RuleName = Annotated[T, Mark.RULE]  # kept only if it is "bypassed", which the figures count
JoinKey = Annotated[T, Mark.KEY]  # a stand-in by which views still join, and NULL in public views
CommitHash = Annotated[T, Mark.COMMIT]  # the same, of its first seven characters
FileName = Annotated[T, Mark.FILE]  # the same, of the last part of its path
Private = Annotated[T, Mark.PRIVATE]  # NULL, although it is no text
LongText = Annotated[T, Mark.LONG]  # NULL, and compressed in the ledger


class CheckRow(Struct, kw_only=True):
    check_id: str
    tool_use_id: str | None
    session_id: str
    agent_id: str | None
    gate: GateName[str]
    gate_type: Name[str]
    judge: Name[str]
    gate_reason: str
    silent_passes: bool
    sees: Name[str | None]
    checked_at: datetime
    answered_at: datetime | None
    title: LongText[str]
    request: LongText[str]
    feedback: LongText[str | None]
    decision: Name[str]
    conditional: bool
    decision_source: Name[str | None]
    rule: RuleName[str | None]
    evidence: LongText[str | None]
    is_unsure: bool
    error_class: Name[str | None]
    error_class_source: Name[str | None]
    arc_id: str
    cycle_id: str | None
    round: int | None
    previous_check_id: str | None
    follow_up: Name[str | None]
    resolution: Name[str | None]
    resolution_evidence: LongText[str | None]
    silenced_at: datetime | None  # the same for all the runs that one edit silenced
    failures: Private[list[str]]  # the tests that failed, or else the files with faults
    failure_count: int | None
    reviser: Name[str | None]
    finding_came_back: bool | None
    later_gate: GateName[str | None]  # another gate that looked at what this one passed
    escaped: bool | None  # and whether that one rejected it
    minutes: float | None
    tokens: int | None
    model: ModelName[str | None]
    reviewer_model: ModelName[str | None]
    reported_tokens: int | None  # what the asker was told, where the reviewer's own log is missing
    reported_model: ModelName[str | None]  # the model that those tokens are priced at
    branch: JoinKey[str | None]
    late_key: JoinKey[str | None]  # these four are those of `Late`
    pull_request: JoinKey[int | None]
    commit_hash: CommitHash[str | None]
    late_kinds: Name[list[str]]


class ReviewerResponseRow(Struct):
    """A response that a reviewing subagent received during a check."""

    check_id: str
    session_id: str
    message_id: str


class ShipmentRow(Struct):
    """A commit, push or merge of the same work, made while a review's rejection was open."""

    check_id: str
    session_id: str
    tool_use_id: str
    shipped_at: datetime
    action: Name[str]
    command: str


class CommitRow(Struct, kw_only=True):
    commit_id: str
    session_id: str
    tool_use_id: str | None
    committed_at: datetime
    sha: CommitHash[str | None]
    subject: str | None
    branch: JoinKey[str | None]
    tests: Name[str | None]
    tests_check_id: str | None
    lint: Name[str | None]
    lint_check_id: str | None
    skipped_hooks: bool
    files: Private[list[str]]  # of code that the session changed, from the top of the checkout
    is_replaced: bool  # by an amendment
    push_id: str | None  # the session's own push that carried it


class CommitCheckRow(Struct):
    """A review that judged a commit's work, or a run whose failure was silenced on the way."""

    commit_id: str
    session_id: str
    check_id: str


class MergeRow(Struct):
    """Of a pull request, which is known by its number or else by its branch."""

    session_id: str
    merged_at: datetime
    pull_request: JoinKey[int | None]
    branch: JoinKey[str | None]


class PushRow(Struct):
    push_id: str  # the id of its action
    session_id: str
    pushed_at: datetime
    branch: JoinKey[str | None]
    commit_hash: CommitHash[str | None]
    pull_request: JoinKey[int | None]


class PushedPassRow(Struct):
    """A pass whose work was pushed unchanged."""

    check_id: str
    session_id: str
    push_id: str
    files: FileName[list[str]]  # of a code review: the names of the files whose changes it judged


class SightingRow(Struct):
    """When a session first came across a CI run, perhaps long before its result."""

    check_id: str
    session_id: str
    seen_at: datetime


class FindingRow(Struct, kw_only=True):
    finding_id: str
    check_id: str
    session_id: str
    position: int
    gist: str | None
    title: LongText[str]
    severity: Name[str | None]
    blocking: bool
    detail: LongText[str]
    file: FileName[str | None]
    line: Private[int | None]
    error_class: Name[str | None]
    fault_id: str
    comment_key: JoinKey[str | None]
    fate: Name[str | None]
    fate_source: Name[str | None]
    fate_evidence: str | None


class InterventionRow(Struct):
    intervention_id: str
    session_id: str
    arc_id: str
    intervened_at: datetime
    kind: Name[str]
    words: str | None


class AgreementRow(Struct):
    """A label by rule or model, against a person's label of the same thing."""

    session_id: str
    drawn: Name[str]  # "random" or "chosen"
    labeller: Name[str]
    label: Name[str]
    agrees: bool


class CandidateRow(Struct, kw_only=True):
    """A call that may be a check of a gate that no definition covers."""

    tool_use_id: str
    session_id: str
    name: str
    reason: str
    sample: LongText[str]
    definition: LongText[str]


class RunRow(Struct, kw_only=True):
    """A session that has a response. The `runs` view adds its times, task and given outcome."""

    session_id: str
    steps: int
    tool_calls: int
    retries: int
    branches: int
    rollbacks: int
    tokens: int
    model: Name[str | None]
    version: Name[str | None]
    effort: Name[str | None]
    route: Name[str | None]
    shape: Name[str | None]
    actions: list[str]  # the main agent's tools, in order
    stumbles: Private[list[bool]]  # for each: it gave an error, or its check rejected
    prompt_start: str | None
    prompt_digest: str | None
    last_test: Name[str | None]
    inferred_outcome: Name[str | None]


class SignRow(Struct, kw_only=True):
    """Where the problem of a remedy occurred, or could have. See `remedies.signs.Sign`."""

    session_id: str
    kind: Name[str]
    subject: str
    key: str | None
    among: str | None
    first_at: datetime
    last_at: datetime
    times: int
    minutes: float | None
    cost_usd: float | None
    check_id: str | None
    tool_use_id: str | None
    details: str | None  # as JSON


class SetAsideRow(Struct):
    """A session that could not be derived. It has no other derived rows."""

    session_id: str
    cause: str
