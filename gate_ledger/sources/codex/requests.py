"""The actions that are no calls: reviews that the person asked for, plans and skills."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Kind, Message, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.codex import talk
from gate_ledger.sources.codex.records import text_field
from gate_ledger.sources.codex.subagents import Subagents
from gate_ledger.sources.codex.thread import REVIEWER
from gate_ledger.sources.decoding import json_object
from gate_ledger.sources.plan_replies import is_feedback, is_go_ahead
from gate_ledger.sources.timeline import since, with_next_times

REVIEW_GATE = "codex-review"
_LOGGED_LATE = timedelta(seconds=10)  # the asker's file may be opened after the reviewer's


def requests_of(session: Session, subagents: Subagents) -> list[Action]:
    return [*_reviews(session, subagents), *_plans(session), *_skills(session)]


def _action(message: Message, kind: ActionKind, answer: Answer, session: Session) -> Action:
    at = message.logged_at
    seen = [s for s in session.settings if s.first_at and s.first_at <= at]
    branches = [s for s in seen if s.name == "branch"]
    return Action(
        action_id=message.message_key,
        tool_use_id=None,
        kind=kind,
        agent_id=None,
        started_at=at,
        returned_at=answer.answered_at,
        cwd=next((s.value for s in seen if s.name == "project"), None),
        branch=max(branches, key=lambda s: min(s.last_at or at, at)).value if branches else None,
        find_answer=partial(replace, answer),
        request=message.text,
    )


def _reviews(session: Session, subagents: Subagents) -> Iterator[Action]:
    """A review has two files, the asker's and the reviewer's. Either is enough."""
    reviewers = subagents.of_role(REVIEWER)
    for asked, until in with_next_times(session.of_kind(Kind.REVIEW)):
        reviewer = next(since(reviewers, asked.logged_at - _LOGGED_LATE, until), None)
        answer = _askers_answer(session, asked.logged_at, until)
        if reviewer:
            reviewers.remove(reviewer)
        yield _review(session, subagents, asked, reviewer, answer)
    for reviewer in reviewers:
        review = _review(session, subagents, reviewer, reviewer, None)
        # With no parent named and no answer of its own, it is the review of some other session.
        if reviewer.agent_id != session.session_id or review.answer.text:
            yield review


def _review(
    session: Session,
    subagents: Subagents,
    asked: Message,
    reviewer: Message | None,
    told: Answer | None,
) -> Action:
    agent = reviewer.agent_id if reviewer else None
    own = subagents.answer_of(agent, asked.logged_at) if agent else Answer(AnswerState.PENDING)
    # The asker logs a reviewer's failure just as it logs an interruption.
    answer = replace(told, agent_id=agent) if told and own.state is not AnswerState.FAILED else own
    action = _action(asked, ActionKind.DELEGATE, _without_empty_report(answer), session)
    briefs = (m.text for m in session.of_kind(Kind.INSTRUCTION) if m.agent_id == agent)
    action.action_id, action.request = agent or action.action_id, next(briefs, asked.text)
    action.name, action.worker = REVIEW_GATE, agent
    return action


def _askers_answer(session: Session, start: datetime, until: datetime) -> Answer | None:
    for message in since(session.messages, start, until):
        if message.kind is Kind.NOTIFICATION and message.name == talk.REVIEW_ENDED:
            is_whole = message.status == talk.COMPLETED
            state = AnswerState.ANSWERED if is_whole else AnswerState.CANCELLED
            return Answer(state, message.text, message.logged_at)
    return None


def _without_empty_report(answer: Answer) -> Answer:
    """When a reviewer answers in prose, the client wraps it in a report with no findings."""
    report = json_object(answer.text)
    is_empty = not report.get("overall_correctness") and not report.get("findings")
    if is_empty and "overall_explanation" in report:
        return replace(answer, text=text_field(report, "overall_explanation"))
    return answer


def _plans(session: Session) -> Iterator[Action]:
    plans = [plan for plan in session.of_kind(Kind.PROPOSAL) if plan.agent_id is None]
    for plan, until in with_next_times(plans):
        action = _action(plan, ActionKind.PLAN, _reply_to(plan, until, session), session)
        action.waits_for_person = True
        yield action


def _reply_to(plan: Message, until: datetime, session: Session) -> Answer:
    """Declining writes nothing, so only what the person did next shows their answer."""
    projects = {setting.value for setting in session.settings if setting.name == "project"}
    handovers = [m for m in session.handovers if m.ref == plan.ref and m.detail in projects]
    replies = (
        message
        for message in since(session.messages, plan.logged_at, until)
        if message.kind is Kind.PROMPT or message.name == talk.PLAN_APPROVED
    )
    reply = next(replies, None)
    if reply is None and (handed := next(since(handovers, plan.logged_at, until), None)):
        text = "The same plan was handed to a new session to implement."
        return Answer(AnswerState.ANSWERED, text, handed.logged_at)
    if reply is None:
        return Answer(AnswerState.PENDING)
    is_planning = reply.status == talk.PLANNING
    if is_planning and is_feedback(reply.text):
        return Answer(AnswerState.DENIED, reply.text, reply.logged_at)
    if reply.kind is Kind.NOTIFICATION or (not is_planning and is_go_ahead(reply.text)):
        return Answer(AnswerState.ANSWERED, reply.text, reply.logged_at)
    return Answer(AnswerState.CANCELLED, "", reply.logged_at)


def _skills(session: Session) -> Iterator[Action]:
    """A skill's answer is the last thing that the agent said in that turn."""
    prompts = [m for m in session.of_kind(Kind.PROMPT) if m.agent_id is None]
    said = [m for m in session.of_kind(Kind.ASSISTANT) if m.agent_id is None]
    for skill in (m for m in session.of_kind(Kind.SKILL) if m.agent_id is None):
        end = next((p.logged_at for p in since(prompts, skill.logged_at)), datetime.max)
        answers = [
            Answer(AnswerState.ANSWERED, m.text, m.logged_at)
            for m in since(said, skill.logged_at, end)
        ]
        if any(since(session.of_kind(Kind.INTERRUPT), skill.logged_at, end)):
            answers = [Answer(AnswerState.CANCELLED)]
        answer = answers[-1] if answers else Answer(AnswerState.PENDING)
        action = _action(skill, ActionKind.SKILL, answer, session)
        action.name, action.turn_ends_at = skill.name or "", end
        action.request = next(
            (p.text for p in reversed(prompts) if p.logged_at <= skill.logged_at), ""
        )
        yield action
