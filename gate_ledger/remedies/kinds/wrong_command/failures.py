"""The commands of a session, and how each of those that failed went wrong."""

from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import AnswerState, Decision
from gate_ledger.remedies import errors
from gate_ledger.remedies.common import forms
from gate_ledger.remedies.errors import Trouble, cause_line, complaint_in, error_line, first_line
from gate_ledger.remedies.signs import Seen
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import is_source
from gate_ledger.work.steps import Step, steps_of

_ABSENT = pattern(
    r"(?:command not found|permission denied): (\S+)$|([^\s:]+): (?:command )?not found"
    r"|'(\S+)' is not recognized",
    "python: command not found",
)
_SHORT = 600  # characters. A program that refuses to start says little.
_BRIEF = 2500  # characters, in which a line that names a cause is seldom a stray one


class Run(Struct, dict=True):
    """One command that does more than look at files."""

    step: Step
    check: Check | None

    @property
    def argv(self) -> list[str]:
        return self.step.command.argv

    @property
    def action(self) -> Action:
        return self.step.action

    @cached_property
    def start(self) -> list[str]:
        return forms.start_of(self.step.command)

    @cached_property
    def form(self) -> list[str]:
        return forms.form_of(self.step.command)

    @property
    def output(self) -> str:
        return self.action.answer.text

    @property
    def has_failed_tests(self) -> bool:
        """Where only files are named, they may not even have been loaded."""
        names = self.check.failures.tests if self.check else ()
        return not all(map(is_source, names)) and not complaint_in(self.output)

    @property
    def has_passed(self) -> bool:
        """Only if that shows. A pipe can make a crash look like a silent pass."""
        if self.check:
            is_shown = self.output.strip() or self.step.has_succeeded
            return self.check.label.decision is Decision.APPROVED and bool(is_shown)
        if self.step.has_succeeded is not None:
            return self.step.has_succeeded
        is_clean = self.output.strip() and not error_line(self.output[:_SHORT])
        return self.action.answer.exit_code == 0 and bool(is_clean)


class Failure(Struct, dict=True):
    run: Run
    trouble: Trouble
    error: str
    cure: Run | None = None  # the same job, done with success and with no edit between
    first: list[Run] = []  # what was installed, built or started before that

    @cached_property
    def named(self) -> set[str]:
        """The words of its error."""
        return errors.words_in(self.error)

    @cached_property
    def absent(self) -> str | None:
        """The word of the command itself that the shell could not run."""
        found = _ABSENT.search(self.error)
        word = found[found.lastindex or 0] if found else None
        return word if word in self.run.start else None

    @property
    def is_of_command(self) -> bool:
        """Whether no edit of the work could have mended it."""
        is_named = not self.named.isdisjoint(self.run.start)
        return self.trouble is Trouble.USAGE or (self.trouble is Trouble.MISSING and is_named)


def runs_by_line(seen: Seen) -> list[list[list[Run]]]:
    """For each agent of the session, the runs of each of its lines that was answered."""
    derived = seen.derived
    checks = {(c.tool_use_id, c.position): c for c in derived.checks if c.is_run}
    lines: dict[str | None, list[list[Run]]] = defaultdict(list)
    for action in derived.actions:
        typed = action.command.partition("<<")[0]
        is_short = len(typed) < _SHORT  # a longer one is a script, and is not typed twice
        if derived.history.is_check(action) or (is_short and forms.may_do_more(typed)):
            steps = [step for step in steps_of(action) if not forms.only_looks(step.command)]
            runs = [Run(step, checks.get((action.tool_use_id, step.position))) for step in steps]
            if runs and action.answer.state is AnswerState.ANSWERED:
                lines[action.agent_id].append(runs)
    return list(lines.values())


def failure_of(line: list[Run]) -> Failure | None:
    for run in line:
        if run.check and not run.check.is_green and (failure := _failed_check(run, run.check)):
            return failure
    others = [run for run in line if not run.check]
    if not others or not _may_have_failed(others[0].action):
        return None
    if found := complaint_in(others[0].output):
        is_alone = len({run.argv[0] for run in line}) == 1 and len(others) == len(line)
        blamed = _blamed(others, found[1], is_alone=is_alone)
        return Failure(blamed, *found) if blamed else None
    # What git refuses depends on the state of the checkout.
    run, *more = line
    if more or {"git", "--help"} & {*run.argv} or len(run.output) > _BRIEF:
        return None
    has_failed = run.step.has_succeeded is False
    error = error_line(run.output) or (first_line(run.output) if has_failed else None)
    return Failure(run, Trouble.OTHER, error) if error and not run.step.has_succeeded else None


def _may_have_failed(action: Action) -> bool:
    answer = action.answer
    return bool(answer.exit_code) or ("|" in action.command and len(answer.text) < _SHORT)


def _blamed(runs: list[Run], error: str, *, is_alone: bool) -> Run | None:
    """The command of a line that an error is about."""
    named = errors.words_in(error)
    suspects = [run for run in runs if not run.step.has_succeeded]
    own = [run for run in suspects if named.intersection(run.step.command.written)]
    if len(own) == 1:
        return own[0]
    return suspects[0] if is_alone and suspects and suspects[0].action.has_failed else None


def _failed_check(run: Run, check: Check) -> Failure | None:
    label, evidence = check.label, check.label.evidence or ""
    if label.decision is Decision.NO_VERDICT:
        is_empty = (label.rule or "").endswith("-empty")
        return Failure(run, Trouble.EMPTY, evidence) if is_empty else None
    if found := complaint_in(evidence):
        return Failure(run, *found)
    if (check.sharing == 1 or check.is_rejection) and (found := complaint_in(run.output)):
        return Failure(run, *found)
    brief = run.output if len(run.output) < _BRIEF else ""
    if label.decision is Decision.UNKNOWN:  # behind a pipe, a runner that never began
        error = error_line(brief) if check.sharing == 1 else None
    elif cause := cause_line(evidence) or cause_line(brief):
        error = cause
    elif check.failures.names:
        error = errors.thrown_in(run.output)
    else:
        error = error_line(evidence) or error_line(run.output) or first_line(brief)
    return Failure(run, Trouble.OTHER, error) if error else None
