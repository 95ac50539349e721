"""Finds the history that is stored under a session to forget, but is a kept session's too.

An unmarked fork repeats its original's records, and the ledger keeps each under only one of them.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gate_ledger.sources.files import read_file
from gate_ledger.sources.locating import find_logs
from gate_ledger.sources.place import COPIED
from gate_ledger.sources.rows import Rows
from gate_ledger.store import tables, tombstones
from gate_ledger.store.database import Database

# The tables whose rows a fork repeats, with the column that is the same in each copy.
KEYS = {name: table.key[0] for name, table in tables.FACTS.items() if len(table.key) == 1}

_OVERLAPPING = """
    with chosen as (from sessions where session_id in (select unnest($1::varchar[])))
    select kept.session_id, chosen.session_id
    from (from sessions anti join chosen using (session_id)) as kept
    join chosen on kept.started_at <= chosen.ended_at and chosen.started_at <= kept.ended_at
    where kept.source = chosen.source
        and (kept.project = chosen.project or kept.started_at = chosen.started_at)
    order by all
"""
_RECORDS = " union all ".join(
    f"""
    select '{name}', {key}, logged_at, copy_rank, agent_id is null or copy_rank > 0
    from _private.{name} where session_id = $1
    """
    for name, key in KEYS.items()
)
_PROMPTS = "select logged_at, ref from _private.messages where session_id = ? and kind = 'prompt'"
_SPAN = "select started_at, ended_at from sessions where session_id = ?"
_CHECKS = """
    select check_id, finding_id
    from _private.checks left join (select check_id, finding_id from _private.findings)
    using (check_id)
    where session_id = $1
        and coalesce(tool_use_id in (select unnest($2::varchar[])), checked_at between $3 and $4)
"""


class Shared(NamedTuple):
    table_name: str  # "judgments" for a check or a finding, whose labels go where it goes
    id: str
    keeper: str


class _Record(NamedTuple):
    table_name: str
    id: str
    logged_at: datetime
    copy_rank: int
    is_in_main_log: bool  # a fork does not copy the logs of subagents


def shared_history(db: Database, session_ids: list[str]) -> list[Shared]:
    """What several kept sessions share goes to the one whose id sorts first."""
    overlapping = defaultdict(list)
    for keeper, holder in db.rows(_OVERLAPPING, session_ids):
        overlapping[keeper].append(holder)
    logs = _logs_by_session(db)
    found: dict[tuple[str, str], Shared] = {}
    for keeper, holders in overlapping.items():
        logged = _copy_ranks(keeper, logs[keeper])
        for holder in holders:
            held = [_Record(*row) for row in db.rows(_RECORDS, holder)]
            records = _by_log(held, logged) if logged else _by_time(db, held, holder, keeper)
            for table, id_ in _with_checks(db, holder, records):
                found.setdefault((table, id_), Shared(table, id_, keeper))
    return list(found.values())


def _logs_by_session(db: Database) -> dict[str, list[Path]]:
    logs = defaultdict(list)
    for path in db.column("select path from _private.cursors"):
        for name in tombstones.ids_in_path(path):
            logs[name].append(Path(path))
    return logs


def _copy_ranks(session_id: str, paths: list[Path]) -> dict[tuple[str, str], int]:
    """Each record in the session's logs. There are none if its main log is gone."""
    rows = Rows()
    for file in find_logs(paths).files:
        read_file(file, rows)
    own = {
        (table, id_): fact
        for table in KEYS
        for id_, fact in getattr(rows, table).items()
        if fact.session_id == session_id
    }
    has_main_log = any(fact.agent_id is None for fact in own.values())
    return {key: fact.copy_rank for key, fact in own.items()} if has_main_log else {}


def _by_log(held: list[_Record], ranks: dict[tuple[str, str], int]) -> list[_Record]:
    """A fork that marks its copies loses them with its original."""
    both = [record for record in held if (record.table_name, record.id) in ranks]
    is_fork = any(r.copy_rank < COPIED == ranks[r.table_name, r.id] for r in both)
    return [] if is_fork else both


def _by_time(db: Database, held: list[_Record], holder: str, keeper: str) -> list[_Record]:
    """Copies keep their times, so the keeper's span covers records that it does not hold."""
    [(began, _)], [(start, end)] = db.rows(_SPAN, holder), db.rows(_SPAN, keeper)
    if start != began and not {start, end} & {record.logged_at for record in held}:
        return []
    start = max(start, began)  # a fork of a compacted session opens in the middle of it
    if any(_Record(*row).logged_at == start for row in db.rows(_RECORDS, keeper)):
        return []
    parted = _parting(db, holder, keeper, start)
    return [r for r in held if r.is_in_main_log and start <= r.logged_at <= min(end, parted)]


def _parting(db: Database, holder: str, keeper: str, start: datetime) -> datetime:
    """Just before the keeper's first own prompt, or the holder's reply to the same record."""
    own = [(at, parent) for at, parent in db.rows(_PROMPTS, keeper) if at >= start]
    parents = {parent for _, parent in own if parent}
    rivals = [(at, parent) for at, parent in db.rows(_PROMPTS, holder) if parent in parents]
    first: datetime = min((at for at, _ in own + rivals), default=datetime.max)
    return first - datetime.resolution


def _with_checks(db: Database, holder: str, records: list[_Record]) -> Iterator[tuple[str, str]]:
    if records:
        yield from ((record.table_name, record.id) for record in records)
        ids, times = [r.id for r in records], [r.logged_at for r in records]
        for subjects in db.rows(_CHECKS, holder, ids, min(times), max(times)):
            yield from (("judgments", subject) for subject in subjects if subject)
