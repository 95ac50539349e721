"""Where a check's command stands in its line, and what that hides of its result."""

import re
from itertools import pairwise
from typing import NamedTuple

from gate_ledger.records.checks import Check
from gate_ledger.shell import Command, split_commands
from gate_ledger.text.patterns import compile_lazily
from gate_ledger.work.steps import pass_echo

PRINTERS = {"echo", "printf", "Write-Host"}
_SET_UP = {"cd", "export", "source", ".", "set", "head", "tail", "tee", "cat", *PRINTERS}
_UNSELECTIVE = {
    *("head", "tail", "tee", "cat", "sort", "uniq"),
    *("out-string", "out-host", "tee-object"),
}
# Filters that drop only blank lines, Go's package headings or colours.
_TIDIES = compile_lazily(
    r"grep -E?vE? \^(?:(?:\\s\*)?\$|#)|sed (?:-[Er] )?s/\\(?:x1[bB]|033|e)\S*//g"
)
_SELECTS_END = compile_lazily(r"(?i)select(?:-object)? -(first|last) (\d{1,6})")
# Cargo starts its summary with "test result" whether the tests passed or failed.
_NAMES_FAILURES = compile_lazily(r"fail|test result(?!: ok)")
_EXIT_ON_ERROR = compile_lazily(r"set -[a-z]{0,9}e")
_COUNT = compile_lazily(r"\d{1,6}")
# Loops, functions and jobs.
OUT_OF_ORDER = compile_lazily(r"(?m)\bdone$|; done|\(\) ?\{| &(?: |$)")
_DIVERTS_GROUP = compile_lazily(r"""(?:[})'"]|\bexec|\bdone|\bfi) {1,9}&?\d?>(?!&)""")


class Place(NamedTuple):
    conditions: str = ""  # the commands that had to pass for it to run
    dependants: str = ""  # the commands that run only if it passes
    elsewhere: str = ""  # all the other commands of the line
    sets_exit: bool = False  # once it runs, the line exits as it does
    # An agent's shell takes exit code 1 for "no match" then, and may report a failure as 0.
    ends_in_search: bool = False
    head: int | None = None  # how many of the first lines of its output are shown
    tail: int | None = None  # how many of the last
    selection: str = ""  # the filters, such as `grep`, that pick from its output
    exit_echo: str = ""  # the words before its exit code, where the next command prints that
    pass_echo: str = ""  # the line that the next command prints only if this one passed
    earlier: tuple[str, ...] = ()  # the commands that stand before it
    is_diverted: bool = False  # some of its output may have gone to a file


def place_of(check: Check, section: slice = slice(0, None)) -> Place:
    """`section` has the commands of the line whose output is in question."""
    commands = split_commands(check.request, check.shell)
    argvs = [command.argv for command in commands]
    texts = [argv[0] if argv[0] in PRINTERS else " ".join(argv) for argv in argvs]
    start = end = check.position
    # A gate that is not a shell command has no line, so nothing is known of what it hides.
    if start >= len(texts) or not texts[start].startswith(check.title):
        return Place(selection="unknown")
    while commands[end].operator == "|" and end + 1 < len(commands):
        end += 1
    filters = [_as_posix(command.argv) for command in commands[start + 1 : end + 1]]
    if check.answer.is_excerpt:
        filters.append(["unknown"])
    elif commands[start].outputs and ["cat", *commands[start].outputs] not in argvs:
        filters.append(["tail", "1"])  # of a file, the start is seldom shown
    return Place(
        conditions=_conditions(commands[:start]),
        dependants=_dependants(commands[start:]),
        elsewhere=" ; ".join(texts[section.start : start] + texts[end + 1 : section.stop]),
        sets_exit=start == len(commands) - 1 and not commands[start].operator,
        ends_in_search=commands[-1].argv[0] in ("grep", "rg"),
        head=min((_line_count(argv) for argv in filters if argv[0] == "head"), default=None),
        tail=min((_line_count(argv) for argv in filters if argv[0] == "tail"), default=None),
        selection=" | ".join(" ".join(argv) for argv in filters if _selects(argv)),
        pass_echo=pass_echo(commands, start),
        exit_echo=_exit_echo(commands[end:], piped=end > start),
        earlier=tuple(texts[section.start : start]),
        is_diverted=any(command.outputs for command in commands[start : end + 1])
        or _drops_errors(check),
    )


def _drops_errors(check: Check) -> bool:
    """By its own `2>`, or that of a group. The parser keeps neither."""
    program = re.escape(check.title.partition(" ")[0])
    own = re.search(rf"{program}(?:[^;|\n&]|>&){{0,600}}2>(?!&)", check.request)
    return bool(own or _DIVERTS_GROUP.search(check.request))


def is_cut(check: Check, place: Place) -> bool:
    """Whether the end of the output is missing."""
    if place.head and check.answer.text.count("\n") + 1 >= place.head:
        return True
    return check.answer.is_cut


def may_hide_failures(place: Place) -> bool:
    selection = place.selection.lower()
    names_failures = bool(_NAMES_FAILURES.search(selection))
    shows_failures = names_failures != (" -v" in selection or " -notmatch" in selection)
    return bool(place.selection) and not shows_failures


def _as_posix(argv: list[str]) -> list[str]:
    """`tail 5` for PowerShell's `Select-Object -Last 5`. Any other filter is returned as it is."""
    if end := _SELECTS_END.fullmatch(" ".join(argv)):
        return ["head" if end[1].lower() == "first" else "tail", end[2]]
    return argv


def _selects(argv: list[str]) -> bool:
    return argv[0].lower() not in _UNSELECTIVE and not _TIDIES.fullmatch(" ".join(argv))


def _line_count(argv: list[str]) -> int:
    """How many lines a `head` or `tail` command shows."""
    count = _COUNT.search(" ".join(argv))
    return int(count[0]) if count else 10


def _conditions(before: list[Command]) -> str:
    stops_at_failure = any(_EXIT_ON_ERROR.match(" ".join(command.argv)) for command in before)
    joints = ("&&", ";") if stops_at_failure else ("&&",)
    conditions = []
    for command in reversed(before):
        if command.operator not in (*joints, "|"):
            break
        if command.operator in joints and command.argv[0] not in _SET_UP:
            conditions.append(" ".join(command.argv))
    return " && ".join(conditions)


def _dependants(onward: list[Command]) -> str:
    dependants = []
    for command, following in pairwise(onward):
        if command.operator != "&&":
            break
        dependants.append(" ".join(following.argv))
    return " && ".join(dependants)


def _exit_echo(onward: list[Command], piped: bool) -> str:
    if len(onward) < 2 or onward[0].operator != ";" or onward[1].argv[0] != "echo":
        return ""
    words, code, _ = " ".join(onward[1].argv[1:]).partition("${PIPESTATUS[0]}" if piped else "$?")
    return words if code else ""
