"""Choose a backend, ask it many questions side by side, and check each answer."""

import itertools
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from gate_ledger.errors import LedgerError
from gate_ledger.llm.claude import Claude
from gate_ledger.llm.contract import Backend, ModelQuestion, NoAnswer, Reply, TryAgain
from gate_ledger.llm.gemini import Gemini
from gate_ledger.llm.openai import OpenAICompatible

MAX_TRIES = 5
MAX_FAILURES_IN_A_ROW = 10
FIRST_DELAY_SECONDS = 2.0  # Doubles with each try, when the service names no delay.
MAX_DELAY_SECONDS = 120.0


def backend_for(name: str, model: str | None, url: str | None) -> Backend:
    """The backend of that name. Only the openai backend uses `url`."""
    match name:
        case "gemini":
            return Gemini(model)
        case "openai":
            return OpenAICompatible(model, url)
        case "claude":
            return Claude(model)
    raise LedgerError(f"There is no backend named {name!r}. Use --llm gemini, openai or claude.")


def ask_all(backend: Backend, questions: Sequence[ModelQuestion]) -> Iterator[Reply]:
    """Yield a reply to each question, as it comes.

    When going on is pointless, no further request starts, the replies under way are
    yielded, and then LedgerError is raised.
    """
    batch = _Batch(backend)
    waiting = iter(questions)
    try:
        # The first question goes alone, so that a wrong key costs one request.
        running = batch.start(waiting, 1)
        while running:
            reply = batch.finished.get()
            running -= 1
            if reply is not None:
                batch.count(reply)
                yield reply
            running += batch.start(waiting, backend.concurrency - running)
    finally:
        batch.stopped.set()
    if batch.error is not None:
        raise batch.error


class _Batch:
    """What the threads of one `ask_all` share."""

    def __init__(self, backend: Backend) -> None:
        self.finished: queue.Queue[Reply | None] = queue.Queue()
        self.stopped = threading.Event()
        self.error: Exception | None = None
        self._backend = backend
        self._lock = threading.Lock()
        self._resume_at = 0.0
        self._failures_in_a_row = 0

    def start(self, waiting: Iterator[ModelQuestion], most: int) -> int:
        """Start up to `most` questions, and return how many started."""
        questions = [] if self.stopped.is_set() else list(itertools.islice(waiting, most))
        for question in questions:
            # Not a ThreadPoolExecutor: after Ctrl-C, Python would wait for its requests to end.
            threading.Thread(target=self._work, args=(question,), daemon=True).start()
        return len(questions)

    def count(self, reply: Reply) -> None:
        self._failures_in_a_row = self._failures_in_a_row + 1 if reply.problem else 0
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            self._stop(
                LedgerError(
                    f"{MAX_FAILURES_IN_A_ROW} questions in a row got no usable answer. "
                    f"The last: {reply.problem}. Try again later, or choose another --model."
                )
            )

    def _work(self, question: ModelQuestion) -> None:
        reply = None
        try:
            if (text := self._ask_when_free(question)) is not None:
                reply = Reply(question, answer=_validated(text, question.schema))
        except NoAnswer as failure:
            reply = Reply(question, problem=str(failure))
        except Exception as error:  # Raised again in the caller's thread.
            self._stop(error)
        finally:
            self.finished.put(reply)

    def _ask_when_free(self, question: ModelQuestion) -> str | None:
        """The model's text, or None if the batch stops before the question is answered."""
        tries = 0
        while self._wait_for_turn():
            try:
                return self._backend.ask(question)
            except TryAgain as busy:
                tries += 1
                self._hold_back(busy, tries)
                if tries == MAX_TRIES:
                    raise NoAnswer(f"{busy} (tried {tries} times)") from None
        return None

    def _hold_back(self, busy: TryAgain, tries: int) -> None:
        """Delay every thread, since a rate limit applies to them all."""
        delay = busy.delay or FIRST_DELAY_SECONDS * 2 ** (tries - 1)
        if delay > MAX_DELAY_SECONDS:
            raise LedgerError(
                f"{self._backend.destination} asks for a wait of {delay:.0f} seconds ({busy}). "
                "Run the command again after that."
            )
        with self._lock:
            self._resume_at = max(self._resume_at, time.monotonic() + delay)

    def _wait_for_turn(self) -> bool:
        while not self.stopped.is_set() and (left := self._resume_at - time.monotonic()) > 0:
            self.stopped.wait(left)
        return not self.stopped.is_set()

    def _stop(self, error: Exception) -> None:
        with self._lock:
            self.error = self.error or error
        self.stopped.set()


def _unwrapped(text: str) -> str:
    """Without the thoughts and the code fence that some models put around their JSON."""
    if text.lstrip().startswith("{"):
        return text
    answer = text.split("</think>", 1)[-1]
    if "```" in answer and not answer.lstrip().startswith("{"):
        return answer.partition("```")[2].rpartition("```")[0].removeprefix("json")
    return answer


def _clipped(value: Any, schema: dict[str, Any]) -> Any:
    """Each text cut to its `maxLength`, which some services do not hold their models to."""
    if isinstance(value, str):
        return value[: schema.get("maxLength")]
    if isinstance(value, list):
        return [_clipped(item, schema.get("items", {})) for item in value]
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {name: _clipped(item, fields.get(name, {})) for name, item in value.items()}
    return value


def _validated(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    import jsonschema  # Slow to import, and a dry run never needs it.

    try:
        said = msgspec.json.decode(_unwrapped(text), type=dict[str, Any])
        answer: dict[str, Any] = _clipped(said, schema)
        jsonschema.validate(answer, schema)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise NoAnswer("the answer is not a JSON object") from None
    except jsonschema.ValidationError as error:
        raise NoAnswer(
            f"the answer breaks the schema's `{error.validator}` rule at {error.json_path}"
        ) from None
    return answer
