"""The events that Claude Code sends to a hook, and the commands in them."""

from typing import Any

from gate_ledger.config import Config
from gate_ledger.guard.irreversible import Irreversible, irreversible_in
from gate_ledger.shell import Shell

Event = dict[str, Any]

PLUGIN_FLAG = "--plugin"  # tells the hook program that the plugin started it

SHELLS = {"Bash": Shell.POSIX, "Monitor": Shell.POSIX, "PowerShell": Shell.POWERSHELL}

# The key of [guard] that switches each event's work off.
SWITCHES = {
    "PreToolUse": "before_command",
    "PostToolUse": "after_rejection",
    "PostToolUseFailure": "after_rejection",
    "UserPromptSubmit": "after_rejection",
    "Stop": "on_stop",
    "SessionStart": "after_compaction",
    "SessionEnd": "on_session_end",
}


def is_on(event_name: str, config: Config) -> bool:
    switch = SWITCHES.get(event_name)
    return bool(switch and config.user.get("guard", {}).get(switch, True))


def mode_of(config: Config) -> str:
    return str(config.user.get("guard", {}).get("mode", "ask"))


def asks_if_untested(config: Config) -> bool:
    return bool(config.user.get("guard", {}).get("untested", False))


def guarded_command(event: Event, config: Config) -> Irreversible | None:
    own, project = (settings.get("irreversible", {}) for settings in (config.user, config.project))
    added = [*own.get("commands", []), *project.get("commands", [])]
    exempt, folder = own.get("except", []), event.get("cwd") or "."
    return irreversible_in(command_of(event), added, exempt, shell_of(event), folder)


def command_of(event: Event) -> str:
    """The event's command line, or "" when its tool is not a shell."""
    return str(event["tool_input"].get("command", "")) if event.get("tool_name") in SHELLS else ""


def shell_of(event: Event) -> Shell:
    return SHELLS.get(event.get("tool_name", ""), Shell.POSIX)


def has_agent_at_work(event: Event) -> bool:
    """A shell may be a server, and a teammate is listed even when idle, so neither counts."""
    return any(
        task.get("status") in ("running", "pending")
        and any(kind in str(task.get("type")) for kind in ("agent", "workflow"))
        for task in event.get("background_tasks") or ()
    )
