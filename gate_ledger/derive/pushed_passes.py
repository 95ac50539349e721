"""For each pass, the push that carried the very work that it passed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import PurePosixPath

from gate_ledger.derive.changes import Edits
from gate_ledger.derive.pushes import Push, find_pushes, git_commands
from gate_ledger.derive.session import Derived
from gate_ledger.derive.shipping import reviewed_edits
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Session
from gate_ledger.records.tables import PushedPassRow, PushRow
from gate_ledger.records.vocabulary import Decision, GateType, Judge
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names

# The kinds of fault that a late gate can be seen to find.
_JUDGED_LATE = (GateType.TEST, GateType.LINT, GateType.CODE)
_SELECTS = pattern(
    r" (?:-k|-t|-p|-run|-bench|-only-testing|--(?:filter|grep|tests?|only|package|testNamePattern"
    r"|testPathPatterns?|lf|last-failed))[ =:]|::|^go test (?:-\S+ )*\.$|^cargo test \w",
    "pytest -k refunds",
)
# A lint job of CI looks for other faults than these do.
_CHECKS_TYPES_OR_FORMAT = pattern(r"tsc|tsgo|type|mypy|pyright|fmt|format|prettier", "vue-tsc")
_WHOLE_FOLDER = pattern(r"\./(?:\.\.\.)?|(?:\./)?(?:tests?|spec|src|lib)/?", "./...")
_NOT_THE_WORK = pattern(r"^(?:/private)?/tmp/[^/]+$|/\.claude/(?:plans|projects)/", "/tmp/body.md")
_BRINGS_OTHER_WORK = {"merge", "rebase", "pull", "checkout", "switch"}
_NEW_BRANCH = {"-b", "-B", "-c", "-C"}


def push_rows(session: Session, derived: Derived) -> Iterator[PushRow | PushedPassRow]:
    session_id = session.session_id
    pushes = find_pushes(session, derived.actions, derived.checks)
    if not pushes:
        return
    history = _History(derived.actions, derived.edits)
    looks = sorted(filter(_is_full_look, derived.checks), key=lambda check: check.checked_at)
    actions = {action.action_id: action for action in derived.actions}
    taken: set[str] = set()
    for push in pushes:
        push_id, at = push.action.action_id, push.action.started_at
        yield PushRow(push_id, session_id, at, push.branch, push.commit, push.pull_request)
        for check in _standing_passes(push, looks, history):
            asked = actions.get(check.tool_use_id or "")
            if check.check_id not in taken and asked and _leads_to(check, asked, push.action):
                taken.add(check.check_id)
                files = _reviewed_files(check, derived.edits)
                yield PushedPassRow(check.check_id, session_id, push_id, files)


class _History:
    """When a session's work changed, and when it was committed."""

    def __init__(self, actions: Sequence[Action], edits: Edits) -> None:
        every_edit = edits.between(datetime.min, datetime.max)
        self._edits = [edit.at for edit in every_edit if not _NOT_THE_WORK.search(edit.target)]
        self._commits: list[datetime] = []
        self._moves: list[datetime] = []
        for action in actions:
            for verb, *rest in git_commands(action):
                if verb == "commit" and not action.has_failed:
                    self._commits.append(action.started_at)
                elif verb in _BRINGS_OTHER_WORK and _NEW_BRANCH.isdisjoint(rest):
                    self._moves.append(action.started_at)

    def unchanged_since(self, moment: datetime) -> datetime:
        return max(_latest(self._edits, moment), _latest(self._moves, moment))

    def is_committed(self, moment: datetime) -> bool:
        return _latest(self._commits, moment) >= _latest(self._edits, moment)


def _latest(times: list[datetime], moment: datetime) -> datetime:
    position = bisect_right(times, moment)
    return times[position - 1] if position else datetime.min


def _standing_passes(push: Push, looks: list[Check], history: _History) -> list[Check]:
    """Each gate's last look at the work as it was pushed, where that was a pass."""
    at = push.action.started_at
    if not history.is_committed(at):
        return []
    first = bisect_left(looks, history.unchanged_since(at), key=lambda check: check.checked_at)
    last = bisect_right(looks, at, key=lambda check: check.checked_at)
    by_gate = {check.gate.name: check for check in looks[first:last]}
    return [check for check in by_gate.values() if check.label.decision is Decision.APPROVED]


def _is_full_look(check: Check) -> bool:
    """A pass of a few files or tests says little of the whole. A rejection of a few does."""
    if check.gate.gate_type not in _JUDGED_LATE or not check.is_decided:
        return False
    if check.gate.gate_type is GateType.LINT and _CHECKS_TYPES_OR_FORMAT.search(check.title):
        return False
    return check.is_rejection or check.gate.judge is not Judge.TOOL or not _is_narrow(check.title)


def _is_narrow(command: str) -> bool:
    operands = (word for word in command.split()[1:] if not word.startswith("-"))
    paths = (word for word in operands if "/" in word or file_names(word))
    return bool(_SELECTS.search(command)) or not all(map(_WHOLE_FOLDER.fullmatch, paths))


def _leads_to(check: Check, asked: Action, push: Action) -> bool:
    """Whether the check came before the push, and in the same place."""
    if check.gate.judge is Judge.TOOL and _ran_in_subfolder(check, asked, push):
        return False
    if asked is push:
        before = split_commands(push.command, push.shell)[: check.position]
        return not any(command.argv[0] == "git" and "push" in command.argv for command in before)
    if asked.agent_id == push.agent_id:
        return True
    # Subagents that work side by side often have a worktree each.
    return push.agent_id is None and (asked.cwd, asked.branch) == (push.cwd, push.branch)


def _ran_in_subfolder(check: Check, asked: Action, push: Action) -> bool:
    """Such a run is often of one package among many."""
    folder = PurePosixPath((asked.cwd or "").replace("\\", "/"))
    for argv, *_ in split_commands(asked.command, asked.shell)[: check.position]:
        if argv[0] == "cd" and argv[1:]:
            folder /= argv[1].replace("\\", "/")
    return PurePosixPath((push.cwd or "").replace("\\", "/")) in folder.parents


def _reviewed_files(check: Check, edits: Edits) -> list[str]:
    if check.gate.gate_type is not GateType.CODE:
        return []
    return sorted({name for edit in reviewed_edits(check, edits) for name in edit.names})
