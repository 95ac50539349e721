"""A linter, a test runner or a git hook that is killed, cannot run, or passes without looking."""

from collections.abc import Iterator
from datetime import timedelta

from gate_ledger.classify.runners.runner import Meaning
from gate_ledger.classify.runners.signs import read_signs, strongest
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import AnswerState, Decision, GateType
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common import forms
from gate_ledger.remedies.errors import (
    PASSING_TROUBLE,
    Trouble,
    cause_line,
    complaint_in,
    signature,
    words_in,
)
from gate_ledger.remedies.kind import ASK_AGENT, DO_ONCE, Advice, Case
from gate_ledger.remedies.signs import Seen, Sign, occurrence, runs_of
from gate_ledger.remedies.words import how_often, quoted
from gate_ledger.text.patterns import pattern

_KILLED_EXITS = (132, 137, 139)  # SIGILL, SIGKILL and SIGSEGV
_KILLED = pattern(r"(?im)^exit(?: code)?:? 13[279]$|Killed: 9", "exit: 137")
_AT_LAUNCH = timedelta(seconds=15)  # a later kill is for want of time or memory
_INSTANT = timedelta(seconds=0.25)
_LONGEST_NOTICE = 200


def observe(seen: Seen) -> Iterator[Sign]:
    runs = [check for check in seen.derived.checks if check.is_run or check.is_git_hook]
    for check in (check for check in runs if not check.is_decided):
        name, among = check.gate.name, runs_of(check.gate.name)
        if death := _death(check, seen):
            yield occurrence(check, name, "runs killed", among, {"death": death})
        elif (found := _why_no_verdict(check)) and not _is_made_good(check, runs, seen):
            details = {"error": found[1], "command": check.title}
            yield occurrence(check, name, f"runs {found[0]}", among, details)


def _is_made_good(check: Check, runs: list[Check], seen: Seen) -> bool:
    """Whether the session got its verdict after all. Another linter gives another verdict."""
    if check.is_git_hook:  # whose passes may leave no record
        made = seen.derived.history.shipments.all
        return any(each.at > check.ran_at and not each.skips_hooks for each in made)
    return any(
        run.gate.name == check.gate.name
        or (run.gate.gate_type is check.gate.gate_type is GateType.TEST)
        or forms.are_alike(check.title.split(), run.title.split())
        for run in runs
        if run.is_decided and run.ran_at > check.ran_at
    )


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


def _why_no_verdict(check: Check) -> tuple[str, str] | None:
    """A key, and the line which shows that the run had checked nothing."""
    evidence = check.label.evidence or ""
    if check.answer.exit_code == 0 and strongest(read_signs(evidence), Meaning.EMPTY):
        return "blind", evidence
    is_broken = check.label.decision is Decision.API_ERROR
    if not ((is_broken and check.answer.state is AnswerState.ANSWERED) or check.is_git_hook):
        return None
    line = cause_line(evidence) or cause_line(check.answer.text) or evidence
    trouble = (complaint_in(line) or [None])[0]
    is_misspelt = trouble is Trouble.PLACE and words_in(line) & {*check.title.split()[1:]}
    is_commands_fault = (trouble is Trouble.USAGE or is_misspelt) and not check.is_git_hook
    if not (is_broken and line) or is_commands_fault or PASSING_TROUBLE.search(signature(line)):
        return None
    return "unable", line


def advise(case: Case) -> Advice | None:
    name = pasting.identifier(case.subject)
    if not name:
        return None
    if case.key == "runs killed":
        return _reinstall(case, name) if "shown" in case.tally("death") else None
    if 2 * case.times <= case.chances:
        return None  # now and then, a filter matches no test, or a checkout is not yet set up
    command = pasting.command(case.commonest("command")) or name
    if case.key == "runs blind":
        problem = f"{name} passed without checking anything"
        change = f"`{command}` checks nothing. Make it check the code, and fail when it cannot."
    else:
        problem = f"{name} could not run"
        what = f"The hooks of `{command}`" if command.startswith("git ") else name
        change = f"{what} cannot run here. Find what is missing, and offer to install or mend it."
    problem += f" {how_often(case)}, as with {quoted(case.commonest('error'))}."
    return Advice(problem, change, risk=10, how=ASK_AGENT)


def _reinstall(case: Case, name: str) -> Advice:
    hidden = sum(sign.times for sign in case.occurrences if sign.details["death"] == "hidden")
    aside = f"; behind a pipe, {hidden} of those runs showed no error" if hidden else ""
    problem = f"{name} died as it started {how_often(case)}{aside}."
    change = f"Reinstall {name}, and check that it runs with no pipe after it."
    return Advice(problem, change, risk=10, how=DO_ONCE)
