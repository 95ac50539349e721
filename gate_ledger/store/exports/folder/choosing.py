"""Takes each session from one export, and leaves out what a fork copied from another's."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from gate_ledger.sources.place import COPIED
from gate_ledger.store import tables
from gate_ledger.store.database import Database
from gate_ledger.store.exports.folder.locating import Export

# These work on the schema `_exported`, which has each table with the rows of every export.
_CHOSEN = f"""
    create table _exported.chosen as
    with spans as (
        select export, session_id, max(last_at) as last_at from _exported.settings group by all
    ),
    work as (
        select
            export, session_id, count(*) as responses,
            max(logged_at) filter (copy_rank = {COPIED}) as marked_as_copied_until
        from _exported.responses group by all
    ),
    labelled as (
        select export, session_id, count(*) as labels from (
            select export, session_id from _exported.judgments
            union all select export, session_id from _exported.checks
            where 'human' in (decision_source, error_class_source)
            union all select export, session_id from _exported.findings where fate_source = 'human'
        )
        group by all
    ),
    held as (
        select export, session_id from spans
        union select export, session_id from work
        union select export, session_id from _exported.checks
        union select export, session_id from _exported.arcs
        union select export, session_id from _exported.outcomes
        anti join _exported.settings using (session_id)
    ),
    best as (
        from held
        left join spans using (export, session_id)
        left join work using (export, session_id)
        left join labelled using (export, session_id)
        join _exported.exports using (export)
        qualify row_number() over (
            partition by session_id
            order by last_at desc, has_views_only, has_commits desc, responses desc, has_text desc,
                labels desc, written_at desc, export
        ) = 1
    )
    select
        *,
        -- Of sessions that hold the same row, the lowest keeps it.
        row_number() over (
            order by has_views_only, marked_as_copied_until nulls first, session_id
        ) as place
    from best
"""
_COPIED_UNTIL = """
    create table _exported.copied_until as
    select session_id, max(logged_at) as moment
    from _exported.responses semi join _exported.copied_responses using (session_id, message_id)
    group by session_id
"""
# Rows whose copies are known only by when they happened. An intervention's id names its session,
# and an export without text has no summaries to compare with.
_COPIED_BY_TIME = {
    "interventions": "intervened_at <= moment",
    "messages": "kind = 'summary' and logged_at <= moment",
}
# Judgments count from every export, and not only from the one that their session is taken from.
_JUDGMENTS = {
    # Without text their ids are salted, and only which reviews a model has read is of use.
    "judgments": """
        where e.has_text or (c.export is not null and topic = 'review')
        qualify row_number() over (partition by judgment_id order by t.export) = 1
    """,
    # An outcome of release 0.1.0 has no time, and may only stand in for a session's attributes.
    "outcomes": """
        where c.export is not null or not e.has_views_only or outcome is not null
        qualify row_number() over (
            partition by t.session_id
            order by made_at desc, e.has_text desc, outcome is null, c.export is null, outcome_id
        ) = 1
    """,
    "trial_runs": """
        where c.export is not null or not e.has_views_only
        qualify row_number() over (partition by t.session_id order by e.has_text desc, t.export) = 1
    """,
}


def choose_sessions(db: Database, exports: Sequence[Export]) -> None:
    """The export in which a session ends last wins, then the one that says most, then the newer."""
    db.rows(
        """
        create table _exported.exports as
        select unnest(range(len($1))) as export, unnest($1) as has_text,
            unnest($2) as has_views_only, unnest($3) as written_at, unnest($4) as has_commits
        """,
        [export.manifest.has_text for export in exports],
        [export.layout.has_views_only for export in exports],
        [export.manifest.written_at or datetime.min for export in exports],
        ["internal/commits" in export.manifest.tables for export in exports],
    )
    db.rows(_CHOSEN)


def drop_replaced(db: Database, exports: Sequence[Export], names: Iterable[str]) -> None:
    """Removes from these tables the sessions that count as they were merged."""
    pairs = [(n, id_) for n, export in enumerate(exports) for id_ in export.replaced]
    for name in names if pairs else ():
        db.rows(
            f"""
            delete from _exported.{name}
            where (export, session_id) in (select (unnest($1::bigint[]), unnest($2::varchar[])))
            """,
            *map(list, zip(*pairs, strict=True)),
        )


def find_copies(db: Database, table: str, key: str, *, is_lazy: bool) -> None:
    """Makes `_exported.copied_TABLE`, of the rows that another session keeps."""
    copies = f"""
        with held as (
            select session_id, {key}, place
            from _exported.{table} join _exported.chosen using (export, session_id)
        ),
        shared as (select {key}, min(place) as kept_by from held group by all having count(*) > 1)
        select session_id, {key} from held join shared using ({key}) where place > kept_by
    """
    if condition := _COPIED_BY_TIME.get(table):
        copies += f"""
            union all select session_id, {key}
            from _exported.{table} join _exported.copied_until using (session_id) where {condition}
        """
    db.rows(f"create {'view' if is_lazy else 'table'} _exported.copied_{table} as {copies}")
    if table == "responses":
        db.rows(_COPIED_UNTIL)


def copy_key(table: str) -> str | None:
    """The column by which two sessions' rows of a table are one, if they can be."""
    key = (tables.FACTS | tables.DERIVED)[table].key if table not in tables.JUDGMENTS else ()
    return key[0] if len(key) == 1 and not is_part_of_check(table) else None


def is_part_of_check(table: str) -> bool:
    return table in tables.DERIVED and "check_id" in tables.DERIVED[table].references


def kept_rows(table: str) -> str:
    """A query for the table's rows, each once. Its copies must have been found."""
    if table in _JUDGMENTS:
        return f"""
            select t.* exclude (export)
            from _exported.{table} as t
            join _exported.exports as e using (export)
            left join _exported.chosen as c on c.export = t.export and c.session_id = t.session_id
            {_JUDGMENTS[table]}
        """
    rows = f"""
        select * exclude (export)
        from _exported.{table} semi join _exported.chosen using (export, session_id)
    """
    if is_part_of_check(table):
        return f"{rows} anti join _exported.copied_checks using (session_id, check_id)"
    if key := copy_key(table):
        return f"{rows} anti join _exported.copied_{table} using (session_id, {key})"
    return rows
