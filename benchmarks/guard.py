"""Measures the guard: python -m benchmarks.guard [FOLDER]

It times the hook in bare Python start-ups, then replays every irreversible command in the logs
and prints each one that it would have questioned. With no folder it uses the demo's logs.
"""

import json
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from benchmarks.copies import fresh_copy
from benchmarks.measuring import given_or_demo_logs, measure, program
from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.session import derive_checks
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.guard.concerns import concerns
from gate_ledger.guard.events import SHELLS
from gate_ledger.guard.irreversible import irreversible_in
from gate_ledger.records.facts import Call, Session
from tests.sessions import read_sessions

TRANSCRIPT_BYTES = 30_000_000
REPEATS = 15


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        logs = given_or_demo_logs(home)
        time_hook(home, logs)
        replay(logs)


def time_hook(home: Path, logs: Path) -> None:
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash"} | long_transcript(home, logs)
    hook = [program("gate-ledger-hook")]
    runs = {
        "Bare Python": ([sys.executable, "-c", "pass"], {}),
        "An ordinary command": (hook, event | {"tool_input": {"command": "ls -la src"}}),
        "A push, on a 30 MB transcript": (hook, event | {"tool_input": {"command": "git push"}}),
    }
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(REPEATS):
        for name, (command, stdin) in runs.items():
            seconds[name].append(measure(command, home, json.dumps(stdin).encode()).seconds)
    bare = median(seconds["Bare Python"])
    for name, times in seconds.items():
        print(f"| {name} | {median(times) * 1000:.0f} ms | {median(times) / bare:.1f} |")


def long_transcript(home: Path, logs: Path) -> dict[str, str]:
    """The largest logs joined into one session, which ends on a push that has yet to run."""
    path, log = home / "long.jsonl", Transcript("long")
    files = sorted(logs.rglob("*.jsonl"), key=lambda file: -file.stat().st_size)
    call_id = log.call("Bash", {"command": "git push"}, None)
    with path.open("w", encoding="utf-8") as out:
        for number, file in enumerate(cycle(files)):
            for line in fresh_copy(file.read_bytes(), number // len(files)).splitlines():
                if out.tell() < TRANSCRIPT_BYTES and line.endswith(b"}"):
                    print(json.dumps(json.loads(line) | {"sessionId": "long"}), file=out)
            if out.tell() >= TRANSCRIPT_BYTES:
                break
        print(json.dumps(log.records[0]), file=out)
    return {"session_id": "long", "transcript_path": str(path), "tool_use_id": call_id}


def replay(logs: Path) -> None:
    catalog, seen, asked = load_catalog(), Counter[str](), Counter[str]()
    for session in read_sessions([logs]):
        for call in session.calls:
            shell = SHELLS.get(call.tool)
            line, folder = call.argument("command"), folder_of(session)
            if shell and (steps := irreversible_in(line, shell=shell, folder=folder)):
                command = steps.in_short
                kind = "pushes" if command.startswith("git push") else "other commands"
                then = as_of(session, call)
                derived = derive_checks(
                    then, catalog, {}, is_live=True, about_to_run=call.tool_use_id
                )
                found = concerns(then, derived, call.tool_use_id, [], steps)
                seen[kind] += 1
                asked[kind] += bool(found)
                for concern in found:
                    print(f"{call.tool_use_id} {command!r}: {concern.evidence}")
    for kind in seen:
        print(f"It would have questioned {asked[kind]} of {seen[kind]} {kind}.")


def folder_of(session: Session) -> str:
    folders = (setting for setting in session.settings if setting.name == "project")
    return next((setting.value for setting in folders), ".")


def as_of(session: Session, call: Call) -> Session:
    """The session just before a call ran. Earlier calls of its response have ended by then."""
    result = session.results.get(call.tool_use_id)
    calls = [other for other in session.calls if other.logged_at <= call.logged_at]
    ahead = {c.tool_use_id for c in calls if c.message_id == call.message_id and c is not call}
    until = result.logged_at if result else call.logged_at
    return replace(
        session,
        calls=calls,
        results={
            call_id: other
            for call_id, other in session.results.items()
            if other.logged_at <= (until if call_id in ahead else call.logged_at)
        },
        messages=[message for message in session.messages if message.logged_at <= call.logged_at],
    )


if __name__ == "__main__":
    main()
