"""The commands that share, prune and examine a ledger."""

import sys
from contextlib import redirect_stdout
from functools import partial
from glob import glob
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gate_ledger.cli.options import (
    ConfigFile,
    Format,
    Formatted,
    LedgerFile,
    Source,
    SourceDirs,
    open_ledger,
    print_result,
)
from gate_ledger.errors import LedgerError
from gate_ledger.render.keyboard import can_ask


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder, or an earlier export.")],
    no_text: Annotated[
        bool, Option("--no-text", help="Leave out all text from logs. It cannot be merged.")
    ] = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Write the ledger as Parquet, to back it up or to share it."""
    print_result(open_ledger(ledger, config).export(folder, no_text=no_text), form)


def merge(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Ledgers or exports.")],
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Add other ledgers or exports to this ledger."""
    if sys.platform == "win32":  # whose shells leave `*` to the program
        sources = [match for source in sources for match in _matches(source)]
    print_result(open_ledger(ledger, config).merge(*sources), form)


def _matches(pattern: Path) -> list[Path]:
    found = [] if pattern.exists() else glob(str(pattern.expanduser()))  # noqa: PTH207
    return sorted(map(Path, found)) or [pattern]


def forget(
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
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Remove sessions from the ledger for good."""
    if project is None and session is None and before is None and source is None:
        raise typer.BadParameter(
            "Say what to forget, with --project, --session, --before or --source."
        )
    opened = open_ledger(ledger, config)
    forget = partial(opened.forget, project=project, session=session, before=before, source=source)
    if not yes:
        preview = forget()
        if preview.tables["sessions"].is_empty():
            print_result(preview, form)
            return
        with redirect_stdout(sys.stderr):
            print_result(preview, Format.TABLE)
            if not can_ask():
                raise LedgerError("Nothing was forgotten: there is no terminal to ask. Add --yes.")
            typer.confirm("Forget them?", abort=True)
    print_result(forget(yes=True), form)


def doctor(
    source_dir: SourceDirs = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Show paths, skipped logs and faults in the ledger."""
    result = open_ledger(ledger, config).doctor(source_dir)
    print_result(result, form)
    if not result.tables["faults"].is_empty():
        raise typer.Exit(1)
