"""Finds the commands and calls by which any agent starts Codex."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.errands import ErrandKind, Launch
from gate_ledger.records.facts import Session
from gate_ledger.records.stamps import UUID
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.shell import Command, split_commands
from gate_ledger.sources.codex.reader import SOURCE
from gate_ledger.sources.codex.requests import REVIEW_GATE
from gate_ledger.text.patterns import compile_lazily

_PROGRAM, _PLUGIN = "codex", "codex-companion.mjs"
_TOOLS = {"codex": ErrandKind.PROMPT, "codex-reply": ErrandKind.RESUMED}
_TAKING_VALUES = {
    *("-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-C", "--cd"),
    *("-a", "--ask-for-approval", "-i", "--image", "-o", "--output-last-message", "--color"),
    *("--output-schema", "--add-dir", "--enable", "--disable", "--local-provider", "--cwd"),
    *("--base", "--commit", "--title", "--effort", "--scope"),
}
_LEAVES_NO_LOG = {"--ephemeral", "--help", "-h", "--version", "-V"}
# In the banner, in the events of `--json`, and in the result of the MCP tool.
_NAMED = compile_lazily(
    rf'(?:^session id: |"(?:thread_id|threadId|conversationId)": ?")({UUID})', re.M
)
_HOME = compile_lazily(r"/(?:Users|home)/[^/]+|/root\b")
_ABSOLUTE = compile_lazily(r"/|[A-Za-z]:/")
_TIME_TO_START = timedelta(minutes=2)  # allowed where the log does not show when the run ended
_TIME_TO_PERMIT = timedelta(minutes=30)  # where the log ends at the call, which may await a person
_MOST_ON_A_LINE = 20
_OPENING = 2000


class _Request(NamedTuple):
    gate: str
    kind: ErrandKind
    prompt: str = ""
    session_id: str | None = None


def launches_in(session: Session, actions: Sequence[Action]) -> list[Launch]:
    launches: list[Launch] = []
    for action in actions:
        if action.kind is ActionKind.SHELL and _PROGRAM in action.command:
            launches += _of_line(session, action)
        elif action.is_external and (kind := _TOOLS.get(action.name.rpartition("__")[2])):
            launches.append(_of_tool(session, action, kind))
    if actions and actions[-1].returned_at is None:
        for launch in (each for each in launches if each.action_id == actions[-1].action_id):
            launch.latest = _later(launch.earliest, _TIME_TO_PERMIT)
    return launches


def _of_tool(session: Session, action: Action, kind: ErrandKind) -> Launch:
    given = {key: value for key, value in action.arguments.items() if isinstance(value, str)}
    named = given.get("threadId") or given.get("conversationId")
    named = named or next(iter(_named_in(action)), None)
    launch = _launch(session, action, _Request(_PROGRAM, kind, action.request, named))
    _move(launch, given.get("cwd", "."))
    return launch


def _of_line(session: Session, action: Action) -> list[Launch]:
    commands = split_commands(action.command, action.shell)
    requests = [(at, found) for at, c in enumerate(commands) if (found := _request(c.argv))]
    if not requests or action.answer.state in (AnswerState.DENIED, AnswerState.BLOCKED):
        return []
    launches = []
    for position, request in requests[:_MOST_ON_A_LINE]:
        launch = _launch(session, action, request, position)
        launch.title = " ".join(commands[position].argv)[:_OPENING]
        for folder in _moves(commands, position):
            _move(launch, folder)
        _allow_for_detaching(launch, commands[position:])
        launches.append(launch)
    named = _named_in(action)
    is_in_order = len(launches) == 1 or not any(launch.is_detached for launch in launches)
    if len(named) == len(launches) and is_in_order:
        for launch, session_id in zip(launches, named, strict=True):
            launch.named_session = launch.named_session or session_id
    return launches


def _launch(session: Session, action: Action, request: _Request, position: int = 0) -> Launch:
    projects = (setting.value for setting in session.settings if setting.name == "project")
    return Launch(
        check_id=action.check_id(position),
        session_id=session.session_id,
        action_id=action.action_id,
        position=position,
        title=request.prompt[:_OPENING],
        source=SOURCE,
        gate=request.gate,
        kind=request.kind,
        earliest=action.started_at,
        latest=action.answer.answered_at or _later(action.returned_at or action.started_at),
        folder=(action.cwd or next(projects, "")).replace("\\", "/"),
        is_folder_sure=bool(action.cwd),
        named_session=request.session_id,
        prompt=request.prompt[:_OPENING],
    )


def _request(argv: list[str]) -> _Request | None:
    if argv[0] not in (_PROGRAM, _PLUGIN) or not _LEAVES_NO_LOG.isdisjoint(argv):
        return None
    match [argv[0], *_operands(argv)]:
        case [_, "review", *_] | ["codex", "exec" | "e", "review", *_]:
            return _Request(REVIEW_GATE, ErrandKind.REVIEW)
        case ["codex", "exec" | "e", "resume", *words]:
            named = next((word for word in words if re.fullmatch(UUID, word)), None)
            return _Request(_PROGRAM, ErrandKind.RESUMED, "".join(words[-1:]), named)
        case ["codex", "exec" | "e", *words]:
            return _Request(_PROGRAM, ErrandKind.PROMPT, "".join(words[-1:]))
        case ["codex-companion.mjs", "adversarial-review", *_]:
            return _Request("codex-adversarial-review", ErrandKind.PROMPT)
        case ["codex-companion.mjs", "task", *words]:
            resumes = any(word.startswith("--resume") for word in argv)
            kind = ErrandKind.RESUMED if resumes else ErrandKind.PROMPT
            return _Request(_PROGRAM, kind, " ".join(words))
    return None


def _operands(argv: list[str]) -> list[str]:
    return [
        word
        for before, word in pairwise(argv)
        if not word.startswith("-") and before not in _TAKING_VALUES
    ]


def _named_in(action: Action) -> list[str]:
    return list(dict.fromkeys(_NAMED.findall(action.answer.text)))


def _moves(commands: list[Command], position: int) -> Iterator[str]:
    """Each change of folder on the way to this command's own, in order."""
    own = commands[position]
    for index, command in enumerate(commands[:position]):
        is_undone = command.nested and not all(c.nested for c in commands[index : position + 1])
        if command.argv[0] in ("cd", "pushd", "popd", "Set-Location") and not is_undone:
            yield command.argv[-1] if len(command.argv) > 1 else "-"
    for before, word in pairwise(own.argv):
        if before in ("-C", "--cd", "--cwd"):
            yield word
        elif word.startswith("--cd="):
            yield word.removeprefix("--cd=")


def _move(launch: Launch, folder: str) -> None:
    folder = folder.replace("\\", "/")
    if home := _HOME.match(launch.folder):
        folder = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: home[0], folder)
    if "$" in folder or folder.startswith(("~", "-")):
        launch.is_folder_sure = False
    elif _ABSOLUTE.match(folder):
        launch.folder, launch.is_folder_sure = posixpath.normpath(folder), True
    else:
        launch.folder = posixpath.normpath(posixpath.join(launch.folder, folder))


def _allow_for_detaching(launch: Launch, commands: list[Command]) -> None:
    """A command that its line leaves running can begin after the call has returned."""
    in_background = any(word.startswith("--background") for word in commands[0].argv)
    launch.is_detached = in_background or any(command.operator == "&" for command in commands)
    if launch.is_detached and not any(command.argv[0] == "wait" for command in commands):
        launch.latest = _later(launch.latest)


def _later(moment: datetime, wait: timedelta = _TIME_TO_START) -> datetime:
    return min(moment, datetime.max - wait) + wait
