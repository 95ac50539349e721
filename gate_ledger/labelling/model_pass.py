"""Asks a model about what the rules left, and stores each answer as it comes."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

import msgspec
from msgspec import Struct

from gate_ledger.config import Config
from gate_ledger.errors import LedgerError
from gate_ledger.labelling.consent import ModelOptions, consented_backend
from gate_ledger.labelling.planning import Planned, complete, judgment_id, plan
from gate_ledger.labelling.prompts import Subject, believed, prompt_for
from gate_ledger.labelling.text import amount
from gate_ledger.llm.asking import ask_all
from gate_ledger.llm.contract import Backend
from gate_ledger.pipeline.workers import with_progress
from gate_ledger.prices import list_price
from gate_ledger.questions.common.scope import Scope
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import digest, now
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import judgments, opening
from gate_ledger.text.counts import counted

log = logging.getLogger(__name__)

_EVERYTHING = Scope()
_BYTES_PER_TOKEN = 3.5  # of prose mixed with code; each vendor counts in its own way
_TOKENS_PER_ANSWER = 80
_TOKENS_PER_FINDING = 110


class Outcome(Struct):
    topic: str
    model: str
    answered: int
    failed: int
    left: int


class Preview(Struct):
    """What a dry run would have sent."""

    destination: str
    model: str
    topic: str
    instructions: str
    schema: str
    text: str
    input_tokens: int  # these three are estimates
    output_tokens: int
    cost_usd: float | None


def run(
    path: Path,
    config: Config,
    topics: Sequence[Topic],
    options: ModelOptions,
    scope: Scope = _EVERYTHING,
) -> list[Outcome] | list[Preview]:
    plans: dict[str, list[Planned]] = {}  # by author, since one is slow to make

    def planned(backend: Backend) -> list[Planned]:
        author = _author(backend)
        if author not in plans:
            plans[author] = plan(path, topics, scope, author, options.votes)
            complete(path, plans[author][: options.limit])
        return plans[author]

    def notice(backend: Backend) -> str | None:
        return _amount(planned(backend)[: options.limit], backend)

    backend = consented_backend(path, config, options, notice)
    if backend is None:
        return []
    if options.dry_run:
        return [_preview(call, backend) for call in planned(backend)[: options.limit]]
    # Taken now: a backend that leaves the model to its server learns the name only by asking.
    author, calls = _author(backend), planned(backend)
    outcomes, budget = [], options.limit
    for topic in topics:
        own = [call for call in calls if call.topic is topic]
        answered, failed = _ask(path, backend, own[:budget])
        outcomes.append(Outcome(topic.value, author, answered, failed, len(own) - answered))
        budget = budget and budget - answered - failed
        if topic is Topic.GATE and answered:  # a confirmed gate brings checks of its own
            stated = len(calls) - len(own)
            calls = plan(path, topics[1:], scope, author, options.votes)
            complete(path, calls[:budget])
            if len(calls[:budget]) > stated:
                log.warning("With the new gates, sending %s", _amount(calls[:budget], backend))
    return outcomes


def _author(backend: Backend) -> str:
    return backend.model or f"the model at {backend.destination}"


def _amount(calls: list[Planned], backend: Backend) -> str | None:
    """What would be sent where, and at what cost; None for nothing."""
    if not calls:
        return None
    previews = [msgspec.structs.asdict(_preview(call, backend)) for call in calls]
    where = f"{backend.destination} ({calls[0].author})"
    return f"{counted(len(calls), 'text')} from your logs to {where}. {amount(previews)}"


def _preview(call: Planned, backend: Backend) -> Preview:
    question = call.question
    schema = msgspec.json.encode(question.schema).decode()
    sent = round(len((question.instructions + question.text + schema).encode()) / _BYTES_PER_TOKEN)
    received = _TOKENS_PER_ANSWER + _TOKENS_PER_FINDING * len(call.subjects[0].findings)
    return Preview(
        backend.destination,
        call.author,
        call.topic.value,
        question.instructions,
        schema,
        question.text,
        sent,
        received,
        list_price(backend.priced_as, sent, received) if backend.priced_as else None,
    )


def _ask(path: Path, backend: Backend, calls: list[Planned]) -> tuple[int, int]:
    """Returns how many calls were answered, and how many were not."""
    by_key = {call.question.key: call for call in calls}
    answered, problems = 0, Counter[str]()
    with _storing(path) as store:
        replies = ask_all(backend, [call.question for call in calls])
        try:
            for reply in with_progress(replies, "Asking", len(calls)):
                call = by_key[reply.question.key]
                answer = reply.answer and believed(reply.answer, call.subjects[0])
                if answer:
                    store([_judgment(call, subject, answer) for subject in call.subjects])
                    answered += 1
                else:
                    problems[reply.problem or "its evidence is not in the text"] += 1
        except LedgerError as error:
            kept = f" The {answered:,} answers so far are stored." if answered else ""
            raise LedgerError(f"{error}{kept}") from None
    for problem, count in problems.most_common(3):
        log.warning("%d left unlabelled: %s", count, problem)
    return answered, problems.total()


def _judgment(call: Planned, subject: Subject, answer: object) -> Judgment:
    return Judgment(
        judgment_id=judgment_id(subject, subject.topic, call.author, call.vote),
        subject=subject.name,
        session_id=subject.session_id,
        topic=subject.topic,
        author=call.author,
        prompt_version=prompt_for(subject.topic).version,
        text_hash=digest(subject.text),
        vote=call.vote,
        answer=msgspec.json.encode(answer).decode(),
        made_at=now(),
    )


@contextmanager
def _storing(path: Path) -> Iterator[Callable[[list[Judgment]], None]]:
    """Opens the ledger only to write. Answers that come meanwhile go in with the next write."""
    waiting: SimpleQueue[list[Judgment]] = SimpleQueue()
    writes: list[Future[None]] = []

    def write() -> None:
        if batch := [judgment for _ in range(waiting.qsize()) for judgment in waiting.get()]:
            with opening.writing(path) as db:
                judgments.add(db, batch)

    def store(made: list[Judgment]) -> None:
        waiting.put(made)
        writes.append(writer.submit(write))
        while writes and writes[0].done():
            writes.pop(0).result()  # stop paying for answers that cannot be kept

    with ThreadPoolExecutor(1) as writer:
        yield store
    for pending in writes:
        pending.result()
