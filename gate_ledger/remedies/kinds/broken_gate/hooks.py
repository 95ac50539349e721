"""A hook that crashes, is missing, times out, or is found only from the top of the project."""

import re
from collections.abc import Iterator
from datetime import datetime

from gate_ledger.classify.reviews.failures import crashed_hook, failed_hook
from gate_ledger.gates.hooks import hook_name
from gate_ledger.records.actions import Action, HookRun
from gate_ledger.records.facts import Setting
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.remedies import signs
from gate_ledger.remedies.errors import PASSING_TROUBLE, error_line, signature
from gate_ledger.remedies.kind import ASK_AGENT, DO_ONCE, Advice, Case, change_settings
from gate_ledger.remedies.pasting import identifier
from gate_ledger.remedies.signs import Details, Seen, Sign, calls_like, occurrence, opportunity
from gate_ledger.remedies.words import how_often, quoted
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.steps import in_slashes

RELATIVE = "hooks relative"  # the key of all those that were not found from a subfolder
_TIMED_OUT = "The hook timed out."
_NOT_ITS_FAULT = "Error occurred while executing hook"  # the client could not start a shell
_ABSENT = caseless(r"not found|no such file|cannot (?:find|open)|can't open", "a.sh: not found")
_UNRUNNABLE = pattern(
    r"(?m)command not found: (\S+)|(?:^\S*sh(?:: line \d+|: ?\d+)?: |can't open file '"
    r"|Cannot find module '(?=[./]|\w:)|^'(?=\S+' is not recognized))([^'\n]{1,300}?)"
    r"(?:'|: (?:(?:command )?not found|No such file|Permission denied))",
    "/bin/sh: 1: notify: not found",
)
_RELATIVE_PATH = pattern(r"""(?:^|\s)["']?((?:[\w.][\w.-]*/)+[\w.-]+)""", "sh hooks/lint.sh")
_PLAIN_COMMAND = pattern(r"[\w./ -]{1,120}$", "sh hooks/lint.sh")
_MAY_GUARD = ("PreToolUse", "PermissionRequest")
_GUARD_NAME = caseless(r"guard|secur|secret|leak|protect|block|policy|scan|safe", "gitleaks")
_WHERE = "{file} (or your own or a plugin's settings)"


def observe(seen: Seen) -> Iterator[Sign]:
    folders = [setting for setting in seen.session.settings if setting.name == "project"]
    if seen.source.project_variable and folders[1:]:
        yield from _calls_below(folders[0].value, seen.derived.actions)
    broken = [run for run in seen.source.hook_faults(seen.session) if _has_broken(run)]
    if not broken:
        return
    actions = {action.tool_use_id: action for action in seen.derived.actions if action.tool_use_id}
    checks = {(check.checked_at, check.request): check.check_id for check in seen.derived.checks}
    fail_at_top = {run.command for run in broken if not _is_below(folders, run.started_at)}
    for run in broken:
        path = None if run.command in fail_at_top else _lost_path(run)
        action = actions.get(run.tool_use_id or "")
        if sign := _misplaced(run, action, path, seen) if path else _failure(run, action):
            sign.minutes = run.duration_ms / 60_000 if run.duration_ms else None
            sign.check_id = checks.get((run.started_at, run.command))
            yield sign


def _calls_below(top: str, actions: list[Action]) -> Iterator[Sign]:
    for action in actions:
        if in_slashes(action.cwd or "").startswith(f"{in_slashes(top)}/"):
            for name in dict.fromkeys([signs.CALLS, calls_like(action)]):
                yield opportunity(action, _from_below(name))


def _has_broken(run: HookRun) -> bool:
    is_cut_short = (run.event, run.feedback) == ("SessionEnd", _TIMED_OUT)  # as they always are
    if run.feedback.startswith(_NOT_ITS_FAULT) or is_cut_short:
        return False
    if run.state is AnswerState.BLOCKED:
        return bool(failed_hook(run.feedback))
    return run.state is AnswerState.FAILED or bool(crashed_hook(run.feedback))


def _from_below(among: str) -> str:
    return f"{among} in a subfolder"


def _is_below(folders: list[Setting], at: datetime) -> bool:
    return any(
        folder.first_at and folder.last_at and folder.first_at <= at <= folder.last_at
        for folder in folders[1:]
    )


def _lost_path(run: HookRun) -> str | None:
    """The relative path in the hook's command that was not found."""
    told = re.sub(r"\\+", "/", run.feedback.replace(f"[{run.command}]", ""))
    lines = [line for line in told.splitlines() if _ABSENT.search(line)]
    lost = (
        path
        for path in _RELATIVE_PATH.findall(run.command)
        if any(path.removeprefix("./") in line for line in lines)
    )
    return identifier(next(lost, None))


def _misplaced(run: HookRun, action: Action | None, path: str, seen: Seen) -> Sign:
    anchored = f'"{seen.source.project_variable}/{path.removeprefix("./")}"'
    is_plain = _PLAIN_COMMAND.match(run.command)
    mended = run.command.replace(path, anchored, 1) if is_plain else anchored
    among = _from_below(calls_like(action) if action else signs.CALLS)
    details = {"name": hook_name(run.command), "mended": mended}
    return occurrence(run, "hook paths", RELATIVE, among, details)


def _failure(run: HookRun, action: Action | None) -> Sign | None:
    text = run.feedback.removeprefix(f"[{run.command}]: ")
    form, program = _unrunnable(text, run.command)
    name = "prompt" if run.is_prompt else hook_name(run.command) if run.command else program
    line = error_line(text) or text.strip().partition("\n")[0]
    if not name or PASSING_TROUBLE.search(signature(line)):
        return None
    details: Details
    if text == _TIMED_OUT:
        key, details = f"timeout {run.event}", {"seconds": str(int((run.duration_ms or 0) / 1000))}
    elif program:  # it is the hook's own, or one that the hook needs
        key, details = form, {"program": program, "is_own": name in program}
    else:  # a quote is short, and a path would fill it
        error = " ".join(word.rpartition("/")[2] for word in line.split())
        key, details = f"crash {signature(line)}", {"error": error}
    among = calls_like(action) if action else signs.PROMPTS
    return occurrence(run, name, f"hooks {key}", among, {"event": run.event, **details})


def _unrunnable(error: str, command: str) -> tuple[str, str | None]:
    """Why a program could not be run, and its name. A file that the hook only uses is none."""
    found = _UNRUNNABLE.search(error[:2000])
    if not found:
        return "", None
    program = in_slashes(found[1] or found[2]).rpartition("/")[2]
    is_program = not command or program in command or "not found" in found[0] or found[0][0] == "'"
    form = "forbidden" if found[0].endswith("denied") else "missing"
    return form, identifier(program) if is_program else None


def may_guard(name: str, event: str) -> bool:
    """Whether to delete the hook might weaken a guard."""
    return event in _MAY_GUARD or bool(_GUARD_NAME.search(name))


def advise(case: Case) -> Advice:
    if case.key == RELATIVE:
        return _anchor(case)
    fault, how, change = _WORDS[case.key.split()[1]](case)
    return change_settings(case, f"The {case.subject} hook {fault}.", change, risk=6, how=how)


def _anchor(case: Case) -> Advice:
    names = list(case.tally("name"))
    hooks = f"The {names[0]} hook was" if len(names) == 1 else f"{len(names)} hooks were"
    problem = f"{hooks} not found while the agent was in a subfolder, {how_often(case)}."
    how = "In {file}, replace each relative path:"
    return change_settings(case, problem, "\n".join(sorted(case.tally("mended"))), risk=8, how=how)


def _missing(case: Case) -> tuple[str, str, str]:
    program = case.commonest("program")
    problem = f"failed {how_often(case)}, because {program} was not found"
    if not case.commonest("is_own"):
        return problem, DO_ONCE, f"Install `{program}`, where the hook's PATH finds it."
    if any(may_guard(case.subject, event) for event in case.tally("event")):
        return problem, f"In {_WHERE}:", f"Correct the path of `{program}`, or install it."
    return problem, f"In {_WHERE}:", f"Delete the hooks that run `{program}`, or install it."


def _forbidden(case: Case) -> tuple[str, str, str]:
    program = case.commonest("program")
    problem = f"failed {how_often(case)}, because {program} is not executable"
    return problem, "Run in the folder of the hook's script:", f"chmod +x {program}"


def _timeout(case: Case) -> tuple[str, str, str]:
    seconds = int(case.commonest("seconds"))
    how = f"In {_WHERE}, give the {case.commonest('event')} hook `{case.subject}`:"
    problem = f"timed out {how_often(case)}, and so did not finish its work"
    return problem, how, f'"timeout": {max(2 * seconds, 30) if seconds else 120}'


def _crash(case: Case) -> tuple[str, str, str]:
    error = case.commonest("error")
    problem = f"crashed {how_often(case)}{f': {quoted(error)}' if error else ''}"
    change = (
        f"Run the {case.commonest('event')} hook {case.subject} with a sample input, "
        "and mend what makes it crash. Keep all its checks."
    )
    return problem, ASK_AGENT, change


_WORDS = {"missing": _missing, "forbidden": _forbidden, "timeout": _timeout, "crash": _crash}
