"""The guard as the Claude Code plugin runs it."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from gate_ledger.config import Settings
from gate_ledger.guard import wiring
from gate_ledger.guard.events import PLUGIN_FLAG
from gate_ledger.sources.claude.folders import claude_folder
from gate_ledger.sources.claude.hook_outcomes import GUARD_PROGRAM

_ID = re.compile(r"gate-ledger@[\w.-]+")  # from any marketplace
# Only the shell's built-ins come first, so no further process delays the agent.
_IF_INSTALLED = f"command -v {GUARD_PROGRAM} >/dev/null || exit 0"
_GUARD = f"{_IF_INSTALLED}; exec {GUARD_PROGRAM} {PLUGIN_FLAG}"
# At a session's end Claude Code gives a plugin 1.5 seconds, in which Python may not even start.
_DETACHED_GUARD = (
    f"{_IF_INSTALLED}; trap '' HUP; event=$(cat); "
    f'(printf %s "$event" | {GUARD_PROGRAM} {PLUGIN_FLAG}) >/dev/null 2>&1 &'
)
_NOTICE = 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/notice.sh"'


class Plugin(NamedTuple):
    id: str
    file: Path  # the settings that enable or disable it
    is_enabled: bool
    is_installed: bool  # a project's settings can enable a plugin that a teammate lacks

    @property
    def is_active(self) -> bool:
        return self.is_enabled and self.is_installed

    def command(self, verb: str) -> str:
        scope = "local" if self.file.name == "settings.local.json" else "project"
        option = "" if self.file == wiring.settings_file("user") else f" --scope {scope}"
        return f"claude plugin {verb} {self.id}{option}"


def hooks() -> Settings:
    """The content of plugin/hooks/hooks.json."""
    groups = wiring.definition(_GUARD)
    groups["SessionEnd"] = wiring.definition(_DETACHED_GUARD)["SessionEnd"]
    notice = {"type": "command", "command": _NOTICE, "timeout": wiring.TIMEOUT_SECONDS}
    groups["SessionStart"].append({"matcher": "startup|resume|clear", "hooks": [notice]})
    return {"hooks": groups}


def find() -> Plugin | None:
    """The plugin as the settings for the working folder have it, or None if they do not name it."""
    installed = _plugin_entries(claude_folder() / "plugins" / "installed_plugins.json", "plugins")
    by_id = {
        name: Plugin(name, file, bool(is_enabled), bool(installed.get(name)))
        for file in wiring.settings_files(Path.cwd())
        for name, is_enabled in _plugin_entries(file, "enabledPlugins").items()
    }
    return max(by_id.values(), key=lambda each: each.is_active, default=None)


def is_enabled_in(file: Path) -> bool:
    return any(_plugin_entries(file, "enabledPlugins").values())


def settings_have_hook(event: str) -> bool:
    """Whether the session also runs the guard from its settings at this event.

    The plugin's hook then gives way, since only the other knows --config and --ledger.
    """
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    commands = (
        wiring.own_command(hook)
        for file in wiring.settings_files(project.absolute())
        for group in wiring.own_groups(wiring.readable_settings(file)).get(event, [])
        for hook in group["hooks"]
    )
    return any(command and shutil.which(command.program) for command in commands)


def _plugin_entries(file: Path, key: str) -> Settings:
    entries = wiring.readable_settings(file).get(key)
    if not isinstance(entries, dict):
        return {}
    return {name: value for name, value in entries.items() if _ID.fullmatch(name)}
