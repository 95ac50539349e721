"""What became of the threads that findings opened on a pull request."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from gate_ledger.derive.fates.stances import stance_of
from gate_ledger.gates.pull_requests.replies import handling_of
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check, Finding
from gate_ledger.records.comments import Comment
from gate_ledger.records.vocabulary import Fate, LabelSource
from gate_ledger.text.patterns import pattern

_CLAUSE_END = pattern(r"[.:;!]\s| [—–-] |\n", "Fixed in 3f9a1c2: it rounds")
_REPLY_READ = 300


class _Thread(NamedTuple):
    comment: Comment
    finding: Finding
    read_at: datetime


def settle_threads(actions: Sequence[Action], checks: Sequence[Check]) -> None:
    """Gives findings the fates that replies state, and marks those whose threads were resolved."""
    threads = [thread for check in checks for thread in _threads_of(check)]
    if not threads:
        return
    by_id = defaultdict(list)
    for thread in threads:
        thread.finding.is_resolved = thread.comment.is_resolved_later
        for own_id in (thread.comment.thread_id, str(thread.comment.comment_id)):
            by_id[own_id].append(thread)
    accounted = {thread.comment.thread_id for thread in threads}
    unmatched: set[str] = set()
    for action in actions:
        if not (handling := handling_of(action)):
            continue
        for own_id, reply in handling.replies.items():
            for thread in _read_before(action, by_id[own_id]):
                _give_fate(thread.finding, reply)
        resolved = [thread for own_id in handling.resolved for thread in by_id[own_id]]
        for number in handling.clears:
            resolved += [thread for thread in threads if thread.comment.pull_request == number]
        for thread in _read_before(action, resolved):
            thread.finding.is_resolved = True
        unmatched |= handling.resolved - accounted
        if unmatched and _resolve_by_count(_read_before(action, threads), len(unmatched)):
            accounted |= unmatched
            unmatched = set()


def _read_before(action: Action, threads: list[_Thread]) -> list[_Thread]:
    return [thread for thread in threads if thread.read_at <= action.started_at]


def _threads_of(check: Check) -> list[_Thread]:
    comments = {c.key: c for c in check.comments if c.is_inline and not c.is_folded}
    return [
        _Thread(comments[finding.comment_key], finding, check.checked_at)
        for finding in check.findings
        if finding.comment_key in comments
    ]


def _resolve_by_count(read: list[_Thread], resolved: int) -> bool:
    """REST gives no thread's id, so its comments are resolved once as many threads are."""
    waiting = [t for t in read if not (t.comment.thread_id or t.finding.is_resolved)]
    latest = [t for t in waiting if t.comment.pull_request == waiting[-1].comment.pull_request]
    if resolved < len(latest):
        return False
    for thread in latest:
        thread.finding.is_resolved = True
    return True


def _give_fate(finding: Finding, reply: str) -> None:
    """A reply's first stance counts. What follows is its reason, and may use any words."""
    reply = reply[:_REPLY_READ]
    stance = next(filter(None, map(stance_of, _CLAUSE_END.split(reply))), None) if reply else None
    if stance and stance.is_firm and stance.fate is not Fate.IGNORED:
        finding.give_fate(stance.fate, LabelSource.STATED, " ".join(reply.split()))
