"""Where the reports beside a ledger are. They hold its text, so they must not outlast that."""

import logging
from pathlib import Path

SUFFIXES = {"html": ".html", "markdown": ".md"}
_TITLE = b"gate-ledger: "

log = logging.getLogger(__name__)


def report_beside(ledger: Path, form: str = "html", *, no_text: bool = False) -> Path:
    """The default path. One for sharing has its own, so that `update` cannot put text into it."""
    keeps_suffix = ledger.suffix.lower() in SUFFIXES.values() or ledger.is_dir()
    stem = ledger.name if keeps_suffix else ledger.stem
    mark = "-no-text" if no_text else ""
    return ledger.parent / (stem + mark + SUFFIXES[form])


def is_report(path: Path, form: str) -> bool:
    """Every `update` writes the page, but Markdown of that name may be a person's own notes."""
    return path.is_file() and (form == "html" or path.read_bytes().lstrip(b"# ").startswith(_TITLE))


def remove_outdated(ledger: Path) -> None:
    """Removes the reports with text, which an earlier release masked less well."""
    for form in SUFFIXES:
        path = report_beside(ledger, form)
        try:
            if is_report(path, form):
                path.unlink()
                log.warning(
                    "Removed %s, since it may hold secrets that are now masked. "
                    "`gate-ledger report` writes a new one.",
                    path,
                )
        except OSError as error:
            log.warning("Delete %s, which may hold secrets: %s.", path, error.strerror)
