"""A linter or a test runner that is killed as it starts, or that passes without looking."""

from collections.abc import Iterator
from datetime import timedelta

from gate_ledger.classify.runners.runner import Meaning
from gate_ledger.classify.runners.signs import read_signs, strongest
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Decision
from gate_ledger.remedies import pasting
from gate_ledger.remedies.broken.recurring import meanwhile, recurs
from gate_ledger.remedies.kind import Advice, Case
from gate_ledger.remedies.signs import Seen, Sign, occurrence, runs_of
from gate_ledger.remedies.words import how_often
from gate_ledger.text.patterns import caseless, pattern

_KILLED_EXITS = (132, 137, 139)  # SIGILL, SIGKILL and SIGSEGV
_KILLED = pattern(r"(?im)^exit(?: code)?:? 13[279]$|Killed: 9", "exit: 137")
_NOT_FOUND = caseless(r"command not found|: not found|not installed", "ruff: command not found")
_AT_LAUNCH = timedelta(seconds=15)  # a later kill is for want of time or memory
_INSTANT = timedelta(seconds=0.25)
_LONGEST_NOTICE = 200


def observe(seen: Seen) -> Iterator[Sign]:
    runs = [check for check in seen.derived.checks if check.is_run]
    last_verdicts = {check.gate.gate_type: check.checked_at for check in runs if check.is_decided}
    for check in (check for check in runs if not check.is_decided):
        name, among = check.gate.name, runs_of(check.gate.name)
        is_last_word = last_verdicts.get(check.gate.gate_type, check.checked_at) <= check.checked_at
        if death := _death(check, seen):
            yield occurrence(check, name, "runs killed", among, details={death: "yes"})
        elif is_last_word and (line := _why_blind(check)):
            details = {"error": line, "command": check.title}
            yield occurrence(check, name, "runs blind", among, details=details)


def _death(check: Check, seen: Seen) -> str | None:
    result = seen.session.results.get(check.tool_use_id or "")
    if not result or len(result.text or "") > _LONGEST_NOTICE:
        return None
    took = result.logged_at - check.checked_at
    if check.answer.exit_code in _KILLED_EXITS or _KILLED.search(result.text or ""):
        return "shown" if took < _AT_LAUNCH and check.sharing == 1 else None
    is_piped = check.answer.exit_code == 0 and not check.exit_is_own
    is_mute = check.label.decision is Decision.UNKNOWN
    return "hidden" if is_piped and is_mute and timedelta() < took < _INSTANT else None


def _why_blind(check: Check) -> str | None:
    """The line which shows that a run that exited with 0 had checked nothing."""
    line = check.label.evidence or ""
    if check.answer.exit_code != 0:
        return None
    is_empty = strongest(read_signs(line), Meaning.EMPTY)
    return line if is_empty or _NOT_FOUND.search(line) else None


def advise(case: Case) -> Advice | None:
    name = pasting.identifier(case.subject)
    if not name or not recurs(case):
        return None
    if case.key == "runs killed":
        return _reinstall(case, name) if case.commonest("shown") else None
    if 2 * case.times <= sum(sign.times for sign in meanwhile(case, case.opportunities)):
        return None  # now and then, a filter matches no test
    error = pasting.quoted(case.commonest("error") or "")
    command = pasting.command(case.commonest("command")) or name
    return Advice(
        problem=f"{name} passed without checking anything {how_often(case)}: {error}.",
        change_file="",
        how="Ask your agent once:",
        change=f"`{command}` checks nothing. Make it check the code, and fail when it cannot.",
        risk=10,
    )


def _reinstall(case: Case, name: str) -> Advice:
    hidden = sum(sign.times for sign in case.occurrences if "hidden" in sign.details)
    aside = f"; behind a pipe, {hidden} of those runs showed no error" if hidden else ""
    return Advice(
        problem=f"{name} died as it started {how_often(case)}{aside}.",
        change_file="",
        how="Do once:",
        change=f"Reinstall {name}, and check that it runs with no pipe after it.",
        risk=10,
    )
