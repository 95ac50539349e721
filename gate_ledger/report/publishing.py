"""Puts the report in a file, and keeps the one beside the ledger up to date."""

import zlib
from pathlib import Path

from gate_ledger.analysis.scope import Scope, require
from gate_ledger.config import AnyPath
from gate_ledger.model import LedgerError
from gate_ledger.pipeline import derive
from gate_ledger.report.files import write_private
from gate_ledger.store import opening

_SUFFIXES = {"html": ".html", "markdown": ".md"}
_PACKAGE = Path(__file__).parent.parent


def render(ledger: Path, scope: Scope, form: str, *, no_text: bool = False) -> str:
    # Imported here, as most commands write no report.
    from gate_ledger.analysis.overview import overview, without_text
    from gate_ledger.report import document, html, markdown

    with derive.current(ledger) as db:
        found = overview(db, scope)
    composed = document.compose(without_text(found) if no_text else found)
    if form == "html":
        return html.as_page(composed)
    return markdown.as_markdown(document.as_sections(composed))


def write(
    ledger: Path, scope: Scope, output: AnyPath | None, form: str, *, no_text: bool = False
) -> Path:
    require(form, list(_SUFFIXES), "report format")
    path = Path(output).expanduser().resolve() if output else _beside(ledger, form, no_text)
    try:
        _check_replaceable(path, ledger)
        write_private(path, render(ledger, scope, form, no_text=no_text))
    except OSError as error:
        raise LedgerError(
            f"Could not write the report {path}: {error.strerror}. "
            "Give `gate-ledger report --output` another file."
        ) from None
    return path


def refresh(ledger: Path, scope: Scope) -> Path:
    """Writes the default report, unless the ledger, the code and the file are all as they were."""
    path = _beside(ledger, "html", no_text=False)
    with derive.current(ledger) as db:
        inputs = [db.state("revision"), scope.command(), _checksum(*_code())]
        if db.state("report") == [*inputs, _checksum(path)]:
            return path
    write(ledger, scope, None, "html")
    with opening.writing(ledger) as db:
        db.set_state("report", [*inputs, _checksum(path)])
    return path


def _beside(ledger: Path, form: str, no_text: bool) -> Path:
    """One for sharing has its own name, so that `update` cannot put text into it."""
    stem = ledger.name if ledger.suffix.lower() in _SUFFIXES.values() else ledger.stem
    return ledger.with_name(stem + "-no-text" * no_text + _SUFFIXES[form])


def _check_replaceable(path: Path, ledger: Path) -> None:
    if path.exists() and ledger.exists() and path.samefile(ledger):
        raise LedgerError(f"{path} is the ledger itself. Give --output another file.")
    if path.exists() and not path.is_file():
        raise LedgerError(f"{path} is not a file. Give --output the name of one.")


def _code() -> list[Path]:
    patterns = ("analysis/*.py", "report/*.py", "report/templates/*")
    return sorted(file for pattern in patterns for file in _PACKAGE.glob(pattern))


def _checksum(*files: Path) -> int | None:
    try:
        return zlib.crc32(b"".join(file.read_bytes() for file in files))
    except OSError:
        return None
