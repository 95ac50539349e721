"""Gives a run whose output went to a file what later commands showed of that file."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from msgspec.structs import replace

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Answer, Check
from gate_ledger.records.vocabulary import AnswerState, Judge
from gate_ledger.shell import Command, split_commands

_SHOW_THE_END = {"cat", "tail"}
_SELECT = {"grep", "rg", "head", "sed", "awk", "cut", "sort", "uniq"}
_SHOW_NO_FILE = {"cd", "echo", "sleep", "wait", "wc", "true", "kill", "pgrep", "date", "ls", "rm"}
_REPORT_OPTIONS = {"-o", "--output-last-message"}
_LONGEST_RECEIPT = 100  # characters of "started", or of an exit code
_MOST_LINES_LATER = 50  # keeps the time linear


def join_log_files(actions: Sequence[Action], checks: Sequence[Check]) -> None:
    lines = [action for action in actions if action.command]
    numbers = {action.tool_use_id: number for number, action in enumerate(lines)}
    for check in checks:
        has_run = check.answer.state in (AnswerState.ANSWERED, AnswerState.PENDING)
        if not has_run or check.tool_use_id not in numbers:
            continue
        after = numbers[check.tool_use_id] + 1
        if check.gate.judge is Judge.TOOL and (">" in check.request or "tee " in check.request):
            _join(check, lines[after : after + _MOST_LINES_LATER])
        elif check.gate.judge is Judge.MODEL and len(check.answer.text) <= _LONGEST_RECEIPT:
            _join_review(check, lines[after : after + _MOST_LINES_LATER])


def _join_review(check: Check, later: Sequence[Action]) -> None:
    """A review program's verdict is in the last poll of its file. A filter may hide a finding."""
    run = split_commands(check.request, check.shell)[check.position]
    named = [word for option, word in pairwise(run.argv) if option in _REPORT_OPTIONS]
    path = next(iter([*named, *run.outputs]), "/dev/null")
    if path == "/dev/null":
        return
    until_rerun = list(takewhile(lambda action: f"{run.argv[0]} " not in action.command, later))
    polls = [read for read, shows_end in _reads_of(path, until_rerun) if shows_end]
    if polls and not polls[-1].exit_code:
        is_tailed = any(path in a.command and "tail " in a.command for a in until_rerun)
        check.answer = replace(polls[-1], is_cut=polls[-1].is_cut or is_tailed)


def _join(check: Check, later: Sequence[Action]) -> None:
    commands = split_commands(check.request, check.shell)
    run, *following = commands[check.position :] or [Command([], "")]
    is_copied = run.operator == "|" and following and following[0].argv[0] == "tee"
    # What `tee` showed is in the answer already, unless the line went to the background.
    files = following[0].argv[1:] if is_copied and not check.answer.text else run.outputs
    reads = list(_reads_of(files[-1], later)) if files and files[-1] != "/dev/null" else []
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
                last = viewers[-1]
                shows_end = last.argv[0] in _SHOW_THE_END and path in last.argv
                yield action.answer, shows_end and last.operator != "|"


def _only_shows(path: str, commands: list[Command]) -> bool:
    return all(
        command.argv[0] in _SHOW_NO_FILE
        or (
            command.argv[0] in _SHOW_THE_END | _SELECT
            and (path in command.argv or before.operator == "|")
        )
        for before, command in pairwise([Command([], ";"), *commands])
    )
