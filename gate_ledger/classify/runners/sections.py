"""A command's own part of an output, where its line prints headings between its commands."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from gate_ledger.classify.runners.position import OUT_OF_ORDER, PRINTERS, Place, place_of
from gate_ledger.records.checks import Check
from gate_ledger.shell import Command, split_commands

_OPTIONS = {"-e", "--"}


def section_of(check: Check) -> tuple[Check, Place] | None:
    """The check as if only the commands between the two nearest headings had run."""
    commands = split_commands(check.request, check.shell)
    lines = check.answer.text.splitlines()
    shown_at = _headings(commands, lines)
    if not shown_at or OUT_OF_ORDER.search(check.request):
        return None
    before = max((at for at in shown_at if at < check.position), default=-1)
    after = min((at for at in shown_at if at > check.position), default=len(commands))
    first, last = shown_at.get(before, -1) + 1, shown_at.get(after, len(lines))
    if first > last:
        return None
    section = replace(check, answer=replace(check.answer, text="\n".join(lines[first:last])))
    return section, place_of(check, slice(before + 1, after))


def _headings(commands: list[Command], lines: list[str]) -> dict[int, int]:
    """From a command's position to the line that it printed. Words may be printed many times."""
    printed = {at: words for at, command in enumerate(commands) if (words := _words_of(command))}
    counts = Counter(printed.values())
    numbers = defaultdict(list)
    for number, line in enumerate(map(str.strip, lines if printed else ())):
        if line in counts:
            numbers[line].append(number)
    certain = {words for words, count in counts.items() if len(numbers[words]) == count}
    return {at: numbers[words].pop(0) for at, words in printed.items() if words in certain}


def _words_of(command: Command) -> str:
    if command.argv[0] not in PRINTERS or command.outputs or command.operator == "|":
        return ""
    words = " ".join(word for word in command.argv[1:] if word not in _OPTIONS)
    return words.replace("\\n", "").strip()
