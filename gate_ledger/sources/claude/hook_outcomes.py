"""What each hook did at one event, from records that overlap and do not all name their hook."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gate_ledger.records.facts import HookStatus, Message
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.text.patterns import compile_lazily

GUARD_MARK = "gate-ledger guard:"  # opens all that our own hook says
GUARD_PROGRAM = "gate-ledger-hook"
WORST_FIRST = (
    *(AnswerState.BLOCKED, AnswerState.FAILED, AnswerState.WARNED),
    *(AnswerState.CANCELLED, AnswerState.PENDING, AnswerState.ANSWERED),
)
_NON_BLOCKING = compile_lazily(r"Failed with non-blocking status code:? ?|status code \d{1,3}:? ?")
_CLIENT_ERRORS = (
    *("JSON validation failed", "Hook JSON output validation failed", "No stderr output"),
    *("Hook script appears to be missing", "Error occurred while executing hook", "Failed to run"),
)
_UNRUNNABLE = compile_lazily(
    r"([\w.-]{1,80}): (?:(?:command )?not found|Permission denied|No such)"
)
_PART_OF_SCRIPT = compile_lazily(
    r"^(?:\s|$|(?:fi|done|esac|else)(?![\w.-])|[})]|(?:[-*]|\d\.) )|(?:[\\{(|&;]|\w[.:?])$", re.M
)
_PROMPT_UNMET = ("Prompt hook condition was not met", "Agent hook condition was not met")
_COMPARED = 80  # characters that tell one reason from another


class Outcome(Struct):
    command: str  # "" where the log does not say which hook it was
    state: AnswerState
    text: str = ""
    duration_ms: float | None = None
    is_prompt: bool = False


def outcomes_of(records: Sequence[Message], told: Sequence[str]) -> list[Outcome]:
    """One for each hook, then any failures of no known hook. `told` is what the agent was told."""
    reports = [report for record in records for report in _reports(record, told)]
    hooks: dict[str, Outcome] = {}
    for report in reports:
        if report.command:
            hooks[report.command] = _joined(hooks.get(report.command, report), report)
    lists_all = records[0].name == "Stop"  # only there is a hook that said nothing logged
    unpinned: dict[AnswerState, Outcome] = {}
    for report in (report for report in reports if not report.command):
        if report.state is AnswerState.ANSWERED and hooks:
            continue
        if hook := _at_fault(report, list(hooks.values()), lists_all=lists_all):
            hooks[hook.command] = _joined(hook, report)
        else:
            unpinned[report.state] = _joined(unpinned.get(report.state, report), report)
    if unpinned:  # any of those that seem to have passed may be the one
        for hook in hooks.values():
            if hook.state is AnswerState.ANSWERED:
                hook.state = AnswerState.PENDING
    return [
        replace(each, text=_own_words(each.text)) for each in (*hooks.values(), *unpinned.values())
    ]


def is_repeated_in(reason: str, text: str) -> bool:
    start = reason.strip()[:_COMPARED]
    return bool(start) and start in text


def named_in(text: str) -> str:
    """The command that opens a reason, as in `[lint.sh]: Two errors`, or ""."""
    command, closed, _ = text[1:].partition("]: ")
    return command if text.startswith("[") and closed else ""


def _reports(record: Message, told: Sequence[str]) -> Iterator[Outcome]:
    extras: dict[str, Any] = json.loads(record.extras or "{}")
    command = record.detail or ""
    if extras.get("type") == "stop_hook_summary":
        yield from _from_summary(extras, told)
    elif not extras and record.name == "Stop" and "\n" in command:
        # Release 0.1.0 kept a summary's commands one a line, which a script's own lines spoil.
        if not _PART_OF_SCRIPT.search(command):
            yield from (Outcome(line, AnswerState.ANSWERED) for line in command.split("\n"))
        yield Outcome("", _state(record, extras), record.text)
    else:
        text = record.text or extras.get("message") or ""
        if extras.get("timed_out"):
            text = text or "The hook timed out."
        yield Outcome(command, _state(record, extras), text, extras.get("duration_ms"))


def _state(record: Message, extras: dict[str, Any]) -> AnswerState:
    match record.status:
        case HookStatus.BLOCKED:
            is_error = not extras and record.name == "Stop" and _is_clients_error(record.text)
            return AnswerState.FAILED if is_error else AnswerState.BLOCKED
        case HookStatus.CRASHED if extras.get("exit_code") in (None, 1):
            return _without_blocking(record.text)
        case HookStatus.CRASHED:
            return AnswerState.FAILED
        case HookStatus.CANCELLED:
            return AnswerState.FAILED if extras.get("timed_out") else AnswerState.CANCELLED
        case _:
            return AnswerState.ANSWERED


def _from_summary(extras: dict[str, Any], told: Sequence[str]) -> Iterator[Outcome]:
    for hook in extras.get("hooks") or [{}]:
        command, is_prompt = hook.get("command") or "", "is_prompt" in hook
        yield Outcome(command, AnswerState.ANSWERED, "", hook.get("duration_ms"), is_prompt)
    failed = extras.get("failed_errors")
    for position, error in enumerate(extras.get("errors") or ()):
        if _NON_BLOCKING.match(error):
            is_block = False
        elif failed is not None:
            is_block = position not in failed
        else:  # older clients list both alike, but pass only a block on to the agent
            is_named = bool(named_in(error)) or error.startswith(_PROMPT_UNMET)
            is_block = is_named or any(is_repeated_in(error, text) for text in told)
        yield Outcome("", AnswerState.BLOCKED if is_block else _without_blocking(error), error)


def _without_blocking(text: str) -> AnswerState:
    """WARNED where the hook itself said something, which the rules then read."""
    words = _own_words(text) if _NON_BLOCKING.match(text) else ""
    return AnswerState.WARNED if words and not _is_clients_error(words) else AnswerState.FAILED


def _own_words(text: str) -> str:
    lead = _NON_BLOCKING.match(text)
    return text[lead.end() :].strip() if lead else text


def _is_clients_error(text: str) -> bool:
    return text.startswith(_CLIENT_ERRORS)


def _joined(first: Outcome, second: Outcome) -> Outcome:
    """Two reports of one hook as one: the worse, or else the fuller."""
    worse = min(first, second, key=lambda each: (WORST_FIRST.index(each.state), -len(each.text)))
    duration = second.duration_ms if first.duration_ms is None else first.duration_ms
    is_prompt = first.is_prompt or second.is_prompt
    return replace(worse, command=first.command, duration_ms=duration, is_prompt=is_prompt)


def _at_fault(failure: Outcome, hooks: list[Outcome], *, lists_all: bool) -> Outcome | None:
    """The hook behind a failure that names none, where the evidence points to just one."""
    text = failure.text
    repeating = [hook for hook in hooks if is_repeated_in(text, hook.text)]
    already = [hook for hook in repeating if hook.state is not AnswerState.ANSWERED]
    missing = _UNRUNNABLE.search(text[:1000])
    untimed = [hook for hook in hooks if hook.duration_ms is None]
    is_block = failure.state is AnswerState.BLOCKED
    suspects = (
        [hook for hook in hooks if text.startswith(f"[{hook.command}]")],
        already[:1],
        [hook for hook in hooks if hook.is_prompt and text.startswith(_PROMPT_UNMET)],
        repeating,
        [hook for hook in hooks if GUARD_MARK in text and GUARD_PROGRAM in hook.command],
        [hook for hook in hooks if hook.state is failure.state],
        hooks if lists_all else [],
        [hook for hook in hooks if not is_block and missing and missing[1] in hook.command],
        # The client times every hook but one that blocks, and one of its own callbacks.
        untimed
        if lists_all and is_block and [hook.command for hook in untimed] != ["callback"]
        else [],
    )
    return next((found[0] for found in suspects if len(found) == 1), None)
