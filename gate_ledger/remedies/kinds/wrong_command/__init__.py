"""A command fails in the same way in session after session, and another way of running it works.

It has a wrong flag, lacks an install or a build, starts in the wrong folder, runs no tests, or
misses a coverage floor on a partial run. This needs three sessions, and a cure that visibly worked.

Change: a rule with the form that worked, or a setting that resets the folder.
"""

from collections import Counter
from collections.abc import Iterator

from gate_ledger.records.actions import Action
from gate_ledger.remedies import errors, pasting
from gate_ledger.remedies.common import forms
from gate_ledger.remedies.errors import Trouble, complaint_in, words_in
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule, change_settings
from gate_ledger.remedies.kinds.wrong_command import cures, rules
from gate_ledger.remedies.kinds.wrong_command.failures import Failure, Run, runs_by_line
from gate_ledger.remedies.kinds.wrong_command.retries import failures_in
from gate_ledger.remedies.signs import COMMANDS, Seen, Sign, occurrence, opportunity, runs_of
from gate_ledger.remedies.words import how_often, quoted
from gate_ledger.work.steps import in_slashes, is_absolute, is_within

_FLOOR, _DRIFT = "coverage floor", "folder"
_FLOOR_MISSED = "FAIL Required test coverage"
_FLOOR_RULE = "Add `--no-cov` when you run only some of the tests with pytest."


def observe(seen: Seen) -> Iterator[Sign]:
    drifted = {action.action_id: action for action in _paths_from_top(seen)}
    for lines in runs_by_line(seen):
        for run in (run for line in lines for run in line):
            yield from (opportunity(run.action, name) for name in _names_of(run))
            if run.check and _misses_floor(run):
                yield occurrence(run.check, "pytest", _FLOOR, runs_of(run.check.gate.name))
        for failure in failures_in(lines, seen.derived.history):
            action = failure.run.action
            if action.action_id in drifted or _has_drifted(failure, seen):
                drifted[action.action_id] = action
            elif pasting.identifier(failure.run.argv[0]):
                yield _sign_of(failure, seen.derived.history.home)
    yield from (occurrence(action, "the shell", _DRIFT, COMMANDS) for action in drifted.values())


def _names_of(run: Run) -> set[str]:
    """What a failure of it, or of the form that it replaces, would be counted among."""
    argv = run.argv
    if not pasting.identifier(argv[0]):
        return set()
    start = run.start if len(run.step.command.written) > len(argv) else argv[:1]
    programs = (forms.family_of(word) for word in start if word[:1] != "-" and "=" not in word)
    return {argv[0], forms.name_of(argv), *filter(pasting.identifier, programs)}


def _paths_from_top(seen: Seen) -> Iterator[Action]:
    """The commands that did not find `web/`, or a file of it, because the shell was in `web/`."""
    home = seen.derived.history.home
    for action in seen.derived.actions if seen.source.folder_reset else ():
        folder = _subfolder(action, home) if action.command else ""
        found = complaint_in(action.answer.text) if folder and folder in action.command else None
        if found and found[0] is Trouble.PLACE:
            named = words_in(found[1]) & words_in(action.command)
            if any(is_within(path, folder) for path in named):
                yield action


def _subfolder(action: Action, home: str) -> str:
    """The folder that an earlier `cd` had left the shell in, if any."""
    folder = cures.own_folder(in_slashes(action.cwd or ""), home)
    return "" if folder == "." else folder


def _misses_floor(run: Run) -> bool:
    """A partial run that misses it is approved. One that asks for coverage wants the figure."""
    asks = any(word.startswith("--cov") for word in run.argv)
    return run.argv[0] == "pytest" and run.has_passed and not asks and _FLOOR_MISSED in run.output


def _has_drifted(failure: Failure, seen: Seen) -> bool:
    """Whether it failed only because the shell was still where an earlier `cd` had left it."""
    failed, cure, home = failure.run, failure.cure, seen.derived.history.home
    if not (seen.source.folder_reset and cure) or failure.trouble is Trouble.USAGE:
        return False
    return (
        any(_subfolder(run.action, home) for run in (failed, cure))
        and not any(map(is_absolute, _moves(failed)))
        and _moves(cure) != _moves(failed)
        and cure.form == failed.form
    )


def _moves(run: Run) -> list[str]:
    earlier = run.step.line[: run.step.position]
    return [in_slashes(command.argv[-1]) for command in earlier if command.argv[0] == "cd"]


def _sign_of(failure: Failure, home: str) -> Sign:
    argv = failure.run.argv
    subject, key = forms.name_of(argv), failure.trouble.value
    if failure.trouble in (Trouble.MISSING, Trouble.DENIED):
        # What is missed first differs, and the cause does not. For git, that is one of its hooks.
        is_hook = argv[0] == "git" and failure.trouble is Trouble.MISSING
        subject = pasting.identifier(failure.absent) or (subject if is_hook else argv[0])
    elif failure.trouble is not Trouble.EMPTY:
        operands = {word for word in argv[2:] if not word.startswith("-")}
        is_other = failure.trouble is Trouble.OTHER
        error = errors.without_quotations(failure.error) if is_other else failure.error
        key = " ".join(word for word in errors.signature(error).split() if word not in operands)
    among = forms.family_of(subject) if failure.absent else subject
    if failure.cure and among not in _names_of(failure.cure):
        among = forms.name_of(failure.cure.argv)  # once it is mended, only this is run
    details = {"error": failure.error, "trouble": failure.trouble.value}
    where = failure.run.check or failure.run.action
    return occurrence(where, subject, key, among, details | cures.details_of(failure, home))


def advise(case: Case) -> Advice | None:
    if case.key == _DRIFT:
        problem = f"Commands failed in a folder that an earlier cd had left, {how_often(case)}."
        setting = case.source.folder_reset or ""
        return change_settings(case, problem, setting, risk=2, how="Merge into {file}:")
    if case.key == _FLOOR:
        problem = f"Partial pytest runs passed but failed the coverage floor, {how_often(case)}."
        return add_rule(case, problem, _FLOOR_RULE, risk=3)
    rule = rules.rule_for(case)
    return add_rule(case, _problem(case), rule, risk=3) if rule else None


def _problem(case: Case) -> str:
    if case.key == Trouble.EMPTY:
        return f"{case.subject} ran no tests {how_often(case)}."
    lines = Counter(sign.details["error"] for sign in reversed(case.occurrences))
    how = "as with" if len(lines) > 1 else "with"
    return f"{case.subject} failed {how_often(case)}, {how} {quoted(lines.most_common(1)[0][0])}."


KIND = Kind(observe=observe, advise=advise)
