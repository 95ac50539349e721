"""Gathers what was said and changed after a review."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from gate_ledger.derive.fates.statements import Speech, Statement, Voice
from gate_ledger.derive.fates.terms import Terms, terms_of
from gate_ledger.records.actions import Action, ActionKind, Change
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind, Session
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names
from gate_ledger.work.attempts import Shipment, Stage
from gate_ledger.work.edits import Edit, EditKind
from gate_ledger.work.history import History

_POSTS = pattern(
    r"g(?<!\wg)(?:h|lab) (?:(?:pr|mr|issue) (?:comment|review|create|edit|note)"  # a literal first
    r"|api graphql[\s\S]{0,300}ThreadReply"
    r"|api [^\n]{0,200}/(?:comments|reviews|replies)\b[^\n]{0,200}(?:body|--input))",
    "gh pr comment 7 --body 'Two findings'",
)
_POSTING_TOOL = pattern(r"comment|reply|review", "mcp__github__add_issue_comment")
_NOTES = pattern(r"/plans/[^/]{1,200}\.md$", "docs/plans/refunds.md")
_CHANGE = pattern(
    r"\b(?:fix(?:es|ing)?|address|apply|implement|resolve|repair|correct|add|remove|replace|rename"
    r"|update|change|refactor|revise|move|use|make)\b",
    "Fix the defects",
    re.I,
)
_ONLY_LOOK = pattern(
    r"(?:re-?)?(?:review|verify|score|check|validate|investigate|audit|research|explore|find)\b",
    "Verify the fix",
    re.I,
)
_OPENING = 300  # characters of a brief, which say what it is for
# These bound the work for each review, however long the session is.
_SPEECHES_READ = 200
_CHANGES_READ = 150
_AT = attrgetter("at")


class Sequel(Struct):
    """What followed one review."""

    statements: list[Statement]
    patches: list[Edit]  # the edits whose text we have
    unread: list[set[str]]  # the files of each change whose text we do not have
    is_left_alone: bool  # no file that the review names was changed, or none at all
    is_shown: bool  # the review itself was addressed to the person
    has_moved_on: bool  # the work was committed, or changed and then left for something else


class Sequels:
    def __init__(
        self, session: Session, actions: Sequence[Action], checks: Sequence[Check], history: History
    ) -> None:
        first = min(check.ended_at for check in checks if check.is_review and check.findings)
        done = [action for action in actions if not action.has_failed]
        later = [action for action in done if action.started_at >= first]
        self._history = history
        self._shown = {m.text for m in session.of_kind(Kind.ASSISTANT) if m.agent_id is None}
        self._patches = sorted(
            [*_plan_changes(actions), *filter(_has_text, history.edits)], key=_AT
        )
        speeches = [
            *_talk(session, done, checks),
            *_writings(later, checks, history),
            *_reviews(checks),
        ]
        self._speeches = sorted(speeches, key=_AT)

    def after(self, check: Check) -> Sequel:
        since = check.ended_at
        first = bisect_left(self._speeches, since, key=_AT)
        speeches = self._speeches[first : first + _SPEECHES_READ]
        # A reviewer that was already at work has not seen this review.
        heard = [s for s in speeches if not s.asked_at or s.asked_at > since]
        first = bisect_left(self._patches, since, key=_AT)
        patches = self._patches[first : first + _CHANGES_READ]
        read = set(patches)
        edits = self._history.between(since, datetime.max)[: 2 * _CHANGES_READ]
        named = file_names(check.answer.text)
        edit = self._history.first_of(named, since) if named else self._history.first(since)
        is_plan_revised = check.is_of_a_document and patches
        return Sequel(
            statements=[statement for speech in heard for statement in speech.statements],
            patches=patches,
            unread=[edit.names for edit in edits if edit.names and edit not in read],
            is_left_alone=not edit and not is_plan_revised,
            is_shown=check.answer.text in self._shown,
            has_moved_on=any(_moves_on(s, edits[0].at if edits else datetime.max) for s in heard),
        )


def _moves_on(speech: Speech, first_edit: datetime) -> bool:
    is_new_step = speech.voice in (Voice.PERSON, Voice.REVIEWER) and speech.at > first_edit
    return is_new_step or speech.voice is Voice.COMMIT


def _has_text(edit: Edit) -> bool:
    is_scratch = edit.kind is EditKind.SCRATCH and not edit.path.endswith(".md")
    return bool(edit.change.old or edit.change.new) and not is_scratch


def _plan_changes(actions: Sequence[Action]) -> Iterator[Edit]:
    """Each plan that was put to the person, as a change of the one before."""
    for old, new in pairwise(action for action in actions if action.kind is ActionKind.PLAN):
        if old.request and new.request:
            change = Change("plan.md", old.request, new.request)
            yield Edit(
                at=new.started_at,
                action_id=new.action_id,
                agent_id=new.agent_id,
                kind=EditKind.PROSE,
                change=change,
            )


@lru_cache(maxsize=2 * _CHANGES_READ)  # one edit follows many reviews
def terms_in(edit: Edit) -> Terms:
    return terms_of("\n".join(edit.lines))


def _talk(session: Session, actions: Sequence[Action], checks: Sequence[Check]) -> Iterator[Speech]:
    """The words of the person, and of the agents that ask for reviews or change the work."""
    workers = {None, *(c.agent_id for c in checks if c.is_review)}
    workers.update(action.agent_id for action in actions if action.changes)
    answers = {check.answer.text for check in checks if check.is_review}
    for message in session.messages:
        if message.kind is Kind.PROMPT:
            yield Speech(message.logged_at, Voice.PERSON, message.text)
        is_agents = message.kind in (Kind.ASSISTANT, Kind.PEER) and message.agent_id in workers
        if is_agents and message.text not in answers:
            yield Speech(message.logged_at, Voice.AGENT, message.text, message.agent_id)


def _writings(
    actions: Sequence[Action], checks: Sequence[Check], history: History
) -> Iterator[Speech]:
    """Briefs, plans, commit messages and what was posted."""
    asked = {check.tool_use_id for check in checks if check.is_review}
    for action in actions:
        at = action.started_at
        if action.kind is ActionKind.PLAN or action.tool_use_id in asked:
            yield Speech(at, Voice.AGENT, action.request, action.agent_id)
        elif action.is_hand_over:
            errand = action if _asks_for_changes(action) else None
            yield Speech(at, Voice.BRIEF, action.request, action.agent_id, errand=errand)
        elif _POSTS.search(action.command):
            yield Speech(at, Voice.POST, action.command, action.agent_id)
        elif body := _posted_by_tool(action):
            yield Speech(at, Voice.POST, body, action.agent_id)
        elif any(map(_may_be_committed, history.shipments.attempts_by(action))):
            message = action.command.partition(" commit")[2]
            yield Speech(at, Voice.COMMIT, message, action.agent_id)
        for change in action.changes:
            if change.is_whole_file and _NOTES.search(change.path):
                yield Speech(at, Voice.AGENT, change.new, action.agent_id)


def _may_be_committed(attempt: Shipment) -> bool:
    """A message tells what was done, even where the log ends before git answers."""
    return attempt.stage is Stage.COMMIT and attempt.has_happened is not False


def _posted_by_tool(action: Action) -> str:
    body = action.arguments.get("body")
    return body if isinstance(body, str) and _POSTING_TOOL.search(action.name) else ""


def _asks_for_changes(action: Action) -> bool:
    opening = f"{action.title} {action.request[:_OPENING]}".lstrip()
    return bool(_CHANGE.search(opening)) and not _ONLY_LOOK.match(opening)


def _reviews(checks: Sequence[Check]) -> Iterator[Speech]:
    for check in checks:
        if check.is_review:
            yield Speech(check.ended_at, Voice.REVIEWER, check.answer.text, None, check.checked_at)
