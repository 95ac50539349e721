"""Split a shell command line into the programs that it runs.

Nothing is expanded or executed, and any text is accepted. Live hooks import this package,
so it uses the standard library alone.
"""

from functools import lru_cache

from gate_ledger.shell import posix
from gate_ledger.shell.words import Command, Shell, has_argument, starts_with, without_options
from gate_ledger.shell.wrappers import assignments_in, inline_script, unwrap

__all__ = [
    "Command",
    "Shell",
    "as_written",
    "decisive_commands",
    "has_argument",
    "split_commands",
    "starts_with",
    "without_options",
]

_MAX_NESTING = 3  # of `bash -c`, each level of which reads its text again
_MAX_VARIABLES = 50  # that are remembered along a line


@lru_cache(maxsize=4096)  # the rules pass many times over all the lines of a long session
def split_commands(line: str, shell: Shell = Shell.POSIX) -> list[Command]:
    """The simple commands of a line, in the order in which they start. Do not change the list.

    Each has a program, with no folder, and comes without its wrappers and variable assignments.
    """
    return _split(line, shell, nesting=0)


def decisive_commands(commands: list[Command]) -> set[int]:
    """The positions of the commands that must have passed if the whole line did."""
    positions = set()
    later: set[str] = set()
    for position, command in reversed(list(enumerate(commands))):
        # A later pipe binds tighter than `&&`, unless it takes the output of a whole group.
        harmless = {"&&", ""} if command.nested else {"&&", "", "|"}
        may_be_skipped = position > 0 and commands[position - 1].operator == "||"
        if command.operator in ("&&", "") and later <= harmless and not may_be_skipped:
            positions.add(position)
        later.add(command.operator)
    return positions


def _split(line: str, shell: Shell, nesting: int) -> list[Command]:
    commands: list[Command] = []
    lasting: list[str] = []
    for words, operator, nested, outputs, stdin, *_ in as_written(line.rstrip("; \t\r\n"), shell):
        argv = unwrap(words)
        assigned = assignments_in(words, argv)
        if assigned and argv[:1] in ([], ["export"]):
            lasting = [*lasting[-_MAX_VARIABLES:], *assigned]
        script, its_shell = inline_script(argv)
        if script and nesting < _MAX_NESTING:
            commands += _split(script, its_shell, nesting + 1)
        elif argv:
            is_nested, known = nested or nesting > 0, lasting + assigned
            commands.append(Command(argv, operator, is_nested, outputs, stdin, words, known))
        if operator and commands and not commands[-1].operator:
            commands[-1] = commands[-1]._replace(operator=operator)
    return commands


def as_written(line: str, shell: Shell) -> list[Command]:
    """With keywords and wrappers. A command with no words may still carry an operator."""
    if shell is Shell.POSIX:
        return posix.parse(line)
    from gate_ledger.shell import windows  # most hooks never need its patterns compiled

    return windows.parse(line, shell)
