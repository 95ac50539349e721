"""Checks in calls to tools, subagents and skills, and in later messages to the same reviewer."""

from collections.abc import Sequence

from gate_ledger.gates import jobs, wording
from gate_ledger.gates.catalog import Catalog, Definition, last_segment
from gate_ledger.gates.jobs import review_type
from gate_ledger.gates.posted import answer_with_posts
from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Check, Gate
from gate_ledger.records.names import can_name_gate
from gate_ledger.records.vocabulary import DOCUMENT_TYPES, AnswerState, GateType, Judge
from gate_ledger.text.patterns import compile_lazily

PLAN_GATE = "plan-approval"
# How review tools name a conversation that can be carried on: Codex's two ways, then PAL's.
_THREAD_KEYS = ("threadId", "conversationId", "continuation_id")
_THREAD = compile_lazily(rf'"(?:{"|".join(_THREAD_KEYS)})": ?"([^"]{{1,100}})"')
_MORE_STEPS_KEY = "next_step_required"  # PAL gives its verdict at the last step


class Reviews:
    """Reads one session's actions in order, and remembers who has been asked for a review."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._latest: dict[str, Check] = {}  # by thread, and by a teammate's name

    def check_of(self, action: Action) -> Check | None:
        if action.kind is ActionKind.DELEGATE:
            check = self._subagent(action)
        elif action.kind is ActionKind.MESSAGE:
            check = self._message(action)
        else:
            known = self._definition(action)
            check = self._tool(action, known) if known else None
        if check and check.thread:
            self._latest[check.thread] = check
        return check

    def _definition(self, action: Action) -> Definition | None:
        if action.kind is ActionKind.SKILL:
            return None
        known = self._catalog.for_name("tool", action.name)
        if not known and action.kind is ActionKind.PLAN:
            return self._catalog.definitions[PLAN_GATE]
        return known

    def _subagent(self, action: Action) -> Check | None:
        if wording.is_about_a_review(action.title, action.request):
            return None
        if wording.is_tried_on_a_fixture(action.title, action.request):
            return None
        if action.finds_for:
            return self._finder(action)
        earlier = self._latest.get(action.recipient)
        is_resumed = earlier and not wording.asks_for_other_work(action.title)
        gate = earlier.gate if earlier and is_resumed else self._subagent_gate(action)
        if not gate:
            return None
        agent_id = action.answer.agent_id
        thread = earlier.thread if earlier else action.recipient or agent_id or action.alias or None
        check = review_check(action, gate, thread=thread)
        self._latest |= {alias: check for alias in (action.alias, agent_id) if alias}
        return check

    def _finder(self, action: Action) -> Check | None:
        """A finder is told to over-report, so it is not its skill's own gate."""
        skill = self._catalog.for_name("skill", action.finds_for)
        if not skill or skill.ignore or wording.asks_for_other_work(action.title):
            return None
        gate_type = skill.type or GateType.CODE
        gate = self._catalog.gate(f"{skill.name}/finder", gate_type, Judge.MODEL, "known skill")
        return review_check(action, gate, thread=action.worker) if gate else None

    def _subagent_gate(self, action: Action) -> Gate | None:
        agent, description, prompt = action.name, action.title, action.request
        known = self._catalog.for_name("agent", agent)
        role = self._catalog.for_role(description, prompt)
        name = known.name if known else last_segment(agent)
        if known and not known.only_reviews:
            reason = "known reviewer"
        elif role and not role.only_reviews:
            reason = "known role"
        elif not known and wording.names_reviewer(name):
            if wording.asks_for_other_work(description):
                return None
            reason = "named as a reviewer"
        elif wording.asks_for_review(description, prompt):
            reason = "asked for a review"
        else:
            return None
        is_general = action.is_general  # its name says nothing of what it reviews
        gate_type = jobs.review_type("" if is_general else name, description, prompt)
        if role and role.only_reviews and gate_type in DOCUMENT_TYPES:
            role = None  # a plan's efficiency is no matter for /simplify
        if role and role.ignore:
            return None
        gate_type = (role and role.type) or gate_type
        is_named = name in self._catalog.definitions or _is_agent_name(agent)
        if not known and (is_general or not is_named or reason == "known role"):
            name = role.name if role else jobs.job_name(gate_type, description, prompt)
        return self._catalog.gate(name, gate_type, Judge.MODEL, reason)

    def _message(self, action: Action) -> Check | None:
        earlier = self._latest.get(action.recipient)
        if not earlier or not wording.asks_to_look_again(action.request):
            return None
        return review_check(action, earlier.gate, thread=earlier.thread)

    def _tool(self, action: Action, known: Definition) -> Check | None:
        if action.arguments.get(_MORE_STEPS_KEY):
            return None
        request, thread = action.request, _given_thread(action)
        earlier = self._latest.get(thread)
        if earlier and earlier.gate.name == known.name and not wording.asks_for_other_work(request):
            gate: Gate | None = earlier.gate
        elif known.only_reviews and not wording.asks_for_review("", request):
            return None
        else:
            gate_type = jobs.review_type(known.name, "", request)
            reason = "asked for a review" if known.only_reviews else "known tool"
            gate = self._catalog.gate(known.name, gate_type, Judge.MODEL, reason)
        return review_check(action, gate, thread=thread or _new_thread(action)) if gate else None


def _given_thread(action: Action) -> str:
    given = map(action.arguments.get, _THREAD_KEYS)
    return next((thread for thread in given if thread and isinstance(thread, str)), "")


def _new_thread(action: Action) -> str | None:
    found = _THREAD.search(action.answer.text)
    return found[1] if found else None


def _is_agent_name(agent: str) -> bool:
    """Whether a subagent's type, with its plugin, is a name. The model may write anything there."""
    return all(map(can_name_gate, agent.split(":"))) and can_name_gate(last_segment(agent))


def review_check(
    action: Action, gate: Gate, *, title: str = "", thread: str | None = None
) -> Check:
    return Check(
        check_id=action.check_id(),
        tool_use_id=action.tool_use_id,
        agent_id=action.agent_id,
        gate=gate,
        checked_at=action.started_at,
        title=wording.title_of(title or action.title or action.request),
        request=action.request,
        answer=action.answer,
        thread=thread,
        branch=action.branch,
    )


def skill_check(
    use: Action, actions: Sequence[Action], catalog: Catalog, others: Sequence[Check]
) -> Check | None:
    """The check of a judging skill, unless its reviews are already among `others`."""
    if not (known := catalog.for_name("skill", use.name)):
        return None
    if wording.is_tried_on_a_fixture("", use.request):
        return None
    gate_type = review_type(known.name, "", use.request)
    gate = catalog.gate(known.name, gate_type, Judge.MODEL, "known skill")
    if not gate or _starts_reviewers(use, others):
        return None
    check = review_check(use, gate, title=use.request)
    check.answer = answer_with_posts(use, actions)
    return check


def _starts_reviewers(use: Action, checks: Sequence[Check]) -> bool:
    reviews = [check for check in checks if check.gate.judge is Judge.MODEL]
    asked_at = [check.checked_at for check in reviews if check.agent_id == use.agent_id]
    if not use.worker:
        return any(use.started_at <= moment < use.turn_ends_at for moment in asked_at)
    # Finders that report to a fork's caller are dated as the fork is.
    left_finders = use.started_at in asked_at and use.answer.state is AnswerState.PENDING
    return left_finders or any(check.agent_id == use.worker for check in reviews)
