"""Adds the guard's hooks to a Claude Code settings file, and takes them out again."""

import json
import re
import shutil
import sys
import sysconfig
from copy import deepcopy
from pathlib import Path

from gate_ledger.config import Settings, load_config, read_text
from gate_ledger.errors import LedgerError
from gate_ledger.guard import plugin
from gate_ledger.guard.wiring import (
    HookCommand,
    SettingsScope,
    definition,
    own_command,
    own_groups,
    read_settings,
    settings_file,
)
from gate_ledger.render.files import write_private
from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, left, wrapped
from gate_ledger.sources.claude.hook_outcomes import GUARD_PROGRAM


def install(scope: SettingsScope, ledger: Path | None, config: Path | None) -> list[Section]:
    load_config(config)  # a mistake is best named now
    given = {"--config": config, "--ledger": ledger}
    options = {name: path.expanduser().resolve().as_posix() for name, path in given.items() if path}
    command = HookCommand(_own_program() if scope == "user" else GUARD_PROGRAM, options)
    file = _file_to_edit(scope)
    before = read_settings(file)
    settings = deepcopy(before)
    for event, wanted in definition(command.line).items():
        if own_groups(settings).get(event) != wanted:
            hooks = settings.setdefault("hooks", {})
            hooks[event] = [*_without_own(hooks.get(event, [])), *wanted]
    blocks = _save(file, before, settings) or [Text(f"The hooks are already in {file}.")]
    blocks += [Text("Each runs:"), Verbatim(command.line)]
    if scope == "project":
        blocks += _advice_for_a_team(command)
    if (found := plugin.find()) and found.is_active:
        same = "The plugin has the same hooks. These take their place, so nothing is said twice."
        blocks += [Text(same)]
    blocks += [Text("New sessions use them. Check with `gate-ledger guard status`.")]
    return [Section("", blocks)]


def uninstall(scope: SettingsScope) -> list[Section]:
    file = _file_to_edit(scope)
    before = read_settings(file)
    settings = deepcopy(before)
    for event in own_groups(before):
        settings["hooks"][event] = _without_own(settings["hooks"][event])
        if not settings["hooks"][event]:
            del settings["hooks"][event]
        if not settings["hooks"]:
            del settings["hooks"]
    nothing = f"The guard has no hooks in {file}. `gate-ledger guard status` says where it has."
    blocks = _save(file, before, settings) or [Text(nothing)]
    if (found := plugin.find()) and found.is_active:
        blocks += [Text("The plugin still runs the guard. To turn it off, with its skill, run:")]
        blocks += [Verbatim(found.command("disable"))]
    return [Section("", blocks)]


def _own_program() -> str:
    """The path of the hook program, preferring the one installed with this gate-ledger."""
    for folder in (sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent), None):
        if found := shutil.which(GUARD_PROGRAM, path=folder):
            return Path(found).absolute().as_posix()
    raise LedgerError(f"Could not find {GUARD_PROGRAM}. Install gate-ledger again.")


def _file_to_edit(scope: SettingsScope) -> Path:
    file = settings_file(scope)
    if scope == "project" and file == settings_file("user"):
        raise LedgerError(f"{file} is your own file. Run this in a project, or leave out --scope.")
    return file


def _without_own(groups: list[Settings]) -> list[Settings]:
    kept = []
    for group in groups:
        others = [hook for hook in group["hooks"] if not own_command(hook)]
        if others or not group["hooks"]:
            kept.append(group | {"hooks": others})
    return kept


def _save(file: Path, before: Settings, after: Settings) -> list[Block]:
    """Writes the settings, and returns blocks that say what changed: none if nothing did."""
    if after == before:
        return []
    try:
        if after or file.is_symlink():
            _write(file.resolve(), after)
        else:
            file.unlink()
    except OSError as error:
        raise LedgerError(
            f"Could not write {file}: {error.strerror}. Check its permissions."
        ) from None
    old, new = own_groups(before), own_groups(after)
    rows = [
        [
            "added" if event not in old else "updated" if event in new else "removed",
            event,
            str((new.get(event) or old[event])[0].get("matcher", "")),
        ]
        for event in old | new
        if old.get(event) != new.get(event)
    ]
    return [Text(f"Changed {file}:"), Table(left("hook", "event") + wrapped("matcher"), rows)]


def _write(file: Path, settings: Settings) -> None:
    old, mode = (read_text(file), file.stat().st_mode) if file.exists() else ("", None)
    indent = re.search(r'\n([ \t]{1,8})"', old)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    # Half of a surrogate pair has no UTF-8 form, and goes back to being an escape.
    write_private(file, text.encode(errors="backslashreplace").decode() + "\n")
    if mode is not None:
        file.chmod(mode)


def _advice_for_a_team(command: HookCommand) -> list[Block]:
    advice = ["Claude Code does not load them for a session that starts in a subfolder."]
    advice += [f"Everyone who shares this file needs {GUARD_PROGRAM} on their PATH."]
    if not shutil.which(GUARD_PROGRAM):
        advice += [f"It is not on yours: add {Path(_own_program()).parent}."]
    if command.options:
        advice += [f"They also need the same path for {' and '.join(command.options)}."]
    return [Text(" ".join(advice))]
