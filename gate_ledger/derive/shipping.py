"""Whether a commit, a push or a merge took rejected work along."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime

from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Fate
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names
from gate_ledger.work.attempts import Shipment, Stage
from gate_ledger.work.edits import Edit
from gate_ledger.work.history import History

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
_SHIPMENTS_READ = 50


def reviewed_edits(check: Check, history: History) -> list[Edit]:
    """The session's own edits that a review judged. Often the work was done elsewhere."""
    before = history.between(datetime.min, check.checked_at)
    request = check.request[:_OPENING]
    named = file_names(f"{request}\n{check.answer.text}")
    if judged := [edit for edit in before if not named.isdisjoint(edit.names)]:
        return judged
    is_of_a_change = not check.is_of_a_document and _NAMES_A_CHANGE.search(request)
    return before if is_of_a_change and not _pull_request(check) else []


def is_anothers_work(check: Check, history: History) -> bool:
    """Whether a review is of a pull request that the session had no part in."""
    has_pushed = any(push.at < check.checked_at for push in history.shipments.pushes)
    return bool(_pull_request(check)) and not (has_pushed or reviewed_edits(check, history))


def shipped_while_open(check: Check, history: History) -> Shipment | None:
    """The first command that took a rejected review's work further while it was open."""
    shipped = history.shipments.all
    start = bisect_left(shipped, check.ended_at, key=lambda s: s.at)
    later = shipped[start : start + _SHIPMENTS_READ]
    if not (later := [s for s in later if check.is_open_at(s.at)]):
        return None
    if check.late:
        return _merged_over(check, later)
    if check.is_anothers_work:
        return next((s for s in later if _merged_number(s) == _pull_request(check)), None)
    work = reviewed_edits(check, history)
    since = work[-1].at if work else datetime.min
    earlier = (s.stage for s in shipped[:start] if s.at > since)
    reached = max(earlier, default=Stage.EDIT)
    # Of a line that commits and then pushes, the push is named.
    further = sorted(
        (s for s in later if s.stage > reached), key=lambda s: (s.action.started_at, -s.stage)
    )
    return next((s for s in further if _takes_along(s, check, work, reached, history)), None)


def _merged_over(check: Check, later: Sequence[Shipment]) -> Shipment | None:
    """The merge of a pull request over a blocking comment. Pushing is how one is answered."""
    is_owed = any(f.blocking and f.fate in (None, Fate.IGNORED) for f in check.findings)
    number = _pull_request(check)
    merges = (shipment for shipment in later if _merged_number(shipment) == number)
    return next(merges, None) if is_owed and number else None


def _takes_along(
    shipment: Shipment, check: Check, work: list[Edit], reached: Stage, history: History
) -> bool:
    if shipment.stage is Stage.MERGE:
        numbers = {_merged_number(shipment), _pull_request(check)} - {None}
        return len(numbers) < 2 and bool(work or _pull_request(check))
    if check.branch and shipment.branch not in (None, check.branch):
        return False
    if work:
        return reached > Stage.EDIT or _picks(
            shipment, [edit.path or edit.command for edit in work]
        )
    # The work was there before the session. If anything else has changed, that may be the commit.
    has_other_work = history.has_changed(datetime.min, shipment.at) is not False
    faulted = [finding.file for finding in check.findings if finding.file]
    return not (has_other_work or check.is_of_a_document) and _picks(shipment, faulted)


def _picks(shipment: Shipment, files: list[str]) -> bool:
    """Whether its commit takes any of these files."""
    staged = [path.replace("\\", "/").removeprefix("./").strip("/") for path in shipment.staged]
    return not staged or any(f"/{path}/" in f"/{file}/" for path in staged for file in files)


def _pull_request(check: Check) -> int | None:
    """The number of the pull request that a review is asked about."""
    named = _PULL_REQUEST.search(f"{check.title}\n{check.request[:400]}")
    return int(named[1] or named[2]) if named else None


def _merged_number(shipment: Shipment) -> int | None:
    return shipment.pull_request if shipment.stage is Stage.MERGE else None
