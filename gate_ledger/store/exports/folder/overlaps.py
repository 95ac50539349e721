"""Finds the sessions that several full exports know differently, and so must be merged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gate_ledger.derive.groups import POINTING, Link, group_names
from gate_ledger.derive.matching import possible_pairs
from gate_ledger.records.errands import Errand, Launch
from gate_ledger.records.judgments import Judgment
from gate_ledger.store import tables
from gate_ledger.store.database import Database, columns_of, literal
from gate_ledger.store.exports.folder.locating import Export
from gate_ledger.store.exports.folder.reading import rows_in

_TEXTS = ("input", "text", "extras")  # a row's weight stands for these, so they need no reading
# By table, the ids by which sessions that both have one bear on each other.
_IDS = {
    "calls": "tool_use_id, plan_digest",
    "results": "tool_use_id",
    "responses": "message_id",
    "messages": f"""message_key, if(kind in ({", ".join(map(literal, POINTING))}), ref, null),
        if(kind = 'plan', name, null)""",
    "settings": "session_id",
}


def on_gates(db: Database, exports: Sequence[Export]) -> list[list[Judgment]]:
    """For each export, what models said of possible gates."""
    rows = f"from ({_rows(exports, 'judgments')}) where topic = 'gate' order by export, judgment_id"
    said: list[list[Judgment]] = [[] for _ in exports]
    numbers = db.column(f"select export from ({rows})")
    for number, judgment in zip(numbers, db.structs(Judgment, rows), strict=True):
        said[number].append(judgment)
    return said


def unsettled_sessions(db: Database, exports: Sequence[Export]) -> list[frozenset[str]]:
    """For each export, its sessions whose derived rows may not be those of the merge.

    A group of related sessions is settled if each export that has any of it has the same of it.
    """
    names = group_names([*_sharing_ids(db, exports), *_started(db, exports)])
    groups: dict[str, dict[int, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for export, session_id, fingerprint in _fingerprints(db, exports):
        groups[names.get(session_id, session_id)][export][session_id] = fingerprint
    unsettled: list[set[str]] = [set() for _ in exports]
    for copies in groups.values():
        first, *others = copies.values()
        if any(other != first for other in others):
            for export, sessions in copies.items():
                unsettled[export].update(sessions)
    return [frozenset(sessions) for sessions in unsettled]


def _rows(exports: Sequence[Export], table: str) -> str:
    return rows_in(exports, table, columns_of((tables.KEPT | tables.DERIVED)[table].row))


def _fingerprints(db: Database, exports: Sequence[Export]) -> list[tuple[int, str, int]]:
    """Of all that each export's session is derived from."""
    hashes = []
    for name in (*tables.FACTS, "judgments"):
        columns = ", ".join(c for c in columns_of(tables.KEPT[name].row) if c not in _TEXTS)
        hashes.append(f"select export, session_id, hash({columns}) from ({_rows(exports, name)})")
    return db.rows(f"""
        select export, session_id, sum(hashed)
        from ({" union all ".join(hashes)}) as rows(export, session_id, hashed)
        where session_id is not null group by all
    """)


def _sharing_ids(db: Database, exports: Sequence[Export]) -> list[Link]:
    held = (
        f"select session_id, unnest([{ids}]) as id from ({_rows(exports, table)})"
        for table, ids in _IDS.items()
    )
    return db.rows(f"""
        with held as materialized (from ({" union all ".join(held)}) where id is not null)
        select distinct session_id, least_id
        from held join (select id, min(session_id) as least_id from held group by id) using (id)
        where session_id <> least_id
    """)


def _started(db: Database, exports: Sequence[Export]) -> Iterator[Link]:
    launches = db.structs(
        Launch, f"select distinct * exclude (export) from ({_rows(exports, 'launches')})"
    )
    errands = db.structs(
        Errand,
        f"""
        select distinct * exclude (export)
            replace (null as answer, [] as response_ids, left(prompt, 2000) as prompt)
        from ({_rows(exports, "errands")})
        """,
    )
    for launch in launches:
        if launch.named_session:
            yield launch.session_id, launch.named_session
    for launch, errand in possible_pairs(launches, errands):
        yield launch.session_id, errand.session_id
