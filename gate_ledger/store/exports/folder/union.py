"""Makes a ledger's tables in memory from a folder's exports, and the usual views over them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import duckdb

from gate_ledger.errors import LedgerError
from gate_ledger.records.names import can_name_gate
from gate_ledger.store import instances, opening, pricing, state, tables, views
from gate_ledger.store.database import Database, columns_of, literal, path_literal
from gate_ledger.store.exports.folder import choosing, labels
from gate_ledger.store.exports.folder.locating import Export, Found
from gate_ledger.store.exports.folder.reading import rows_in

# Responses come first, since they show how much of its history a fork has copied.
_TABLES = {"responses": tables.FACTS["responses"]} | tables.KEPT | tables.DERIVED
_UNUSED = ("trial_states", *tables.ERRANDS)  # by any question, so they stay empty
_LEFT_ON_DISK = ("calls", "results", "messages")
_NEEDING_TEXT = (
    "projects and repositories, most remedies, recurring findings, stability, comparisons and "
    "compaction scores"
)
_NEWER = (
    "fates, fixes, misses, late gates, shipped work, interventions, the dollars of reviews, "
    "recurring findings, stability, comparisons and compaction scores"
)
_UNKNOWN = "so that their commits, and how their failed runs ended, are unknown"
_INEXACT = "so that their rounds, cycles, arcs and runs may not be those of a merge"

log = logging.getLogger(__name__)


@contextmanager
def empty(folder: Path, scratch: Path) -> Iterator[Database]:
    """A database in memory, whose errors are put down to the folder."""
    with closing(instances.in_memory(scratch / "spill")) as connection, _explained(folder):
        yield Database(connection)


def fill(db: Database, found: Found, exports: Sequence[Export]) -> None:
    """`exports` are those that were found, with what had to be merged in the place of its parts."""
    inexact = _make_tables(db, exports)
    _make_views(db, found.exports)
    db.set_state(state.DEMO, found.exports[0].manifest.is_demo)
    _tell_gaps(db, left_out=len(found.left_out), inexact=len(inexact))


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.InterruptException, RuntimeError):
        with opening.explained(folder):  # which knows how DuckDB reports Ctrl-C
            raise
    except duckdb.Error as error:
        raise LedgerError(
            f"Could not read the exports in {folder}: {error}. If one is damaged, copy it again."
        ) from None


def _make_tables(db: Database, exports: Sequence[Export]) -> set[str]:
    """Returns the sessions that a merge may count otherwise."""
    db.rows("create schema _exported; create schema _private")
    db.rows("create table _private.state (name varchar, value varchar)")
    # A person's own query may read these, and no other file.
    spellings = {spell(export.path) for export in exports for spell in (literal, path_literal)}
    db.rows(f"set allowed_directories = [{', '.join(spellings)}]")
    for name, table in _TABLES.items():
        columns = columns_of(table.row) | ({"rowid": "bigint"} if name == "messages" else {})
        rows = rows_in(() if name in _UNUSED else exports, name, columns)
        db.rows(f"create {_kind(name)} _exported.{name} as {rows}")
    choosing.drop_replaced(db, exports, _TABLES.keys() - {*_LEFT_ON_DISK, *tables.JUDGMENTS})
    _vet_old_gate_names(db, exports)
    choosing.choose_sessions(db, exports)
    for name in _TABLES:
        if key := choosing.copy_key(name):
            choosing.find_copies(db, name, key, is_lazy=name in _LEFT_ON_DISK)
    for name in _TABLES:
        db.rows(f"create {_kind(name)} _private.{name} as {choosing.kept_rows(name)}")
    relabelled = labels.carry_over(db)
    for name in _TABLES.keys() - _LEFT_ON_DISK:
        db.rows(f"drop table _exported.{name}")
    return relabelled.union(db.column("select session_id from _exported.copied_until"))


def _kind(table: str) -> str:
    return "view" if table in _LEFT_ON_DISK else "table"


def _vet_old_gate_names(db: Database, exports: Sequence[Export]) -> None:
    """Release 0.1.0 let any text name a gate, and a report without text shows such names."""
    if old := [number for number, export in enumerate(exports) if export.layout.has_views_only]:
        gates = db.column("select distinct gate from _exported.checks where export in ?", old)
        if texts := [gate for gate in gates if not can_name_gate(gate)]:
            renaming = "update _exported.checks set gate = 'gate-' || left(md5(gate), 6)"
            db.rows(f"{renaming} where export in ? and gate in ?", old, texts)


def _make_views(db: Database, exports: Sequence[Export]) -> None:
    views.create(db)
    db.rows("""
        insert into _internal.exported_sessions
        select session_id, has_text, has_views_only, has_commits from _exported.chosen
    """)
    # People can set their own prices. Of those that are known, the newest export's apply to all.
    priced = [export for export in exports if "internal/prices" in export.manifest.tables]
    priced.sort(key=lambda export: export.manifest.written_at or datetime.min, reverse=True)
    db.rows(f"""
        insert into _internal.prices by name
        select distinct * exclude (export)  -- many files of one export can hold the same price
        from ({rows_in(priced, "prices", db.column_types("_internal.prices"))})
        qualify rank() over (partition by model, day, speed order by input is null, export) = 1
    """)
    pricing.add_missing_prices(db)
    views.renew_kept(db)


def _tell_gaps(db: Database, left_out: int, inexact: int) -> None:
    """Warns of what the figures leave out, and keeps that for the report, with no path in it."""
    [(total, without_text, old, without_commits)] = db.rows("""
        select count(*), count(*) filter (not has_text), count(*) filter (has_views_only),
            count(*) filter (not has_commits)
        from _internal.exported_sessions
    """)
    set_aside = db.row_count("set_aside")
    gaps = {
        f"exported without text, and so left out of {_NEEDING_TEXT}": without_text,
        f"exported without text by release 0.1.0, and so left out of {_NEWER}": old,
        f"exported without text before release 0.3.0, {_UNKNOWN}": without_commits,
        "set aside as impossible to label, and so in no figure on checks": set_aside,
        f"that share labels or history with an export without text, {_INEXACT}": inexact,
    }
    lines = [f"Sessions {gap}: {count:,} of {total:,}." for gap, count in gaps.items() if count]
    for line in lines:
        log.warning("%s", line)
    if left_out:
        lines.append(f"Exports that could not be used, which `stats` names: {left_out:,}.")
    db.set_state(state.FOLDER, lines)
