"""A scripted Anthropic API on loopback, for running the real Claude Code with no account."""

import json
import os
import uuid

from tests.fakes.server import LoopbackServer, Raw


class ScriptedApi(LoopbackServer):
    """`respond(request)` returns a list of `text` and `tool_use` blocks, or a Raw response."""

    def __init__(self, respond):
        super().__init__()
        self._respond = respond

    def environment(self, home):
        """The client's whole environment, so that it inherits no login, setting or session."""
        return {
            "PATH": os.defpath,
            "HOME": str(home),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy-anthropic-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def handle(self, method, path, body):
        if method == "GET":
            return Raw(404)
        if "count_tokens" in path:
            return Raw(200, {"input_tokens": 10})
        blocks = self._respond(body)
        if isinstance(blocks, Raw):
            return blocks
        stream = "".join(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
            for kind, fields in _events(body["model"], blocks)
        )
        return Raw(200, stream, {"content-type": "text/event-stream", "request-id": _id("req")})


def text(words):
    return {"type": "text", "text": words}


def tool_use(name, arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def _events(model, blocks):
    message = {
        "id": _id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "stop_reason": None,
        "usage": {"input_tokens": 10, "output_tokens": 1},
    }
    yield "message_start", {"message": message}
    for index, block in enumerate(blocks):
        start, delta = _start_and_delta(block)
        yield "content_block_start", {"index": index, "content_block": start}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    yield "message_stop", {}


def _start_and_delta(block):
    if block["type"] == "text":
        return text(""), {"type": "text_delta", "text": block["text"]}
    delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return {"id": _id("toolu"), **block, "input": {}}, delta


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"
