"""A loopback stand-in for the Gemini API."""

import json

from tests.fakes.server import LoopbackServer, Raw

__all__ = ["FakeGemini", "Raw", "candidate", "error", "rate_limit"]


class FakeGemini(LoopbackServer):
    """`answer(instructions, text)` returns the model's JSON as a dict, or a Raw response."""

    def __init__(self, answer):
        super().__init__()
        self._answer = answer

    @property
    def environment(self):
        """The variables that point the gemini backend here."""
        return {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": "dummy-gemini-key"}

    def handle(self, method, path, body):
        instructions = body["systemInstruction"]["parts"][0]["text"]
        answer = self._answer(instructions, body["contents"][0]["parts"][0]["text"])
        return answer if isinstance(answer, Raw) else candidate(json.dumps(answer))


def candidate(text, finish_reason="STOP"):
    content = {} if text is None else {"content": {"role": "model", "parts": [{"text": text}]}}
    return Raw(200, {"candidates": [{"index": 0, "finishReason": finish_reason, **content}]})


def error(code, status, message, details=()):
    fields = {"code": code, "status": status, "message": message}
    return Raw(code, {"error": fields | ({"details": list(details)} if details else {})})


def rate_limit(period, delay):
    """A 429 for a quota "PerMinute" or "PerDay", with a delay such as "36s"."""
    quota = {"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}
    details = [
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [quota]},
    ]
    return error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", details)
