"""Whether the hooks work, and what they have done lately."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from gate_ledger.config import Settings, load_config
from gate_ledger.demo.writer import Transcript
from gate_ledger.errors import LedgerError
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.guard import journal, plugin, updating, wiring
from gate_ledger.guard.events import SWITCHES, asks_if_untested, is_on, mode_of
from gate_ledger.guard.wiring import HookCommand
from gate_ledger.render.page import Block, Section, Table, Text, cut, left, right, wrapped
from gate_ledger.render.result import Result, Tables
from gate_ledger.render.wording import one_line
from gate_ledger.sources.claude.hook_outcomes import GUARD_MARK, GUARD_PROGRAM

_INSTALL = "Run `gate-ledger guard install`."
_UPDATE_FAILED = (
    "The last one failed, so new sessions may not be in the ledger. Mend the cause shown below, "
    "and run `gate-ledger update`. This fault clears when the next session ends."
)
_LATEST = 10
_JOURNAL_COLUMNS = ("at", "event", "session_id", "action", "detail")


class Probe(NamedTuple):
    subject: str
    ok: bool
    detail: str


def status(config: Path | None) -> Result:
    probes = pl.DataFrame(list(dict.fromkeys(_probes(config))), list(Probe._fields), orient="row")
    entries = pl.DataFrame(
        [[entry.get(name) for name in _JOURNAL_COLUMNS] for entry in reversed(journal.entries())],
        dict.fromkeys(_JOURNAL_COLUMNS, pl.String),
        orient="row",
    )
    actions = entries.group_by("action", maintain_order=True).agg(
        count=pl.len(), last_at=pl.first("at"), last_detail=pl.first("detail")
    )
    tables = {"health": probes, "actions": actions, "latest": entries.head(_LATEST)}
    messages = pl.DataFrame(
        {"message": updating.last_messages()[-_LATEST:]}, {"message": pl.String}
    )
    return Result(tables | {"update_messages": messages}, _present)


def _probes(config: Path | None) -> Iterator[Probe]:
    user = wiring.settings_file("user")
    files: dict[Path, Settings] = {}  # each outranks those before it
    for file in wiring.settings_files(Path.cwd()):
        try:
            files[file] = wiring.read_settings(file)
        except LedgerError as error:
            yield Probe("settings", False, str(error))
    commands: list[HookCommand] = []
    for file, settings in files.items():
        if groups := wiring.own_groups(settings):
            yield _installed(file, groups)
            for command in _commands(groups):
                yield _program(command, is_trusted=file == user)
                commands.append(command)
    if found := plugin.find():
        yield _plugin(found, has_own_hooks=bool(commands))
    if not commands and found and found.is_active:
        yield Probe("installed", True, "By the plugin.")
        yield _program(HookCommand(GUARD_PROGRAM, {}), is_trusted=True)
    elif not commands:
        yield Probe("installed", False, _why_not_installed())
    if len({command.line for command in commands}) > 1:
        fix = "Keep one, with `gate-ledger guard uninstall`."
        yield Probe("installed", False, f"More than once, so all is said twice. {fix}")
    deciding = [file for file, settings in files.items() if "disableAllHooks" in settings]
    if deciding and files[deciding[-1]]["disableAllHooks"]:
        yield Probe("settings", False, f"No hook runs: remove disableAllHooks from {deciding[-1]}.")
    used = [command.options.get("--config") for command in commands]
    for each in [config] if config or not used else used:
        yield from _configuration(each)


def _installed(file: Path, groups: dict[str, list[Settings]]) -> Probe:
    if missing := ", ".join(event for event in SWITCHES if event not in groups):
        return Probe("installed", False, f"{file} lacks {missing}. {_INSTALL}")
    if outdated := ", ".join(wiring.outdated_events(groups)):
        return Probe("installed", False, f"{file} has an older matcher for {outdated}. {_INSTALL}")
    if file.name == "settings.json" and file != wiring.settings_file("user"):
        return Probe("installed", True, f"{file}, but not for sessions that start in a subfolder.")
    return Probe("installed", True, str(file))


def _why_not_installed() -> str:
    shared = wiring.settings_file("project")
    has_guard = wiring.own_groups(wiring.readable_settings(shared)) or plugin.is_enabled_in(shared)
    if not has_guard or shared in wiring.settings_files(Path.cwd()):
        return f"No. {_INSTALL}"
    return (
        f"Not for sessions that start in this subfolder, since Claude Code does not load {shared} "
        "for them. Start at the top of the repository, or run `gate-ledger guard install`."
    )


def _plugin(found: plugin.Plugin, *, has_own_hooks: bool) -> Probe:
    if not found.is_enabled:
        state = f"Disabled in {found.file}. To use it, run `{found.command('enable')}`."
    elif not found.is_installed:
        state = f"Enabled in {found.file}, but not installed. Run `{found.command('install')}`."
    elif has_own_hooks:
        state = f"Enabled in {found.file}. Its hooks give way to those in your settings."
    else:
        state = f"Enabled in {found.file}."
    return Probe("plugin", found.is_active or has_own_hooks, state)


def _commands(groups: dict[str, list[Settings]]) -> list[HookCommand]:
    hooks = (hook for each in groups.values() for group in each for hook in group["hooks"])
    return list({c.line: c for c in map(wiring.own_command, hooks) if c}.values())


def _program(command: HookCommand, *, is_trusted: bool) -> Probe:
    # A cloned repository must not decide what is run.
    if not is_trusted and command.program != GUARD_PROGRAM:
        fix = "Run `gate-ledger guard install --scope project`."
        return Probe("program", False, f"{command.program} is a project's, so was not run. {fix}")
    found = shutil.which(command.program)
    if not found:
        fix = "Put it on your PATH." if command.program == GUARD_PROGRAM else _INSTALL
        return Probe("program", False, f"{command.program} was not found. {fix}")
    if fault := _fault_in_rehearsal(found):
        fix = "Install gate-ledger again."
        return Probe("program", False, f"{found} did not stop a trial push: {fault}. {fix}")
    return Probe("program", True, f"{found} stopped a trial push.")


def _configuration(given: Path | str | None) -> Iterator[Probe]:
    try:
        config = load_config(given)
        load_catalog(config.gates)
    except LedgerError as error:
        yield Probe("configuration", False, str(error))
        return
    files = [str(f) for f in (config.user_file, config.project_file) if f and f.exists()]
    yield Probe("configuration", True, ", ".join(files) or "The defaults.")
    yield Probe("mode", True, mode_of(config))
    if asks_if_untested(config):
        yield Probe("untested", True, "It asks before a push of code that no test has seen.")
    off = dict.fromkeys(switch for event, switch in SWITCHES.items() if not is_on(event, config))
    yield Probe("switched off", True, ", ".join(off) or "Nothing.")
    if is_on("SessionEnd", config) and updating.has_failed():
        yield Probe("background update", False, _UPDATE_FAILED)


def _present(tables: Tables) -> list[Section]:
    health = tables["health"]
    rows = [[subject, "ok" if ok else "FAULT", detail] for subject, ok, detail in health.rows()]
    title = "The hooks work" if health["ok"].all() else "The hooks need attention"
    sections = [
        Section(title, [Table(left("subject", "state") + wrapped("detail"), rows)]),
        Section("What they have done lately", _recent_activity(tables)),
    ]
    if messages := tables["update_messages"]["message"].to_list():
        sections.append(Section("The last background update said", [*map(Text, messages)]))
    return sections


def _recent_activity(tables: Tables) -> list[Block]:
    if tables["latest"].is_empty():
        return [Text("Nothing yet.")]
    actions = [
        [action, str(count), _minute(at), one_line(detail, 400)]
        for action, count, at, detail in tables["actions"].rows()
    ]
    latest = [
        [_minute(at), (session_id or "")[:8], action, one_line(detail)]
        for at, _, session_id, action, detail in tables["latest"].rows()
    ]
    return [
        Table(
            left("action") + right("times") + left("last (UTC)") + wrapped("last detail"), actions
        ),
        Table(left("when (UTC)", "session", "action") + cut("detail"), latest),
    ]


def _minute(at: str | None) -> str:
    return (at or "")[:16].replace("T", " ")


def _fault_in_rehearsal(program: str) -> str | None:
    """What went wrong when the program was shown a push after a failed test, or None.

    Its journal goes to a scratch folder.
    """
    with tempfile.TemporaryDirectory() as folder:
        log, push = Transcript(), {"command": "git push"}
        log.prompt("Test it and push it")
        log.call("Bash", {"command": "pytest"}, "Exit code 1\n1 failed in 0.10s", is_error=True)
        event = {
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": push,
            "tool_use_id": log.call("Bash", push, None),
            "transcript_path": str(log.write(Path(folder))),
            "cwd": folder,
        }
        (defaults := Path(folder, "defaults.toml")).touch()
        try:
            ran = subprocess.run(
                [program, "--config", str(defaults)],
                input=json.dumps(event).encode(),
                capture_output=True,
                timeout=wiring.TIMEOUT_SECONDS,
                env=os.environ | {"XDG_DATA_HOME": folder, "WIN_PD_OVERRIDE_LOCAL_APPDATA": folder},
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
    if ran.returncode == 0 and GUARD_MARK.encode() in ran.stdout:
        return None
    last_words = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return one_line(last_words) or f"it exited with {ran.returncode} and no objection"
