"""A command fails in the same way in session after session, and another way of running it works.

It has a wrong flag, lacks an install or a build, starts in the wrong folder, runs no tests, or
misses a coverage floor on a partial run. This needs three sessions, and a cure that visibly worked.

Change: a rule with the form that worked, or a setting that resets the folder.
"""

from collections import Counter
from collections.abc import Iterator

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.remedies import cures, forms, pasting
from gate_ledger.remedies.errors import signature
from gate_ledger.remedies.kind import Advice, Case, Kind
from gate_ledger.remedies.retries import Failure, Run, Trouble, failures_in, runs_by_line
from gate_ledger.remedies.signs import COMMANDS, Seen, Sign, occurrence, opportunity, runs_of
from gate_ledger.remedies.words import how_often
from gate_ledger.work.steps import in_slashes, is_absolute, is_within

_FLOOR, _DRIFT = "coverage floor", "folder"
_FLOOR_MISSED = "FAIL Required test coverage"
_FLOOR_RULE = "Add `--no-cov` when you run only some of the tests with pytest."


def observe(seen: Seen) -> Iterator[Sign]:
    for lines in runs_by_line(seen):
        for run in (run for line in lines for run in line):
            for name in {run.step.argv[0], forms.name_of(run.step.argv)}:
                if pasting.identifier(run.step.argv[0]):
                    yield opportunity(run.step.action, name)
            if run.check and _misses_floor(run):
                yield occurrence(run.check, "pytest", _FLOOR, runs_of(run.check.gate.name))
        for failure in failures_in(lines, seen.derived.history):
            if _has_drifted(failure, seen):
                yield occurrence(_where(failure), "the shell", _DRIFT, COMMANDS)
            elif pasting.identifier(failure.run.step.argv[0]):
                yield _sign_of(failure, seen.derived.history.home)


def _misses_floor(run: Run) -> bool:
    """A partial run that misses it is approved. One that asks for coverage wants the figure."""
    asks = any(word.startswith("--cov") for word in run.step.argv)
    return (
        run.step.argv[0] == "pytest" and run.has_passed and not asks and _FLOOR_MISSED in run.output
    )


def _has_drifted(failure: Failure, seen: Seen) -> bool:
    """Whether it failed only because the shell was still where an earlier `cd` had left it."""
    step, cure, home = failure.run.step, failure.cure, seen.derived.history.home
    if not (seen.source.folder_reset and cure) or failure.trouble is Trouble.USAGE:
        return False
    folders = {in_slashes(action.cwd or "") for action in (step.action, cure.step.action)} - {home}
    has_left = any(
        is_within(each, home) and "worktree" not in each[len(home) :] for each in folders
    )
    return (
        has_left
        and not any(map(is_absolute, _moves(failure.run)))
        and _moves(cure) != _moves(failure.run)
        and cure.form == failure.run.form
    )


def _moves(run: Run) -> list[str]:
    earlier = run.step.line[: run.step.position]
    return [in_slashes(command.argv[-1]) for command in earlier if command.argv[0] == "cd"]


def _where(failure: Failure) -> Check | Action:
    return failure.run.check or failure.run.step.action


def _sign_of(failure: Failure, home: str) -> Sign:
    argv = failure.run.step.argv
    subject, key = forms.name_of(argv), failure.trouble.value
    if failure.trouble is Trouble.MISSING:  # what is missing first differs, and the cause does not
        subject = argv[0]
    elif failure.trouble is not Trouble.EMPTY:
        operands = {word for word in argv[2:] if not word.startswith("-")}
        key = " ".join(word for word in signature(failure.error).split() if word not in operands)
    details = {"error": failure.error, "trouble": failure.trouble.value}
    return occurrence(
        _where(failure), subject, key, subject, details=details | cures.details_of(failure, home)
    )


def advise(case: Case) -> Advice | None:
    if case.key == _DRIFT:
        return Advice(
            problem=f"Commands failed in a folder that an earlier cd had left, {how_often(case)}.",
            change_file=case.source.project_settings or "",
            change=case.source.folder_reset or "",
            how="Merge into {file}:",
            risk=2,
        )
    if case.key == _FLOOR:
        problem = f"Partial pytest runs passed but failed the coverage floor, {how_often(case)}."
        return Advice(problem=problem, change_file=case.rules_file, change=_FLOOR_RULE, risk=3)
    rule = cures.rule_for(case)
    if not rule:
        return None
    return Advice(problem=_problem(case), change_file=case.rules_file, change=rule, risk=3)


def _problem(case: Case) -> str:
    if case.key == Trouble.EMPTY:
        return f"{case.subject} ran no tests {how_often(case)}."
    errors = Counter(sign.details["error"] for sign in reversed(case.occurrences))
    error = pasting.quoted(errors.most_common(1)[0][0])
    return f"{case.subject} failed {how_often(case)}, {'as ' * (len(errors) > 1)}with {error}."


KIND = Kind(observe=observe, advise=advise)
