"""Stands in for Claude Code. Each line of its prompt is a shell command, and one step."""

import json
import os
import subprocess
import sys
from pathlib import Path

from gate_ledger.demo.writer import Transcript

options = dict(zip(sys.argv[2::2], sys.argv[3::2], strict=False))
session_id = options.get("--session-id") or options["--resume"]
[hook] = json.loads(options["--settings"])["hooks"]["PostToolUse"][-1]["hooks"]
log = Transcript(session_id, cwd=str(Path.cwd()))
with Path(os.environ["CALLS"]).open("a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
for command in sys.stdin.read().splitlines():
    if command == "crash":
        sys.exit("The API is down.")
    subprocess.run(command, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    event = json.dumps({"tool_use_id": log.bash(command, "1 passed in 0.1s")})
    subprocess.run(hook["command"], shell=True, input=event, text=True, check=True)
log.write(Path.home() / ".claude" / "projects")
print(json.dumps({"is_error": False, "total_cost_usd": 0.25}))
