"""The commands of a shell line: where each ran, and what shows that it succeeded."""

import posixpath
import re
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from msgspec import Struct

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import COMMAND_APART
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.shell import Command, decisive_commands, split_commands
from gate_ledger.text.patterns import compile_lazily

_ABSOLUTE = compile_lazily(r"[/~]|[A-Za-z]:/")
_DRIVE = compile_lazily(r"[A-Za-z]:")
_HOME = compile_lazily(r"(?:[A-Za-z]:)?/(?:Users|home)/[^/]+|/root\b")
_VARIABLE = compile_lazily(r"\$\{?(\w+)\}?")
_WORKTREE = compile_lazily(r".*(?:worktrees?|/\.trees|/\.?wt)/[^/]+/")
_NEVER_STARTED = (AnswerState.BLOCKED, AnswerState.DENIED)


class Step(Struct):
    """One command of a line."""

    action: Action
    position: int
    command: Command
    folder: str  # relative, or "", where the log does not show it

    @property
    def argv(self) -> list[str]:
        return self.command.argv

    @property
    def at(self) -> datetime:
        return self.action.started_at + self.position * COMMAND_APART

    @property
    def line(self) -> list[Command]:
        return split_commands(self.action.command, self.action.shell)

    def path_of(self, word: str) -> str:
        """The path that a word of the command names. One with a `$` left in it is not known."""
        values = dict(assignment.split("=", 1) for assignment in self.command.assignments)
        if home := _HOME.match(in_slashes(self.action.cwd or "")):
            values.setdefault("HOME", home[0])
        word = in_slashes(_VARIABLE.sub(lambda named: values.get(named[1], named[0]), word))
        if home and is_within(word, "~"):
            word = home[0] + word[1:]
        if _DRIVE.match(self.action.cwd or "") and re.match(r"/[A-Za-z]/", word):
            word = f"{word[1].upper()}:{word[2:]}"  # Git Bash writes C:/shop as /c/shop
        return joined(self.folder, word)

    @property
    def has_succeeded(self) -> bool | None:
        """As the exit code shows it, or an `&& echo` after the command. Often neither does."""
        answer, line = self.action.answer, self.line
        if answer.exit_code == 0 and self.position in decisive_commands(line):
            return True
        if answer.exit_code and self.position == len(line) - 1:
            return False
        echo = pass_echo(line, self.position)
        return True if echo and echo in answer.text.splitlines() else None

    def waits_for(self, position: int) -> bool:
        """Whether it runs only if the earlier command at this position succeeds."""
        between = [c for c in self.line[position : self.position] if not c.nested]
        operators = [command.operator for command in between]
        return operators[:1] == ["&&"] and set(operators) <= {"&&", "|"}


def steps_of(action: Action) -> list[Step]:
    folder = outside_brackets = in_slashes(action.cwd or "")
    steps = []
    for position, command in enumerate(split_commands(action.command, action.shell)):
        if not command.nested:
            folder = outside_brackets
        step = Step(action, position, command, folder)
        if command.argv[0] in ("cd", "pushd", "popd"):
            folder = _moved_to(step, command.argv[-1] if command.argv[1:] else "-")
            outside_brackets = outside_brackets if command.nested else folder
        elif option := _folder_option(command):
            step.folder = _moved_to(step, option)
        steps.append(step)
    return steps


def pass_echo(line: list[Command], position: int) -> str:
    """The words in `COMMAND && echo WORDS`, if no other command of the line prints the same."""
    may_be_skipped = any(command.operator == "||" for command in line[:position])
    if may_be_skipped or line[position].operator != "&&" or position + 1 == len(line):
        return ""
    echo = line[position + 1].argv
    is_unique = sum(command.argv == echo for command in line) == 1
    words = " ".join(echo[1:])
    return words if echo[0] == "echo" and is_unique and any(map(str.isalpha, words)) else ""


def was_started(action: Action) -> bool:
    """Whether the line was run at all. A hook, a person or the client may have refused it."""
    answer = action.answer
    is_invalid = answer.state is AnswerState.CANCELLED and action.has_failed
    return not (answer.state in _NEVER_STARTED or is_invalid)


def _moved_to(step: Step, word: str) -> str:
    folder = step.path_of(word)
    return "" if word == "-" or "$" in folder else folder


def _folder_option(command: Command) -> str:
    """The folder in `git -C FOLDER`."""
    return value_of(leading_words(command), "-C", "--dir", "--prefix", "--cwd") or ""


def leading_words(command: Command) -> Sequence[str]:
    """The program with its wrappers and its own options, which `argv` leaves out."""
    return command.written[: len(command.written) - len(command.argv) + 1]


def value_of(words: Sequence[str], *options: str) -> str | None:
    return next((value for option, value in pairwise(words) if option in options), None)


def in_slashes(path: str) -> str:
    return path.replace("\\", "/")


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


def joined(folder: str, path: str) -> str:
    stands_alone = is_absolute(path) or path.startswith("$")
    return posixpath.normpath(path if stands_alone else posixpath.join(folder, path))


def is_within(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder.rstrip('/')}/")


def are_in_one_worktree(path: str, other: str) -> bool:
    """Git may run in any folder of a checkout, but a worktree inside one is another."""
    if not (is_absolute(path) and is_absolute(other)):
        return True
    own, others = (_WORKTREE.match(f"{each}/") for each in (path, other))
    return (own and own[0]) == (others and others[0])
