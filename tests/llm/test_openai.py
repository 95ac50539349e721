import json

import pytest

from gate_ledger.llm.asking import ask_all, backend_for
from gate_ledger.llm.contract import ModelQuestion
from tests.fakes.openai import FakeOpenAI, completion
from tests.fakes.server import Raw
from tests.llm.questions import GOOD, SCHEMA, error_from, in_turn, reply_from


def backend(fake, model="small"):
    return backend_for("openai", model, f"{fake.url}/v1")


def test_the_request_holds_the_schema_and_a_key_only_if_one_is_set(monkeypatch):
    with FakeOpenAI(in_turn(GOOD)) as fake:
        assert reply_from(backend(fake)).answer == GOOD
        monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy")
        reply_from(backend(fake))
    assert fake.paths[0] == "/v1/chat/completions"
    assert fake.requests[0]["model"] == "small"
    assert fake.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA
    assert [headers["authorization"] for headers in fake.headers] == [None, "Bearer sk-dummy"]


def test_a_server_with_one_model_needs_no_model_name():
    with FakeOpenAI(in_turn(GOOD), models=["only"]) as fake:
        unnamed = backend(fake, model=None)
        reply_from(unnamed)
    assert unnamed.model == fake.requests[0]["model"] == "only"


@pytest.mark.parametrize(("models", "listed"), [([], "none"), (["a", "b"], "a, b")])
def test_any_other_server_does(models, listed):
    with FakeOpenAI(in_turn(GOOD), models) as fake:
        message = error_from(backend(fake, model=None))
    assert "--model" in message
    assert f"lists: {listed}." in message
    assert fake.requests == []


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        (completion('{"label": "OMI', "length"), "cut off"),
        (completion(None, "content_filter"), "blocked"),
        (completion(None), "empty"),
        ({"label": "OTHER"}, "schema"),
        (Raw(200, "<html></html>"), "not in the API's format"),
        (Raw(200, {"choices": []}), "not in the API's format"),
        (Raw(400, {"error": {"message": "too\x1b long"}}), "HTTP 400: too long"),
    ],
)
def test_an_unusable_answer_is_a_problem(response, problem):
    with FakeOpenAI(in_turn(response)) as fake:
        assert problem in reply_from(backend(fake)).problem
    assert len(fake.requests) == 1


def test_a_time_out_is_a_problem(silence):
    with FakeOpenAI(silence) as fake:
        assert reply_from(backend(fake)).problem == "no answer came in time"


@pytest.mark.parametrize(
    "busy",
    [
        Raw(429, "", {"retry-after": "0.01"}),
        Raw(429, "", {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        Raw(429, "", {"retry-after": "soon"}),
        Raw(503, {"error": "Loading model"}),
        Raw(200, "{", {"content-length": "99"}),
    ],
)
def test_a_busy_server_or_broken_connection_is_tried_again(busy):
    with FakeOpenAI(in_turn(busy, GOOD)) as fake:
        assert reply_from(backend(fake)).answer == GOOD


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (Raw(401, {"error": {"message": "Incorrect key sk-dummy"}}), "OPENAI_API_KEY"),
        (Raw(404, {"error": {"message": "model 'small' not found"}}), "--model"),
        (Raw(429, {"error": {"message": "sk-dummy", "code": "insufficient_quota"}}), "quota"),
        (Raw(429, {"error": {"message": "Limit on requests per day (RPD)"}}), "quota"),
        (Raw(429, "", {"retry-after": "3600"}), "wait of 3600 seconds"),
    ],
)
def test_a_lasting_failure_costs_one_request_and_never_shows_the_key(monkeypatch, response, advice):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy")
    with FakeOpenAI(in_turn(response)) as fake:
        message = error_from(backend(fake))
    assert advice in message
    assert "sk-dummy" not in message
    assert len(fake.requests) == 1


def test_local_text_follows_no_redirect_and_uses_no_proxy(monkeypatch):
    with FakeOpenAI(in_turn(GOOD)) as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        with FakeOpenAI(in_turn(Raw(307, headers={"location": elsewhere.url}))) as fake:
            assert "redirect" in error_from(backend(fake))
    assert elsewhere.requests == []


def test_an_unreachable_server_stops_the_run(dead_url):
    assert "Start the server" in error_from(backend_for("openai", "small", dead_url))


@pytest.mark.parametrize(
    "wrapping", ["```json\n%s\n```", "<think>Maybe {this}?</think>\n%s", "Here:\n```\n%s\n```\n"]
)
def test_json_is_found_inside_a_fence_or_after_thoughts(wrapping):
    with FakeOpenAI(in_turn(completion(wrapping % json.dumps(GOOD)))) as fake:
        assert reply_from(backend(fake)).answer == GOOD


def test_a_server_that_refuses_a_schema_is_told_it_in_words():
    refusal = Raw(400, {"error": {"message": "This response_format type is unavailable"}})
    with FakeOpenAI(in_turn(refusal, GOOD)) as fake:
        server = backend(fake)
        assert reply_from(server).answer == reply_from(server).answer == GOOD
    assert ["response_format" in request for request in fake.requests] == [True, False, False]
    assert json.dumps(SCHEMA) in fake.requests[1]["messages"][0]["content"]


@pytest.mark.parametrize(("tokens", "is_cut"), [(2_050, True), (4_096, True), (5_500, False)])
def test_a_question_that_the_server_cut_gives_no_answer(tokens, is_cut):
    body = completion(json.dumps(GOOD)).body | {"usage": {"prompt_tokens": tokens}}
    with FakeOpenAI(in_turn(Raw(200, body))) as fake:
        [reply] = ask_all(backend(fake), [ModelQuestion("", "", "word " * 4_000, SCHEMA)])
    assert ("OLLAMA_CONTEXT_LENGTH" in (reply.problem or "")) == is_cut


def test_a_text_that_is_too_long_is_cut_and_the_answer_kept():
    schema = {"properties": {"words": {"items": {"type": "string", "maxLength": 3}}}}
    with FakeOpenAI(in_turn({"words": ["four", "a"]})) as fake:
        [reply] = ask_all(backend(fake), [ModelQuestion("", "", "", schema)])
    assert reply.answer == {"words": ["fou", "a"]}
