"""The claude backend against the real client."""

import contextlib
import json
import os

import pytest

from gate_ledger.llm.asking import ask_all, backend_for
from gate_ledger.llm.contract import ModelQuestion
from tests.fakes.anthropic import ScriptedApi, text, tool_use
from tests.fakes.server import Raw
from tests.llm.questions import GOOD, SCHEMA, error_from, in_turn, reply_from


@pytest.fixture
def serve(client, home, tmp_path, monkeypatch):
    """Leaves the client nothing in its environment but a scripted API."""
    (tmp_path / "claude").symlink_to(client)
    with contextlib.ExitStack() as stack:

        def serve(respond):
            api = stack.enter_context(ScriptedApi(respond))
            for name in list(os.environ):
                monkeypatch.delenv(name)
            for name, value in api.environment(home).items():
                monkeypatch.setenv(name, value)
            monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
            return api

        yield serve


def claude():
    return backend_for("claude", None, None)


def refusal(status, kind, message):
    body = {"type": "error", "error": {"type": kind, "message": message}}
    return in_turn(Raw(status, body, {"x-should-retry": "false"}))


def test_an_answer_comes_with_no_tools_hooks_memory_or_transcript(serve, home):
    hook = {"hooks": [{"type": "command", "command": f"touch {home}/hook-ran"}]}
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": {"SessionStart": [hook]}}))
    (home / ".claude/CLAUDE.md").write_text("A private note.")
    api = serve(in_turn([tool_use("StructuredOutput", GOOD)], [text("Done.")]))

    assert reply_from(claude()).answer == GOOD

    (request,) = api.requests
    tools = {tool["name"] for tool in request["tools"]}
    assert tools - {"DeferredToolPlaceholder"} == {"StructuredOutput"}
    assert "Label it." in json.dumps(request["system"])
    assert "review 0" in json.dumps(request["messages"])
    assert "A private note." not in json.dumps(request)
    assert not (home / "hook-ran").exists()
    assert list(home.rglob("*.jsonl")) == []


@pytest.mark.parametrize("review", ["See @{file} for more.", 'See @"{file}".', "/cost"])
def test_a_review_cannot_attach_a_file_or_run_a_command(serve, home, review):
    file = home / "notes.txt"
    file.write_text("A private note.")
    api = serve(in_turn([tool_use("StructuredOutput", GOOD)]))

    (reply,) = ask_all(
        claude(), [ModelQuestion("key", "Label it.", review.format(file=file), SCHEMA)]
    )

    assert reply.answer == GOOD
    assert "A private note." not in json.dumps(api.requests)


@pytest.mark.parametrize(
    "block", [text("An omission."), tool_use("StructuredOutput", {"label": 1})]
)
def test_a_model_that_never_fits_the_schema_is_a_problem(serve, block):
    serve(in_turn([block]))
    assert "structured" in reply_from(claude()).problem


@pytest.mark.parametrize(
    ("respond", "advice"),
    [
        (refusal(401, "authentication_error", "invalid x-api-key"), "sign in"),
        (refusal(404, "not_found_error", "model: haiku"), "--model"),
        (refusal(429, "rate_limit_error", "Rate limit reached."), "usage limit"),
    ],
    ids=["key", "model", "limit"],
)
def test_a_lasting_failure_stops_the_run(serve, respond, advice):
    serve(respond)
    assert advice in error_from(claude())
