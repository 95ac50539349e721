"""What joins a pass to a late gate's verdict: the push that carried the very work it passed."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from gate_ledger.classify.runners.signs import lint_job
from gate_ledger.derive.commits.verdicts import Verdicts
from gate_ledger.derive.session import Derived
from gate_ledger.derive.shipping import reviewed_edits
from gate_ledger.gates.ci.readings import TRUNKS
from gate_ledger.records.checks import Check
from gate_ledger.records.tables import PushedPassRow, PushRow, SightingRow
from gate_ledger.records.vocabulary import Checked, Decision, GateType, Judge
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import splitter
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.contents import Content
from gate_ledger.work.edits import UNSEEN, Edit, EditKind
from gate_ledger.work.history import History
from gate_ledger.work.steps import is_within
from gate_ledger.work.timeline import Timeline

# The kinds of fault that a late gate can be seen to find.
_JUDGED_LATE = (GateType.TEST, GateType.LINT, GateType.CODE)
_words = splitter(rb"\w")
_RUN_OF_CHECK = pattern(r"^CI run (\d{3,15})\b", "CI run 901 of main")


def push_rows(
    session_id: str, checks: Sequence[Check], history: History
) -> Iterator[PushRow | PushedPassRow]:
    pushes = history.shipments.pushes
    if not pushes:
        return
    only_pull_request = _only_pull_request(pushes, checks)
    looks = Timeline(filter(_is_look, checks), lambda check: check.ran_at)
    contents, verdicts = history.contents, Verdicts(checks, history)
    taken: set[str] = set()
    for push in pushes:
        push_id = push.action.check_id(push.step.position)
        number = push.pull_request or only_pull_request
        yield PushRow(push_id, session_id, push.action.started_at, push.branch, push.commit, number)
        commits = [c for c in contents if c.commit.at < push.at and c.is_near(push.step.folder)]
        for check in _standing_passes(push, commits, looks, history):
            if check.check_id not in taken and not _was_left_failing(check, commits, verdicts):
                taken.add(check.check_id)
                yield PushedPassRow(check.check_id, session_id, push_id, _files(check, history))


def _only_pull_request(pushes: list[Shipment], checks: Sequence[Check]) -> int | None:
    """A session with one branch and one pull request leaves no doubt that they belong together."""
    read = {check.late.pull_request for check in checks if check.late} - {None}
    branches = {push.branch for push in pushes}
    is_plain = len(read) == len(branches) == 1 and branches.isdisjoint(TRUNKS)
    return read.pop() if is_plain and not any(push.pull_request for push in pushes) else None


def _is_look(check: Check) -> bool:
    # A lint job of CI looks for other faults than a type checker or a formatter does.
    is_other_lint = check.gate.gate_type is GateType.LINT and lint_job(check.title) != "lint"
    return check.gate.gate_type in _JUDGED_LATE and check.is_decided and not is_other_lint


def _standing_passes(
    push: Shipment, commits: list[Content], looks: Timeline[Check], history: History
) -> list[Check]:
    """Each gate's last look at the work as it was pushed, where that was a pass."""
    # These may change what a push carries with no commit, as a rebase does.
    unseen = [edit for edit in history.versions.made(datetime.min, push.at) if edit.kind in UNSEEN]
    pushed = [*unseen, *(edit for commit in commits for edit in commit.edits)]
    changed_at = {
        kind: max((edit.at for edit in pushed if _matters(edit, kind)), default=datetime.min)
        for kind in _JUDGED_LATE
    }
    committed_at = commits[-1].commit.at if commits else datetime.min
    pushed_at = history.shipments.pushes.last_time_before(push.at)
    code = [edit for each in commits if each.commit.at > pushed_at for edit in each.code]
    by_gate: dict[str, Check] = {}
    for check in reversed(looks.after_until(min(changed_at.values()), push.at)):
        is_of_pushed_work = check.ran_at > changed_at[check.gate.gate_type]
        if not is_of_pushed_work or _saw_other_work(check, committed_at, history):
            continue
        # A pass of a few files or tests says little of the whole. A rejection of a few does.
        if check.is_rejection or _saw_all_of(push, code, check, history):
            by_gate.setdefault(check.gate.name, check)
    return [check for check in by_gate.values() if check.label.decision is Decision.APPROVED]


def _matters(edit: Edit, kind: GateType) -> bool:
    """Whether an edit may change what a gate of this kind says. Linters read comments too."""
    if edit.kind is EditKind.PROSE:
        return kind is GateType.LINT and edit.is_of_comments
    return edit.kind is not EditKind.FORMAT


def _saw_other_work(check: Check, committed_at: datetime, history: History) -> bool:
    """Whether it saw edits that came after the last commit, or were taken back before it."""
    later = history.versions.made(committed_at, check.ran_at)
    undone = history.versions.taken_back(check.ran_at, committed_at)
    edits = (edit for edit in (*later, *undone) if edit.kind is not EditKind.POSSIBLE)
    return any(_matters(edit, check.gate.gate_type) for edit in edits)


def _was_left_failing(check: Check, commits: list[Content], verdicts: Verdicts) -> bool:
    """CI reveals nothing where another gate of the same kind had already failed the commit."""
    if not (commits and check.is_run):
        return False
    return verdicts.of(commits[-1], check.gate.gate_type).checked is Checked.FAILED


def _saw_all_of(push: Shipment, code: list[Edit], check: Check, history: History) -> bool:
    reach = history.reach_of(check) if check.gate.judge is Judge.TOOL else None
    if reach and not reach.is_all_of(push.step.folder):
        # In a monorepo, the whole of one package is enough if the push changes no other.
        package = reach.package()
        if not (package and code and all(is_within(edit.path, package) for edit in code)):
            return False
    if check.agent_id == push.action.agent_id:
        return True
    # Subagents that work side by side often have a worktree each.
    is_same_place = not reach or reach.folder == push.step.folder
    return push.action.agent_id is None and is_same_place and check.branch == push.action.branch


def _files(check: Check, history: History) -> list[str]:
    if check.gate.gate_type is not GateType.CODE:
        return []
    return sorted({name for edit in reviewed_edits(check, history) for name in edit.names})


def sighting_rows(derived: Derived, session_id: str) -> Iterator[SightingRow]:
    """When a session first came across each CI run, which cannot be of a push that came later."""
    runs = [
        (check, named[1])
        for check in derived.checks
        if check.gate.gate_type is GateType.CI and (named := _RUN_OF_CHECK.match(check.title))
    ]
    first_seen: dict[str, datetime] = {}
    unseen = {number for _, number in runs}
    for action in derived.actions:
        if unseen and ("gh " in action.command or action.is_external):
            seen = unseen.intersection(_words(f"{action.command}\n{action.answer.text}"))
            first_seen |= dict.fromkeys(seen, action.started_at)
            unseen -= seen
    for check, number in runs:
        if number in first_seen:
            yield SightingRow(check.check_id, session_id, first_seen[number])
