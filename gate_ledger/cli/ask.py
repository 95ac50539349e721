"""The commands that ask the ledger a question."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gate_ledger.cli.options import (
    CheckId,
    DryRun,
    Everything,
    FilesOrExports,
    Filters,
    Format,
    Formatted,
    Llm,
    Model,
    Printer,
)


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
    *,
    by: Annotated[SplitBy | None, Option(help="Split the figures by this.")] = None,
    filters: Filters,
    everything: Everything = False,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """Show what stood behind the commits, what to change, and what each gate is worth."""
    printer.show(files.open().stats(by=by.value if by else None, all=everything, **vars(filters)))


def error_analysis(
    *, filters: Filters, everything: Everything = False, printer: Printer, files: FilesOrExports
) -> None:
    """Show what the agent gets wrong, and whether it recovers."""
    printer.show(files.open().error_analysis(all=everything, **vars(filters)))


@dataclass
class CheckFilters:
    """What the listed checks decided or found, and what followed."""

    decision: Annotated[
        str | None,
        Option(metavar="NAME", help="Only this decision, such as NEEDS_REVISION or failed."),
    ] = None
    follow_up: Annotated[
        str | None,
        Option(metavar="NAME", help="Only rejections with this follow-up, such as edited."),
    ] = None
    resolution: Annotated[
        str | None, Option(metavar="NAME", help="Only failed runs that ended so, such as silenced.")
    ] = None
    error_class: Annotated[
        str | None,
        Option(metavar="NAME", help="Only this class: OMISSION, SYSTEMATIC or INCOHERENT."),
    ] = None
    finding: Annotated[
        str | None, Option(metavar="TEXT", help="Only those with this in a finding's title.")
    ] = None
    shipped: Annotated[
        bool, Option("--shipped", help="Only rejections that were open at a commit, push or merge.")
    ] = False


def checks(
    *,
    check_id: CheckId = None,
    wanted: CheckFilters,
    filters: Filters,
    everything: Everything = False,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """List checks, or show one in full."""
    printer.show(files.open().checks(check_id, all=everything, **vars(wanted), **vars(filters)))


def remedies(
    *,
    remedy_id: Annotated[
        str | None, Argument(metavar="[ID]", help="Show this remedy with its evidence.")
    ] = None,
    filters: Filters,
    everything: Everything = False,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """Show what to change, and whether earlier changes worked."""
    printer.show(files.open().remedies(remedy_id, all=everything, **vars(filters)))


def findings(
    *,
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
    filters: Filters,
    everything: Everything = False,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """List findings, and what became of each."""
    result = files.open().findings(fate=fate, blocking=blocking, all=everything, **vars(filters))
    printer.show(result)


def commits(
    *,
    revisions: Annotated[
        str | None,
        Argument(metavar="RANGE", help="A hash, or a range such as main..HEAD, for a receipt."),
    ] = None,
    tests: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Only this verdict of tests: passed, failed, untested, no_code or unknown.",
        ),
    ] = None,
    filters: Filters,
    everything: Everything = False,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """List commits, or write a receipt of what stood behind some."""
    printer.show(files.open().commits(revisions, tests=tests, all=everything, **vars(filters)))


def checklist(
    *,
    filters: Filters,
    llm: Llm = None,
    model: Model = None,
    dry_run: DryRun = False,
    form: Formatted = Format.MARKDOWN,
    files: FilesOrExports,
) -> None:
    """Turn recurring findings into a list for CLAUDE.md or AGENTS.md."""
    result = files.open().checklist(
        llm=llm.value if llm else None, model=model, dry_run=dry_run, **vars(filters)
    )
    Printer(form).show(result)


def report(
    *,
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
    filters: Filters,
    files: FilesOrExports,
) -> None:
    """Write the report as one HTML file that works offline, or as Markdown."""
    opened = files.open()
    if form is ReportFormat.MARKDOWN and output is None:
        sys.stdout.write(opened._report_text(form, no_text, **vars(filters)))
    else:
        print(opened.report(output, no_text=no_text, format=form, **vars(filters)))


def sql(
    *,
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="The query. Without one, the views are listed.")
    ] = None,
    printer: Printer,
    files: FilesOrExports,
) -> None:
    """Run a read-only SQL query on the public views."""
    from gate_ledger.render import data
    from gate_ledger.render.result import Result

    rows = files.open().sql(query)
    if printer.form is Format.JSON:
        sys.stdout.write(data.as_json(rows))
    else:
        printer.show(Result({"rows": rows}, data.present_rows if query else data.present_views))


COMMANDS: list[Callable[..., None]] = [
    stats,
    remedies,
    error_analysis,
    checks,
    findings,
    commits,
    checklist,
    report,
    sql,
]
