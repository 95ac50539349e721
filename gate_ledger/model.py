"""The words of the product, as enums and small records."""

import hashlib
from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct

from gate_ledger.errors import LedgerError as LedgerError


class GateType(StrEnum):
    PLAN = "plan"
    DESIGN = "design"
    CODE = "code"
    CLEANUP = "cleanup"
    SECURITY = "security"
    TEST = "test"
    LINT = "lint"
    OTHER = "other"


class Judge(StrEnum):
    MODEL = "model"
    HUMAN = "human"
    TOOL = "tool"
    HOOK = "hook"


class Decision(StrEnum):
    APPROVED = "APPROVED"
    NEEDS_REVISION = "NEEDS_REVISION"
    ESCALATE = "ESCALATE"
    API_ERROR = "API_ERROR"
    NO_VERDICT = "NO_VERDICT"
    UNKNOWN = "UNKNOWN"


# Only these enter rates. Best first.
DECIDED = (Decision.APPROVED, Decision.ESCALATE, Decision.NEEDS_REVISION)
REVIEWERS = (Judge.MODEL, Judge.HUMAN)


class Source(StrEnum):
    STATED = "stated"
    RULE = "rule"
    MODEL = "model"
    HUMAN = "human"


class Severity(StrEnum):
    """Worst first. Reviewers' own scales (P0, major, nit) are mapped onto this one."""

    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class ErrorClass(StrEnum):
    OMISSION = "OMISSION"
    SYSTEMATIC = "SYSTEMATIC"
    INCOHERENT = "INCOHERENT"


class FollowUp(StrEnum):
    RECOVERED = "recovered"
    REJECTED_AGAIN = "rejected_again"
    ESCALATED = "escalated"
    EDITED = "edited"
    DISMISSED = "dismissed"
    UNANSWERED = "unanswered"
    PENDING = "pending"  # depends on the whole ledger, so only its views give it
    EXPECTED = "expected"


class ArcType(StrEnum):
    INTERACTIVE = "interactive"
    QUICK = "quick"
    BUILD = "build"
    FEATURE = "feature"
    RELEASE = "release"


class Gate(Struct, frozen=True):
    """Something that judges work."""

    name: str
    gate_type: GateType
    judge: Judge
    reason: str  # why it is thought to be a gate, as a short phrase for the user
    silent_passes: bool = False  # its passes leave no record, so it has counts but no rate
    sees: str | None = None  # "files" it is given, or the whole "project"; None when unknown


class AnswerState(StrEnum):
    ANSWERED = "answered"  # it ran to its end; a command may still have exited non-zero
    FAILED = "failed"  # the tool itself reported an error, timed out or was lost
    DENIED = "denied"  # the person said no; the text is their feedback, if any
    BLOCKED = "blocked"  # a hook stopped it; the text is the hook's reason
    CANCELLED = "cancelled"  # interrupted, killed, invalid or refused by a permission rule
    PENDING = "pending"  # no final answer in the logs


class Answer(Struct, frozen=True):
    """The final answer to a call, by whatever route it came, with all framing removed."""

    state: AnswerState
    text: str = ""
    answered_at: datetime | None = None
    exit_code: int | None = None  # of a whole shell command
    agent_id: str | None = None  # the subagent or teammate that answered


class Label(Struct, frozen=True):
    """A decision, with the rule that gave it and the words it rests on."""

    decision: Decision
    source: Source | None = None
    rule: str | None = None
    evidence: str | None = None
    conditional: bool = False
    guessed: bool = False  # read from loose prose, so worth a model's second opinion


class Finding(Struct):
    """One fault named in a check's feedback."""

    title: str
    severity: Severity | None
    blocking: bool
    detail: str = ""
    file: str | None = None
    line: int | None = None
    error_class: ErrorClass | None = None

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line) if part)


class Opinion(Struct):
    """What one labeller made of a check, whether or not it prevailed."""

    decision: Decision | None = None
    error_class: ErrorClass | None = None
    is_gate: bool = True
    sampled: bool = False


class Check(Struct, kw_only=True):
    """One use of a gate. Finding it sets the first fields, and each later step adds its own."""

    check_id: str
    tool_use_id: str | None
    agent_id: str | None  # who asked; None for the main agent
    gate: Gate
    checked_at: datetime
    title: str  # one line: a description, a plan's heading or the judging command
    request: str  # the whole prompt, plan or command line
    answer: Answer
    thread: str | None = None  # shared by checks in one conversation with one reviewer
    # For a shell command: whether the exit code of the whole line is this command's own
    # when the line passes (no pipe or `||` hides a failure), and how many checks share the output.
    exit_is_own: bool = False
    sharing: int = 1

    label: Label = Label(Decision.UNKNOWN)
    findings: list[Finding] = []
    error_class: ErrorClass | None = None
    error_class_source: Source | None = None
    is_unsure: bool = False  # the rules could only guess, or not even that
    opinions: dict[Source, Opinion] = {}

    arc_id: str = ""
    previous: "Check | None" = None  # what it re-checks
    follow_up: FollowUp | None = None
    closed_at: datetime | None = None  # when a rejection was re-checked, edited or dismissed
    reviser: str | None = None  # "same" or "fresh": the agent that revised before the re-check
    cycle_id: str | None = None
    round: int | None = None

    @property
    def ended_at(self) -> datetime:
        return self.answer.answered_at or self.checked_at

    @property
    def is_decided(self) -> bool:
        return self.label.decision in DECIDED

    @property
    def counts(self) -> bool:
        """Whether it enters rounds. A test that was meant to fail does not."""
        return self.is_decided and self.follow_up is not FollowUp.EXPECTED

    def is_open_at(self, moment: datetime) -> bool:
        return self.is_rejection and self.ended_at <= moment < (self.closed_at or datetime.max)

    @property
    def is_rejection(self) -> bool:
        return self.label.decision is Decision.NEEDS_REVISION

    @property
    def is_review(self) -> bool:
        return self.gate.judge in REVIEWERS


class Cycle(Struct):
    cycle_id: str
    session_id: str
    gate_type: GateType
    rounds: int
    first_decision: Decision
    outcome: str  # "approved", "escalated" or "dropped"


class Arc(Struct):
    arc_id: str
    session_id: str
    arc_type: ArcType
    agents: int
    active_minutes: float
    started_at: datetime


class Topic(StrEnum):
    """What a judgment is about. Each that a model is asked has a prompt of this name."""

    GATE = "gate"
    DECISION = "decision"
    ERRORS = "errors"
    CHECKLIST = "checklist"
    CORRECTION = "correction"  # by a person, of a check that they chose
    SAMPLE = "sample"  # by a person, of a check drawn at random and shown without its label


class Judgment(Struct, kw_only=True):
    """A label by a model or a person. These cost money or time, so they are only ever added."""

    judgment_id: str
    subject: str  # a check's id, the name of a possible gate, or "checklist"
    session_id: str | None
    topic: Topic
    author: str  # a model's name, or "person"
    prompt_version: str | None = None
    text_hash: str  # of the text that it saw
    vote: int = 0
    answer: str  # JSON
    made_at: datetime


class RunOutcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"  # the run broke, which says nothing of the work


class GivenOutcome(Struct, kw_only=True):
    """How a run ended, by other evidence than its log. A session's latest one holds."""

    outcome_id: str = ""  # set when it is stored
    session_id: str
    task: str | None
    outcome: RunOutcome | None
    source: Source
    arm: str | None = None
    trial: str | None = None
    attributes: str = "{}"  # JSON: the further columns, as text
    made_at: datetime


class TrialRun(Struct, kw_only=True):
    """One finished run of a trial. Its outcome is a GivenOutcome."""

    session_id: str
    slot: str  # which of the trial's runs it is, so that a resumed trial does not repeat it
    trial: str
    task: str  # for a fork: "task@parent:step"
    arm: str
    is_control: bool
    repeat: int
    base_commit: str
    parent_id: str | None = None  # the run that it is a fork of
    fork_step: int | None = None
    recipe_digest: str
    cost: float | None = None  # in US dollars, with all continuations that were not chosen
    error: str | None = None
    made_at: datetime


class TrialState(Struct, frozen=True):
    """A run's files at one step, by hash. "" means no change from the base commit."""

    state_id: str
    session_id: str
    step: int  # 0 is the start, N follows the Nth tool call, and the last is the end
    tool_use_id: str | None  # None at the start and the end
    source: str  # the tracked diff
    untracked: str


def digest(*parts: str) -> str:
    """A short id that depends on the parts alone, and is the same on every machine."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
