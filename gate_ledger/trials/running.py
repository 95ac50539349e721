"""Carries out the runs that a trial still lacks, and stores each as it ends."""

import logging
import random
import shutil
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import Struct

from gate_ledger.errors import LedgerError
from gate_ledger.masking.masks import mask
from gate_ledger.pipeline import derive, extract
from gate_ledger.pipeline.workers import with_progress
from gate_ledger.records.judgments import GivenOutcome, TrialRun, TrialState
from gate_ledger.records.stamps import digest, now
from gate_ledger.records.vocabulary import LabelSource
from gate_ledger.sources.locating import find_logs
from gate_ledger.store import opening, trials
from gate_ledger.trials import processes
from gate_ledger.trials.attempt import TRANSCRIPTS, Attempt, Start
from gate_ledger.trials.spec import Recipe, program_of

RECIPE_FILE = "recipe.json"
_ERRORS_IN_A_ROW = 8  # by then the service is down, and the rest would be lost too

log = logging.getLogger(__name__)


class Slot(Struct, frozen=True, kw_only=True):
    """One run that a trial wants."""

    recipe: Recipe
    task: str
    arm: str
    is_control: bool
    repeat: int
    prompt: str
    fork_of: TrialState | None = None
    start: Start | None = None
    candidates: int = 1  # of which the selector keeps one
    selector: str | None = None

    @property
    def key(self) -> str:
        return digest(self.recipe.trial, self.task, self.arm, str(self.repeat))


class Finished(Struct):
    run: TrialRun
    outcome: GivenOutcome
    states: list[TrialState]
    attempts: list[Attempt]


def still_wanted(
    slots: Sequence[Slot], done: Sequence[TrialRun], *, retry_errors: bool
) -> list[Slot]:
    """In shuffled order, so that a change during the trial falls on every arm alike."""
    filled = {run.slot for run in done if not (retry_errors and run.error)}
    wanted = [slot for slot in slots if slot.key not in filled]
    random.shuffle(wanted)
    return wanted


def carry_out(ledger: Path, slots: Sequence[Slot], jobs: int, max_cost: float | None) -> None:
    program_of(slots[0].recipe)
    with opening.writing(ledger) as db:  # nothing is spent unless it can be stored
        derive.prepare(db)
    waiting = list(reversed(slots))
    with closing(_results(waiting, trials.archives_of(ledger), jobs)) as results:
        _collect(ledger, with_progress(results, "Running", len(slots)), waiting, max_cost)


def _collect(
    ledger: Path, results: Iterable[Finished], waiting: list[Slot], max_cost: float | None
) -> None:
    spent, errors = 0.0, 0
    for finished in results:
        _store(ledger, finished)
        spent += finished.run.cost or 0
        errors = errors + 1 if finished.run.error else 0
        if finished.run.error:
            log.warning(
                "Run %s ended in an error: %s", finished.run.session_id[:8], finished.run.error
            )
        if waiting and max_cost is not None and spent >= max_cost:
            log.warning("Stopping at $%.2f, with %d runs not started.", spent, len(waiting))
            waiting.clear()
        if waiting and errors >= _ERRORS_IN_A_ROW:
            raise LedgerError(
                f"{errors} runs in a row ended in an error. Fix that, then run the command again "
                "with --retry-errors."
            )


def _results(waiting: list[Slot], archives: Path, jobs: int) -> Generator[Finished, None, None]:
    """Takes from `waiting` only as places come free, so that the caller can cut it short."""
    running: set[Future[Finished]] = set()
    with processes.site() as site, ThreadPoolExecutor(jobs) as threads:
        try:
            while waiting or running:
                while waiting and len(running) < jobs:
                    running.add(threads.submit(_fill, waiting.pop(), site, archives))
                ended, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in ended)
        finally:
            site.stopping.set()


def _fill(slot: Slot, site: processes.Site, archives: Path) -> Finished:
    attempts = [Attempt(slot.recipe, site, archives) for _ in range(slot.candidates)]
    try:
        for attempt in attempts:
            attempt.work(slot.prompt, slot.start)
        # Chosen before the check is run, so the selector cannot have seen it.
        scores = [(attempt.number_from(slot.selector), attempt) for attempt in attempts]
        _, chosen = max(
            scores, key=lambda pair: (not pair[1].error, pair[0] is not None, pair[0] or 0)
        )
        return _judged(slot, chosen, attempts)
    finally:
        for attempt in attempts:
            attempt.clear_up()


def _judged(slot: Slot, chosen: Attempt, attempts: list[Attempt]) -> Finished:
    outcome, measure = chosen.outcome(), chosen.number_from(slot.recipe.task.measure)
    costs = [attempt.cost for attempt in attempts if attempt.cost is not None]
    cost, made_at = sum(costs) if costs else None, now()
    run = TrialRun(
        session_id=chosen.session_id,
        slot=slot.key,
        trial=slot.recipe.trial,
        task=slot.task,
        arm=slot.arm,
        is_control=slot.is_control,
        repeat=slot.repeat,
        base_commit=slot.recipe.task.commit or "",
        parent_id=slot.fork_of.session_id if slot.fork_of else None,
        fork_step=slot.fork_of.step if slot.fork_of else None,
        recipe_digest=recipe_digest(slot.recipe),
        cost=cost,
        error=chosen.error and mask(chosen.error),
        made_at=made_at,
    )
    (chosen.archive / RECIPE_FILE).write_bytes(msgspec.json.encode(slot.recipe))
    figures = {
        name: str(value)
        for name, value in (("cost", cost), ("measure", measure))
        if value is not None
    }
    given = GivenOutcome(
        session_id=run.session_id,
        task=run.task,
        outcome=outcome,
        source=LabelSource.STATED,
        arm=run.arm,
        trial=run.trial,
        attributes=msgspec.json.encode(figures).decode(),
        made_at=made_at,
    )
    return Finished(run, given, chosen.states(), attempts)


def recipe_digest(recipe: Recipe) -> str:
    """Of what decides a run's result. Where the spec lies, and how long it may take, do not."""
    task = msgspec.structs.replace(recipe.task, repo="")
    return digest(msgspec.json.encode([task, recipe.arm]).decode())


def _store(ledger: Path, finished: Finished) -> None:
    archives, folders = trials.archives_of(ledger), [a.archive for a in finished.attempts]
    with opening.writing(ledger) as db:
        extract.extract(db, find_logs(folder / TRANSCRIPTS for folder in folders).files)
        archives.mkdir(exist_ok=True)
        shutil.move(next(f for f in folders if f.name == finished.run.session_id), archives)
        trials.add(db, finished.run, finished.states, finished.outcome)
