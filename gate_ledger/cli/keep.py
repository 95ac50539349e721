"""The commands that share, prune and examine a ledger."""

import sys
from contextlib import redirect_stdout
from functools import partial
from glob import glob
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gate_ledger.cli.options import Files, Printer, Source, SourceDirs
from gate_ledger.errors import LedgerError
from gate_ledger.render.keyboard import can_ask


def export(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder, or an earlier export.")],
    no_text: Annotated[
        bool, Option("--no-text", help="Leave out all text from logs. It cannot be merged.")
    ] = False,
    printer: Printer,
    files: Files,
) -> None:
    """Write the ledger as Parquet, to back it up or to share it."""
    printer.show(files.open().export(folder, no_text=no_text))


def merge(
    *,
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Ledgers or exports.")],
    printer: Printer,
    files: Files,
) -> None:
    """Add other ledgers or exports to this ledger."""
    if sys.platform == "win32":  # whose shells leave `*` to the program
        sources = [match for source in sources for match in _matches(source)]
    printer.show(files.open().merge(*sources))


def _matches(pattern: Path) -> list[Path]:
    found = [] if pattern.exists() else glob(str(pattern.expanduser()))  # noqa: PTH207
    return sorted(map(Path, found)) or [pattern]


def forget(
    *,
    project: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this project, by its path or folder name."),
    ] = None,
    session: Annotated[
        str | None, Option(metavar="ID", help="Only this session, by its id or its start.")
    ] = None,
    before: Annotated[
        str | None,
        Option(
            metavar="DATE",
            help="Only sessions that ended before this day, month or age (30d), in UTC.",
        ),
    ] = None,
    source: Source = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    printer: Printer,
    files: Files,
) -> None:
    """Remove sessions from the ledger for good."""
    if project is None and session is None and before is None and source is None:
        raise typer.BadParameter(
            "Say what to forget, with --project, --session, --before or --source."
        )
    opened = files.open()
    forget = partial(opened.forget, project=project, session=session, before=before, source=source)
    if not yes:
        preview = forget()
        if preview.tables["sessions"].is_empty():
            printer.show(preview)
            return
        with redirect_stdout(sys.stderr):
            Printer().show(preview)
            if not can_ask():
                raise LedgerError("Nothing was forgotten: there is no terminal to ask. Add --yes.")
            typer.confirm("Forget them?", abort=True)
    printer.show(forget(yes=True))


def doctor(*, source_dir: SourceDirs = None, printer: Printer, files: Files) -> None:
    """Show paths, skipped logs and faults in the ledger."""
    result = files.open().doctor(source_dir)
    printer.show(result)
    if not result.tables["faults"].is_empty():
        raise typer.Exit(1)
