"""The `gate-ledger` program."""

import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer
from typer.core import TyperGroup

import gate_ledger
from gate_ledger.cli import ask, build, compaction, guard, keep, label, trial, variance
from gate_ledger.model import LedgerError

GROUPS: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "Start": [build.update, build.demo],
    "Build": [build.discover, build.extract, build.classify, build.classify_errors, label.label],
    "Ask": [ask.stats, ask.error_analysis, ask.checks, ask.checklist, ask.report, ask.sql],
    "Variance": [variance.stability, variance.compare, compaction.compaction],
    "Act": [guard.app, trial.app],
    "Keep": [keep.export, keep.merge, keep.forget, keep.doctor],
}


class _InGroupOrder(TyperGroup):
    """Typer would list commands that have subcommands last."""

    def list_commands(self, ctx: object) -> list[str]:
        panels = list(GROUPS)
        return sorted(
            self.commands,
            key=lambda name: panels.index(vars(self.commands[name])["rich_help_panel"]),
        )


app = typer.Typer(
    cls=_InGroupOrder, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for group, commands in GROUPS.items():
    for command in commands:
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=group)
        else:
            app.command(rich_help_panel=group)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gate-ledger {gate_ledger.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Run `gate-ledger update` to see your Claude Code review gates and what they decided."""


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _tell(record.getMessage())


def _tell(message: str) -> None:
    from gate_ledger.report.wording import printable

    print(printable(message), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows pipes default to a legacy code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    logger, handler = logging.getLogger("gate_ledger"), _Stderr()
    logger.addHandler(handler)
    try:
        try:
            app(arguments, prog_name="gate-ledger")
        finally:
            logger.removeHandler(handler)
            sys.stdout.flush()
    except LedgerError as error:
        _tell(f"gate-ledger: {error}")
        sys.exit(1)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
