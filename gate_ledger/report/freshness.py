"""Knows when the last `update`'s summary and report still hold. Imports no Polars, for speed."""

import shutil
import sys
import zlib
from pathlib import Path

from gate_ledger import config as configuration
from gate_ledger.config import AnyPath, Config
from gate_ledger.errors import LedgerError
from gate_ledger.labelling import consent
from gate_ledger.pipeline import derive, extract
from gate_ledger.store import opening, state
from gate_ledger.store.database import Database
from gate_ledger.store.reports import SUFFIXES as SUFFIXES
from gate_ledger.store.reports import report_beside as report_beside


def stamp(db: Database, ledger: Path, config: Config) -> list[object]:
    """Changes with the ledger's rows or place, the terms, the code or the report's file."""
    places = [str(ledger), str(configuration.ledger_path(None))]
    terms = config.terms_by_folder(db.state(state.PROJECT_FILES) or [])
    return [
        db.state(state.REVISION),
        places,
        terms,
        derive.code_version(),
        _checksum(report_beside(ledger)),
    ]


def _terminal() -> list[object]:
    return [shutil.get_terminal_size().columns, sys.stdout.isatty()]


def _is_plain(asking: consent.Asking) -> bool:
    """Whether the options leave models out of it."""
    names_model = asking.get("model") or asking.get("llm") not in (None, "none")
    return not (names_model or asking.get("dry_run"))


def summary_to_keep(
    printed: str | None, asking: consent.Asking, *, was_asked: bool
) -> dict[str, object] | None:
    """What `unchanged_summary` will need. None if a model had any part in what was printed."""
    if printed and _is_plain(asking) and not was_asked:
        return {"terminal": _terminal(), "text": printed}
    return None


def unchanged_summary(
    given: AnyPath | None,
    config_file: AnyPath | None,
    sources: extract.Sources,
    asking: consent.Asking,
) -> str | None:
    """What `update` printed last, if running it again would only print that again.

    With a mistake in the settings there is none: the full run stores the logs, then reports it.
    """
    if not _is_plain(asking):
        return None
    try:
        ledger, config = configuration.ledger_path(given), configuration.load_config(config_file)
    except LedgerError:
        return None
    if not opening.exists(ledger) or consent.may_ask(config, None):
        return None
    with opening.reading(ledger) as db:
        saved = db.state(state.SUMMARY) or {}
        holds = (
            saved
            and saved["terminal"] == _terminal()
            and derive.is_current(db)
            and _has_same_settings(db, ledger, config)
            and extract.is_all_read(db, sources, config)
        )
        if not holds:
            return None
        derive.warn_of_set_aside(db)
    return str(saved["text"])


def _has_same_settings(db: Database, ledger: Path, config: Config) -> bool:
    """Whether the gates are the ledger's, and the report is still the one that they give."""
    try:
        has_gates = derive.has_definitions_of(db, config)
        return has_gates and db.state(state.REPORT) == stamp(db, ledger, config)
    except LedgerError:
        return False


def _checksum(file: Path) -> int | None:
    try:
        return zlib.crc32(file.read_bytes())
    except OSError:
        return None
