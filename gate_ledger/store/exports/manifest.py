"""What an export says about itself."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from gate_ledger.errors import LedgerError
from gate_ledger.store.tables import FACTS, JUDGMENTS

NAME = "manifest.json"
# The tables that cannot be rebuilt, by their folders in a full export.
STORED = {f"facts/{name}": name for name in FACTS} | {
    f"judgments/{name}": name for name in JUDGMENTS
}
_UNREADABLE = (OSError, UnicodeError, msgspec.DecodeError)


class Part(Struct):
    """A table's file, or the many files in which Spark wrote it."""

    rows: int
    sha256: str | dict[str, str]  # of many files, by their names


class Header(Struct):
    """The fields that every format has."""

    kind: Literal["gate-ledger export"]
    format: Annotated[int, Meta(ge=1)]  # the same as the ledger's


class Manifest(Header):
    origin: str  # names the files, so that those of many ledgers fit in one folder
    has_text: bool
    is_demo: bool
    gates: list[dict[str, Any]]
    tables: dict[str, Part]  # by folder, such as "facts/calls"
    written_at: datetime | None = None  # in UTC; format 1 does not say

    def file(self, export: Path, table: str) -> Path:
        return export / table / f"{self.origin}.parquet"

    def files(self, export: Path, table: str) -> dict[Path, str]:
        """Each file of a table, with its checksum."""
        sha256 = self.tables[table].sha256
        if isinstance(sha256, str):
            return {self.file(export, table): sha256}
        return {export / table / name: checksum for name, checksum in sha256.items()}

    def first_damaged(self, export: Path, tables: Iterable[str]) -> Path | None:
        """The first file of these tables that is missing, or is not as it was written."""
        files = (each for table in tables for each in self.files(export, table).items())
        return next((file for file, sha256 in files if not _is_whole(file, sha256)), None)


def _is_whole(file: Path, sha256: str) -> bool:
    try:
        return file.is_file() and checksum(file) == sha256
    except OSError:
        return False


def format_of(export: Path) -> int | None:
    try:
        return msgspec.json.decode((export / NAME).read_bytes(), type=Header).format
    except _UNREADABLE:
        return None


def read(export: Path) -> Manifest | None:
    try:
        written = msgspec.json.decode((export / NAME).read_bytes(), type=Manifest)
    except _UNREADABLE:
        return None
    return written if _is_sound(written) else None


def _is_sound(written: Manifest) -> bool:
    """No checksum covers the manifest itself, so damage may leave it valid JSON."""
    if (written.format == 1) == ("internal/checks" in written.tables):
        return False
    if written.has_text and not written.tables.keys() >= STORED.keys():
        return False
    if written.gates:
        from gate_ledger.gates.catalog import load_catalog  # which is slow to import

        try:
            load_catalog(written.gates)
        except LedgerError:
            return False
    return True


def write(export: Path, manifest: Manifest) -> None:
    (export / NAME).write_bytes(encoded(manifest))


def encoded(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
