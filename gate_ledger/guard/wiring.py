"""The guard's hooks: their one definition, and how to find them in Claude Code's settings."""

import json
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gate_ledger.config import Settings, read_text
from gate_ledger.errors import LedgerError
from gate_ledger.guard.disposable import repository_around
from gate_ledger.guard.events import SHELLS, SWITCHES
from gate_ledger.sources.claude.folders import claude_folder
from gate_ledger.sources.claude.hook_outcomes import GUARD_PROGRAM
from gate_ledger.sources.claude.tools import SHELL_TOOLS, SUBAGENT_TOOLS

SettingsScope = Literal["user", "project"]

_SHELLS = "|".join(sorted(SHELL_TOOLS))
_TOOLS_WITH_ANSWERS = [*sorted(SUBAGENT_TOOLS), "TaskOutput", _SHELLS, "ReportFindings", "mcp__.*"]
# Claude Code takes names and bars as an exact list, and anything else as an unanchored pattern.
_MATCHERS = {
    "PreToolUse": "|".join(SHELLS),
    "PostToolUse": f"^({'|'.join(_TOOLS_WITH_ANSWERS)})$",
    "PostToolUseFailure": _SHELLS,
    "SessionStart": "compact",
}
TIMEOUT_SECONDS = 20  # past this, Claude Code lets the action through


class HookCommand(NamedTuple):
    program: str
    options: dict[str, str]

    @property
    def line(self) -> str:
        return shlex.join([self.program, *(word for pair in self.options.items() for word in pair)])


def definition(line: str) -> dict[str, list[Settings]]:
    """By event, the guard's hooks that run this command line."""
    hook = {"type": "command", "command": line, "timeout": TIMEOUT_SECONDS}
    return {
        event: [({"matcher": _MATCHERS[event]} if event in _MATCHERS else {}) | {"hooks": [hook]}]
        for event in SWITCHES
    }


def settings_file(scope: SettingsScope) -> Path:
    """The scope's file. A project is the repository around the working folder, or that folder."""
    if scope == "user":
        return claude_folder() / "settings.json"
    return (repository_around(Path.cwd()) or Path.cwd()) / ".claude" / "settings.json"


def settings_files(folder: Path) -> list[Path]:
    """Those that a session loads if it starts in this folder. Each outranks those before it.

    From the top of the repository, a session in a subfolder loads the local file alone.
    """
    own, top = folder / ".claude", (repository_around(folder) or folder) / ".claude"
    local = "settings.local.json"
    files = [settings_file("user"), own / "settings.json", own / local, top / local]
    return list(dict.fromkeys(files))


def read_settings(file: Path) -> Settings:
    text = read_text(file) if os.path.exists(file) else ""  # noqa: PTH110 (it never raises)
    fix = "Nothing was changed. Correct the file, and try again."
    try:
        settings = json.loads(text if text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        raise LedgerError(f"{file} is not valid JSON: {error}. {fix}") from None
    if not isinstance(settings, dict):
        raise LedgerError(f"{file} must hold a JSON object. {fix}")
    if not _is_well_formed(settings.get("hooks", {})):
        shape = '{"EVENT": [{"hooks": [{...}]}]}'
        raise LedgerError(f"{file}: `hooks` must have the shape {shape}. {fix}")
    return settings


def readable_settings(file: Path) -> Settings:
    with suppress(LedgerError):  # Claude Code skips a broken file too
        return read_settings(file)
    return {}


def own_groups(settings: Settings) -> dict[str, list[Settings]]:
    """By event, the groups that hold a hook of the guard's, less their other hooks."""
    found: dict[str, list[Settings]] = {}
    for event, groups in settings.get("hooks", {}).items():
        for group in groups:
            if own := list(filter(own_command, group["hooks"])):
                found.setdefault(event, []).append(group | {"hooks": own})
    return found


def outdated_events(groups: dict[str, list[Settings]]) -> list[str]:
    """The events whose hooks have a matcher other than the one that is installed today."""
    return [
        event
        for event, matcher in _MATCHERS.items()
        if all(group.get("matcher") not in (matcher, None, "", "*") for group in groups[event])
    ]


def own_command(hook: Settings) -> HookCommand | None:
    """The hook's command if it runs the guard and nothing more, else None."""
    try:
        program, *words = shlex.split(str(hook.get("command")))
        options = dict(zip(words[::2], words[1::2], strict=True))
    except ValueError:
        return None
    is_guard = Path(program).name.lower().removesuffix(".exe") == GUARD_PROGRAM
    is_plain = set(options) <= {"--config", "--ledger"}
    return HookCommand(program, options) if is_guard and is_plain else None


def _is_well_formed(hooks: Any) -> bool:
    def are_objects(items: Any) -> bool:
        return isinstance(items, list) and all(isinstance(item, dict) for item in items)

    return isinstance(hooks, dict) and all(
        are_objects(groups) and all(are_objects(group.get("hooks")) for group in groups)
        for groups in hooks.values()
    )
