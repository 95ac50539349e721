"""Gemini, through Google's SDK."""

from __future__ import annotations

import contextlib
import os
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from gate_ledger.errors import LedgerError
from gate_ledger.llm import service
from gate_ledger.llm.contract import ModelQuestion, NoAnswer

if TYPE_CHECKING:
    from google.genai import Client, errors, types

DEFAULT_MODEL = "gemini-3.5-flash-lite"
_DEFAULT_URL = "https://generativelanguage.googleapis.com/"
_KEY_PAGE = "https://aistudio.google.com/apikey"
_TERMS = (
    "On Gemini's free tier, Google uses what you send to improve its products, people may read "
    "it, and you must not send confidential or personal material. In the EEA, Switzerland and "
    "the UK, use the paid tier (https://ai.google.dev/gemini-api/terms)."
)


class Gemini:
    concurrency = 4

    def __init__(self, model: str | None) -> None:
        self._url = os.environ.get("GOOGLE_GEMINI_BASE_URL") or _DEFAULT_URL
        # The same order as in Google's own tools.
        self._variable = "GOOGLE_API_KEY" if os.environ.get("GOOGLE_API_KEY") else "GEMINI_API_KEY"
        self.model = self.priced_as = model or DEFAULT_MODEL
        self.destination = service.host_of(self._url)
        self.terms = _TERMS  # even on loopback, which can only be a proxy for Google

    def ask(self, question: ModelQuestion) -> str:
        from google.genai import errors, types

        models = self._client.models
        # No temperature or thinking setting: which ones are accepted differs between models.
        config = types.GenerateContentConfig(
            system_instruction=question.instructions,
            response_mime_type="application/json",
            response_json_schema=question.schema,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        try:
            with service.reaching(self.destination, "Check your connection, then try again."):
                response = models.generate_content(
                    model=self.model, contents=question.text, config=config
                )
        except errors.APIError as error:
            raise self._failure(error) from None
        except ValueError:
            raise NoAnswer(service.NOT_THE_API) from None
        return _text_of(response)

    @cached_property
    def _key(self) -> str:
        if key := service.key_from(self._variable):
            return key
        raise LedgerError(f"Gemini needs a key. Get one at {_KEY_PAGE} and set GEMINI_API_KEY.")

    @cached_property
    def _client(self) -> Client:
        from google.genai import Client, types

        options = types.HttpOptions(
            base_url=self._url,
            api_version="v1beta",  # v1 has been known to reject system instructions.
            timeout=int(service.TIMEOUT_SECONDS * 1000),
            client_args=service.client_options(self._url),
        )
        # Explicit, so that no environment variable can send the text to Vertex instead.
        return Client(vertexai=False, api_key=self._key, http_options=options)

    def _failure(self, error: errors.APIError) -> Exception:
        message = service.quotable(error.message or error.status, self._key)
        details = _details_of(error)
        if error.code in (401, 403) or (error.code == 400 and "API key" in message):
            return LedgerError(
                f"Gemini refused the key in {self._variable} ({message}). Check it at {_KEY_PAGE}."
            )
        if error.status == "FAILED_PRECONDITION":
            return LedgerError(
                f"Gemini does not serve this account ({message}). "
                "Turn on billing for the key's project, or choose another --llm."
            )
        if error.code == 402 or (error.code == 429 and "credits are depleted" in message):
            return LedgerError(
                f"The credit for this key is used up ({message}). "
                "Add some, or choose another --llm."
            )
        if error.code == 404:
            return LedgerError(
                f"Gemini has no model {self.model!r} for this key ({message}). "
                "Name another with --model."
            )
        # A daily quota also comes with a short retry delay, which is of no use.
        if any("PerDay" in quota.quota_id for detail in details for quota in detail.violations):
            return LedgerError(
                f"The daily quota for {self.model} is used up. "
                "Run the command again tomorrow, or turn on billing for the key's project."
            )
        headers = getattr(error.response, "headers", {})
        delays = (detail.retry_delay.removesuffix("s") for detail in details if detail.retry_delay)
        delay = service.retry_after(next(delays, headers.get("retry-after")))
        return service.failure_for(error.code, message, delay, self.destination)


class _Violation(msgspec.Struct, rename="camel"):
    quota_id: str = ""


class _Detail(msgspec.Struct, rename="camel"):
    """The fields of google.rpc.QuotaFailure and google.rpc.RetryInfo."""

    violations: list[_Violation] = []
    retry_delay: str = ""


def _details_of(error: errors.APIError) -> list[_Detail]:
    with contextlib.suppress(KeyError, TypeError, msgspec.ValidationError):
        return msgspec.convert(error.details["error"]["details"], list[_Detail])
    return []


def _text_of(response: types.GenerateContentResponse) -> str:
    """The answer's text. A blocked or unfinished one, which the SDK accepts, raises NoAnswer."""
    if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
        raise NoAnswer(f"Gemini blocked the question ({block.value})")
    reason = response.candidates[0].finish_reason if response.candidates else None
    if reason == "MAX_TOKENS":
        raise NoAnswer(service.CUT_OFF)
    if reason and reason != "STOP":
        raise NoAnswer(f"Gemini blocked the answer ({reason.value})")
    if not response.text:
        raise NoAnswer("the answer is empty")
    return response.text
