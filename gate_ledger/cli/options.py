"""The options that commands share, and how results are printed."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from gate_ledger.ledger import Ledger
    from gate_ledger.render.result import Result


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


class Backend(StrEnum):
    GEMINI = "gemini"
    OPENAI = "openai"
    CLAUDE = "claude"
    NONE = "none"


SourceDirs = Annotated[
    list[Path] | None,
    Option(
        "--source-dir",
        metavar="DIR",
        help="A folder of logs, or one log. Repeatable. Default: Claude Code's and Codex's.",
    ),
]
Formatted = Annotated[Format, Option("--format", case_sensitive=False, help="How to print.")]
Source = Annotated[
    str | None, Option(metavar="NAME", help="Only this agent's sessions: claude-code or codex.")
]
Gate = Annotated[
    str | None,
    Option(metavar="NAME", help="Only this gate. hook:EVENT selects all hooks of an event."),
]
Task = Annotated[str | None, Option(metavar="NAME", help="Only runs of this task.")]
CheckId = Annotated[
    str | None, Argument(metavar="ID", help="The id of a check or a finding, or its start.")
]
Everything = Annotated[bool, Option("--all", help="Show everything, not only one screen.")]
Llm = Annotated[
    Backend | None,
    Option(case_sensitive=False, help="Ask this model service, which is sent text from logs."),
]
Model = Annotated[str | None, Option(metavar="NAME", help="The model that --llm asks.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Print what a model would be sent; send nothing.")
]


@dataclass
class Filters:
    """Which checks a question is about."""

    project: Annotated[
        str | None,
        Option(metavar="NAME", help="Only this repository, or this folder by its path or name."),
    ] = None
    source: Source = None
    gate: Gate = None
    since: Annotated[
        str | None,
        Option(
            metavar="DATE",
            help="From this day (2026-03-01), month (2026-03) or age (30d, 2w), in UTC.",
        ),
    ] = None
    until: Annotated[
        str | None, Option(metavar="DATE", help="Up to and including this day, month or age.")
    ] = None


@dataclass
class ModelPass:
    """Which model is asked, and how often."""

    llm: Llm = None
    model: Model = None
    limit: Annotated[
        int | None, Option(min=0, metavar="N", help="Ask the model at most N times.")
    ] = None
    votes: Annotated[int, Option(min=1, metavar="N", help="Take the majority of N answers.")] = 1
    dry_run: DryRun = False


@dataclass
class Files:
    """The ledger, and the settings to use with it."""

    ledger: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The ledger. Default: $GATE_LEDGER_PATH, else one in your data folder.",
        ),
    ] = None
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Use this in place of your settings file.")
    ] = None

    def open(self) -> "Ledger":
        # Imported here, so that --help does not wait for DuckDB and Polars.
        from gate_ledger.ledger import Ledger

        return Ledger(self.ledger, config=self.config)


@dataclass
class FilesOrExports(Files):
    """For a question, which can also be asked of a folder of exports."""

    ledger: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="The ledger, or a folder of exports. "
            "Default: $GATE_LEDGER_PATH, else your ledger.",
        ),
    ] = None


@dataclass
class Printer:
    """Prints results in the chosen format."""

    form: Formatted = Format.TABLE

    def show(self, result: "Result") -> str:
        """Prints the result, and returns the text that it printed."""
        from gate_ledger.render import data, markdown, terminal

        match self.form:
            case Format.TABLE:
                text = terminal.as_text(result._sections, styled=sys.stdout.isatty())
            case Format.MARKDOWN:
                text = markdown.as_markdown(result._sections)
            case Format.JSON:
                text = data.as_json(result.tables)
            case Format.CSV:
                text = data.as_csv(result.tables)
        sys.stdout.write(text)
        return text


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass, such as `Filters`, stands for a group of options.

    Typer is shown the fields in its place, and the command is given the filled group.
    """
    groups: dict[str, Any] = {}
    shown: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            shown += _options_of(groups[name])
        else:
            shown.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*(given.pop(field.name) for field in fields(group)))
        command(**given)

    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    return run


@cache
def _options_of(group: Any) -> list[inspect.Parameter]:
    kind = inspect.Parameter.KEYWORD_ONLY
    return [
        inspect.Parameter(field.name, kind, default=field.default, annotation=field.type)
        for field in fields(group)
    ]
