"""Forgets sessions in the ledger, and in the reports and trial archives beside it."""

import shutil
from pathlib import Path

from gate_ledger.config import Config
from gate_ledger.errors import LedgerError
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.scope import Scope
from gate_ledger.report import publishing
from gate_ledger.store import drafts, forgetting, forks, opening, trials
from gate_ledger.store.reports import SUFFIXES, is_report, report_beside


def clear_leftovers(ledger: Path) -> None:
    """What killed commands left may hold the text of any session."""
    if opening.exists(ledger):
        with opening.exclusive(ledger):  # which empties the ledger's scratch folder
            pass
    drafts.clear_abandoned(ledger)
    drafts.warn_of_unnoted(ledger.parent, Path.cwd())


def forget(
    ledger: Path, config: Config, session_ids: list[str], shared: list[forks.Shared], scope: Scope
) -> None:
    """The ledger goes last: while it has the sessions, running this again completes the work."""
    try:
        reports = _remove_reports(ledger)
        for archive in trials.archives_of(ledger).glob("*"):
            if archive.name in session_ids:
                shutil.rmtree(archive)
    except OSError as error:
        raise LedgerError(
            f"Could not remove {error.filename}: {error.strerror}. The ledger is unchanged. "
            "Close any program that has the file open, and run `forget` again."
        ) from None
    forgetting.erase(ledger, session_ids, shared)
    with derive.current(ledger):  # so that other programs find the views again
        pass
    for form, no_text in reports:
        publishing.write(ledger, config, scope, None, form, no_text=no_text)


def _remove_reports(ledger: Path) -> list[tuple[str, bool]]:
    """Returns the form of each, and whether it was without text."""
    reports = {
        (form, no_text): path
        for form in SUFFIXES
        for no_text in (False, True)
        if is_report(path := report_beside(ledger, form, no_text=no_text), form)
    }
    for path in reports.values():
        path.unlink()
    return list(reports)
