"""One check for all that a reviewer of a pull request newly said between two pushes."""

from collections.abc import Sequence
from typing import NamedTuple

from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.pull_requests.bots import OTHER, PEOPLE, reviewer_of
from gate_ledger.gates.pull_requests.fetches import Store, fetches_of, posted_texts
from gate_ledger.gates.pull_requests.reading import comments_of, is_placeholder, is_review
from gate_ledger.gates.pull_requests.seen import Seen, give_keys, letters
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Answer, Check, Late
from gate_ledger.records.comments import Comment
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge
from gate_ledger.work.shipments import Shipments

_QUOTED = 80  # letters of a comment that are sought in the agent's own posts
_FEWEST_QUOTED = 12


class _Read(NamedTuple):
    """The first reading of a comment."""

    comment: Comment
    action: Action
    pushes: int  # how many came before it


def pull_request_checks(
    actions: Sequence[Action], shipments: Shipments, catalog: Catalog
) -> list[Check]:
    reads = [read for read in _first_reads(actions, shipments) if is_review(read.comment)]
    if not reads:
        return []
    reads = _without_own(reads, actions)
    give_keys(read.comment for read in reads)
    rounds: dict[tuple[str, int | None, int], list[_Read]] = {}
    latest: dict[tuple[str, int | None], int] = {}
    for read in reads:
        comment = read.comment
        whose = (reviewer_of(comment), comment.pull_request)
        # A request for changes stays on show after a push, so alone it is no new round.
        if comment.body or comment.state == "APPROVED" or whose not in latest:
            latest[whose] = read.pushes
        rounds.setdefault((*whose, latest[whose]), []).append(read)
    checks = (_check(name, number, own, catalog) for (name, number, _), own in rounds.items())
    return [check for check in checks if check]


def _first_reads(actions: Sequence[Action], shipments: Shipments) -> list[_Read]:
    """Each comment once, completed by its later readings."""
    fetched = [(action, fetches_of(action)) for action in actions]
    if not any(fetches for _, fetches in fetched):
        return []
    known = {f.pull_request for _, fs in fetched for f in fs if f.store is not Store.ISSUE}
    seen = Seen()
    reads: list[_Read] = []
    for action, fetches in fetched:
        if not fetches:
            continue
        comments = [c for c in comments_of(action, fetches) if not is_placeholder(c)]
        if all(f.store is Store.ISSUE and f.pull_request not in known for f in fetches):
            # It may be an issue, where people report bugs and review nothing.
            comments = [c for c in comments if reviewer_of(c) not in (PEOPLE, OTHER)]
        pushes = shipments.pushes_until(action)
        reads += [_Read(comment, action, pushes) for comment in seen.new_among(comments)]
    return reads


def _without_own(reads: list[_Read], actions: Sequence[Action]) -> list[_Read]:
    """Leaves out what the agent posted, which it does under its person's login."""
    starts = [
        letters(read.comment.body)[:_QUOTED] if reviewer_of(read.comment) in (PEOPLE, OTHER) else ""
        for read in reads
    ]
    sought = {start for start in starts if len(start) >= _FEWEST_QUOTED}
    own = _found_in(letters("".join(posted_texts(actions))), sought) if sought else set()
    return [read for read, start in zip(reads, starts, strict=True) if start not in own]


def _found_in(text: str, sought: set[str]) -> set[str]:
    """In one pass over the text, however many are sought."""
    lengths: dict[str, set[int]] = {}
    for each in sought:
        lengths.setdefault(each[:_FEWEST_QUOTED], set()).add(len(each))
    return sought.intersection(
        text[start : start + length]
        for start in range(len(text))
        for length in lengths.get(text[start : start + _FEWEST_QUOTED], ())
    )


def _check(reviewer: str, number: int | None, reads: list[_Read], catalog: Catalog) -> Check | None:
    judge = Judge.HUMAN if reviewer == PEOPLE else Judge.MODEL
    gate = catalog.gate(f"pr:{reviewer}", GateType.PR, judge, "reviewed a pull request")
    if gate is None:
        return None
    action, comments = reads[0].action, [read.comment for read in reads]
    text = "\n\n".join(map(_as_text, comments))
    is_cut = all(read.action.answer.is_cut for read in reads)
    # Reviews with comments on the code are told apart across sessions by their findings.
    has_comments = any(comment.is_inline for comment in comments)
    key = None if has_comments or not number else digest(gate.name, comments[0].key)
    return Check(
        check_id=digest(action.action_id, gate.name, str(number)),
        tool_use_id=action.tool_use_id,
        agent_id=action.agent_id,
        gate=gate,
        checked_at=action.started_at,
        title=f"Review of PR #{number}" if number else "Review of a pull request",
        request="",
        answer=Answer(AnswerState.ANSWERED, text, action.answer.answered_at, is_cut=is_cut),
        thread=f"{gate.name} {number}",
        late=Late(key=key, branch=action.branch, pull_request=number),
        comments=comments,
    )


def _as_text(comment: Comment) -> str:
    place = ":".join(str(part) for part in (comment.path, comment.line) if part)
    return "\n".join(part for part in (comment.state, place, comment.body) if part)
