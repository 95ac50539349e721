"""The steps of `update`: read the logs, ask a model, summarise, and keep the report up to date.

When nothing has changed, the last summary is repeated at once. So whatever needs Polars is imported
only where it is used.
"""

import logging
import shutil
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from gate_ledger import config as configuration
from gate_ledger.config import AnyPath, Config
from gate_ledger.errors import LedgerError
from gate_ledger.labelling.consent import Asking, ModelOptions, may_ask
from gate_ledger.pipeline import derive, extract
from gate_ledger.pipeline.extract import Sources
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import drafts, opening, state
from gate_ledger.store.database import Database
from gate_ledger.store.reports import report_beside
from gate_ledger.text.counts import counted

if TYPE_CHECKING:
    import polars as pl

    from gate_ledger.questions.common.scope import Inputs
    from gate_ledger.render.result import Result

# A mistake in the settings is kept for later, so that logs can be stored first.
Settings = Config | LedgerError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Summary:
    """The `stats` of a whole ledger, with what the report need not work out again."""

    result: "Result"
    given: "Inputs"
    revision: int | None


def load_settings(file: AnyPath | None) -> Settings:
    try:
        return configuration.load_config(file)
    except LedgerError as mistake:
        if file and not Path(file).expanduser().is_file():
            raise
        return mistake


def checked(settings: Settings) -> Config:
    if isinstance(settings, LedgerError):
        raise settings
    return settings


def build(ledger: Path, settings: Settings, sources: Sources, asking: Asking) -> "Result | None":
    """Runs every build step. Returns what `ask_model` does."""
    with extracted(ledger, settings, sources) as (db, _, said):
        log.info("%s", said)
        derive.derive(db)
        derive.warn_of_set_aside(db)
    topics = [Topic.GATE, Topic.DECISION, Topic.ERRORS, Topic.REVIEW]
    return ask_model(ledger, checked(settings), topics, asking)


@contextmanager
def extracted(
    ledger: Path, settings: Settings, sources: Sources
) -> Iterator[tuple[Database, msgspec.Struct, str]]:
    """Stores what is new. Gives the ledger, still open, and what was read, in counts and words."""
    opening.refuse_folder(ledger)
    config = None if isinstance(settings, LedgerError) else settings
    waiting = "" if config else " and ".join(extract.left_for_later(sources))
    files = extract.logs_in(sources, config, required=not (waiting or opening.exists(ledger)))
    mistake = None
    with opening.writing(ledger) as db:
        try:
            derive.prepare(db, checked(settings))
        except LedgerError as error:  # logs expire, so they cannot wait for it to be mended
            mistake = error
            derive.prepare(db)
        done = extract.extract(db, files)
        if mistake:
            rest = f", but those of {waiting} wait until this is mended" if waiting else ""
            raise LedgerError(f"{mistake}\nThe logs are stored all the same{rest}.")
        found, calls = (
            counted(done.files_found, "log file"),
            counted(done.new_calls, "new tool call"),
        )
        said = f"Read {done.files_read:,} of {found}: {calls}."
        yield db, done, said if done.files_read else f"Nothing new in {found}."


def ask_model(ledger: Path, config: Config, topics: list[Topic], asking: Asking) -> "Result | None":
    """The dry run, or what a model pass did. None without consent, or with nothing to ask."""
    options = ModelOptions(**asking)
    if not (options.dry_run or may_ask(config, options.llm)):
        if options.model and not options.llm:
            log.warning("No model was asked: --model needs --llm.")
        return None
    from gate_ledger.labelling import changes, model_pass
    from gate_ledger.labelling.text import present_dry_run, present_model_pass
    from gate_ledger.questions.labels import self_disagreement
    from gate_ledger.render.result import Result

    before = changes.labels_in(ledger)
    done = model_pass.run(ledger, config, topics, options)
    if options.dry_run:
        return Result({"requests": as_frame(done)}, present_dry_run)
    if not done:
        return None
    with derive.current(ledger) as db:
        tables = {"model_pass": as_frame(done), "self_disagreement": self_disagreement(db)}
    tables["model_changes"] = changes.changes(before, changes.labels_in(ledger))
    return Result(tables, present_model_pass)


def as_frame(rows: Sequence[msgspec.Struct]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame([msgspec.structs.asdict(row) for row in rows])


def summarise(ledger: Path, config: Config, asked: "Result | None" = None) -> Summary:
    """`asked` is what a model pass did, which is shown first."""
    from gate_ledger.questions.common.scope import Inputs, scope_of
    from gate_ledger.questions.stats import tables, text
    from gate_ledger.render.result import Result

    with derive.current(ledger) as db:
        given = Inputs(db, scope_of(ledger, {}), config)
        present = partial(text.present, flags=given.scope.flags())
        result = Result(tables.stats(given), present, text.DRAWERS)
        return Summary(result._after(asked), given, db.state(state.REVISION))


def refresh_report(ledger: Path, summary: Summary, printed: str | None, asking: Asking) -> Path:
    """Writes the default report if it is out of date, and returns its path.

    `printed` is the summary that a terminal was shown, which the next `update` may repeat unless
    a model had a part in it.
    """
    from gate_ledger.render.files import write_report
    from gate_ledger.report.publishing import page

    def written() -> bytes:
        with derive.current(ledger) as db:
            return page(replace(summary.given, db=db), "html", stats=summary.result.tables)

    drafts.clear_abandoned(ledger)
    path, config = report_beside(ledger), summary.given.config
    saved: dict[str, object] | None = None
    if printed and _is_plain(asking) and "model_pass" not in summary.result.tables:
        saved = {"terminal": _terminal(), "text": printed}
    with derive.current(ledger) as db:
        is_fresh = db.state(state.REPORT) == _stamp(db, ledger, config)
        if is_fresh and saved in (None, db.state(state.SUMMARY)):
            return path
    if not is_fresh:
        write_report(path, ledger, written)
    with opening.writing(ledger) as db, db.transaction():
        if db.state(state.REVISION) == summary.revision:  # another command may have come between
            db.set_state(state.REPORT, _stamp(db, ledger, config))
            db.set_state(state.SUMMARY, saved)
    return path


def unchanged_summary(
    ledger: Path, settings: Settings, sources: Sources, asking: Asking
) -> str | None:
    """What `update` printed last, if running it again would only print that again.

    With a mistake in the settings there is none: the full run stores the logs, then reports it.
    """
    if isinstance(settings, LedgerError) or not _is_plain(asking):
        return None
    if not opening.exists(ledger) or may_ask(settings, None):
        return None
    with opening.reading(ledger) as db:
        saved = db.state(state.SUMMARY) or {}
        holds = (
            saved
            and saved["terminal"] == _terminal()
            and derive.is_current(db)
            and _has_same_settings(db, ledger, settings)
            and extract.is_all_read(db, sources, settings)
        )
        if not holds:
            return None
        derive.warn_of_set_aside(db)
    return str(saved["text"])


def _has_same_settings(db: Database, ledger: Path, config: Config) -> bool:
    """Whether the gates are the ledger's, and the report is still the one that they give."""
    try:
        has_gates = derive.has_definitions_of(db, config)
        return has_gates and db.state(state.REPORT) == _stamp(db, ledger, config)
    except LedgerError:
        return False


def _stamp(db: Database, ledger: Path, config: Config) -> list[object]:
    """Changes with the ledger's rows or place, the settings, the code or the report's file."""
    places = [str(ledger), str(configuration.ledger_path(None))]
    terms = config.terms_by_folder(db.state(state.PROJECT_FILES) or [])
    return [
        db.state(state.REVISION),
        places,
        terms,
        sorted(config.ignored_remedies),
        derive.code_version(),
        _checksum(report_beside(ledger)),
    ]


def _checksum(file: Path) -> int | None:
    try:
        return zlib.crc32(file.read_bytes())
    except OSError:
        return None


def _terminal() -> list[object]:
    return [shutil.get_terminal_size().columns, sys.stdout.isatty()]


def _is_plain(asking: Asking) -> bool:
    """Whether the options leave models out of it."""
    names_model = asking.get("model") or asking.get("llm") not in (None, "none")
    return not (names_model or asking.get("dry_run"))
