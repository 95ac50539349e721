"""What the kinds about failed tests and linters need to know of a run."""

import posixpath
import re

from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import GateType, Resolution
from gate_ledger.text.patterns import caseless
from gate_ledger.work.coverage import reach_of
from gate_ledger.work.steps import Step, is_within

TESTS = "tests"  # the subject, since one test is run through many commands
TEST_RUNS = "runs of tests"
_FLAKY = caseless(r"(?<!not )(?<!not a )\b(?:flak(?:y|e|es|iness)\b|intermittent)", "A flaky test")


def runs_of_type(checks: list[Check], gate_type: GateType) -> list[Check]:
    """Those that gave a verdict."""
    return [c for c in checks if c.is_run and c.gate.gate_type is gate_type and c.is_decided]


def is_excused(run: Check) -> bool:
    return run.ending is not None and run.ending.resolution is Resolution.EXCUSED


def is_called_flaky(run: Check) -> bool:
    return is_excused(run) and bool(run.ending and _FLAKY.search(run.ending.evidence))


def suite_of(test: str) -> str:
    """The file or the outermost group of a test, or the test itself where it names neither."""
    group, *inner = re.split(r"::| > | › ", test)
    if group.endswith((".py", ".js", ".jsx", ".ts", ".tsx")):
        return posixpath.basename(group)  # its folder depends on where the run began
    return test.rpartition("::")[0] if inner and "::" in test else group


def is_whole(step: Step | None) -> bool:
    return step is not None and reach_of(step).is_all_of(step.folder)


def wrapper_of(step: Step) -> str:
    """The words before the program, such as `uv run` or `TZ=UTC`."""
    written = list(step.command.written)
    programs = [posixpath.basename(word) for word in written]
    return " ".join(written[: programs.index(step.argv[0])]) if step.argv[0] in programs else ""


def folder_of(step: Step, home: str) -> str | None:
    """Where it ran, from the folder in which its session began. None if that was elsewhere."""
    is_inside = home and step.folder and is_within(step.folder, home)
    return posixpath.relpath(step.folder, home) if is_inside else None
