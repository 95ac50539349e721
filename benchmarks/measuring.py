"""Times a command, and watches the memory of all its processes."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from gate_ledger.demo.logs import write_demo_logs


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    main_share: float  # of the CPU time of all its processes


def given_or_demo_logs(home: Path) -> Path:
    """The folder that the command line names, or else one with the demo's logs."""
    if len(sys.argv) > 1:
        return Path(sys.argv[1])
    write_demo_logs(home / "demo")
    return home / "demo"


def program(name: str) -> str:
    return str(Path(sysconfig.get_path("scripts")) / name)


def scratch_environment(home: Path) -> dict[str, str]:
    """Nothing of the user's: no logs, settings or keys."""
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    return kept | {"HOME": str(home), "USERPROFILE": str(home)}


def measure(command: list[str], home: Path, stdin: bytes = b"") -> Cost:
    peak, ended = 0, threading.Event()
    cpu_seconds: dict[int, float] = {}  # by process, when it was last seen

    def watch(parent: psutil.Process) -> None:
        nonlocal peak
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                cpu_seconds.update({member.pid: sum(member.cpu_times()[:2]) for member in family})

    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        environment = scratch_environment(home)
        child = psutil.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, env=environment, cwd=home
        )
        threading.Thread(target=watch, args=[child], daemon=True).start()
        child.communicate(stdin)
        seconds = time.perf_counter() - started
        ended.set()
        if child.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()}")
    total = sum(list(cpu_seconds.values()))
    return Cost(seconds, peak / 1e6, cpu_seconds[child.pid] / total if total else 1)


def json_pass(logs: Path) -> float:
    """B: the seconds for one process to call `json.loads` on every line."""
    started = time.perf_counter()
    for file in logs.rglob("*.jsonl"):
        with file.open("rb") as lines:
            for line in lines:
                try:  # noqa: SIM105 - `suppress` would slow the baseline down
                    json.loads(line)
                except ValueError:
                    pass
    return time.perf_counter() - started
