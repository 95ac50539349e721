"""A failure that stands from session to session, so that a red run means nothing.

The same tests or error were left in three sessions and excused in two. Or a linter was excused in
three, or found twenty errors in the whole project in two, and did not pass between them.

Change: a rule with the command under which the tests passed, or else one that has the old failure
mended in a commit of its own.
"""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import GateType, Resolution
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common import runs
from gate_ledger.remedies.common.folders import from_home
from gate_ledger.remedies.errors import signature, thrown_in
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.signs import Details, Seen, Sign, note, occurrence, opportunity, runs_of
from gate_ledger.remedies.words import how_often, quoted
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.coverage import reach_of
from gate_ledger.work.history import History

_FEWEST_LEFT = 3  # sessions
_FEWEST_EXCUSED = 2
_MOST_SUITES = 5  # when more fail together, the cause is in none of them
_BACKLOG = 20  # errors, which one session's work seldom leaves
_LEFT = (Resolution.EXCUSED, Resolution.UNRESOLVED)
_WHOLE_RUNS = "whole runs of tests"
_WRAPPED_PASSES = "passes under a wrapper"
_GIVES_AN_ENVIRONMENT = pattern(r"\w=|\b(?:run|exec)\b| --$", "doppler run --")
_RUNS_LESS = caseless(r"skip|disable|ignore|^(?:npm|pnpm|yarn) exec$", "SKIP_E2E=1")


def observe(seen: Seen) -> Iterator[Sign]:
    for gate_type, signs_of in ((GateType.TEST, _of_tests), (GateType.LINT, _of_linters)):
        decided = [run for run in runs.of_type(seen, gate_type) if run.is_decided]
        yield from signs_of(decided, seen.derived.history)


def _of_tests(tests: list[Check], history: History) -> Iterator[Sign]:
    for run in tests:
        yield opportunity(run, runs.TEST_RUNS)
        # A run of other tests does not show that a failure of the whole suite has gone.
        among = _WHOLE_RUNS if _is_whole(run, history) else runs.TEST_RUNS
        if among == _WHOLE_RUNS:
            yield opportunity(run, _WHOLE_RUNS)
            if run.is_green and (how := _how_run(run, history))["wrapper"]:
                yield note(run, _WRAPPED_PASSES, how)
        if run.ending and run.ending.resolution in _LEFT:
            for key, cause in _causes(run).items():
                details: Details = {
                    **cause,
                    "excused": runs.is_excused(run),
                    **_how_run(run, history),
                }
                yield occurrence(run, runs.TESTS, key, among, details)


def _causes(run: Check) -> dict[str, dict[str, str]]:
    """By key. From day to day other tests may fail beside an old one, or with the same error."""
    suites = sorted(set(map(runs.suite_of, run.failures.tests)))
    if suites and runs.is_called_flaky(run):
        return {}
    error = thrown_in(run.answer.text)
    causes = {suite: {"suite": suite} for suite in suites[:_MOST_SUITES]}
    return causes | ({signature(error): {"error": error}} if signature(error) else {})


def _is_whole(run: Check, history: History) -> bool:
    step = history.step_of(run)
    return step is not None and reach_of(step).is_all_of(step.folder)


def _how_run(run: Check, history: History) -> dict[str, str]:
    if not (step := history.step_of(run)):
        return {}
    folder = from_home(step.folder, history.home) or ""
    return {"gate": run.gate.name, "folder": folder, "wrapper": runs.wrapper_of(step)}


def _of_linters(linters: list[Check], history: History) -> Iterator[Sign]:
    whole = {run.check_id for run in linters if _is_whole(run, history)}
    passes = [run for run in linters if run.is_green and run.check_id in whole]
    yield from (note(run, _passes_of(run.gate.name)) for run in passes)
    passed_at = {run.gate.name: run.ran_at for run in passes}
    for run in linters:
        name, is_whole = run.gate.name, run.check_id in whole
        # Where commands share an output, the errors may be another's.
        count = (run.failures.count or 0) if is_whole and run.sharing == 1 else 0
        is_left = passed_at.get(name, run.ran_at) <= run.ran_at
        if is_left and (count >= _BACKLOG or runs.is_excused(run)):
            details: Details = {
                "excused": runs.is_excused(run),
                "errors": f"{count:,}" if count >= _BACKLOG else "",
                "command": pasting.command(run.title) if is_whole else "",
            }
            yield occurrence(run, name, "old errors", runs_of(name), details)


def _passes_of(linter: str) -> str:
    return f"whole passes of {linter}"


def advise(case: Case) -> Advice | None:
    return _for_tests(case) if case.subject == runs.TESTS else _for_linter(case)


def _for_tests(case: Case) -> Advice | None:
    excused = case.having("excused")
    if excused.sessions < _FEWEST_EXCUSED or case.sessions < _FEWEST_LEFT:
        return None
    gate = pasting.identifier(case.commonest("gate")) or "Tests"
    suite, error = case.commonest("suite"), case.commonest("error")
    what = f"in {quoted(suite)}" if suite else f"with {quoted(error)}"
    if wrapper := _wrapper_that_worked(case):
        change = f"Run tests as `{wrapper} COMMAND`. Some of them fail without it."
    else:
        failing = f"`{suite}` fails" if pasting.identifier(suite) else "Some tests fail"
        change = (
            f"{failing} before any change. Find the cause, and offer to mend it in a commit of its "
            "own."
        )
    some = "" if excused.sessions == case.sessions else f" in {excused.sessions}"
    problem = f"{gate} failed {what} {how_often(case)}, and that was excused{some}."
    return add_rule(case, problem, change, risk=8)


def _wrapper_that_worked(case: Case) -> str | None:
    """One under which all the tests passed while the failure stood, and which it never had."""
    failed = [sign.details for sign in case.occurrences]
    places = {(how.get("gate"), how.get("folder")) for how in failed}
    tried = {how.get("wrapper") for how in failed}
    for sign in reversed(case.noted.get(_WRAPPED_PASSES, [])):
        wrapper = sign.details["wrapper"]
        is_alike = (sign.details["gate"], sign.details["folder"]) in places
        is_cure = _GIVES_AN_ENVIRONMENT.search(wrapper) and not _RUNS_LESS.search(wrapper)
        is_meanwhile = case.onsets[0] < sign.at < case.last_at
        if is_alike and is_cure and is_meanwhile and wrapper not in tried:
            return pasting.command(wrapper)
    return None


def _for_linter(case: Case) -> Advice | None:
    # Errors that were cleared, and others that came later, are not one failure.
    passes = [s.at for s in case.noted.get(_passes_of(case.subject), []) if s.at < case.last_at]
    since = passes[-1] if passes else datetime.min
    standing = replace(case, occurrences=[sign for sign in case.occurrences if sign.at > since])
    excused, backlog = standing.having("excused"), standing.having("errors")
    name = case.commonest("command") or pasting.identifier(case.subject) or "the linter"
    if excused.sessions >= _FEWEST_LEFT:
        problem = f"`{name}` failed on errors that were excused as old, {how_often(excused)}."
    elif backlog.sessions >= KIND.fewest_sessions:
        errors = backlog.occurrences[-1].details["errors"]
        problem = f"`{name}` failed {how_often(backlog)} with no pass, last with {errors} errors."
    else:
        return None
    rule = (
        f"Old errors keep `{name}` from passing. Offer to clear them in a commit of their own, "
        "with its automatic fixes first. Then keep it passing."
    )
    return add_rule(case, problem, rule, risk=6)


KIND = Kind(observe=observe, advise=advise, fewest_sessions=2)
