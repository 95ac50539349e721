"""The commands that ask whether the agent is flaky, has drifted, or forgets its rules."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gate_ledger.cli.options import Everything, FilesOrExports, Filters, Printer, Task
from gate_ledger.derive.constraints import THRESHOLD, WINDOW
from gate_ledger.errors import LedgerError, refuse_blank

_FACTORS = (
    "model, version, effort, route, shape, source, project, repository, arm "
    "or a column of the outcomes"
)


class Verdict(StrEnum):
    WORSE = "worse"
    NOT_ENOUGH_EVIDENCE = "not_enough_evidence"
    NOT_COMPARABLE = "not_comparable"


def stability(
    *,
    outcomes: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV of session_id, task and outcome, to store first."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="FACTOR", help=f"Group runs by this. Repeatable: {_FACTORS}."),
    ] = None,
    task: Task = None,
    filters: Filters,
    everything: Everything = False,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """Show how often repeats of one task end differently."""
    printer.show(
        files.open().stability(outcomes=outcomes, by=by, task=task, all=everything, **vars(filters))
    )


@dataclass
class Sides:
    """What is compared with what, and how."""

    a: Annotated[
        str | None, Argument(metavar="A", help="The value of --by to compare against.")
    ] = None
    b: Annotated[str | None, Argument(metavar="B", help="The value of --by to compare with A.")] = (
        None
    )
    by: Annotated[str | None, Option(metavar="FACTOR", help=f"One of {_FACTORS}.")] = None
    at: Annotated[
        str | None,
        Option(
            metavar="DATE", help="Compare runs from this day, month or age on with earlier ones."
        ),
    ] = None
    metric: Annotated[
        str,
        Option(
            metavar="NAME",
            help="pass-rate, instability, first-pass, recovery, or a measure such as cost_usd.",
        ),
    ] = "pass-rate"
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="Lower values of your own measure are better.")
    ] = False
    strata: Annotated[
        list[str] | None,
        Option(metavar="FACTOR", help="Compare within these, in place of task and model."),
    ] = None
    min_difference: Annotated[
        float | None,
        Option(
            metavar="X",
            help="The smallest difference that matters. Default: 0.1, or 10% of a measure.",
        ),
    ] = None

    def __post_init__(self) -> None:
        refuse_blank({"--at": self.at})
        is_half_a_pair = (self.a is None) != (self.b is None)
        if bool(self.by) == bool(self.at) or is_half_a_pair or (self.at and self.a):
            raise typer.BadParameter("give `A B --by FACTOR`, `--by FACTOR` alone, or `--at DATE`.")


def compare(
    *,
    sides: Sides,
    fail_on: Annotated[
        list[Verdict] | None,
        Option(
            metavar="VERDICT",
            help=f"Exit with 1 on this verdict. Repeatable: {', '.join(Verdict)}.",
        ),
    ] = None,
    task: Task = None,
    filters: Filters,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """Say whether B is better or worse than A, beyond noise."""
    result = files.open().compare(task=task, **vars(sides), **vars(filters))
    printer.show(result)
    for verdict in fail_on or ():
        if verdict.value in result.tables["comparison"]["verdict"]:
            raise LedgerError(f"A verdict is {verdict}, and --fail-on {verdict} was given.")


def compaction(
    *,
    terms: Annotated[
        list[str] | None,
        Option("--term", metavar="TEXT", help="A word or phrase of your rules. Repeatable."),
    ] = None,
    window: Annotated[int, Option(metavar="N", help="Outputs to read on each side.")] = WINDOW,
    threshold: Annotated[float, Option(metavar="X", help="Alert under this score.")] = THRESHOLD,
    filters: Filters,
    everything: Everything = False,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """Show whether the agent cites its rules after compaction."""
    printer.show(
        files.open().compaction(
            terms=terms, window=window, threshold=threshold, all=everything, **vars(filters)
        )
    )
