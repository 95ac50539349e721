"""The commands that ask the ledger a question."""

import sys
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


def stats(
    project: Project = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Show what each gate decided."""
    result = open_ledger(ledger, config).stats(project=project, gate=gate, since=since, until=until)
    print_result(result, form)


def checks(
    check_id: Annotated[str | None, Argument(metavar="[ID]", help="An id, or its start.")] = None,
    project: Project = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    decision: Annotated[str | None, Option(metavar="NAME", help="Only this decision.")] = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """List checks, or show one in full."""
    result = open_ledger(ledger, config).checks(
        check_id,
        project=project,
        gate=gate,
        since=since,
        until=until,
        decision=decision,
        all=everything,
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
