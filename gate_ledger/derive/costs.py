"""What each check cost, and which models took part."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from gate_ledger.derive.arcs import LONGEST_PAUSE
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import UNDATED, Response, Session
from gate_ledger.records.vocabulary import Judge
from gate_ledger.sources.decoding import token_count
from gate_ledger.sources.registry import other_agents
from gate_ledger.sources.timeline import TIME
from gate_ledger.work.timeline import Timeline, timelines_by


class Costs:
    def __init__(self, session: Session, actions: Sequence[Action]) -> None:
        self._tools = {action.action_id: action for action in actions if action.is_external}
        self._general = {action.action_id for action in actions if action.is_general}
        self._other_agents = other_agents(session)
        self._all_responses = Timeline(session.responses, TIME)
        self._responses = timelines_by(lambda response: response.agent_id, session.responses, TIME)

    def minutes(self, check: Check) -> float | None:
        """Commands on one line share its time. Only a person's time includes long silences."""
        if check.late:
            return None  # the log has only the time that it took to fetch the result
        ended, duration_ms = check.answer.answered_at, check.answer.duration_ms
        if duration_ms is not None and duration_ms <= LONGEST_PAUSE / timedelta(milliseconds=1):
            return max(duration_ms, 0) / 60_000
        if check.gate.judge is Judge.HOOK or ended is None or UNDATED in (ended, check.checked_at):
            return None
        taken: timedelta | None = max(ended - check.checked_at, timedelta())
        if check.gate.judge is not Judge.HUMAN:
            taken = self._time_at_work(check)
        return None if taken is None else taken / timedelta(minutes=check.sharing)

    def _time_at_work(self, check: Check) -> timedelta | None:
        """In a long silence the machine slept or a prompt waited, and even the client's clock ran.

        A reviewer's own responses show when it worked. Without them, a silence hides the time.
        """
        own = self._reviewers_responses(check)
        during = own or self._all_responses.between(check.checked_at, check.ended_at)
        moments = [check.checked_at, *map(TIME, during), max(check.ended_at, check.checked_at)]
        steps = [later - earlier for earlier, later in pairwise(moments)]
        if not own and max(steps) > LONGEST_PAUSE:
            return None
        return sum((step for step in steps if step <= LONGEST_PAUSE), timedelta())

    def reported_tokens(self, check: Check) -> int | None:
        """What the asker was told of a reviewer's tokens, where its responses are not logged."""
        return (
            None if self._reviewers_responses(check) else token_count(check.answer.tokens) or None
        )

    def reported_model(self, check: Check) -> str | None:
        """The model of those tokens. A subagent of a special type may have a cheaper one."""
        if not self.reported_tokens(check):
            return None
        named, askers = check.answer.model, self.model(check)
        if named:  # perhaps only by its family, which is priced low unless it is the asker's
            return askers if askers and named in askers else named
        return askers if check.tool_use_id in self._general else None

    def tokens(self, check: Check) -> int | None:
        """All that a reviewing agent read and wrote. Other judges' tokens are not logged."""
        if check.match:
            return check.match.tokens or None
        return sum(response.tokens for response in self._reviewers_responses(check)) or None

    def model(self, check: Check) -> str | None:
        """The model of the agent that asked."""
        own = self._responses[check.agent_id]
        return (own.until(check.checked_at, 1) or own)[0].model if own else None

    def reviewer_model(self, check: Check) -> str | None:
        if check.match and check.match.model:
            return check.match.model
        models = Counter(r.model for r in self._reviewers_responses(check) if r.model)
        if models:
            return models.most_common(1)[0][0]
        for agent in self._other_agents:
            if check.gate.name.startswith(agent):
                return agent  # without its log, all that is known is that it is another's model
        tool = self._tools.get(check.tool_use_id or "")
        model = tool.arguments.get("model") if tool else None
        return model if model and isinstance(model, str) else None

    def response_ids(self, check: Check) -> list[str]:
        if check.match:
            return check.match.response_ids
        return [response.message_id for response in self._reviewers_responses(check)]

    def _reviewers_responses(self, check: Check) -> list[Response]:
        reviewer = check.answer.agent_id
        return (
            self._responses[reviewer].between(check.checked_at, check.ended_at) if reviewer else []
        )
