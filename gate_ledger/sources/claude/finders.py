"""The subagents of a forked skill that ended before they did, which then report to its caller."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.facts import Kind, Message, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude.answers import Answers
from gate_ledger.sources.claude.transcripts import is_sign_off
from gate_ledger.text.patterns import compile_lazily

_DESCRIPTION = compile_lazily(r'Agent "(.{1,300})"')
_FINDER = compile_lazily(r"\b(?:finder|angle)s?\b", re.I)
_LONGEST_WAIT = timedelta(hours=1)  # a later report is more likely another agent's helper's


def finders_of(session: Session, answers: Answers, actions: Sequence[Action]) -> Iterator[Action]:
    """An action for each one that reported, where the log does not hold the call that began it."""
    forks = [action for action in actions if action.kind is ActionKind.SKILL and action.worker]
    for task_id, title, notice in _strangers(session, actions) if forks else ():
        recent = [
            fork
            for fork in forks
            if timedelta() < notice.logged_at - fork.started_at < _LONGEST_WAIT
            and _may_have_left(fork, title)
        ]
        fork = max(recent, key=lambda fork: fork.started_at, default=None)
        if fork and answers.of_finder(task_id).state is AnswerState.ANSWERED:
            yield Action(
                action_id=task_id,
                tool_use_id=None,
                kind=ActionKind.DELEGATE,
                agent_id=fork.agent_id,
                started_at=fork.started_at,
                cwd=fork.cwd,
                branch=fork.branch,
                find_answer=partial(answers.of_finder, task_id),
                title=title,
                request=fork.request,
                is_general=True,
                worker=task_id,
                finds_for=fork.name,
            )


def _may_have_left(fork: Action, title: str) -> bool:
    """One that waits has left helpers behind. One that broke off in a few words may have."""
    is_waiting = fork.answer.state is AnswerState.PENDING
    return is_waiting or (is_sign_off(fork.answer.text) and bool(_FINDER.search(title)))


def _strangers(session: Session, actions: Sequence[Action]) -> Iterator[tuple[str, str, Message]]:
    """The id, description and first notification of each subagent that no action started."""
    known = {key for action in actions for key in (action.tool_use_id, action.worker) if key}
    for notice in session.of_kind(Kind.NOTIFICATION):
        described = _DESCRIPTION.match(notice.detail or "")
        if described and notice.name and known.isdisjoint({notice.name, notice.ref}):
            known.add(notice.name)
            yield notice.name, described[1], notice
