"""Measures gate-ledger on ten copies of some logs: python -m benchmarks.speed [FOLDER]

With no folder it copies the demo's logs, which are so small that start-up is all it measures.
With COPIES=1 in the environment it takes the logs as they are.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median_low

from benchmarks.copies import fresh_copy, write_copies
from benchmarks.measuring import Cost, given_or_demo_logs, json_pass, measure, program
from gate_ledger.demo.writer import Transcript

COPIES = int(os.environ.get("COPIES", "10"))
REPEATS = 3  # of each quick step, whose median is shown


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        source = given_or_demo_logs(home)
        if not any(source.rglob("*.jsonl")):
            raise SystemExit(f"There are no logs in {source}.")
        if COPIES == 1:  # still a copy, since one session is made to grow
            shutil.copytree(source, home / "logs", copy_function=shutil.copyfile)
        else:
            write_copies(source, home / "logs", COPIES)
        report(home, home / "logs")


def report(home: Path, logs: Path) -> None:
    def run(command: str, ledger: str, source: Path | None = logs) -> Cost:
        options = ["--ledger", str(home / ledger / "ledger.duckdb")]
        options += ["--source-dir", str(source)] if source else []
        return measure([program("gate-ledger"), command, *options], home)

    def update_after(change: Callable[[], None]) -> Cost:
        change()
        return run("update", "updated")

    def typical(step: Callable[..., Cost], *arguments: object) -> Cost:
        return median_low(step(*arguments) for _ in range(REPEATS))

    files = sorted(logs.rglob("*.jsonl"), key=lambda file: (file.stat().st_size, file))
    sessions = [file for file in files if not file.name.startswith("agent-")]
    add_session = partial(add_copy, sessions[len(sessions) // 2], logs, count(COPIES))
    if hasattr(os, "sync"):
        os.sync()  # or writing the copies out would slow the first steps down
    # A shared machine's speed drifts, so B is taken before, between and after the steps.
    passes = [json_pass(logs)]
    costs = [("`extract`, first time", run("extract", "extracted"), "1.7 B")]
    shutil.rmtree(home / "extracted")
    if COPIES > 1:
        costs += [("`update`, first time, one copy", run("update", "small", logs / "copy0"), "")]
    passes.append(json_pass(logs))
    costs += [
        ("`update`, first time", run("update", "updated"), "3.8 B, 600 MB"),
        ("`update`, nothing new", typical(run, "update", "updated"), "0.04 B"),
        ("`update`, one new session", typical(update_after, add_session), "0.2 B"),
        ("`update`, largest session grew", typical(update_after, partial(grow, files[-1])), ""),
        ("`stats`", typical(run, "stats", "updated", None), "0.1 B"),
    ]
    if ccusage := shutil.which("ccusage"):
        costs.append(("ccusage, which adds up the tokens", run_ccusage(ccusage, home, logs), ""))
    passes.append(json_pass(logs))
    size = sum(file.stat().st_size for file in files)
    ledger = (home / "updated" / "ledger.duckdb").stat().st_size
    print(f"{len(files):,} files of {size / 1e9:.2f} GB make a ledger of {ledger / 1e6:.0f} MB.")
    show(costs, passes)


def run_ccusage(ccusage: str, home: Path, logs: Path) -> Cost:
    """It reads Claude Code's usual folder, which in the scratch home is a link to the copies."""
    (home / ".claude").mkdir()
    (home / ".claude" / "projects").symlink_to(logs)
    return measure([ccusage, "claude", "monthly", "--offline", "--json"], home)


def add_copy(session: Path, logs: Path, numbers: Iterator[int]) -> None:
    number = next(numbers)
    (logs / f"new{number}.jsonl").write_bytes(fresh_copy(session.read_bytes(), number))


def show(costs: list[tuple[str, Cost, str]], passes: list[float]) -> None:
    b = median_low(passes)
    print(f"B = {b:.1f} s, the median of {', '.join(f'{seconds:.1f}' for seconds in passes)}.\n")
    print("| Step | Time | In B | Peak memory | Main process's share of CPU | Target |")
    print("|---|---|---|---|---|---|")
    for step, cost, target in costs:
        figures = f"{cost.seconds:.2f} s | {cost.seconds / b:.3f} | {cost.megabytes:.0f} MB"
        print(f"| {step} | {figures} | {cost.main_share:.0%} | {target} |")


def grow(file: Path) -> None:
    """Adds a run of tests to the session in a file."""
    with file.open("rb") as lines:
        session_id = next(json.loads(line)["sessionId"] for line in lines if b'"cwd"' in line)
    log = Transcript(f"growth-{file.stat().st_size}")
    log.bash("pytest", "1 passed in 0.1s")
    with file.open("a", encoding="utf-8") as out:
        out.writelines(json.dumps(r | {"sessionId": session_id}) + "\n" for r in log.records)


if __name__ == "__main__":
    main()
