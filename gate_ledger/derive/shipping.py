"""Whether a commit, a push or a merge took rejected work along."""

import re
from collections.abc import Sequence
from datetime import datetime

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Fate
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names
from gate_ledger.work.attempts import Shipment, Stage
from gate_ledger.work.edits import CODE, Edit
from gate_ledger.work.history import History

_PULL_REQUEST = pattern(
    r"(?:\b(?:PR|MR|pull request|gh pr \w{1,10})|(?<!\S)/[\w:-]{0,40}review)[ #!]{1,2}(\d{1,6})\b"
    r"|/pull/(\d{1,6})\b",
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


def files_named_in(review: Check) -> set[str]:
    return file_names(f"{review.request[:_OPENING]}\n{review.answer.text}")


def reviewed_edits(check: Check, history: History) -> list[Edit]:
    """The session's own edits that a review judged. Often the work was done elsewhere."""
    before = history.between(datetime.min, check.checked_at)
    request, named = check.request[:_OPENING], files_named_in(check)
    if judged := [edit for edit in before if not named.isdisjoint(edit.names)]:
        return judged
    is_of_a_change = not check.is_of_a_document and _NAMES_A_CHANGE.search(request)
    return before if is_of_a_change and not pull_request_of(check) else []


def is_anothers_work(check: Check, history: History) -> bool:
    """Whether a review is of a pull request that the session had no part in."""
    has_pushed = history.shipments.pushes.before(check.checked_at, 1)
    return bool(pull_request_of(check)) and not (has_pushed or reviewed_edits(check, history))


def shipped_while_open(check: Check, history: History) -> Shipment | None:
    """The first command that took a rejected review's work further while it was open."""
    shipped = history.shipments.all
    later = shipped.since(check.ended_at, _SHIPMENTS_READ)
    if not (later := [s for s in later if check.is_open_at(s.at) and _is_owed(check, s, history)]):
        return None
    if check.late:
        return _merged_over(check, later)
    if check.is_anothers_work:
        return next((s for s in later if _merged_number(s) == pull_request_of(check)), None)
    work = reviewed_edits(check, history)
    since = work[-1].at if work else datetime.min
    earlier = (s.stage for s in shipped.before(check.ended_at) if s.at > since)
    reached = max(earlier, default=Stage.EDIT)
    # Of a line that commits and then pushes, the push is named.
    further = sorted(
        (s for s in later if s.stage > reached), key=lambda s: (s.action.started_at, -s.stage)
    )
    return next((s for s in further if _takes_along(s, check, work, reached, history)), None)


def _is_owed(check: Check, shipment: Shipment, history: History) -> bool:
    """Whether some blocking finding surely had no answer yet. A fix may be in any file."""
    fates = {finding.fate for finding in check.blocking_findings} or {None}
    if Fate.IGNORED in fates:
        return True
    is_unchanged = history.has_changed(check.ended_at, shipment.at, CODE) is False
    if check.late:  # its comments may have been answered by any push since they were written
        return is_unchanged and None in fates
    return is_unchanged and bool(fates - {Fate.DISPUTED, Fate.DEFERRED})


def _merged_over(check: Check, later: Sequence[Shipment]) -> Shipment | None:
    """The merge of a pull request over a blocking comment. Pushing is how one is answered."""
    is_owed = any(
        f.blocking and not f.is_resolved and f.fate in (None, Fate.IGNORED) for f in check.findings
    )
    number = pull_request_of(check)
    merges = (shipment for shipment in later if _merged_number(shipment) == number)
    return next(merges, None) if is_owed and number else None


def _takes_along(
    shipment: Shipment, check: Check, work: list[Edit], reached: Stage, history: History
) -> bool:
    if shipment.stage is Stage.MERGE:
        reviewed = pull_request_of(check) or _proposed_in(work, history)
        if reviewed and shipment.pull_request:
            return reviewed == shipment.pull_request
        is_own_branch = shipment.action.branch in (None, check.branch)
        return bool(reviewed or work) and is_own_branch
    if check.branch and shipment.branch not in (None, check.branch):
        return False
    if work:
        paths = [edit.path for edit in work]
        return reached > Stage.EDIT or _holds_any(shipment, paths, work[-1].at, history)
    # The work was there before the session. If anything else has changed, that may be the commit.
    has_other_work = history.has_changed(datetime.min, shipment.at) is not False
    faulted = [finding.file for finding in check.findings if finding.file] or [""]
    is_held = _holds_any(shipment, faulted, check.ended_at, history)
    return is_held and not (has_other_work or check.is_of_a_document)


def _holds_any(shipment: Shipment, paths: list[str], since: datetime, history: History) -> bool:
    """A push holds what the commits before it took. With none in the log, it may hold anything."""
    commits = history.shipments.commits.after_until(since, shipment.at)
    return any(each.takes(path) for each in commits or [shipment] for path in paths)


def _proposed_in(work: list[Edit], history: History) -> int | None:
    """The pull request of the first push after these edits."""
    pushes = history.shipments.pushes.after(work[-1].at, 1) if work else []
    return pushes[0].pull_request if pushes else None


def pull_request_of(asked: Check | Action) -> int | None:
    """The number of the pull request that a review, or another agent, is asked about."""
    named = _PULL_REQUEST.search(f"{asked.title}\n{asked.request[:400]}")
    return int(named[1] or named[2]) if named else None


def _merged_number(shipment: Shipment) -> int | None:
    return shipment.pull_request if shipment.stage is Stage.MERGE else None
