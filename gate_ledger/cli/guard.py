"""The commands that set up and examine the live hooks."""

from enum import StrEnum
from typing import Annotated

import typer

from gate_ledger.cli.options import Files, Printer, with_shared_options

app = typer.Typer(
    name="guard",
    no_args_is_help=True,
    help="Ask before an irreversible step over an open rejection.",
)


class SettingsScope(StrEnum):
    USER = "user"
    PROJECT = "project"


ScopeOption = Annotated[
    SettingsScope,
    typer.Option(case_sensitive=False, help="Your own Claude Code settings, or this project's."),
]


@app.command()
@with_shared_options
def install(*, scope: ScopeOption = SettingsScope.USER, files: Files) -> None:
    """Add the guard's hooks to Claude Code's settings."""
    from gate_ledger.guard import installing
    from gate_ledger.render.terminal import show

    show(installing.install(scope.value, files.ledger, files.config))


@app.command()
@with_shared_options
def uninstall(*, scope: ScopeOption = SettingsScope.USER, files: Files) -> None:
    """Remove the guard's hooks, and nothing else."""
    from gate_ledger.guard import installing
    from gate_ledger.render.terminal import show

    show(installing.uninstall(scope.value))


@app.command()
@with_shared_options
def status(printer: Printer, files: Files) -> None:
    """Show whether the hooks work, and what they have done lately."""
    from gate_ledger.guard import status

    printer.show(status.status(files.config))
