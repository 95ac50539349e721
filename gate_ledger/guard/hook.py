"""The `gate-ledger-hook` program. It runs before every command, so it first asks, as cheaply as
it can, whether there is anything to do. No failure of its own may stop the agent."""

import gc
import json
import os
import sys
from itertools import pairwise
from pathlib import Path

from gate_ledger.config import Config, load_usable_config
from gate_ledger.guard.events import (
    PLUGIN_FLAG,
    Event,
    command_of,
    guarded_command,
    has_agent_at_work,
    is_on,
    shell_of,
)
from gate_ledger.shell import Shell, split_commands

# The programs of the catalog that a model judges, which is too slow to load for every command.
REVIEW_PROGRAMS = {
    "claude",
    "codex",
    "codex-companion.mjs",
    "coderabbit",
    "cr",
    "gemini",
    "roborev",
}
_LATE_ANSWERS = ("<task-notification>", "<teammate-message", "<agent-message")


def main() -> None:
    # A transcript makes many objects, and collecting or freeing them would only delay the agent.
    gc.disable()
    answer_stdin()
    os._exit(0)


def answer_stdin() -> None:
    event: Event = {}
    try:
        event = _read_event()
        options = dict(pairwise(sys.argv))  # each option gives the word after it
        if reply := respond(event, options, is_plugins=PLUGIN_FLAG in sys.argv):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        _note_failure(event, error)


def respond(event: Event, options: dict[str, str], *, is_plugins: bool = False) -> Event | None:
    """The reply to an event, or None for silence. `options` may hold --config and --ledger."""
    name = event["hook_event_name"]
    folder = Path(event.get("cwd") or ".")
    config = load_usable_config(options.get("--config"), folder)
    matters = is_on(name, config) and _may_matter(event, config)
    if not (matters or config.mistakes):
        return None
    if is_plugins:
        from gate_ledger.guard.plugin import settings_have_hook

        if settings_have_hook(name):
            return None
    if name == "SessionEnd":  # Claude Code shows nothing that is said now
        from gate_ledger.guard.updating import start_update

        if matters:
            start_update(event, options)
        return None
    from gate_ledger.guard.notices import notice

    reply = _response(event, config) if matters else {}
    if told := notice(event, config):
        reply["systemMessage"] = "\n".join(filter(None, [reply.get("systemMessage"), told]))
    return reply or None


def _response(event: Event, config: Config) -> Event:
    from gate_ledger.guard.responses import RESPONSES

    return RESPONSES[event["hook_event_name"]](event, config) or {}


def _may_matter(event: Event, config: Config) -> bool:
    match event["hook_event_name"]:
        case "PreToolUse":
            return bool(guarded_command(event, config))
        case "PostToolUse" | "PostToolUseFailure" if line := command_of(event):
            own = (
                phrase
                for gate in config.gates
                if gate.get("judge") == "model"
                for phrase in gate.get("command", [])
            )
            reviewers = REVIEW_PROGRAMS.union(*map(_programs, own))
            return not reviewers.isdisjoint(_programs(line, shell_of(event)))
        case "UserPromptSubmit":
            return str(event.get("prompt")).lstrip().startswith(_LATE_ANSWERS)
        case "Stop":
            return not (event.get("stop_hook_active") or has_agent_at_work(event))
        case "SessionStart":
            return event.get("source") == "compact"
    return True


def _programs(line: str, shell: Shell = Shell.POSIX) -> set[str]:
    return {command.argv[0] for command in split_commands(line, shell)}


def _read_event() -> Event:
    event = json.loads(sys.stdin.buffer.read())
    if not isinstance(event, dict) or not isinstance(event.get("hook_event_name"), str):
        raise ValueError("the input is not a hook event")
    return event


def _note_failure(event: Event, error: Exception) -> None:
    try:
        from gate_ledger.guard import journal

        name, session_id = event.get("hook_event_name", "unknown"), event.get("session_id")
        journal.note(name, session_id, "failed", f"{type(error).__name__}: {error}"[:400])
    except Exception:  # even a broken installation must let the action through
        pass
