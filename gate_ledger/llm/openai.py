"""Any server with OpenAI's chat API, such as Ollama or llama.cpp."""

from __future__ import annotations

import contextlib
import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import msgspec

from gate_ledger.errors import LedgerError
from gate_ledger.llm import service
from gate_ledger.llm.contract import ModelQuestion, NoAnswer

if TYPE_CHECKING:
    import httpx2

_OLLAMA_URL = "http://localhost:11434/v1"
_KEY_VARIABLE = "OPENAI_API_KEY"
_MODELS_SHOWN = 10
_SMALLEST_WINDOW = 2_000  # tokens
_OLLAMAS_WINDOW = 4_096
_MOST_CHARACTERS_PER_TOKEN = 6


class OpenAICompatible:
    def __init__(self, model: str | None, url: str | None) -> None:
        self._url = url or os.environ.get("OPENAI_BASE_URL") or _OLLAMA_URL
        self.model = model or ""
        self.destination = service.host_of(self._url)
        local = service.is_loopback(self._url)
        self.priced_as = "" if local else self.model
        self._takes_schema = True
        self.terms = "" if local else f"The data terms and prices of {self.destination} apply."
        # A local server queues what it cannot run at once, and the wait counts as time-out.
        self.concurrency = 2 if local else 4

    def ask(self, question: ModelQuestion) -> str:
        self.model = self.model or self._only_model()
        with_schema = self._takes_schema
        response = self._send("POST", "chat/completions", self._body(question, with_schema))
        if with_schema and _refuses_schema(response):
            self._takes_schema = False
            response = self._send("POST", "chat/completions", self._body(question, False))
        if not response.is_success:
            raise self._failure(response)
        return _text_of(response.content, question)

    def _body(self, question: ModelQuestion, with_schema: bool) -> dict[str, object]:
        body: dict[str, object] = {"model": self.model}
        instructions = question.instructions
        if with_schema:
            schema = {"name": "answer", "strict": True, "schema": question.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        else:
            instructions += f"\nAnswer only with JSON of this schema: {json.dumps(question.schema)}"
        body["messages"] = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": question.text},
        ]
        return body

    @cached_property
    def _client(self) -> httpx2.Client:
        import httpx2

        key = service.key_from(_KEY_VARIABLE)
        return httpx2.Client(
            base_url=self._url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=service.TIMEOUT_SECONDS,
            **service.client_options(self._url),
        )

    def _send(self, method: str, path: str, body: object = None) -> httpx2.Response:
        fix = "Start the server, or set OPENAI_BASE_URL to its address."
        with service.reaching(self.destination, fix):
            return self._client.request(method, path, json=body)

    def _only_model(self) -> str:
        response = self._send("GET", "models")
        if not response.is_success and response.status_code != 404:
            raise self._failure(response)
        names = []
        with contextlib.suppress(msgspec.DecodeError):
            names = [model.id for model in msgspec.json.decode(response.content, type=_Models).data]
        if len(names) == 1:
            return names[0]
        listed = service.quotable(", ".join(names[:_MODELS_SHOWN]), "") or "none"
        raise LedgerError(f"Name a model with --model. {self.destination} lists: {listed}.")

    def _failure(self, response: httpx2.Response) -> Exception:
        status = response.status_code
        message = service.quotable(_message_of(response), service.key_from(_KEY_VARIABLE))
        if status in (401, 403):
            # Not quoted: OpenAI's message holds a part of the key.
            return LedgerError(
                f"{self.destination} refused the key (HTTP {status}). "
                f"Set {_KEY_VARIABLE} to a key that it accepts."
            )
        if status == 404 or "model_not_found" in response.text:
            return LedgerError(
                f"{self.destination} does not know the model {self.model!r} or the URL's path "
                f"({message}). Check --model, and the URL, which usually ends in /v1."
            )
        if status == 402 or "insufficient_quota" in response.text or "per day" in message:
            return LedgerError(
                f"The quota at {self.destination} is used up ({message}). "
                "Add credit, or run the command again when it renews."
            )
        delay = service.retry_after(response.headers.get("retry-after"))
        return service.failure_for(status, message, delay, self.destination)


class _Model(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Model]


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


def _message_of(response: httpx2.Response) -> object:
    with contextlib.suppress(ValueError, KeyError, TypeError):
        error = response.json()["error"]
        return error if isinstance(error, str) else error["message"]
    return response.text or response.reason_phrase


def _refuses_schema(response: httpx2.Response) -> bool:
    named = "json_schema" in response.text or "response_format" in response.text
    return response.status_code in (400, 422, 501) and named


def _check_all_was_read(tokens: int, question: ModelQuestion) -> None:
    """Ollama drops what does not fit its window, and only its count of tokens shows it."""
    size = len(question.instructions) + len(question.text)
    is_full = tokens in (_OLLAMAS_WINDOW - 1, _OLLAMAS_WINDOW)
    if is_full or _SMALLEST_WINDOW <= tokens < size / _MOST_CHARACTERS_PER_TOKEN:
        raise NoAnswer(
            "the server read only a part of the question; give it a longer context "
            "(for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768)"
        )


def _text_of(body: bytes, question: ModelQuestion) -> str:
    try:
        completion = msgspec.json.decode(body, type=_Completion)
    except (msgspec.DecodeError, UnicodeError):
        raise NoAnswer(service.NOT_THE_API) from None
    if completion.usage and completion.usage.prompt_tokens:
        _check_all_was_read(completion.usage.prompt_tokens, question)
    choice = completion.choices[0]
    if choice.finish_reason == "length":
        raise NoAnswer(service.CUT_OFF)
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        raise NoAnswer("the server blocked the answer")
    if not choice.message.content:
        raise NoAnswer("the answer is empty")
    return choice.message.content
