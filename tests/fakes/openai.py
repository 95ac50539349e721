"""A loopback stand-in for a server with OpenAI's chat API."""

import json

from tests.fakes.server import LoopbackServer, Raw


class FakeOpenAI(LoopbackServer):
    """`answer(instructions, text)` returns the model's JSON as a dict, or a Raw response."""

    def __init__(self, answer, models=("fake-model",)):
        super().__init__()
        self._answer = answer
        self._models = models

    def handle(self, method, path, body):
        if method == "GET":
            return Raw(200, {"object": "list", "data": [{"id": name} for name in self._models]})
        answer = self._answer(*(message["content"] for message in body["messages"]))
        return answer if isinstance(answer, Raw) else completion(json.dumps(answer))


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return Raw(200, {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}]})
