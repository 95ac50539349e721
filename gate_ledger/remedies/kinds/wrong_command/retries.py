"""Finds what made each failed command work."""

from collections.abc import Iterator
from itertools import zip_longest

from gate_ledger.records.vocabulary import Decision, GateType
from gate_ledger.remedies.common import forms
from gate_ledger.remedies.common.areas import area_of_run
from gate_ledger.remedies.errors import PASSING_TROUBLE, Trouble, complaint_in, signature
from gate_ledger.remedies.kinds.wrong_command.failures import Failure, Run, failure_of
from gate_ledger.text.patterns import pattern
from gate_ledger.work.history import History

_PREPARES = pattern(
    r"(?:\S+ ){1,3}(?:\w+:)?(?:install|i|ci|sync|build|compile|generate|codegen|restore|setup"
    r"|bootstrap|deps|download|migrate|up|start|use|activate)(?: |$)"
    r"|(?:source|\.) \S+$|(?:yarn|make)$",
    "npm install",
)
_CHECKS_TYPES = pattern(r"type|tsc|mypy|pyright", "typecheck")
_TRIES = 16  # the later lines in which the cure is sought


def failures_in(lines: list[list[Run]], history: History) -> Iterator[Failure]:
    for number, line in enumerate(lines):
        if (failure := failure_of(line)) and not _is_passing(failure):
            later = [run for runs in lines[number + 1 : number + 1 + _TRIES] for run in runs]
            is_ordinary = _is_mended_by_edit(failure, later, history)
            if not (is_ordinary or failure.cure):
                failure.cure = _other_runner(failure, later, history)
            if not is_ordinary and (failure.cure or not _needs_cure(failure)):
                yield failure


def _is_passing(failure: Failure) -> bool:
    """Any second try might have worked."""
    error = signature(failure.error)
    is_accident = "timed out" in error or bool(PASSING_TROUBLE.search(error))
    return failure.trouble is Trouble.OTHER and is_accident


def _needs_cure(failure: Failure) -> bool:
    """Without one, these are nearly always faults of the work, or of one command's arguments."""
    check = failure.run.check
    is_plain = check and check.label.decision is not Decision.UNKNOWN and not check.failures.names
    return failure.trouble is Trouble.OTHER and not is_plain


def _is_mended_by_edit(failure: Failure, later: list[Run], history: History) -> bool:
    """Seeks its cure, and tells whether it was an ordinary failure of the work."""
    failed = failure.run
    started: list[list[str]] = []  # the forms that got as far as failing tests, before any edit
    for number, run in enumerate(later):
        is_after = run.step.at >= (failed.action.returned_at or failed.step.at)
        if not (is_after and _does_same_job(failure, run)) or failure.error in run.output:
            continue
        is_edited = history.first(failed.step.at, run.step.at) and not failure.is_of_command
        if run.has_passed:
            if is_edited and run.form not in started:
                return failure.trouble is Trouble.OTHER or run.form == failed.form
            failure.cure = run
            failure.first = [each for each in later[:number] if _prepares(each, failed)]
            break
        if not is_edited and run.has_failed_tests and not failed.has_failed_tests:
            started.append(run.form)
    return False


def _other_runner(failure: Failure, later: list[Run], history: History) -> Run | None:
    """The next run of tests, if it passed in the same place, where these could not begin."""
    failed = failure.run
    tests = [r for r in (failed, *later) if r.check and r.check.gate.gate_type is GateType.TEST]
    if not (failed.check and tests[1:] and tests[0] is failed) or failed.has_failed_tests:
        return None
    run = tests[1]
    has_begun = failure.trouble is Trouble.OTHER and not failed.check.failures.tests
    languages = {area_of_run(each.check.gate.name) for each in tests[:2] if each.check}
    is_other = run.argv[0] != failed.argv[0] and len(languages - {None}) <= 1
    is_edited = history.first(failed.step.at, run.step.at)
    is_as_it_was = run.step.folder == failed.step.folder and not is_edited
    return run if is_other and is_as_it_was and run.has_passed and not has_begun else None


def _does_same_job(failure: Failure, run: Run) -> bool:
    failed = failure.run
    changed = [old for old, new in zip_longest(failed.argv, run.argv) if old != new]
    is_reworded = len(changed) == 1 and changed[0] in failure.named
    if failure.trouble is Trouble.USAGE and is_reworded and not failed.check:
        return run.argv[0] == failed.argv[0]
    if failure.absent and forms.family_of(failure.absent) in map(forms.family_of, run.start):
        return True
    if failed.check:
        if not run.check or run.check.gate.gate_type is not failed.check.gate.gate_type:
            return False
        is_refused = failure.trouble is Trouble.USAGE and " -" not in failure.error.replace("'", "")
        is_named = failure.named.intersection(failed.argv[1:3])
        is_misnamed = (is_refused and is_named) or failure.trouble is Trouble.EMPTY
        if is_misnamed and (_checks_types(failed) or failed.argv[0] == run.argv[0]):
            return _checks_types(failed) == _checks_types(run)
        if failed.check.failures.names and not set(failed.argv) <= set(run.argv):
            return False  # it may have run other tests
    return forms.are_alike(failed.argv, run.argv)


def _checks_types(run: Run) -> bool:
    return bool(_CHECKS_TYPES.search(" ".join(run.argv[:3])))


def _prepares(run: Run, failed: Run) -> bool:
    is_other = run.argv[0] not in ("git", "gh") and run.argv != failed.argv
    if not (is_other and _PREPARES.match(" ".join(run.argv))):
        return False
    return not (run.action.has_failed or complaint_in(run.output))
