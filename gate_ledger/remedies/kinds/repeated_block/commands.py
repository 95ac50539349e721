"""The command that a block stopped, and the one that it asked for in its place.

Any other command that worked may be a way round a guard, and is never advised.
"""

import re
from collections.abc import Iterator, Sequence

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.remedies import pasting
from gate_ledger.shell import Command, split_commands, without_options
from gate_ledger.text.patterns import caseless, pattern

_WORD = pattern(r"[A-Za-z.][\w.:/-]{0,39}\Z", "verify-gate", re.ASCII)
_FLAG = pattern(r"--?[A-Za-z][\w-]{0,29}\Z", "--force", re.ASCII)
_DRASTIC = pattern(r"(?:-[rR]?f[rRd]{0,2}|-D|--(?:force|hard|admin|no-verify|amend))\Z", "-rf")
_WAY_ROUND = caseless(r"bypass|overrid|disabl|skip|escape|ignor|turn\w* off", "To bypass it")
_ASKS = r"(?:^|[`'\"(:>]|\b(?:uses?|run|with|try|via|prefer|call)(?: the)?)\s*"
_FORBIDS = caseless(r"\b(?:not|never|n't|avoid|instead of)\W+(?:\w+\W+)?\Z", "Do not use ")
_FILLERS = {"cd", "echo", "printf", "true", "sleep", "export", "set", "pwd"}
# How many words after these programs say what they do.
_SUBCOMMANDS = {"gh": 2, "aws": 2} | dict.fromkeys(
    ("git", "npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "cargo", "go", "docker", "make"), 1
)
_SUBCOMMANDS |= dict.fromkeys(("kubectl", "terraform", "dotnet", "brew", "jj", "helm"), 1)
_LONGEST_REASON = 4000


def commands_of(action: Action) -> Iterator[Command]:
    """Without those that only filter or frame another's output."""
    is_piped = False
    for command in split_commands(action.command, action.shell):
        if not is_piped and command.argv[0] not in _FILLERS:
            yield command
        is_piped = command.operator == "|"


def head(command: Command) -> str:
    """As in `git push`. It is "" if that would be more than a few plain words."""
    program, *rest = command.argv
    words = [program, *without_options(rest, "-C -c -R")[: _SUBCOMMANDS.get(program, 0)]]
    return " ".join(words) if all(_WORD.match(word) for word in words) else ""


def culprit(action: Action, reason: str) -> Command | None:
    """The command of a line that was blocked: the only one, or the only one that is named."""
    commands = {head(command): command for command in commands_of(action) if not command.nested}
    if len(commands) > 1:
        last_words = {name: re.escape(name.rpartition(" ")[2]) for name in commands if name}
        line = reason.strip().partition("\n")[0]
        named = (name for name, word in last_words.items() if re.search(rf"(?i)\b{word}s?\b", line))
        commands = {name: commands[name] for name in named}
    return next(iter(commands.values())) if len(commands) == 1 and "" not in commands else None


def with_flags(command: Command, reason: str) -> str:
    """A guard of `git push --force` has nothing against `git push`."""
    flags = [word for word in command.argv if _FLAG.match(word)]
    telling = [flag for flag in flags if _DRASTIC.match(flag) or f" {flag}" in reason]
    return " ".join([head(command), *telling[:2]])


def worked(actions: Sequence[Action]) -> Iterator[Command]:
    for action in actions:
        if action.kind is ActionKind.SHELL and action.returned_at and not action.has_failed:
            yield from commands_of(action)


def has_worked(blocked: str, reason: str, actions: Sequence[Action]) -> bool:
    """Whether one of these actions ran what `with_flags` gave for a blocked command."""
    alike = [action for action in actions if blocked.partition(" ")[0] in action.command]
    return any(with_flags(command, reason) == blocked for command in worked(alike))


def asked_for(command: Command, reason: str, *, by_name: bool = False) -> str | None:
    """As much of the start of a command as the reason tells the agent to run.

    Of a program with subcommands, its name alone is enough only `by_name`.
    """
    words = list(command.written or command.argv)
    fewest = 1 if by_name and words[0] != "git" else 1 + (words[0] in _SUBCOMMANDS)
    for length in range(min(len(words), 4), fewest - 1, -1):
        start = " ".join(words[:length])
        is_plain = all(_WORD.match(word) or _FLAG.match(word) for word in words[:length])
        if is_plain and asks_for(start, reason):
            start = start.partition(" --")[0]  # a long option may lack its value
            return start if start == "git rm" or pasting.command(start) else None
    return None


def asks_for(start: str, reason: str) -> bool:
    lines = (line for line in reason[:_LONGEST_REASON].splitlines() if start in line)
    return any(
        not _FORBIDS.search(line[: found.start(1)])
        for line in lines
        if not _WAY_ROUND.search(line)
        for found in re.finditer(rf"(?i:{_ASKS})({re.escape(start)})(?![\w/-])", line)
    )
