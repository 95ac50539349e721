"""A scripted OpenAI Responses API on loopback, for running the real Codex CLI with no account."""

import json
import os
import shutil
import uuid
from pathlib import Path

from tests.fakes.server import LoopbackServer, Raw

MODEL = "gpt-5.5"
# Of every response. As in OpenAI's API, the input includes the cached tokens.
USAGE = {
    "input_tokens": 1000,
    "input_tokens_details": {"cached_tokens": 400},
    "output_tokens": 50,
    "output_tokens_details": {"reasoning_tokens": 20},
    "total_tokens": 1050,
}
# The sandbox is off because many containers cannot start it. Only the script's commands run.
_SETTINGS = """\
model = "{model}"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
daemon_updates = false
plugins = false
remote_plugin = false
shell_snapshot = false
unbounded_connection_retries = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


class ScriptedResponses(LoopbackServer):
    """`respond(request)` returns one item: a `message`, a `call`, a `patch` or a `script`."""

    def __init__(self, respond):
        super().__init__()
        self._respond = respond

    def configure(self, home):
        """Points the Codex of this home at the server, and switches off all that reaches out."""
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(_SETTINGS.format(model=MODEL, url=self.url))

    def environment(self, home):
        """The client's whole environment, so that it inherits no login, setting or session."""
        node = Path(shutil.which("node")).parent  # npm's `codex` is a Node script.
        return {
            "PATH": f"{os.defpath}{os.pathsep}{node}",
            "HOME": str(home),
            # A request that the settings do not prevent ends at this server, which is no proxy.
            "HTTPS_PROXY": self.url,
        }

    def handle(self, method, path, body):
        if method == "GET":
            return Raw(404)
        stream = "".join(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
            for kind, fields in _events(self._respond(body))
        )
        return Raw(200, stream, {"content-type": "text/event-stream"})


def message(words):
    content = [{"type": "output_text", "text": words}]
    return {"type": "message", "role": "assistant", "id": _id("msg"), "content": content}


def call(name, **arguments):
    item = {"type": "function_call", "call_id": _id("call"), "name": name}
    return item | {"arguments": json.dumps(arguments)}


def patch(changes):
    return _free_form("apply_patch", f"*** Begin Patch\n{changes}\n*** End Patch\n")


def script(source):
    """JavaScript for code mode."""
    return _free_form("exec", source)


def _free_form(name, text):
    return {"type": "custom_tool_call", "call_id": _id("call"), "name": name, "input": text}


def _events(item):
    response = {"id": _id("resp")}
    yield "response.created", {"response": response}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": response | {"usage": USAGE}}


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"
