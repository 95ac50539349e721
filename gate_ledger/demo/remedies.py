"""The demo's sessions for remedies: one problem ends, and two begin."""

from gate_ledger.demo.texts import PROJECTS
from gate_ledger.demo.writer import Transcript

PROJECT = PROJECTS[1]
SESSIONS = 11
_WITH_BROKEN_HOOK = 6  # the first so many
_WITH_WRONG_COMMAND = 4  # the last so many
_WITH_SLOW_HOOK = 7  # the last so many
_TURNS = 8
_HOOK = ".claude/hooks/format.sh"


def small_task(log: Transcript, number: int) -> None:
    log.prompt(f"Tidy the reports page (ticket {501 + number}).")
    for file in ("src/filters.ts", "src/audit.ts"):
        call_id = log.edit(file)
        if number < _WITH_BROKEN_HOOK:
            _crash(log, call_id)
    if number >= SESSIONS - _WITH_WRONG_COMMAND:
        log.bash("vitest run", "bash: vitest: command not found", 127)
        log.bash("npx vitest run", PROJECT.tests_pass, seconds=8)
    log.say("The page is tidied.")
    if number >= SESSIONS - _WITH_SLOW_HOOK:
        for _ in range(_TURNS):
            _slow_turn(log)


def _slow_turn(log: Transcript) -> None:
    log.prompt("Go on.")
    log.say("That is done.")
    log.wait(4)
    log.stop_hook(".claude/hooks/backup.sh")
    log.records[-1]["hookInfos"][0]["durationMs"] = 240_000


def _crash(log: Transcript, call_id: str) -> None:
    attachment = {
        "type": "hook_non_blocking_error",
        "hookName": "PostToolUse:Edit",
        "hookEvent": "PostToolUse",
        "toolUseID": call_id,
        "command": _HOOK,
        "stderr": f"Failed with non-blocking status code: /bin/sh: {_HOOK}: Permission denied",
        "exitCode": 126,
    }
    log.add({"type": "attachment", "attachment": attachment})
