"""Measures how reading a pull request's comments grows: python -m benchmarks.pull_requests

A made-up session fetches all comments so far, twice in each round. It then answers each new one,
edits its file, and pushes. Only the number of comments changes between the sizes.
"""

import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.measuring import measure, program
from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.pipeline.session_rows import rows_of
from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import find_logs
from gate_ledger.sources.rows import Rows

BUSY = 50  # comments; the busiest pull request in the public logs has 43
ROUNDS = 5
PAGE = 50  # comments in one output
ENDPOINT = "gh api repos/acme/shop/pulls/7/comments"
WORDS = [
    f"{a}{b}" for a in ("tax", "cart", "lock", "page", "user", "sum") for b in "abcdefghijklmn"
]

Comment = dict[str, Any]
Form = Callable[[list[Comment]], tuple[str, str]]


def as_json(comments: list[Comment]) -> tuple[str, str]:
    return ENDPOINT, json.dumps(comments)


def as_text(comments: list[Comment]) -> tuple[str, str]:
    projection = r"""'.[] | "--- \(.user.login) @ \(.path):\(.line)\n\(.body)"'"""
    lines = (f"--- {c['user']['login']} @ {c['path']}:{c['line']}\n{c['body']}" for c in comments)
    return f"{ENDPOINT} --jq {projection}", "\n".join(lines)


def comment(number: int, chance: random.Random) -> Comment:
    title, detail = (" ".join(chance.sample(WORDS, count)) for count in (7, 30))
    is_bots = number % 4 > 0
    tag = "_⚠️ Potential issue_ | _🟠 Major_\n\n" if is_bots else ""
    return {
        "id": 1_000_000_000 + number,
        "user": {"login": "coderabbitai[bot]" if is_bots else "reviewer"},
        "path": f"shop/part{number % 20}.py",
        "line": number + 1,
        "body": f"{tag}**Guard {title}.**\n\nIt drops {detail}.",
    }


def busy_session(count: int, form: Form) -> Transcript:
    chance, log = random.Random(0), Transcript()
    comments = [comment(number, chance) for number in range(count)]
    log.prompt("Look after the pull request")
    for end in range(count // ROUNDS, count + 1, count // ROUNDS):
        for start in [*range(0, end, PAGE)] * 2:
            log.bash(*form(comments[start : min(start + PAGE, end)]))
        for each in comments[end - count // ROUNDS : end]:
            log.edit(each["path"])
            reply = f"Fixed: {' '.join(chance.sample(WORDS, 12))}"
            log.bash(f"{ENDPOINT}/{each['id']}/replies -f body='{reply}'", "{}")
        log.bash("git commit -am 'Answer the review' && git push", "")
    return log


def seconds_of_rules(logs: Path) -> float:
    """The least processor time of three runs, with no database."""
    rows, catalog, times = Rows(), load_catalog([]), []
    for file in find_logs([logs]).files:
        read_file(file, rows)
    for _ in range(3):
        [session], started = rows.sessions(), time.process_time()
        list(rows_of(session, catalog, {}))
        times.append(time.process_time() - started)
    return min(times)


def main() -> None:
    print("| Form | Comments | Findings | Rules | For each comment | `update` |")
    print("|---|---|---|---|---|---|")
    for name, form in (("JSON", as_json), ("Text", as_text)):
        for count in (BUSY, 10 * BUSY, 40 * BUSY):
            with tempfile.TemporaryDirectory() as scratch:
                logs, ledger = Path(scratch, "logs"), Path(scratch, "ledger.duckdb")
                busy_session(count, form).write(logs)
                rules = seconds_of_rules(logs)
                options = ["--ledger", str(ledger), "--source-dir", str(logs)]
                update = measure([program("gate-ledger"), "update", *options], Path(scratch))
                findings = Ledger(ledger).sql("select count(*) from findings").item()
            times = f"{rules:.2f} s | {rules / count * 1000:.2f} ms | {update.seconds:.1f} s"
            print(f"| {name} | {count:,} | {findings:,} | {times} |", flush=True)


if __name__ == "__main__":
    main()
