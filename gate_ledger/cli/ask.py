"""The commands that ask the ledger a question."""

import sys
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from gate_ledger.cli.options import (
    ConfigFile,
    Everything,
    Format,
    Formatted,
    Gate,
    LedgerFile,
    Project,
    Since,
    Until,
    open_ledger,
    print_result,
)


class Split(StrEnum):
    PROJECT = "project"
    MODEL = "model"
    MONTH = "month"


def stats(
    by: Annotated[Split | None, Option(help="Split the figures by this.")] = None,
    project: Project = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Show what to do, and what each gate decided and cost."""
    result = open_ledger(ledger, config).stats(
        by=by and by.value, all=everything, project=project, gate=gate, since=since, until=until
    )
    print_result(result, form)


def error_analysis(
    project: Project = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Show what the agent gets wrong, and whether it recovers."""
    result = open_ledger(ledger, config).error_analysis(
        all=everything, project=project, gate=gate, since=since, until=until
    )
    print_result(result, form)


def checks(
    check_id: Annotated[str | None, Argument(metavar="[ID]", help="An id, or its start.")] = None,
    decision: Annotated[str | None, Option(metavar="NAME", help="Only this decision.")] = None,
    follow_up: Annotated[str | None, Option(metavar="NAME", help="Only this follow-up.")] = None,
    error_class: Annotated[str | None, Option(metavar="NAME", help="Only this class.")] = None,
    finding: Annotated[
        str | None, Option(metavar="TEXT", help="Only those with this in a finding's title.")
    ] = None,
    shipped: Annotated[
        bool, Option("--shipped", help="Only rejections that were open at a commit or push.")
    ] = False,
    project: Project = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """List checks, or show one in full."""
    result = open_ledger(ledger, config).checks(
        check_id,
        decision=decision,
        follow_up=follow_up,
        error_class=error_class,
        finding=finding,
        shipped=shipped,
        all=everything,
        project=project,
        gate=gate,
        since=since,
        until=until,
    )
    print_result(result, form)


def sql(
    query: Annotated[str | None, Argument(help="Without one, the views are listed.")] = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Run a read-only SQL query on the public views."""
    from gate_ledger.report import data
    from gate_ledger.report.result import Result

    rows = open_ledger(ledger, config).sql(query)
    if form is Format.JSON:
        sys.stdout.write(data.as_json(rows))
    else:
        print_result(
            Result({"rows": rows}, data.present_rows if query else data.present_views), form
        )
