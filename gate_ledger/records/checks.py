"""A check, and what the steps of deriving add to it."""

from datetime import datetime, timedelta

from msgspec import Struct

from gate_ledger.records.comments import Comment
from gate_ledger.records.errands import Match
from gate_ledger.records.vocabulary import (
    DECIDED,
    DOCUMENT_TYPES,
    REVIEWERS,
    AnswerState,
    ArcType,
    Decision,
    ErrorClass,
    Fate,
    FollowUp,
    GateType,
    Judge,
    LabelSource,
    Resolution,
    Severity,
)
from gate_ledger.shell import Shell

# A log has one time for a whole line. Its commands are set this far apart, to keep their order.
COMMAND_APART = timedelta(microseconds=1)
_WEIGHTS = {LabelSource.RULE: 0, LabelSource.MODEL: 1, LabelSource.STATED: 2, LabelSource.HUMAN: 3}


class Gate(Struct, frozen=True):
    """Something that judges work."""

    name: str
    gate_type: GateType
    judge: Judge
    reason: str  # why it is thought to be a gate, as a short phrase for the user
    silent_passes: bool = False  # its passes leave no record, so it has counts but no rate
    sees: str | None = None  # "files" it is given, or the whole "project"; None when unknown


class Answer(Struct, frozen=True):
    """The final answer to a call, by whatever route it came, with all framing removed."""

    state: AnswerState
    text: str = ""
    answered_at: datetime | None = None
    exit_code: int | None = None  # of a whole shell command
    agent_id: str | None = None  # the subagent or teammate that answered
    is_cut: bool = False  # only the start of it was logged
    is_excerpt: bool = False  # it went to a file, of which any lines may not have been read
    duration_ms: float | None = None  # by the client's own clock, of a hook or a subagent
    tokens: int | None = None  # of a subagent's last request, as its asker was told
    model: str | None = None  # a subagent's, as the client or the call names it


class Label(Struct, frozen=True):
    """A decision, with the rule that gave it and the words it rests on."""

    decision: Decision
    source: LabelSource | None = None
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

    finding_id: str = ""  # its check's id, a hyphen and `short_id`
    fault_id: str = ""
    comment_key: str | None = None  # on a pull request: the same in every session that reads it
    is_resolved: bool = False  # its thread on the pull request has been resolved
    fate: Fate | None = None
    fate_source: LabelSource | None = None
    fate_evidence: str | None = None

    @property
    def short_id(self) -> str:
        return self.finding_id.rpartition("-")[2]

    def give_fate(self, fate: Fate, source: LabelSource, evidence: str | None) -> None:
        """Sets its fate, unless a weightier source has."""
        if self.fate_source is None or _WEIGHTS[source] >= _WEIGHTS[self.fate_source]:
            self.fate, self.fate_source, self.fate_evidence = fate, source, evidence

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line) if part)


class Opinion(Struct):
    """What one labeller made of a check, whether or not it prevailed."""

    decision: Decision | None = None
    error_class: ErrorClass | None = None
    is_gate: bool = True
    sampled: bool = False
    as_of: datetime | None = None  # of the last step of the session that a model knew of


class Late(Struct, frozen=True, kw_only=True):
    """What a late check judged, as far as the log shows."""

    key: str | None = None  # the same in every session of a repository that reads this check
    branch: str | None = None
    pull_request: int | None = None
    commit: str | None = None  # its hash, or the start of it
    kinds: tuple[GateType, ...] = ()  # of a CI run: test and lint, if such jobs failed or passed


class Failures(Struct, frozen=True):
    """What failed in a run, as far as its output names it."""

    tests: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # with faults, where no test is named
    count: int | None = None
    is_only_floor: bool = False  # every test passed, and too little of the code was covered

    @property
    def names(self) -> tuple[str, ...]:
        return self.tests or self.files


class Ending(Struct, frozen=True):
    """How a failed run ended."""

    resolution: Resolution | None
    evidence: str
    gone_at: datetime | None = None  # when a run no longer showed the failure
    silenced_at: datetime | None = None  # the same for all the runs that one edit silenced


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
    position: int = 0  # of the command among those of its line
    shell: Shell = Shell.POSIX

    late: Late | None = None  # for a CI run or a pull request's review
    comments: list[Comment] = []  # of a pull request's review
    match: Match | None = None  # the reviewer's own account, where another agent was started

    label: Label = Label(Decision.UNKNOWN)
    findings: list[Finding] = []
    error_class: ErrorClass | None = None
    error_class_source: LabelSource | None = None
    is_unsure: bool = False  # the rules could only guess, or not even that
    opinions: dict[LabelSource, Opinion] = {}

    arc_id: str = ""
    branch: str | None = None  # the git branch when it was asked for
    is_anothers_work: bool = False  # a rejected review of someone else's pull request
    previous: "Check | None" = None  # what it re-checks
    follow_up: FollowUp | None = None
    closed_at: datetime | None = None  # when a rejection was re-checked, edited or dismissed
    reviser: str | None = None  # "same" or "fresh": the agent that revised before the re-check
    cycle_id: str | None = None
    round: int | None = None
    failures: Failures = Failures()
    ending: Ending | None = None

    @property
    def ran_at(self) -> datetime:
        """After the commands that stand before it in its line."""
        return self.checked_at + self.position * COMMAND_APART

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
    def is_run(self) -> bool:
        """Whether it is a run of tests, of a linter or of a type checker."""
        return self.gate.judge is Judge.TOOL and self.gate.gate_type in (
            GateType.TEST,
            GateType.LINT,
        )

    @property
    def is_green(self) -> bool:
        return self.label.decision is Decision.APPROVED or self.failures.is_only_floor

    @property
    def is_git_hook(self) -> bool:
        return self.gate.judge is Judge.HOOK and self.title in ("git commit", "git push")

    @property
    def is_review(self) -> bool:
        return self.gate.judge in REVIEWERS

    @property
    def is_of_a_document(self) -> bool:
        return self.gate.gate_type in DOCUMENT_TYPES

    @property
    def blocking_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]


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
