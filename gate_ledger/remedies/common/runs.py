"""How a run of tests or of a linter ended, and how a rule may tell an agent to repeat it."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import Decision, GateType, Resolution
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common.folders import from_top
from gate_ledger.remedies.signs import Seen, Sign, tally
from gate_ledger.text.patterns import caseless
from gate_ledger.work.coverage import reach_of
from gate_ledger.work.edits import is_source
from gate_ledger.work.history import History
from gate_ledger.work.steps import Step

TESTS = "tests"  # the subject, since one test is run through many commands
TEST_RUNS = "runs of tests"
_FLAKY = caseless(r"(?<!not )(?<!not a )\b(?:flak(?:y|e|es|iness)\b|intermittent)", "A flaky test")


def of_type(seen: Seen, gate_type: GateType) -> list[Check]:
    return [c for c in seen.derived.checks if c.gate.gate_type is gate_type and c.is_run]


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


def wrapper_of(step: Step) -> str:
    """The words before the program, such as `uv run` or `TZ=UTC`."""
    written = list(step.command.written)
    programs = [posixpath.basename(word) for word in written]
    return " ".join(written[: programs.index(step.argv[0])]) if step.argv[0] in programs else ""


def how_to_repeat(run: Check, history: History) -> str:
    """As in "`npm test` in `web`". It is "" unless the run passed, and took in whole folders."""
    step = history.step_of(run) if run.label.decision is Decision.APPROVED else None
    if step is None:
        return ""
    reach, folder = reach_of(step), from_top(step.folder, history.home)
    if reach.filters or any(map(is_source, reach.paths)) or not pasting.identifier(folder):
        return ""
    command = pasting.command(shlex.join(step.command.written))
    return f"`{command}`{in_folder(folder)}" if command else ""


def in_folder(folder: str | None) -> str:
    return "" if folder == "." else f" in `{folder}`"


def usual(signs: Sequence[Sign]) -> str | None:
    """The `run` that most sessions have. Of those that tie, the shortest."""
    counts = tally(signs, "run")
    return min(counts, key=lambda run: (-counts[run], len(run), run), default=None)
