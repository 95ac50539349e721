"""Keeps apart the calls and responses that a gateway gives the same id, such as `Bash_1`.

Such an id gains a stamp from the record that first used it. Copies of a record keep its uuid, so
a fork gets the same stamps and still counts once. An id that is unique as it stands is not touched.
"""

from collections import defaultdict

from msgspec import Struct

from gate_ledger.records.stamps import digest
from gate_ledger.sources.claude.records import Block, Record, Usage
from gate_ledger.sources.place import Place, is_unique


class _Call(Struct):
    stamped: str
    response_id: str | None
    input: object


class _Response(Struct):
    request: tuple[object, ...]  # the id as logged, the request's id and the size of the context
    stamped: str
    call_ids: set[str] = set()
    has_result: bool = False


class _Agent(Struct):
    """What one agent has in progress. The keys are ids as logged."""

    response: _Response | None = None
    waiting: dict[str, list[_Call]] = {}
    latest: dict[str, str] = {}


class Ids:
    """Stamps the ids of one file's records, which it must be given in order."""

    def __init__(self) -> None:
        self.has_stamped = False
        self._agents: dict[str | None, _Agent] = defaultdict(_Agent)

    def stamp(self, record: Record, place: Place) -> None:
        """Replaces each id in the record that may not be unique."""
        agent, body = self._agents[place.agent_id], record.message
        content = body.content if body and isinstance(body.content, list) else []
        blocks = [block for block in content if isinstance(block, Block)]
        if body and record.type == "assistant":
            if body.id and not is_unique(body.id):
                request = (body.id, record.request_id, _context_size(body.usage))
                body.id = self._response_id(body.id, request, blocks, agent, place)
        elif record.type == "user" and agent.response:
            agent.response.has_result = True
            if not any(block.tool_use_id for block in blocks):  # a new prompt
                agent.response = None
        response_id = body.id if body else None
        for block in blocks:
            if block.id and not is_unique(block.id):
                block.id = self._call_id(block.id, block.input, response_id, agent, place)
            if block.tool_use_id and not is_unique(block.tool_use_id):
                block.tool_use_id = self._answered_id(block.tool_use_id, agent, place)
        if agent.latest:
            _point_at_latest_calls(record, agent.latest)

    def _response_id(
        self,
        given: str,
        request: tuple[object, ...],
        blocks: list[Block],
        agent: _Agent,
        place: Place,
    ) -> str:
        if not (agent.response and _continues(agent.response, request, blocks)):
            agent.response = _Response(request, self._stamped(given, place))
        agent.response.call_ids.update(block.id for block in blocks if block.id)
        return agent.response.stamped

    def _call_id(
        self, given: str, input: object, response_id: str | None, agent: _Agent, place: Place
    ) -> str:
        waiting = [call for call in agent.waiting.get(given, []) if call.response_id == response_id]
        # A line can repeat the content of the lines before it.
        call = next((call for call in waiting if call.input == input), None)
        if call is None:
            call = _Call(self._stamped(given, place, len(waiting)), response_id, input)
            agent.waiting[given] = [*waiting, call]
        agent.latest[given] = call.stamped
        return call.stamped

    def _answered_id(self, given: str, agent: _Agent, place: Place) -> str:
        if waiting := agent.waiting.get(given):
            return waiting.pop(0).stamped
        return agent.latest.get(given) or self._stamped(given, place)

    def _stamped(self, given: str, place: Place, position: int = 0) -> str:
        self.has_stamped = True
        return f"{given}~{digest(place.key(given), str(position))}"


def _context_size(usage: Usage | None) -> int:
    usage = usage or Usage()
    counts = (usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens)
    return sum(count or 0 for count in counts)


def _continues(response: _Response, request: tuple[object, ...], blocks: list[Block]) -> bool:
    """Whether a line is more of that response. After a result, only a further call can be."""
    if not response.has_result:
        return response.request[0] == request[0]
    is_further_call = bool(blocks) and all(b.id and b.id not in response.call_ids for b in blocks)
    return is_further_call and response.request == request


def _point_at_latest_calls(record: Record, latest: dict[str, str]) -> None:
    """Hooks and relayed records name the call that they belong to."""
    record.tool_use_id = latest.get(record.tool_use_id or "", record.tool_use_id)
    parent = record.parent_tool_use_id
    record.parent_tool_use_id = latest.get(parent or "", parent)
    if attachment := record.attachment:
        attachment.tool_use_id = latest.get(attachment.tool_use_id or "", attachment.tool_use_id)
