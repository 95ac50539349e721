"""What a backend is given, what it gives back, and the ways in which it can fail."""

from typing import Any, Protocol

import msgspec


class ModelQuestion(msgspec.Struct, frozen=True):
    key: str
    instructions: str
    text: str
    schema: dict[str, Any]


class Reply(msgspec.Struct, frozen=True):
    """Either an answer that fits the question's schema, or the reason why there is none."""

    question: ModelQuestion
    answer: dict[str, Any] | None = None
    problem: str | None = None


class NoAnswer(Exception):
    """This question failed, though others may succeed."""


class TryAgain(NoAnswer):
    """The service is busy. `delay` is the seconds that it asks for, if it says."""

    def __init__(self, problem: str, delay: float | None = None) -> None:
        super().__init__(problem)
        self.delay = delay


class Backend(Protocol):
    """A way to reach a model. Making one needs no key, SDK or network."""

    model: str  # Empty until the first question, when the choice is left to the server.
    priced_as: str  # The name to look its list price up by; empty when none can apply.
    destination: str  # Where the text would go.
    terms: str  # What a person should know before agreeing to send it.
    concurrency: int

    def ask(self, question: ModelQuestion) -> str:
        """Make one attempt, and return the model's JSON text unchecked.

        Raises NoAnswer or TryAgain, or LedgerError when no question can succeed.
        """
        ...
