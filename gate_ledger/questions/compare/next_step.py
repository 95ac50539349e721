"""The command to try when two sides are not comparable."""

from collections.abc import Callable, Sequence

from gate_ledger.estimates.verdicts import Comparison
from gate_ledger.questions.scope import Scope
from gate_ledger.shell.quoting import command_line

TRIAL = "gate-ledger trial --help"
GIVE_OUTCOMES = "gate-ledger stability --outcomes FILE.csv"


def next_command(
    found: Comparison,
    strata: Sequence[str],
    question: Sequence[str],
    scope: Scope,
    is_comparable_within: Callable[[list[str]], bool],
) -> str:
    """The same question with looser strata if that has an answer, or a way to get better runs."""
    if found.mixed_with == ["outcome_source"]:
        return GIVE_OUTCOMES
    for looser in _looser(strata, found.mixed_with):
        if looser and is_comparable_within(looser):
            flags = [word for name in looser for word in ("--strata", name)]
            return command_line(["gate-ledger", "compare", *question, *flags, *scope.flags()])
    return TRIAL


def _looser(strata: Sequence[str], mixed_with: Sequence[str]) -> list[list[str]]:
    """Strata to try, the strictest first."""
    names = ["repository" if name == "_task" else name for name in strata]
    kept = [name for name in names if name not in mixed_with]
    return [names, kept, [name for name in kept if name != "repository"]]
