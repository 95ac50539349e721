"""The `gate-ledger` program."""

import gc
import io
import logging
import os
import sys
import traceback
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import gate_ledger
from gate_ledger.cli import ask, build, guard, keep, label, trial, variance
from gate_ledger.cli.options import with_shared_options
from gate_ledger.errors import LedgerError, is_closed_pipe

_TRACEBACK_VARIABLE = "GATE_LEDGER_TRACEBACK"
_HELP_OPTIONS = ["-h", "--help"]
GROUPS: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "Start": [build.update, build.demo],
    "Build": [build.discover, build.extract, build.classify, build.classify_errors, label.label],
    "Ask": [*ask.COMMANDS],
    "Variance": [variance.stability, variance.compare, variance.compaction],
    "Act": [guard.app, trial.app],
    "Keep": [keep.export, keep.merge, keep.forget, keep.doctor],
}


class _GroupedCommands(TyperGroup):
    # Typer's versions differ in where they keep Click's types, hence `Any`.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for group in GROUPS:
            rows = [
                (name.ljust(width), command.help)
                for name, command in self.commands.items()
                if vars(command)["rich_help_panel"] == group
            ]
            with formatter.section(group):
                formatter.write_dl(rows)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0].startswith("-") and args[0] not in (*_HELP_OPTIONS, "--version"):
            ctx.fail(f"Options come after the command: gate-ledger COMMAND {args[0]} ...")
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_GroupedCommands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's boxes break choices and paths in mid-word at 80 columns
    context_settings={"help_option_names": _HELP_OPTIONS},
)
for group, commands in GROUPS.items():
    for command in commands:
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=group)
        else:
            app.command(rich_help_panel=group)(with_shared_options(command))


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
    """Run `gate-ledger update` to see what to change in your Claude Code and Codex set-up."""


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _print_to_stderr(record.getMessage())


def _print_to_stderr(message: str) -> None:
    from gate_ledger.render.wording import printable

    print(printable(message), file=sys.stderr)


def run() -> None:
    """The installed program. Collecting garbage among imports and at exit would only delay it."""
    gc.set_threshold(100_000)
    try:
        main()
    finally:
        gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows defaults to a legacy code page and CRLF
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    logger, handler = logging.getLogger("gate_ledger"), _StderrHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        try:
            # Typer would expand `$name`, `%name%` and `*` on Windows, even in SQL.
            app(arguments, prog_name="gate-ledger", windows_expand_args=False)
        finally:
            logger.removeHandler(handler)
            logger.setLevel(logging.NOTSET)
            sys.stdout.flush()
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in Polars is no Exception
        _report(error)
        sys.exit(1)


def _report(error: BaseException) -> None:
    if is_closed_pipe(error):  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    if os.environ.get(_TRACEBACK_VARIABLE):
        traceback.print_exception(error)
    message = str(error) if isinstance(error, LedgerError) else _unforeseen(error)
    _print_to_stderr(f"gate-ledger: {message}")


def _unforeseen(error: BaseException) -> str:
    from gate_ledger.pipeline.workers import cause_of

    return (
        f"An unforeseen error ended the command ({cause_of(error)}). "
        "What the ledger had stored until then is kept. "
        f"To see the traceback, run it again with {_TRACEBACK_VARIABLE}=1 in the environment."
    )
