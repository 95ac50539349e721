"""The commands that ask the ledger a question."""

import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gate_ledger.cli.options import (
    ConfigFile,
    DryRun,
    Everything,
    Format,
    Formatted,
    Gate,
    LedgerOrFolder,
    Llm,
    Model,
    Project,
    Since,
    Source,
    Until,
    open_ledger,
    print_result,
)

if TYPE_CHECKING:
    from gate_ledger.questions.common.scope import Narrowing


class SplitBy(StrEnum):
    PROJECT = "project"
    REPOSITORY = "repository"
    SOURCE = "source"
    MODEL = "model"
    MONTH = "month"


class ReportFormat(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"


def stats(
    by: Annotated[SplitBy | None, Option(help="Split the figures by this.")] = None,
    project: Project = None,
    source: Source = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerOrFolder = None,
    config: ConfigFile = None,
) -> None:
    """Show whether to keep, fix or drop each gate, and why."""
    result = open_ledger(ledger, config).stats(
        by=by.value if by else None,
        all=everything,
        project=project,
        source=source,
        gate=gate,
        since=since,
        until=until,
    )
    print_result(result, form)


def error_analysis(
    project: Project = None,
    source: Source = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerOrFolder = None,
    config: ConfigFile = None,
) -> None:
    """Show what the agent gets wrong, and whether it recovers."""
    result = open_ledger(ledger, config).error_analysis(
        all=everything, project=project, source=source, gate=gate, since=since, until=until
    )
    print_result(result, form)


def checks(
    check_id: Annotated[
        str | None, Argument(metavar="ID", help="The id of a check or a finding, or its start.")
    ] = None,
    decision: Annotated[
        str | None,
        Option(metavar="NAME", help="Only this decision, such as NEEDS_REVISION or failed."),
    ] = None,
    follow_up: Annotated[
        str | None,
        Option(metavar="NAME", help="Only rejections with this follow-up, such as edited."),
    ] = None,
    error_class: Annotated[
        str | None,
        Option(metavar="NAME", help="Only this class: OMISSION, SYSTEMATIC or INCOHERENT."),
    ] = None,
    finding: Annotated[
        str | None, Option(metavar="TEXT", help="Only those with this in a finding's title.")
    ] = None,
    shipped: Annotated[
        bool, Option("--shipped", help="Only rejections that were open at a commit, push or merge.")
    ] = False,
    project: Project = None,
    source: Source = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerOrFolder = None,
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
        source=source,
        gate=gate,
        since=since,
        until=until,
    )
    print_result(result, form)


def findings(
    fate: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Only this fate: fixed, disputed, deferred, reported, ignored or unknown.",
        ),
    ] = None,
    blocking: Annotated[
        bool, Option("--blocking", help="Only those that stood in the way of an approval.")
    ] = False,
    project: Project = None,
    source: Source = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerOrFolder = None,
    config: ConfigFile = None,
) -> None:
    """List findings, and what became of each."""
    result = open_ledger(ledger, config).findings(
        fate=fate,
        blocking=blocking,
        all=everything,
        project=project,
        source=source,
        gate=gate,
        since=since,
        until=until,
    )
    print_result(result, form)


def checklist(
    project: Project = None,
    source: Source = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    llm: Llm = None,
    model: Model = None,
    dry_run: DryRun = False,
    form: Formatted = Format.MARKDOWN,
    ledger: LedgerOrFolder = None,
    config: ConfigFile = None,
) -> None:
    """Turn recurring findings into a list for CLAUDE.md or AGENTS.md."""
    result = open_ledger(ledger, config).checklist(
        llm=llm.value if llm else None,
        model=model,
        dry_run=dry_run,
        project=project,
        source=source,
        gate=gate,
        since=since,
        until=until,
    )
    print_result(result, form)


def report(
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write. Default: beside the ledger.")
    ] = None,
    no_text: Annotated[
        bool, Option("--no-text", help="Leave out all text from logs, for sharing.")
    ] = False,
    form: Annotated[
        ReportFormat | None,
        Option(
            "--format",
            case_sensitive=False,
            help="How to write it. Markdown is printed unless you give --output. "
            "Default: html, or markdown for a .md file.",
        ),
    ] = None,
    project: Project = None,
    source: Source = None,
    gate: Gate = None,
    since: Since = None,
    until: Until = None,
    ledger: LedgerOrFolder = None,
    config: ConfigFile = None,
) -> None:
    """Write the report as one HTML file that works offline, or as Markdown."""
    opened = open_ledger(ledger, config)
    narrowing: Narrowing = {
        "project": project,
        "source": source,
        "gate": gate,
        "since": since,
        "until": until,
    }
    if form is ReportFormat.MARKDOWN and output is None:
        sys.stdout.write(opened._report_text(form, no_text, **narrowing))
    else:
        print(opened.report(output, no_text=no_text, format=form, **narrowing))


def sql(
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="The query. Without one, the views are listed.")
    ] = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerOrFolder = None,
    config: ConfigFile = None,
) -> None:
    """Run a read-only SQL query on the public views."""
    from gate_ledger.render import data
    from gate_ledger.render.result import Result

    rows = open_ledger(ledger, config).sql(query)
    if form is Format.JSON:
        sys.stdout.write(data.as_json(rows))
    else:
        print_result(
            Result({"rows": rows}, data.present_rows if query else data.present_views), form
        )


COMMANDS: list[Callable[..., None]] = [
    stats,
    error_analysis,
    checks,
    findings,
    checklist,
    report,
    sql,
]
