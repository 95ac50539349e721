"""Gives a run whose output went to a file what later commands showed of that file."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Answer, Check
from gate_ledger.records.vocabulary import AnswerState, Judge
from gate_ledger.shell import Command, split_commands

_SHOW_THE_END = {"cat", "tail"}
_SELECT = {"grep", "rg", "head", "sed", "awk", "cut", "sort", "uniq"}
_SHOW_NO_FILE = {"cd", "echo", "sleep", "wait", "wc", "true"}
_MOST_LINES_LATER = 50  # keeps the time linear


def join_log_files(actions: Sequence[Action], checks: Sequence[Check]) -> None:
    lines = [action for action in actions if action.command]
    numbers = {action.tool_use_id: number for number, action in enumerate(lines)}
    for check in checks:
        is_run = check.gate.judge is Judge.TOOL and check.tool_use_id in numbers
        has_run = check.answer.state in (AnswerState.ANSWERED, AnswerState.PENDING)
        if is_run and has_run and ">" in check.request:
            after = numbers[check.tool_use_id] + 1
            _join(check, lines[after : after + _MOST_LINES_LATER])


def _join(check: Check, later: Sequence[Action]) -> None:
    commands = split_commands(check.request, check.shell)
    run = commands[check.position] if check.position < len(commands) else None
    if not run or not run.outputs or run.outputs[-1] == "/dev/null":
        return
    reads = list(_reads_of(run.outputs[-1], later))
    if not reads:
        return
    given, (last, shows_end) = check.answer, reads[-1]
    ended_at = given.answered_at if run.operator != "&" else None
    was_over = ended_at and last.answered_at and ended_at <= last.answered_at
    check.answer = replace(
        given,
        state=AnswerState.ANSWERED,
        text="\n".join([given.text, *(read.text for read, _ in reads)]).lstrip("\n"),
        answered_at=ended_at or last.answered_at,
        is_cut=not was_over,
        is_excerpt=not shows_end,
    )


def _reads_of(path: str, later: Sequence[Action]) -> Iterator[tuple[Answer, bool]]:
    """What was shown of the file until it was written again, and whether that was its end."""
    for action in later:
        if path not in action.command:
            continue
        commands = split_commands(action.command, action.shell)
        if any(path in command.outputs or command.argv[0] == "tee" for command in commands):
            return
        if _only_shows(path, commands) and action.answer.state is AnswerState.ANSWERED:
            viewers = [each for each in commands if each.argv[0] not in _SHOW_NO_FILE]
            if viewers and action.answer.text:
                yield (
                    action.answer,
                    viewers[-1].argv[0] in _SHOW_THE_END and path in viewers[-1].argv,
                )


def _only_shows(path: str, commands: list[Command]) -> bool:
    return all(
        command.argv[0] in _SHOW_NO_FILE
        or (
            command.argv[0] in _SHOW_THE_END | _SELECT
            and (path in command.argv or before.operator == "|")
        )
        for before, command in pairwise([Command([], ";"), *commands])
    )
