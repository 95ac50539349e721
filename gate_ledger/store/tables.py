"""Every table of facts, judgments and derived rows, by name.

Loading, deriving, export, merge, forget and doctor all work from these lists. Each table has a
`session_id`, which is NULL only in a judgment that may quote any session.
"""

from dataclasses import dataclass, field

from msgspec import Struct

from gate_ledger.records.checks import Arc, Cycle
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.records.facts import Call, Fact, Message, Response, Result, Setting
from gate_ledger.records.judgments import GivenOutcome, Judgment, TrialRun, TrialState
from gate_ledger.records.tables import (
    AgreementRow,
    CandidateRow,
    CheckRow,
    CommitCheckRow,
    CommitRow,
    FindingRow,
    InterventionRow,
    MergeRow,
    PushedPassRow,
    PushRow,
    ReviewerResponseRow,
    RunRow,
    SetAsideRow,
    ShipmentRow,
    SightingRow,
    SignRow,
)


@dataclass(frozen=True)
class Table:
    row: type[Struct]
    key: tuple[str, ...] = ()  # the columns that no two rows share
    has_log_text: bool = False  # which a migration masks again
    stamped_id: str | None = None  # the column whose ids a gateway may repeat
    check_id: str | None = None  # the column by which a judgment can name a check
    forgotten_with: tuple[str, ...] = ()  # SQL for other ids that take the row along when forgotten
    references: dict[str, str] = field(default_factory=dict)  # by column, whose key it holds

    @property
    def key_columns(self) -> str:
        """The key as SQL."""
        return ", ".join(self.key)

    @property
    def text_bytes(self) -> str:
        """SQL for the size of a row's text, which does not read the text."""
        return "(weight >> 32)" if issubclass(self.row, Fact) else "0"


# In the order of loading: a result needs its call to know whether its text is kept.
FACTS = {
    "calls": Table(Call, ("tool_use_id",), has_log_text=True, stamped_id="tool_use_id"),
    "results": Table(Result, ("tool_use_id",), has_log_text=True, stamped_id="tool_use_id"),
    "messages": Table(
        Message,
        ("message_key",),
        has_log_text=True,
        stamped_id="ref",
        # A late answer, or a plan handed on, is logged in another session and points back.
        forgotten_with=(
            "if(kind in ('notification', 'plan', 'spawn', 'hook'), ref, null)",
            "if(kind in ('notification', 'plan'), name, null)",
            # A hand-over that names no session is known by its text and its project.
            "if(kind = 'plan' and name is null, ref || detail, null)",
        ),
    ),
    "responses": Table(Response, ("message_id",), stamped_id="message_id"),
    "settings": Table(Setting, ("session_id", "name", "value")),
}
JUDGMENTS = {
    "judgments": Table(Judgment, ("judgment_id",), check_id="subject", forgotten_with=("subject",)),
    "outcomes": Table(GivenOutcome, ("outcome_id",)),
    "trial_runs": Table(TrialRun, ("session_id",)),
    "trial_states": Table(TrialState, ("state_id",)),
}
DERIVED = {
    "checks": Table(
        CheckRow,
        ("check_id",),
        references={
            "tool_use_id": "calls",
            "cycle_id": "cycles",
            "arc_id": "arcs",
            "previous_check_id": "checks",
        },
    ),
    "findings": Table(FindingRow, ("finding_id",), references={"check_id": "checks"}),
    "cycles": Table(Cycle, ("cycle_id",)),
    "arcs": Table(Arc, ("arc_id",)),
    "runs": Table(RunRow),
    "shipments": Table(ShipmentRow, references={"check_id": "checks"}),
    "pushes": Table(PushRow, ("push_id",)),
    "pushed_passes": Table(
        PushedPassRow, ("check_id",), references={"check_id": "checks", "push_id": "pushes"}
    ),
    "commits": Table(
        CommitRow,
        ("commit_id",),
        references={"tests_check_id": "checks", "lint_check_id": "checks", "push_id": "pushes"},
    ),
    "commit_checks": Table(
        CommitCheckRow, references={"commit_id": "commits", "check_id": "checks"}
    ),
    "merges": Table(MergeRow),
    "reviewer_responses": Table(ReviewerResponseRow, references={"check_id": "checks"}),
    "interventions": Table(InterventionRow, ("intervention_id",)),
    "sightings": Table(SightingRow, ("check_id",), references={"check_id": "checks"}),
    "signs": Table(SignRow),
    "launches": Table(Launch, ("check_id",)),
    "errands": Table(Errand, ("errand_id",)),
    "agreements": Table(AgreementRow),
    "candidates": Table(CandidateRow),
    "set_aside": Table(SetAsideRow),
}
# These show which sessions of different exports belong together. They are of no use without facts.
ERRANDS = ("launches", "errands")
# Every export has these, so that the views can be made again over a folder of exports.
READ_BY_VIEWS = [name for name in DERIVED if name not in (*ERRANDS, "candidates")]
# Each plan that was put to a person, by its session and its digest.
PLANS = """(
    select session_id, plan_digest from {0}_private.calls where plan_digest is not null
    union all select session_id, ref from {0}_private.messages where kind = 'proposal'
)"""
# The tables that cannot be rebuilt.
KEPT = FACTS | JUDGMENTS
