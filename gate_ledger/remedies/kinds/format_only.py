"""A gate keeps rejecting formatting that a formatter would mend.

This needs three sessions of one agent, one run in five, a formatter that the agent ran with
success, and no sign of a hook that already formats.

Change: for Claude Code, a hook that formats each edited file, which needs `jq`. For Codex, or a
formatter that takes no single file, a rule to run it after editing.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind as MessageKind
from gate_ledger.records.vocabulary import GateType
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common import runs
from gate_ledger.remedies.common.folders import from_top
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule, change_settings
from gate_ledger.remedies.signs import COMMITS, Seen, Sign, note, occurrence, runs_of
from gate_ledger.remedies.words import how_often
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.commands import effects_of
from gate_ledger.work.edits import EditKind
from gate_ledger.work.history import History
from gate_ledger.work.steps import Step, steps_of

_HOOKS = "hooks that format"
_FORMATS = caseless(r"fmt|format|prettier|biome|black|ruff", "format-on-edit.sh")
_LEAST_SHARE = 0.2
_WEB = "js jsx ts tsx css json"
_CHANGES_MORE = {"--unsafe", "--apply-unsafe"}
_FAILED_HOOK = pattern(r"Failed\n- hook id: (\S+)", "Failed\n- hook id: black")


class _Formatter(NamedTuple):
    name: str
    call: re.Pattern[str]  # opens a command that checks or mends formatting
    complaint: re.Pattern[str] | None = None
    endings: str = ""  # of the files that it can be given one at a time
    also_lints: bool = False


_FORMATTERS = (
    _Formatter(
        "biome",
        pattern(r"biome\b", "biome check"),
        pattern(r"Formatter would have printed|/organizeImports", "Formatter would have printed"),
        _WEB,
        also_lints=True,
    ),
    _Formatter(
        "prettier",
        pattern(r"prettier\b", "prettier --check"),
        pattern(r"Code style issues found", "Code style issues found in 2 files"),
        f"{_WEB} md yml yaml",
    ),
    _Formatter(
        "ruff format",
        pattern(r"ruff format\b", "ruff format --check"),
        pattern(r"Would reformat: ", "Would reformat: cart.py"),
        "py",
    ),
    _Formatter(
        "black",
        pattern(r"black\b", "black --check"),
        pattern(r"would reformat \S", "would reformat cart.py"),
        "py",
    ),
    _Formatter("gofmt", pattern(r"go(?:fmt|fumpt|imports)\b", "gofmt -l ."), endings="go"),
    _Formatter(
        "cargo fmt",
        pattern(r"cargo (?:\+\S+ )?fmt\b", "cargo fmt --check"),
        pattern(r"Diff in \S+\.rs", "Diff in src/cart.rs:3:"),
    ),
)
# Any other, and a project's own task.
_ANY_OTHER = _Formatter(
    "The formatter",
    pattern(r"(?:[^\s-]\S* ){0,2}(?!-)[\w:-]*(?:fmt|format)(?![\w./])", "npm run format:check"),
)


def observe(seen: Seen) -> Iterator[Sign]:
    for check in seen.derived.checks:
        if not check.is_rejection or runs.is_excused(check):
            continue
        rewriting = _rewriting_in(check.answer.text) if check.is_git_hook else None
        if formatter := rewriting or _at_fault(check, seen.derived.history):
            among = COMMITS if check.is_git_hook else runs_of(check.gate.name)
            details = {"rewrites": bool(rewriting)}
            yield occurrence(check, formatter.name, seen.source.name, among, details)
    yield from _uses_of_formatters(seen)
    hooks = seen.session.of_kind(MessageKind.HOOK)
    after_edits = {h.detail: h for h in hooks if (h.name or "").startswith("PostToolUse")}
    for command, hook in after_edits.items():
        if _FORMATS.search(command or ""):
            yield note(hook.logged_at, _HOOKS)


def _at_fault(check: Check, history: History) -> _Formatter | None:
    if check.gate.gate_type is GateType.CI:
        return _only_mender(check, history)
    if not (check.is_run or check.is_git_hook):
        return None
    own, complaining = _called_by(check.title), _complaining_in(check.answer.text)
    if check.sharing > 1:  # the complaint, or the failure, may be another command's
        return own if own is complaining else None
    return complaining or (own if own and not own.also_lints else None)


def _only_mender(red: Check, history: History) -> _Formatter | None:
    """The formatter that made the only change between a red run of CI and the next push."""
    pushed_at = next((push.at for push in history.shipments.pushes if push.at > red.ran_at), None)
    if not pushed_at or history.has_changed(red.ran_at, pushed_at) is not False:
        return None
    deeds = (deed for deed in history.deeds(red.ran_at, pushed_at) if deed.command)
    return next((formatter for _, formatter in _formatting_steps(deeds)), None)


def _formatting_steps(actions: Iterable[Action]) -> Iterator[tuple[Step, _Formatter]]:
    for step in (step for action in actions if not action.has_failed for step in steps_of(action)):
        formatter = _called_by(" ".join(step.argv))
        if formatter and any(effect.kind is EditKind.FORMAT for effect in effects_of(step)):
            yield step, formatter


def _uses_of_formatters(seen: Seen) -> Iterator[Sign]:
    history = seen.derived.history
    ids = {edit.action_id for edit in history.edits if edit.kind is EditKind.FORMAT}
    for step, formatter in _formatting_steps(a for a in seen.derived.actions if a.action_id in ids):
        folder = pasting.identifier(from_top(step.folder, history.home))
        command = pasting.command(_without_targets(step, formatter))
        if command and folder:
            details = {"command": command, "folder": folder}
            yield note(step.at, _uses_of(formatter.name), details)


def _uses_of(formatter: str) -> str:
    return f"uses of {formatter}"


def _called_by(command: str) -> _Formatter | None:
    return next((each for each in (*_FORMATTERS, _ANY_OTHER) if each.call.match(command)), None)


def _rewriting_in(output: str) -> _Formatter | None:
    """The formatter with which pre-commit changed the files, if no other of its hooks failed."""
    failed = [_called_by(name.replace("-", " ", 1)) for name in _FAILED_HOOK.findall(output)]
    is_only_format = failed and all(failed) and "files were modified by this hook" in output
    return failed[0] if is_only_format else None


def _without_targets(step: Step, formatter: _Formatter) -> str | None:
    """Its words for any files. None where we cannot tell a target from an option's value."""
    if not formatter.endings:
        is_narrowed = any("/" in word or word in ("-p", "--package") for word in step.argv[1:])
        is_fit = not is_narrowed and _CHANGES_MORE.isdisjoint(step.argv)
        return " ".join(step.command.written) if is_fit else None
    options = [word for word in step.argv[1:] if word.startswith("-")]
    if not {*options} <= {"--write", "--fix", "--apply", "-w", "-l", "-s", "-q", "--quiet"}:
        return None
    verbs = [word for word in step.argv[1:2] if word in ("check", "format")]
    program = step.command.written[: len(runs.wrapper_of(step).split()) + 1]
    return " ".join([*program, *verbs, *options])


def _complaining_in(output: str) -> _Formatter | None:
    return next((f for f in _FORMATTERS if f.complaint and f.complaint.search(output)), None)


def advise(case: Case) -> Advice | None:
    hooks = [sign for sign in case.noted.get(_HOOKS, []) if sign.source == case.source.name]
    # A hook that passes leaves no record, and rare failures suggest that there is one.
    if any(hook.at <= case.last_at for hook in hooks) or case.times < _LEAST_SHARE * case.chances:
        return None
    own = case.noted.get(_uses_of(case.subject), [])
    problem = f"{case.subject} rejected {case.source.title}'s formatting {how_often(case)}."
    if not (uses := own or case.noted.get(_uses_of(_ANY_OTHER.name))):
        rule = "Before you commit, run the formatter of pre-commit on the files that you changed."
        return add_rule(case, problem, rule, risk=1) if case.commonest("rewrites") else None
    command, folder = _way_that_mended(case, uses)
    endings = next((f.endings for f in _FORMATTERS if own and f.name == case.subject), "")
    if endings and case.source.project_settings:
        return change_settings(case, problem, _hook(command, folder, endings), risk=1)
    run = f"`{command}{' FILES' if endings else ''}`{runs.in_folder(folder)}"
    return add_rule(case, problem, f"After editing, run {run}, before any check.", risk=1)


def _way_that_mended(case: Case, uses: list[Sign]) -> tuple[str, str]:
    """The commonest command and folder just after a failure or, failing that, at any time."""
    mends = [
        next((u for u in uses if u.session_id == sign.session_id and u.last_at > sign.at), None)
        for sign in case.occurrences
    ]
    chosen = [use for use in mends if use] or uses
    ways = Counter((use.details["command"], use.details["folder"]) for use in reversed(chosen))
    return ways.most_common(1)[0][0]


def _hook(command: str, folder: str, endings: str) -> str:
    place = "$CLAUDE_PROJECT_DIR" if folder == "." else f"$CLAUDE_PROJECT_DIR/{folder}"
    files = "|".join(f"*.{ending}" for ending in endings.split())
    # Files elsewhere are left alone. One that is half written may not parse, which is no fault.
    line = (
        f'f=$(jq -r .tool_input.file_path); cd "{place}" && '
        f'case "${{f#"$PWD"/}}" in /*) ;; {files}) {command} "$f" || true;; esac'
    )
    entry = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": line}]}
    return json.dumps({"hooks": {"PostToolUse": [entry]}})


KIND = Kind(observe=observe, advise=advise)
