"""Labels a run of tests or of a linter.

The output and the exit code belong to a whole command line, so the work is to tell which
of them are this command's own.
"""

import re
from datetime import timedelta

from gate_ledger.classify.runners.environment import obstacle_in
from gate_ledger.classify.runners.known.general import COMPILER, MONOREPO, SHELL, TASK
from gate_ledger.classify.runners.known.go import LISTS_UNFORMATTED, UNFORMATTED_FILE
from gate_ledger.classify.runners.position import Place, is_cut, may_hide_failures, place_of
from gate_ledger.classify.runners.runner import FAILURES, PASSES, Meaning
from gate_ledger.classify.runners.sections import section_of
from gate_ledger.classify.runners.signs import (
    Sign,
    attribute,
    failure_in,
    has_mixed_runs,
    names_silent_program,
    of_this_run,
    read_signs,
    runners_in,
    starts,
    stopped_by,
    strongest,
    without_coverage_floor,
)
from gate_ledger.records.checks import Check, Label
from gate_ledger.records.vocabulary import DECIDED, Decision, GateType, LabelSource
from gate_ledger.text.patterns import compile_lazily

# The shell's codes for a time-out, a program that cannot be run, a kill and an interrupt.
ABNORMAL_EXITS = dict.fromkeys((124, 126, 127, 137, 143), Decision.API_ERROR) | {
    130: Decision.NO_VERDICT
}

_INSTANT = timedelta(seconds=0.25)
_ERROR_WORDS = compile_lazily(
    r"error|err!|fail|fatal|panic|cannot|can't|unable|not found|no such|usage:"
)
# A place in a file, the indented end of a diagnostic, or one of Go's headings and complaints.
_DIAGNOSTIC = compile_lazily(
    r"(?m)^(?:\A\t|\S{1,200}\.\w{1,6}[:(][\d:,)]{1,12}: |# \S{1,200}$|go: (?!downloading))"
)
# As in `grep -v "^ok\|no test files"`.
_PASS_LINE = r"\^?(?:ok ?|PASS|--- PASS|=== RUN|\\?\?|\[?no test files\]?)"
_DROPS_PASSES = compile_lazily(rf"grep -E?vE? {_PASS_LINE}(?:\\?\|{_PASS_LINE})*")
# As in `grep -E "warning|error"`.
_KEEPS_ERRORS = compile_lazily(
    r"grep (?:-[iEn]{1,3} |-[ABC] ?\d{1,3} ){0,3}(?:[^ -](?:(?! \| ).){0,200}\|)?"
    r"\^?error:?(?:\\?\|(?! )(?:(?! \| ).){0,200})?"
)
_CARGO_ERROR = compile_lazily(r"(?m)^[\s\d:]{0,20}error\b|[Kk]illed|not found|o such file")
_QUIET = compile_lazily(r" (?:-q|-s|--quiet|--silent)\b")
_ONE_TEST_FILE = compile_lazily(
    r"(?:[\w:-]{1,40} ){1,5}[\w./-]{1,200}\.(?:test|spec)\.[cm]?[jt]sx?"
)
# npm names each script that it starts.
_STEP = compile_lazily(r"(?m)^> \S{1,200}@\S{0,40} (\S{1,80})")
_BANNER = compile_lazily(r"\s{0,40}(?:$|[>$] |npm (?i:warn|notice))")


def label_run(check: Check) -> Label:
    """The decision of a test or lint command that ran to its end."""
    return _from_section(check) or _from_output(check, place_of(check))


def _from_section(check: Check) -> Label | None:
    label = _from_output(*section) if (section := section_of(check)) else None
    if not label or label.decision not in DECIDED:
        return None
    # What is written to stderr may be logged after all the rest, so silence here proves little.
    is_by_silence = label.decision is Decision.APPROVED and not label.evidence
    signs = read_signs(check.answer.text) if is_by_silence else []
    return None if any(sign.runner in (COMPILER, SHELL) for sign in signs) else label


def _from_output(check: Check, place: Place) -> Label:
    signs = read_signs(check.answer.text)
    may_be_stopped = check.gate.gate_type is GateType.TEST and not check.answer.is_cut
    if may_be_stopped and (failure := stopped_by(check, place, signs)):
        return _by_rule(Decision.NO_VERDICT, "never-ran", failure.line)
    own, others = attribute(check, place.elsewhere, signs)
    label = _from_signs(check, place, of_this_run(check, place, own), others)
    return _from_obstacle(check, label, own) or label


def _from_obstacle(check: Check, label: Label, own: list[Sign]) -> Label | None:
    """The label of a run that failed only because its surroundings stopped it."""
    may_have_failed = label.decision is Decision.UNKNOWN and check.sharing == 1
    if label.decision is not Decision.NEEDS_REVISION and not may_have_failed:
        return None
    if any(sign.runner.gate_type is GateType.LINT for sign in own):
        return None
    obstacle = obstacle_in(check.answer.text)
    return _by_rule(Decision.API_ERROR, "environment", obstacle) if obstacle else None


def _from_signs(check: Check, place: Place, shown: list[Sign], others: list[Sign]) -> Label:
    own = without_coverage_floor(check, shown)
    if own != shown and not strongest(own, *FAILURES) and (passed := strongest(own, *PASSES)):
        return _label(Decision.APPROVED, passed)
    exit_code = _own_exit_code(check, place)
    if place.ends_in_search and strongest(own, Meaning.FAULT):
        exit_code = None
    if exit_code is None and has_mixed_runs(check, place, own):
        return Label(Decision.UNKNOWN, rule="mixed-runs")
    return (
        _from_failure(own, exit_code)
        or _from_absence(check, place, own, others)
        or _from_exit_code(check, exit_code, own)
        or _from_pass(check, place, own, others)
        or _from_last_step(check, place, others)
        or _from_silence(check, place, others)
        or _from_kept_errors(check, place)
        or _from_dropped_passes(check, place, [*own, *others])
        or Label(Decision.UNKNOWN, rule="no-verdict-shown")
    )


def _own_exit_code(check: Check, place: Place) -> int | None:
    """What this very command exited with, where the line shows it."""
    if place.exit_echo:
        echoed = re.findall(rf"(?m)^{re.escape(place.exit_echo)}(\d{{1,3}})\b", check.answer.text)
        if len(echoed) == 1 and (echoed[0] == "0" or not place.conditions):
            return int(echoed[0])
    if place.pass_echo and place.pass_echo in check.answer.text.splitlines():
        return 0
    if check.answer.exit_code == 0:
        return 0 if check.exit_is_own else None
    return check.answer.exit_code if place.sets_exit and not place.conditions else None


def _from_failure(own: list[Sign], exit_code: int | None) -> Label | None:
    broken = strongest(own, Meaning.BROKEN)
    # A wrapper reports a failure even when what it wraps could not start or found no tests.
    if broken or strongest(own, Meaning.EMPTY):
        own = [sign for sign in own if sign.runner is not TASK and sign.runner is not MONOREPO]
    if failure := strongest(own, Meaning.FAILED):
        return _label(Decision.NEEDS_REVISION, failure)
    fault = strongest(own, Meaning.FAULT)
    # A run that exits 0 may still print warnings, or the failures that its tests provoke.
    if fault and exit_code != 0:
        return _label(Decision.NEEDS_REVISION, fault)
    if broken and exit_code != 0 and not strongest(own, *PASSES):
        return _label(Decision.API_ERROR, broken)
    return None


def _from_absence(check: Check, place: Place, own: list[Sign], others: list[Sign]) -> Label | None:
    """The label of a command that never ran or had nothing to judge, else None."""
    # A build succeeds without tests too, but in its last lines one empty module proves nothing.
    counted = [sign for sign in own if sign.runner.name != "jvm-build" or place.tail]
    if strongest(counted if strongest(own, Meaning.EMPTY) else own, *PASSES):
        return None
    if empty := strongest(own, Meaning.EMPTY):
        cut = is_cut(check, place) or place.selection
        return None if cut else _label(Decision.NO_VERDICT, empty)
    if check.answer.exit_code and (failure := failure_in(place.conditions, others)):
        return _by_rule(Decision.NO_VERDICT, "never-ran", failure.line)
    # What only prepares a run, such as `cd`, failed and ended the line.
    broken = failure_in(" ".join(place.earlier), others[-1:]) if check.answer.exit_code else None
    if broken and broken.runner is SHELL and check.answer.text.rstrip().endswith(broken.line):
        return _label(Decision.API_ERROR, broken)
    return None


def _from_exit_code(check: Check, exit_code: int | None, own: list[Sign]) -> Label | None:
    if exit_code is None:
        return None
    evidence = _last_line(check.answer.text)
    if exit_code in ABNORMAL_EXITS:
        return _by_rule(ABNORMAL_EXITS[exit_code], f"exit-{exit_code}", evidence)
    if exit_code:
        return Label(Decision.NEEDS_REVISION, LabelSource.STATED, f"exit-{exit_code}", evidence)
    if LISTS_UNFORMATTED.search(check.title):  # it exits 0 whatever it finds
        return None
    if passed := strongest(reversed(own), *PASSES):
        return _label(Decision.APPROVED, passed)
    return Label(Decision.APPROVED, LabelSource.STATED, "exit-0", evidence)


def _from_pass(check: Check, place: Place, own: list[Sign], others: list[Sign]) -> Label | None:
    passed = strongest(reversed(own), *PASSES)
    failed = check.answer.exit_code
    if failed and (later := failure_in(place.dependants, others)):
        if passed:
            return _label(Decision.APPROVED, passed)
        return _by_rule(Decision.APPROVED, "next-command-ran", later.line)
    # With nothing after it to blame, a run can pass its tests and fail on something else.
    if not passed or (failed and place.sets_exit):
        return None
    # A wrapper may go on to run more tools after one has passed.
    is_final = passed.meaning is Meaning.PASSED and starts(passed.runner.name, check.title)
    if is_cut(check, place) and not is_final:
        return None
    if passed.meaning is Meaning.PART_PASSED and may_hide_failures(place):
        return None
    if _may_follow_failures(check, place, passed, own):
        return None
    return _label(Decision.APPROVED, passed)


def _may_follow_failures(check: Check, place: Place, passed: Sign, own: list[Sign]) -> bool:
    """Whether failures may have stood above this pass, in lines that a filter dropped."""
    text = check.answer.text
    if check.gate.name.startswith("pnpm-") and not (place.selection or _QUIET.search(check.title)):
        return False  # pnpm ends a script that failed by saying so
    # The log keeps no blank line from either end of an output, so a full tail can look short.
    lacks_start = place.tail is not None and len(text.splitlines()) + 2 >= place.tail
    if not lacks_start and not may_hide_failures(place):
        return False
    if passed.line.startswith("Tests") and _ONE_TEST_FILE.fullmatch(check.title):
        return False  # its tests ran, so it did not fail to load
    if passed.opening:
        return not re.search(passed.opening, text)
    packages = [sign for sign in own if sign.runner is passed.runner and sign.meaning in PASSES]
    return not passed.runner.sums_up and passed.meaning is Meaning.PART_PASSED and len(packages) > 1


def _last_line(text: str) -> str | None:
    return text.rstrip().rpartition("\n")[2].strip()[:200] or None


def _by_rule(decision: Decision, rule: str, line: str | None = None) -> Label:
    return Label(decision, LabelSource.RULE, rule, line and line[:200])


def _label(decision: Decision, sign: Sign) -> Label:
    source = LabelSource.STATED if sign.meaning in (Meaning.FAILED, *PASSES) else LabelSource.RULE
    rule = f"{sign.runner.name}-{sign.meaning.name.lower().replace('_', '-')}"
    return Label(decision, source, rule, sign.line[:200])


def _from_last_step(check: Check, place: Place, others: list[Sign]) -> Label | None:
    """The label of a script of scripts that reached a linter at its end, and passed that."""
    text = check.answer.text
    if check.sharing > 1 or check.answer.exit_code or not others or runners_in(check.title):
        return None
    if is_cut(check, place) or place.selection or strongest(others, *FAILURES, Meaning.BROKEN):
        return None
    last, steps = others[-1], _STEP.findall(text)
    is_own_step = steps and not steps[-1].startswith("pre") and steps[-1] not in check.request
    if is_own_step and last.meaning is Meaning.PASSED and last.line in text.rsplit("\n> ", 1)[-1]:
        return _by_rule(Decision.APPROVED, "last-step-passed", last.line)
    return None


def _from_kept_errors(check: Check, place: Place) -> Label | None:
    """The label of a Cargo linter whose filter keeps every error, and which shows none."""
    if not (starts("clippy", check.title) and _KEEPS_ERRORS.fullmatch(place.selection)):
        return None
    may_not_have_run = place.conditions or _was_too_quick(check) or check.answer.exit_code is None
    if may_not_have_run or is_cut(check, place) or place.tail or place.is_diverted:
        return None
    if _CARGO_ERROR.search(check.answer.text):
        return None
    return _by_rule(Decision.APPROVED, "no-error-kept")


def _from_silence(check: Check, place: Place, others: list[Sign]) -> Label | None:
    """The label of a linter that printed no verdict, as many do when they find nothing."""
    text = check.answer.text
    if LISTS_UNFORMATTED.search(check.title) and (listed := UNFORMATTED_FILE.search(text)):
        return _by_rule(Decision.NEEDS_REVISION, "unformatted-file", listed[0])
    hidden = place.selection or place.is_diverted
    if check.gate.gate_type is not GateType.LINT or check.answer.exit_code != 0 or hidden:
        return None
    failures = [sign for sign in others if sign.meaning in (*FAILURES, Meaning.BROKEN)]
    if failures and (place.conditions or any(not sign.runner.gate_type for sign in failures)):
        return None
    if not _is_silent(check, place, others) or _was_too_quick(check):
        return None
    return _by_rule(Decision.APPROVED, "silent-linter")


def _from_dropped_passes(check: Check, place: Place, signs: list[Sign]) -> Label | None:
    """The label of a run whose filters drop only its passes, and which shows no failure."""
    filters = place.selection.split(" | ")
    if not (all(map(_DROPS_PASSES.fullmatch, filters)) and runners_in(check.title)):
        return None
    text = check.answer.text
    is_hidden = is_cut(check, place) or place.is_diverted
    if check.answer.exit_code or _complains(text) or is_hidden or place.tail:
        return None
    names_no_tests = "no test files" in text and "..." not in check.title
    if names_no_tests or strongest(signs, *FAILURES, Meaning.BROKEN):
        return None
    return _by_rule(Decision.APPROVED, "only-passes-dropped")


def _was_too_quick(check: Check) -> bool:
    """A pipe hides that a linter was killed as it started. Only a formatter is that fast."""
    took = check.ended_at - check.checked_at
    return timedelta() < took < _INSTANT and not LISTS_UNFORMATTED.search(check.title)


def _is_silent(check: Check, place: Place, others: list[Sign]) -> bool:
    lines = check.answer.text.splitlines()
    explained = {sign.line for sign in others}
    left = [line for line in lines if not _BANNER.match(line) and line.strip() not in explained]
    # A wrapper announces what it runs. Without that, the output may just be missing.
    announced = [line for line in lines if line.startswith(("$ ", "> "))]
    if not left:
        return bool(announced or names_silent_program(check.title) or _QUIET.search(check.title))
    # What is left may come from the line's other commands, if this one reports only faults.
    only_faults = names_silent_program(" ".join([check.title, *announced[-1:]]))
    return bool(place.elsewhere and only_faults) and not _complains("\n".join(left))


def _complains(text: str) -> bool:
    return bool(_ERROR_WORDS.search(text.lower()) or _DIAGNOSTIC.search(text))
