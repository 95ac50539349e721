"""What one look at CI showed."""

from datetime import datetime, timedelta
from enum import Enum, auto

from msgspec import Struct

from gate_ledger.text.patterns import pattern


class State(Enum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()
    OPEN = auto()  # waiting, running or not shown
    STOPPED = auto()  # cancelled or never started, which GitHub often shows as a failure


_WORDS = {
    State.PASSED: "pass success ✓ ✅ [ok]",
    State.FAILED: "fail failure error timed_out x ❌ [fail]",
    State.SKIPPED: "skipping skipped neutral -",
    State.OPEN: "pending in_progress queued waiting requested expected action_required stale"
    " * ⏳ [pending]",
    State.STOPPED: "cancel cancelled startup_failure",
}
STATES = {word: state for state, words in _WORDS.items() for word in words.split()}

_RUN_LINK = pattern(r"/actions/runs/(\d{1,15})", "/shop/actions/runs/901/job/1")
_CODE_EVENTS = ("", "push", "pull_request", "merge_group", "workflow_dispatch")
NAMES_CI = pattern(
    r"(?i)(?<![a-z])(?:ci|\w{0,6}test(?:s|ing)?|e2e|build\w{0,4}|lint|continuous.integration"
    r"|circleci|jenkins|travis|appveyor|teamcity|pipelines?)(?![a-z])",
    "ci/circleci: unit",
)
_CHORE = pattern(
    r"(?i)\b(?:(?:easy)?cla|dco|licen[sc]e|sign.?off|(?:auto.?)?label\w{0,3}|title|semantic.p\w+"
    r"|commitlint|conventional|changelog|triage|(?:auto.?)?assign\w{0,4}|welcome|greetings?|stale"
    r"|wip|auto.?merge|vercel|netlify|readthedocs|gitguardian|snyk|socket security)\b",
    "license/cla",
)
TRUNKS = ("main", "master")  # which pull requests go to, and seldom come from
_AT_ONCE = timedelta(minutes=1)
# Ids are counted across all of GitHub, so a few seconds' worth is this share of an id.
_NEAR = 1e-6


class Job(Struct, kw_only=True):
    """A job, or with `is_whole` a workflow's run."""

    name: str
    state: State
    line: str  # the words that show its state
    run_id: int | None = None
    is_whole: bool = False
    steps: list[str] = []  # those that failed or, if it passed, those that passed

    @property
    def is_chore(self) -> bool:
        """Whether it can pass with no build, test or linter having passed."""
        is_of_tests = "test" in self.name.lower()
        return bool(_CHORE.search(self.name)) and not is_of_tests


class Reading(Struct, kw_only=True):
    jobs: list[Job] = []
    pull_request: int | None = None
    branch: str | None = None
    commit: str | None = None
    created_at: datetime | None = None
    is_partial: bool = False
    is_of_all: bool = False  # it covers every workflow of the push
    is_log: bool = False
    is_history: bool = False  # an older row of a list, which only says whose run an id is

    @property
    def run_ids(self) -> set[int]:
        return {job.run_id for job in self.jobs if job.run_id}

    @property
    def is_anonymous(self) -> bool:
        return not (self.run_ids or self.pull_request or self.branch or self.commit)

    def take_subject(self, other: "Reading") -> None:
        """Fills in what it does not say of the work that was judged."""
        self.pull_request = self.pull_request or other.pull_request
        self.branch = self.branch or other.branch

    def in_state(self, *states: State) -> list[Job]:
        return [job for job in self.jobs if job.state in states]

    def stop_failures(self) -> None:
        """For jobs that never started. One that shows a failed step did start."""
        failed = self.in_state(State.FAILED)
        has_begun = any(job.steps for job in failed)
        for job in failed:
            if not (job.steps or (job.is_whole and has_begun)):
                job.state = State.STOPPED

    @property
    def is_green(self) -> bool:
        passed = [job for job in self.in_state(State.PASSED) if not job.is_chore]
        if not passed or self.in_state(State.FAILED, State.OPEN, State.STOPPED):
            return False
        return not self.is_partial or any(job.is_whole for job in passed)

    def is_of_other_work(self, other: "Reading") -> bool:
        pairs = ((self.pull_request, other.pull_request), (self.branch, other.branch))
        if any(own and others and own != others for own, others in pairs):
            return True
        is_trunk = self.branch in TRUNKS or other.branch in TRUNKS
        is_proposed = bool(self.pull_request or other.pull_request)
        return is_trunk and is_proposed and not self.is_of_same_work(other)

    def is_of_same_work(self, other: "Reading") -> bool:
        pairs = ((self.pull_request, other.pull_request), (self.branch, other.branch))
        return any(own and own == others for own, others in pairs)

    def started_with(self, other: "Reading") -> bool:
        """Whether one push is seen to have started both."""
        if self.is_of_other_work(other):
            return False
        if self.commit and other.commit:
            return self.commit[:7] == other.commit[:7]
        if self.created_at and other.created_at:
            return abs(self.created_at - other.created_at) < _AT_ONCE
        own, others = min(self.run_ids, default=0), min(other.run_ids, default=0)
        return abs(own - others) < own * _NEAR


def linked_run(link: str) -> int | None:
    found = _RUN_LINK.search(link)
    return int(found[1]) if found else None


def moment(text: str) -> datetime | None:
    """The time that GitHub gives, which is in UTC."""
    try:
        return datetime.fromisoformat(text[:19]).replace(tzinfo=None)
    except ValueError:
        return None


def is_about_code(event: str, run: Job) -> bool:
    """Comments and timers start runs too, which judge no change."""
    if event == "pull_request_target":  # it runs the tests of forks, but more often a chore
        return not run.is_chore and (run.state is State.FAILED or bool(NAMES_CI.search(run.name)))
    return event in _CODE_EVENTS


def newest_push(rows: list[Reading]) -> list[Reading]:
    """A list's runs of its newest push as one reading, after the other rows as history."""
    rows = [row for row in rows if not row.in_state(State.SKIPPED)]
    if not rows:
        return []
    newest, *others = rows
    latest = {row.jobs[0].name: row for row in reversed(rows)}
    for row in others:
        is_replaced = _is_replaced(row, latest[row.jobs[0].name])
        row.is_history = is_replaced or not row.started_with(newest)
    newest.jobs += [job for row in others if not row.is_history for job in row.jobs]
    return [*(row for row in others if row.is_history), newest]


def _is_replaced(row: Reading, latest: Reading) -> bool:
    """One push may start a workflow twice at once, for two events, and then both runs count."""
    if row is latest or not row.jobs[0].name:
        return False
    if row.in_state(State.STOPPED):
        return True
    return bool(
        row.created_at and latest.created_at and latest.created_at - row.created_at >= _AT_ONCE
    )
