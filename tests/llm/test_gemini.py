"""The real SDK against a loopback server."""

import contextlib

import pytest

from gate_ledger.llm.asking import MAX_TRIES, backend_for
from gate_ledger.llm.contract import TryAgain
from tests.fakes.gemini import FakeGemini, Raw, candidate, error, rate_limit
from tests.llm.questions import GOOD, SCHEMA, error_from, in_turn, questions, reply_from


@pytest.fixture
def serve(monkeypatch):
    with contextlib.ExitStack() as stack:

        def serve(answer):
            fake = stack.enter_context(FakeGemini(answer))
            for name, value in fake.environment.items():
                monkeypatch.setenv(name, value)
            return fake

        yield serve


def gemini():
    return backend_for("gemini", None, None)


def test_the_request_holds_the_schema_unchanged_and_no_setting_that_some_model_rejects(serve):
    fake = serve(in_turn(GOOD))
    assert reply_from(gemini()).answer == GOOD
    assert fake.paths == ["/v1beta/models/gemini-3.5-flash-lite:generateContent"]
    (request,) = fake.requests
    assert request["systemInstruction"]["parts"] == [{"text": "Label it."}]
    assert request["contents"] == [{"role": "user", "parts": [{"text": "review 0"}]}]
    assert request["generationConfig"] == {
        "responseMimeType": "application/json",
        "responseJsonSchema": SCHEMA,
    }


@pytest.mark.parametrize("variable", ["GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE"])
def test_the_environment_cannot_divert_the_text(serve, monkeypatch, variable):
    elsewhere, fake = serve(in_turn(GOOD)), serve(in_turn(GOOD))
    monkeypatch.setenv(variable, "true")
    for name in ("GOOGLE_VERTEX_BASE_URL", "http_proxy", "all_proxy"):
        monkeypatch.setenv(name, elsewhere.url)
    monkeypatch.setenv("no_proxy", "")
    assert reply_from(gemini()).answer == GOOD
    assert fake.paths[0].startswith("/v1beta/models/")
    assert elsewhere.requests == []


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve(in_turn(GOOD))
    serve(in_turn(Raw(307, headers={"location": elsewhere.url})))
    assert "redirect" in error_from(gemini())
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        (Raw(200, {"promptFeedback": {"blockReason": "SAFETY"}}), "blocked the question (SAFETY)"),
        (candidate(None, "SAFETY"), "blocked the answer (SAFETY)"),
        (candidate('{"label": "OMI', "MAX_TOKENS"), "cut off"),
        (candidate(None, "MAX_TOKENS"), "cut off"),
        (candidate(None), "empty"),
        (candidate("Sure!"), "not a JSON object"),
        (candidate("[]"), "not a JSON object"),
        ({"label": "OTHER"}, "`enum` rule at $.label"),
        (Raw(200, "<html>Sign in to the network</html>"), "not in the API's format"),
        (error(400, "INVALID_ARGUMENT", "Too many tokens."), "HTTP 400: Too many tokens"),
    ],
)
def test_an_unusable_answer_is_a_problem_and_is_not_paid_for_twice(serve, response, problem):
    fake = serve(in_turn(response))
    reply = reply_from(gemini())
    assert reply.answer is None
    assert problem in reply.problem
    assert len(fake.requests) == 1


def test_a_time_out_is_a_problem(serve, silence):
    serve(silence)
    assert reply_from(gemini()).problem == "no answer came in time"


@pytest.mark.parametrize(
    "busy",
    [
        rate_limit("PerMinute", "0.01s"),
        error(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted."),
        error(503, "UNAVAILABLE", "The model is overloaded."),
        Raw(502, "<html>Bad Gateway</html>"),
    ],
)
def test_a_busy_service_is_tried_again_a_bounded_number_of_times(serve, busy):
    serve(in_turn(busy, GOOD))
    assert reply_from(gemini()).answer == GOOD

    fake = serve(in_turn(busy))
    assert f"HTTP {busy.status}" in reply_from(gemini()).problem
    assert len(fake.requests) == MAX_TRIES


@pytest.mark.parametrize(
    "busy", [rate_limit("PerMinute", "36s"), Raw(429, "", {"retry-after": "36"})]
)
def test_the_delay_is_the_one_that_the_service_names(serve, busy):
    serve(in_turn(busy))
    with pytest.raises(TryAgain) as raised:
        gemini().ask(*questions(1))
    assert raised.value.delay == 36


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (rate_limit("PerDay", "36s"), "daily quota"),
        (error(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."), "used up"),
        (error(402, "RESOURCE_EXHAUSTED", "Payment is required."), "used up"),
        (error(400, "INVALID_ARGUMENT", "API key not valid."), "key in GEMINI_API_KEY"),
        (error(403, "PERMISSION_DENIED", "api_key:dummy-gemini-key is suspended"), "refused"),
        (error(400, "FAILED_PRECONDITION", "User location is not supported."), "billing"),
        (error(404, "NOT_FOUND", "models/x is not found"), "--model"),
    ],
)
def test_a_lasting_failure_costs_one_request_and_never_shows_the_key(serve, response, advice):
    fake = serve(in_turn(response))
    message = error_from(gemini())
    assert advice in message
    assert "dummy-gemini-key" not in message
    assert len(fake.requests) == 1


@pytest.mark.parametrize("key", ["", "secret\nkey", "secret”"])
def test_a_missing_or_mangled_key_sends_nothing(serve, monkeypatch, key):
    fake = serve(in_turn(GOOD))
    monkeypatch.setenv("GEMINI_API_KEY", key)
    message = error_from(gemini())
    assert "GEMINI_API_KEY" in message
    assert "secret" not in message
    assert fake.requests == []


def test_google_api_key_wins(serve, monkeypatch):
    fake = serve(in_turn(GOOD))
    monkeypatch.setenv("GOOGLE_API_KEY", "other")
    reply_from(gemini())
    assert fake.headers[0]["x-goog-api-key"] == "other"


def test_an_unreachable_server_stops_the_run(monkeypatch, dead_url):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", dead_url)
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    assert "Cannot reach 127.0.0.1" in error_from(gemini())
