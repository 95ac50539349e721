"""Decides whether a new export may take an old one's place: only if nothing would be lost."""

from pathlib import Path
from typing import NamedTuple

from gate_ledger.errors import LedgerError
from gate_ledger.shell.quoting import command_line
from gate_ledger.store import tables, tombstones
from gate_ledger.store.database import Database, path_literal
from gate_ledger.store.exports import manifest
from gate_ledger.store.exports.manifest import Manifest
from gate_ledger.store.loading import is_collapsed


class _Held(NamedTuple):
    """Rows of an export, which the ledger must hold too."""

    part: str  # the export's folder
    table: str  # the ledger's table
    key: str
    rows: str = "from part"  # a query on the export's part, with the table's names for columns


def _of_full_export() -> list[_Held]:
    held = {}
    for folder, group in (("facts", tables.FACTS), ("judgments", tables.JUDGMENTS)):
        for name, table in group.items():
            rows = "from part"
            # The first reader's row for a gateway's id gives way to rows whose ids have a stamp.
            if table.stamped_id:
                rows += f" where not {is_collapsed(name, table.stamped_id)}"
            held[name] = _Held(f"{folder}/{name}", name, table.key_columns, rows)
    # A migration may mask a value anew.
    held["settings"] = held["settings"]._replace(key="session_id, name")
    return list(held.values())


# What rules derive may differ between versions, so only what stands on a kept row is compared.
_OF_EXPORT_WITHOUT_TEXT = [
    _Held("views/sessions", "settings", "session_id"),
    _Held("views/tool_calls", "calls", "tool_use_id"),
    _Held("views/responses", "responses", "message_id"),
    _Held(
        "views/gate_checks",
        "judgments",
        "subject",
        """
        select check_id as subject, session_id from part
        where decision_source in ('human', 'model') or error_class_source in ('human', 'model')
        """,
    ),
    _Held("views/runs", "outcomes", "session_id", "from part where outcome_source <> 'rule'"),
]


def check(db: Database, ledger: Path, folder: Path, new: Manifest) -> None:
    """Refuses unless the folder is empty, or the new export holds all that is in it."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    old = manifest.read(folder)
    if old is None:
        raise _refusal(folder, "is not an export")
    if problem := _mismatch(folder, old, new):
        raise _refusal(folder, problem)
    if missing := _missing(db, folder, old):
        counts = ", ".join(f"{table}: {rows:,}" for table, rows in missing.items())
        problem = f"holds rows that this ledger lacks ({counts})"
        if not old.has_text:
            raise _refusal(folder, problem)
        merge = command_line(["gate-ledger", "merge", str(folder), "--ledger", str(ledger)])
        raise _refusal(folder, problem, f"Run `{merge}` first, or name another folder.")


def _refusal(folder: Path, problem: str, fix: str = "Name a new or empty folder.") -> LedgerError:
    return LedgerError(f"{folder} {problem}, so it is left as it is. {fix}")


def _mismatch(folder: Path, old: Manifest, new: Manifest) -> str | None:
    """Why the old export cannot be replaced, whatever its rows are."""
    if old.origin != new.origin:
        return "is the export of another ledger"
    if old.format > new.format:
        return "was written by a newer gate-ledger"
    if old.has_text and not new.has_text:
        return "is a full export, and one with --no-text could not restore a ledger"
    own = {folder / manifest.NAME, *(old.file(folder, table) for table in old.tables)}
    for path in folder.rglob("*"):
        if not path.is_dir() and path not in own:
            return f"holds {path.relative_to(folder)}, which is no part of its export"
    return None


def _missing(db: Database, folder: Path, old: Manifest) -> dict[str, int]:
    """How many of the export's rows each table lacks, apart from those forgotten on purpose."""
    missing = {}
    for held in _of_full_export() if old.has_text else _OF_EXPORT_WITHOUT_TEXT:
        file = old.file(folder, held.part)
        if held.part not in old.tables or not file.exists():
            continue
        if manifest.checksum(file) != old.tables[held.part].sha256:
            name = file.relative_to(folder)
            raise _refusal(folder, f"cannot be compared with the ledger, since {name} is damaged")
        if rows := _count_missing(db, file, held):
            missing[held.table] = rows
    return missing


def _count_missing(db: Database, file: Path, held: _Held) -> int:
    table = f"_private.{held.table}"
    # The empty table supplies the columns that an older format, or a view, does not have.
    count: int = db.value(f"""
        with part as (from read_parquet({path_literal(file)}, hive_partitioning = false)),
        exported as (({held.rows}) union all by name (from {table} limit 0))
        select count(*) from (from exported where not {tombstones.is_forgotten(held.table)})
        anti join {table} using ({held.key})
    """)
    return count
