"""Remembers what was forgotten, as hashes of its ids, and keeps it from coming back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath

from gate_ledger.records.facts import Cursor
from gate_ledger.records.stamps import UUID
from gate_ledger.sources.locating import LogFile
from gate_ledger.store import tables
from gate_ledger.store.database import Database


def _ids(name: str) -> list[str]:
    """SQL for each id by which a row of this table can be forgotten."""
    if name == "cursors":
        return ["path"]
    if name not in tables.KEPT:
        return []
    table = tables.KEPT[name]
    # A fork's copy of a record has another session id but the same key.
    own_id = table.key if len(table.key) == 1 else ()
    return ["session_id", *own_id, *table.forgotten_with]


def is_forgotten(table: str) -> str:
    """A condition on the table's rows, which is never NULL."""
    tests = (f"md5({column}) in (from _private.forgotten)" for column in _ids(table))
    return f"coalesce({' or '.join(tests) or 'false'}, false)"


def add(db: Database, ids: str, *parameters: object) -> None:
    """Takes a query with one column."""
    db.rows(
        f"""
        insert into _private.forgotten
        select md5(id) from ({ids}) as ids(id) where id <> '' except from _private.forgotten
        """,
        *parameters,
    )


def drop_from_incoming(db: Database, table: str) -> None:
    if _any(db):
        db.rows(f"delete from incoming where {is_forgotten(table)}")


def without_forgotten_logs(db: Database, files: Sequence[LogFile]) -> list[LogFile]:
    if not (files and _any(db)):
        return list(files)
    gone = _forgotten_among(db, (id_ for file in files for id_ in (file.path, _version(file))))
    return [file for file in files if not gone & {file.path, _version(file)}]


def logs_of_forgotten(db: Database, sessions: Mapping[str, set[str]]) -> set[str]:
    """Of the logs just read, each with the sessions in it, those whose paths must not be stored."""
    if not _any(db):
        return set()
    gone = _forgotten_among(db, set[str]().union(*sessions.values()))
    by_content = {path for path, ids in sessions.items() if ids and ids <= gone}
    return by_content | named_after_forgotten(db, sessions)


def pass_over(db: Database, read: Sequence[Cursor]) -> None:
    """Skips these logs until they change, since another session may yet write to one."""
    if versions := [_version(cursor) for cursor in read if not cursor.error]:
        add(db, "select unnest(?::varchar[])", versions)


def named_after_forgotten(db: Database, paths: Iterable[str]) -> set[str]:
    names = {path: ids_in_path(path) for path in paths}
    gone = _forgotten_among(db, set[str]().union(*names.values()))
    return {path for path, ids in names.items() if ids & gone}


def ids_in_path(path: str) -> set[str]:
    """The parts of a log's path that may be the id of its session or subagent."""
    log = PurePath(path)
    owners = (folder for folder, child in pairwise(log.parts) if child == "subagents")
    stems = (log.name.partition(".")[0], log.name.partition(".jsonl")[0])
    return {*stems, *owners, *re.findall(UUID, log.name)}


def _version(file: LogFile | Cursor) -> str:
    return f"{file.path} {file.size} {file.modified_ns}"


def _forgotten_among(db: Database, ids: Iterable[str]) -> set[str]:
    query = "from (select unnest(?::varchar[]) as id) where md5(id) in (from _private.forgotten)"
    return set(db.column(query, list(ids)))


def _any(db: Database) -> bool:
    return bool(db.rows("from _private.forgotten limit 1"))
