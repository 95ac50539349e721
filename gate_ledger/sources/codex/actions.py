"""Says what each of Codex's calls did, in neutral terms."""

import re
import shlex
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Kind, Session
from gate_ledger.shell import Shell
from gate_ledger.sources.codex.answers import Answers
from gate_ledger.sources.codex.calls import APPLIED, NESTED
from gate_ledger.sources.codex.patches import BEGIN, changes_in, within
from gate_ledger.sources.codex.records import texts_of
from gate_ledger.sources.codex.requests import requests_of
from gate_ledger.sources.codex.scripts import Script, read_script
from gate_ledger.sources.codex.subagents import SPAWNS, STARTS_ROUND, Subagents
from gate_ledger.sources.shell_tools import describe_added_shell
from gate_ledger.sources.source import bare_action
from gate_ledger.sources.timeline import since
from gate_ledger.text.patterns import compile_lazily

_SHELL_TOOLS = ("shell", "shell_command", "exec_command", "container.exec")
_LOOKING_TOOLS = frozenset(
    """write_stdin wait wait_agent close_agent list_agents update_plan view_image read_file list_dir
    grep_files""".split()  # noqa: SIM905
)
_GENERAL_AGENTS = ("", "default", "explorer", "worker")
_APPLIES_PATCH = compile_lazily(r"(?:cd \S+ && )?apply_?patch\b")
_SHELL_PROGRAM = compile_lazily(r"(?:.*[/\\])?((?:ba|z|da)?sh|powershell|pwsh)(?:\.exe)?", re.I)
_CIPHERTEXT = compile_lazily(r"\AgAAAAA[\w-]{40}.*", re.S)  # a brief that only OpenAI can read
_WINDOWS_FOLDER = compile_lazily(r"[A-Za-z]:[/\\]|\\\\")


def actions_of(session: Session) -> list[Action]:
    describer = _Describer(session)
    actions = [action for call in session.calls for action in describer.actions_of(call)]
    actions += requests_of(session, describer.subagents)
    return sorted(actions, key=lambda action: action.started_at)


class _Describer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._answers = Answers(session)
        self._nested = [call for call in session.calls if call.tool_use_id.startswith(NESTED)]
        self._applied = [m for m in session.of_kind(Kind.OUTPUT) if m.name == APPLIED]
        self.subagents = Subagents(session)

    def actions_of(self, call: Call) -> Iterator[Action]:
        action = bare_action(call, self._session, self._answers.to)
        action.waits_for_person = call.tool == "request_user_input"
        if call.tool in _SHELL_TOOLS:
            _describe_command(action, *_command_line(call), call.argument("workdir"))
            is_escalated = call.argument("sandbox_permissions") == "require_escalated"
            action.asks_to_leave_sandbox = is_escalated
        elif call.tool == "apply_patch":
            _describe_patch(action, call.argument("input", "patch"))
        elif call.tool == "exec":
            yield from self._describe_script(action, call)
        elif call.tool == SPAWNS or call.tool in STARTS_ROUND:
            self._describe_round(action, call)
        elif call.tool in _LOOKING_TOOLS:
            action.kind = ActionKind.READ
        else:
            action.arguments, action.is_external = call.arguments, "__" in call.tool
            action.request = call.argument("prompt", "step", "plan", "design") or call.input
            describe_added_shell(action, call)
        yield action

    def _describe_script(self, action: Action, call: Call) -> Iterator[Action]:
        """Its commands are read as one line. A patch beside them is a further action."""
        script = read_script(call.argument("input"))
        action.starts_agents = SPAWNS in script.tools
        nested = since(self._nested, call.logged_at, action.returned_at or datetime.max)
        logged = {other.tool for other in nested if other.agent_id == call.agent_id}
        if logged and "shell" not in logged and script.commands:  # as in a migrated file
            self._describe_script_commands(action, script)
        elif logged:
            action.kind = ActionKind.READ  # what it did is logged in calls of its own
        elif script.commands and "exec_command" in script.tools:
            if "apply_patch" in script.tools:
                edit = replace(action, action_id=f"{action.action_id}:patch")
                edit.has_failed = "apply_patch verification failed" in action.find_answer().text
                self._describe_script_patches(edit, script)
                yield edit
            self._describe_script_commands(action, script)
        elif "apply_patch" in script.tools:
            self._describe_script_patches(action, script)
        elif _LOOKING_TOOLS.issuperset(script.tools):
            action.kind = ActionKind.READ
        elif len(script.tools) == 1:
            action.name, action.is_external = script.tools[0], "__" in script.tools[0]

    def _describe_script_patches(self, action: Action, script: Script) -> None:
        """Those that the client logged were applied, even if the script built them or failed."""
        during = since(self._applied, action.started_at, action.returned_at or datetime.max)
        applied = [message.text for message in during if message.agent_id == action.agent_id]
        action.has_failed = action.has_failed and not applied
        patches = (patch.partition("\n*** End Patch")[0] for patch in applied or script.patches)
        _describe_patch(action, "\n".join(patches))

    def _describe_script_commands(self, action: Action, script: Script) -> None:
        line, folder = "\n".join(script.commands), script.arguments.get("workdir", "")
        _describe_command(action, line, "", folder)
        is_escalated = script.arguments.get("sandbox_permissions") == "require_escalated"
        action.asks_to_leave_sandbox = is_escalated
        if len(script.commands) > 1:
            action.find_answer = partial(_without_exit_code, action.find_answer)

    def _describe_round(self, action: Action, call: Call) -> None:
        brief = call.argument("message") or "\n".join(texts_of(call.arguments.get("items")))
        action.request = _CIPHERTEXT.sub("", brief)
        action.find_answer = partial(self.subagents.answer_to, call)
        agent = self.subagents.agent_of(call)
        if call.tool == SPAWNS:
            action.kind, action.name = ActionKind.DELEGATE, call.argument("agent_type")
            action.title = call.argument("task_name").replace("_", " ")
            action.is_general, action.worker = action.name in _GENERAL_AGENTS, agent
        else:
            action.kind, action.recipient = ActionKind.MESSAGE, agent or ""


def _without_exit_code(find_answer: Callable[[], Answer]) -> Answer:
    """A script of several commands does not show whose it is."""
    return replace(find_answer(), exit_code=None)


def _command_line(call: Call) -> tuple[str, str]:
    """The line, and the shell that ran it if the call names one."""
    words = texts_of(call.arguments.get("cmd") or call.arguments.get("command"))
    if len(words) == 1:
        return words[0], call.argument("shell")
    if len(words) > 2 and _SHELL_PROGRAM.fullmatch(words[0]) and words[-2].startswith("-"):
        return words[-1], words[0]
    is_patch = bool(words) and _APPLIES_PATCH.match(words[0])
    return "\n".join(words) if is_patch else shlex.join(words), "sh"


def _describe_command(action: Action, line: str, shell: str, folder: str) -> None:
    action.cwd = within(action.cwd, folder) if folder else action.cwd
    if _APPLIES_PATCH.match(line) and BEGIN in line:
        _describe_patch(action, line)
        return
    program = _SHELL_PROGRAM.fullmatch(shell)
    is_windows = bool(_WINDOWS_FOLDER.match(action.cwd or ""))
    is_powershell = program[1].lower().startswith("p") if program else is_windows
    action.kind, action.command = ActionKind.SHELL, line
    action.shell = Shell.POWERSHELL if is_powershell else Shell.POSIX


def _describe_patch(action: Action, patch: str) -> None:
    action.kind, action.changes = ActionKind.EDIT, changes_in(patch, action.cwd)
