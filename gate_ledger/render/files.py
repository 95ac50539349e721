"""Writes a file whole or not at all, for its owner's eyes only."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from gate_ledger.errors import LedgerError
from gate_ledger.store import drafts


def write_private(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".gate-ledger-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_report(path: Path, ledger: Path, page: Callable[[], str | bytes]) -> Path:
    try:
        if path.exists() and ledger.exists() and path.samefile(ledger):
            raise LedgerError(f"{path} is the ledger itself. Give --output another file.")
        if path.exists() and not path.is_file():
            raise LedgerError(f"{path} is not a file. Give --output the name of one.")
        content = page()
        with drafts.folder_for(path, ledger) as folder:
            write_private(folder / "new", content)
            (folder / "new").replace(path)
    except OSError as error:
        raise LedgerError(
            f"Could not write the report {path}: {error.strerror}. "
            "Choose another file with `report --output`."
        ) from None
    return path
