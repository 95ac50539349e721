"""Opens another ledger, or an export, for merging. Neither is ever changed."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from gate_ledger.errors import LedgerError
from gate_ledger.store import damage, opening, state, tables
from gate_ledger.store.database import Database, identifier, literal, path_literal
from gate_ledger.store.exports import manifest
from gate_ledger.store.exports.manifest import Manifest

log = logging.getLogger(__name__)


@dataclass
class MergeInput:
    path: Path
    is_demo: bool
    gates: list[dict[str, Any]]
    tables: dict[str, str]  # a query for each: the ledger's columns, and the row's `row_position`


def check(path: Path, ledger: Path) -> int:
    """Returns the source's format, or says why it cannot be merged."""
    if not path.exists():
        raise LedgerError(f"There is no {path}. Name a ledger's file or an export's folder.")
    if ledger.exists() and path.samefile(ledger):
        raise LedgerError(f"{path} is the ledger itself. Name another, or give --ledger another.")
    version = manifest.format_of(path) if path.is_dir() else format_of(path)
    if version is None:
        raise _neither(path)
    if version > len(opening.MIGRATIONS):
        raise LedgerError(
            f"{path} has format {version}, and this gate-ledger knows formats up to "
            f"{len(opening.MIGRATIONS)}. Upgrade gate-ledger; nothing was merged."
        )
    if path.is_dir():
        _check_export(path)
    return version


def format_of(path: Path) -> int | None:
    """A ledger's format, without migrating it as opening would. None if it is no ledger.

    The whole file is read, so that any damage is named now, and as this file's.
    """
    with opening.explained(path):
        if not (path.is_file() and opening.exists(path) and opening.is_duckdb(path)):
            return None
        with opening.connected(path, read_only=True) as connection:
            try:
                version: int | None = Database(connection).value("from _private.format")
            except (duckdb.CatalogException, duckdb.BinderException):
                return None
            damage.read_everything(Database(connection))
    return version


def attach(db: Database, path: Path, version: int, name: str) -> MergeInput:
    is_old = version < len(opening.MIGRATIONS)
    if path.is_dir():
        export = _manifest(path)
        if is_old:
            queries = _attach_ledger(db, _migrated(_as_ledger(db, path, export)), name)
        else:
            queries = {
                table: _read(db, table, files) for table, files in _files(path, export).items()
            }
        return MergeInput(path, export.is_demo, export.gates, queries)
    queries = _attach_ledger(db, _migrated(_copy(db, path)) if is_old else path, name)
    query = f"from {name}._private.state where name in ?"
    rows = db.rows(query, [state.DEMO.name, state.CONFIGURED.name])
    values = {key: msgspec.json.decode(value) for key, value in rows}
    is_demo, gates = values.get(state.DEMO.name), values.get(state.CONFIGURED.name)
    return MergeInput(path, bool(is_demo), gates or [], queries)


def _neither(path: Path) -> LedgerError:
    if any(path.glob("facts/*/*.parquet")):
        return _damaged(path / manifest.NAME, path)
    return LedgerError(
        f"{path} is neither a ledger nor an export. Name a ledger's file, or a folder that "
        "`gate-ledger export` wrote. To read logs, use `gate-ledger extract --source-dir`."
    )


def _damaged(file: Path, export: Path) -> LedgerError:
    return LedgerError(f"{file} is missing or damaged. Copy or export {export} again.")


def _manifest(path: Path) -> Manifest:
    if export := manifest.read(path):
        return export
    raise _neither(path)


def _check_export(path: Path) -> None:
    export = _manifest(path)
    if not export.has_text:
        raise LedgerError(
            f"{path} was exported with --no-text, and labels cannot be rebuilt without the text. "
            "Give it to --ledger to read it in place, or merge a full export."
        )
    if file := export.first_damaged(path, manifest.STORED):
        raise _damaged(file, path)
    # To refuse would keep a person from the only backup that they may have.
    if file := export.first_damaged(path, sorted(export.tables.keys() - manifest.STORED)):
        log.warning("%s is missing or damaged. A merge does not need it, and goes on.", file)


def _files(path: Path, export: Manifest) -> dict[str, list[Path]]:
    return {name: list(export.files(path, folder)) for folder, name in manifest.STORED.items()}


def _parquet(files: list[Path]) -> str:
    return f"read_parquet([{', '.join(map(path_literal, files))}], hive_partitioning = false)"


def _read(db: Database, table: str, files: list[Path]) -> str:
    types = db.column_types(f"_private.{identifier(table)}")
    columns = (f"{identifier(name)}::{kind} as {identifier(name)}" for name, kind in types.items())
    return f"select {', '.join(columns)}, file_row_number as row_position from {_parquet(files)}"


def _attach_ledger(db: Database, path: Path, name: str) -> dict[str, str]:
    db.rows(f"attach {literal(path)} as {name} (read_only)")
    return {t: f"select *, rowid as row_position from {name}._private.{t}" for t in tables.KEPT}


def _copy(db: Database, path: Path) -> Path:
    copy = db.new_folder() / "copy.duckdb"
    for suffix in ("", ".wal"):
        if Path(f"{path}{suffix}").exists():
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    return copy


def _as_ledger(db: Database, path: Path, export: Manifest) -> Path:
    """A ledger in the export's own format, so that the same migrations serve both."""
    copy = db.new_folder() / "copy.duckdb"
    with opening.connected(copy) as connection:
        for migration in opening.MIGRATIONS[: export.format]:
            connection.execute(migration.read_text(encoding="utf-8"))
        connection.execute(f"insert into _private.format values ({export.format})")
        for table, files in _files(path, export).items():
            target = f"_private.{identifier(table)}"
            connection.execute(f"insert into {target} by name from {_parquet(files)}")
    return copy


def _migrated(copy: Path) -> Path:
    with opening.writing(copy):
        return copy
