"""Which commands committed, pushed or merged, and whether they took rejected work along."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from gate_ledger.derive.changes import Edit, Edits
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Fate
from gate_ledger.shell import split_commands, without_options
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names

_PULL_REQUEST = pattern(
    r"\b(?:PR|MR|pull request|gh pr \w{1,10})[ #!]{1,2}(\d{1,6})\b|/pull/(\d{1,6})\b",
    "Review PR #7",
    re.I,
)
_NAMES_A_CHANGE = pattern(
    r"\b(?:diff|changes?|changed|implementation|implemented|branch|commits?|patch)\b",
    "Review the diff",
    re.I,
)
_OPENING = 2000  # characters in which a request names what is to be reviewed
_EVERYTHING = {".", "-A", "--all", "-u", "--update"}
_SHIPMENTS_READ = 50


class Stage(IntEnum):
    """How far work has gone."""

    EDIT = 0
    COMMIT = 1
    PUSH = 2
    MERGE = 3


_COMMANDS = {
    ("git", "commit"): Stage.COMMIT,
    ("git", "push"): Stage.PUSH,
    ("gh", "pr", "merge"): Stage.MERGE,
}


class Shipment(NamedTuple):
    """A command line that shipped something."""

    action: Action
    stage: Stage  # the furthest that it went
    command: str  # the command of the line that went that far
    staged: list[str]  # the paths that it picked for a commit; none if it took whatever was there


def shipments(actions: Iterable[Action]) -> list[Shipment]:
    ran = (a for a in actions if a.command and a.returned_at and not a.has_failed)
    return [shipment for action in ran if (shipment := _shipment(action))]


def _shipment(action: Action) -> Shipment | None:
    if not any(words[-1] in action.command for words in _COMMANDS):
        return None
    commands = [
        c.argv for c in split_commands(action.command, action.shell) if "--dry-run" not in c.argv
    ]
    done = [
        (stage, " ".join(argv))
        for argv in commands
        for start, stage in _COMMANDS.items()
        if tuple(argv[: len(start)]) == start
    ]
    if not done:
        return None
    added = [word for argv in commands if argv[:2] == ["git", "add"] for word in argv[2:]]
    paths = [word for word in added if not word.startswith("-")]
    return Shipment(action, *max(done), paths if _EVERYTHING.isdisjoint(added) else [])


def reviewed_edits(check: Check, edits: Edits) -> list[Edit]:
    """The session's own edits that a review judged. Often the work was done elsewhere."""
    before = edits.between(datetime.min, check.checked_at)
    request = check.request[:_OPENING]
    named = file_names(f"{request}\n{check.answer.text}")
    if judged := [edit for edit in before if not named.isdisjoint(edit.names)]:
        return judged
    is_of_a_change = not check.is_of_a_document and _NAMES_A_CHANGE.search(request)
    return before if is_of_a_change and not _pull_request(check) else []


def is_anothers_work(check: Check, edits: Edits, shipped: Sequence[Shipment]) -> bool:
    """Whether a review is of a pull request that the session had no part in."""
    has_pushed = any(
        s.stage is Stage.PUSH and s.action.started_at < check.checked_at for s in shipped
    )
    return bool(_pull_request(check)) and not (has_pushed or reviewed_edits(check, edits))


def shipped_while_open(check: Check, edits: Edits, shipped: Sequence[Shipment]) -> Shipment | None:
    """The first command that took a rejected review's work further while it was open."""
    start = bisect_left(shipped, check.ended_at, key=lambda s: s.action.started_at)
    later = shipped[start : start + _SHIPMENTS_READ]
    if not (later := [s for s in later if check.is_open_at(s.action.started_at)]):
        return None
    if check.late:
        return _merged_over(check, later)
    if check.is_anothers_work:
        return next((s for s in later if _merged_number(s) == _pull_request(check)), None)
    work = reviewed_edits(check, edits)
    since = work[-1].at if work else datetime.min
    earlier = (s.stage for s in shipped[:start] if s.action.started_at > since)
    reached = max(earlier, default=Stage.EDIT)
    further = (s for s in later if s.stage > reached)
    return next((s for s in further if _takes_along(s, check, work, reached, edits)), None)


def _merged_over(check: Check, later: Sequence[Shipment]) -> Shipment | None:
    """The merge of a pull request over a blocking comment. Pushing is how one is answered."""
    is_owed = any(f.blocking and f.fate in (None, Fate.IGNORED) for f in check.findings)
    number = _pull_request(check)
    merges = (shipment for shipment in later if _merged_number(shipment) == number)
    return next(merges, None) if is_owed and number else None


def _takes_along(
    shipment: Shipment, check: Check, work: list[Edit], reached: Stage, edits: Edits
) -> bool:
    if shipment.stage is Stage.MERGE:
        numbers = {_merged_number(shipment), _pull_request(check)} - {None}
        return len(numbers) < 2 and bool(work or _pull_request(check))
    if check.branch and shipment.action.branch not in (None, check.branch):
        return False
    if work:
        return reached > Stage.EDIT or _picks(shipment, [edit.target for edit in work])
    # The work was there before the session. If anything else has changed, that may be the commit.
    has_other_work = edits.first(datetime.min, shipment.action.started_at)
    faulted = [finding.file for finding in check.findings if finding.file]
    return not (has_other_work or check.is_of_a_document) and _picks(shipment, faulted)


def _picks(shipment: Shipment, files: list[str]) -> bool:
    """Whether its commit takes any of these files."""
    staged = [path.replace("\\", "/").removeprefix("./").strip("/") for path in shipment.staged]
    return not staged or any(f"/{path}/" in f"/{file}/" for path in staged for file in files)


def _pull_request(check: Check) -> str | None:
    """The number of the pull request that a review is asked about."""
    named = _PULL_REQUEST.search(f"{check.title}\n{check.request[:400]}")
    return (named[1] or named[2]) if named else None


def _merged_number(shipment: Shipment) -> str | None:
    if shipment.stage is not Stage.MERGE:
        return None
    operands = without_options(shipment.command.split()[3:])
    number = operands[0].rpartition("/")[2].lstrip("#") if operands else ""
    return number if number.isdecimal() else None
