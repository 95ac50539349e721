"""Runs jobs in worker processes.

`multiprocessing` will not do. Forking is unsafe beside DuckDB's threads, spawning runs the
caller's script again, and either leaves workers behind when the parent is killed.
These workers end when their input closes.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, TypeVar

from gate_ledger.errors import LedgerError

Job = TypeVar("Job")
Output = TypeVar("Output")

# One process loads what the workers make, and cannot keep up with more.
MAX_WORKERS = 4
# Or glibc hands each large buffer back to the system, and asks for it again a moment later.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
# The other end may go in mid-message, and Windows then raises no BrokenPipeError.
_CLOSED_PIPE = (EOFError, OSError, pickle.UnpicklingError)


class WorkerError(LedgerError):
    """A job failed in a worker process, or the process died."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.cause}. Run the command again; what was stored before is kept."


def cause_of(error: BaseException) -> str:
    """One short line."""
    if isinstance(error, WorkerError):
        return error.cause
    first_line = str(error).partition("\n")[0][:200]
    return f"{type(error).__name__}: {first_line}".rstrip(":. ")


def run_jobs(
    work: Callable[[Job], Output], jobs: Iterable[Job], count: int, *, apart: bool = False
) -> Generator[Output, None, None]:
    """Outputs in order. Jobs are drawn only a little ahead, which bounds what is spooled.

    With `apart`, even a lone job gets a process, so that its death is not the caller's.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = min(count, cores or 1, MAX_WORKERS)
    if size < 2 and not apart:
        yield from map(work, jobs)
        return
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    environment = _KEEP_MEMORY | dict(os.environ)
    workers = [
        # In a session of its own, Ctrl-C cannot reach one that is still starting.
        subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)
        for _ in range(size)
    ]
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
    for worker in workers:
        idle.put(worker)
    threads = ThreadPoolExecutor(size)
    running: deque[Future[Output]] = deque()
    try:
        for job in jobs:
            running.append(threads.submit(_ask, idle, work, job))
            if len(running) > 3 * size:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for worker in workers:
            worker.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.communicate()


def _ask(idle: SimpleQueue[subprocess.Popen[bytes]], work: Callable[[Job], Any], job: Job) -> Any:
    worker = idle.get()
    assert worker.stdin and worker.stdout
    try:
        pickle.dump((work, job), worker.stdin)
        worker.stdin.flush()
        output = pickle.load(worker.stdout)
    except _CLOSED_PIPE:
        raise WorkerError("A worker process ended early, perhaps for lack of memory") from None
    finally:
        idle.put(worker)
    if isinstance(output, OSError | WorkerError):
        raise output
    return output


def with_progress(items: Iterable[Output], what: str, total: int) -> Iterable[Output]:
    """Shows a bar on a terminal, and nothing elsewhere."""
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    form = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    return tqdm(items, desc=what, total=total, leave=False, bar_format=form)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    gc.set_threshold(100_000)  # rows are many and hold few cycles, so collecting is mostly waste
    while True:
        try:
            work, job = pickle.load(sys.stdin.buffer)
            try:
                output = work(job)
            except OSError as error:
                output = error
            except Exception as error:
                output = WorkerError(cause_of(error))
            pickle.dump(output, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        except _CLOSED_PIPE:
            os._exit(0)


if __name__ == "__main__":
    # By its own name, or the parent could not unpickle this module's errors.
    from gate_ledger.pipeline import workers as module

    module._serve()
