"""Finds a record that is there twice, under two of the keys that the reader makes up.

Many of Codex's records have no id, so their keys come from the records around them. `codex
migrate-rollouts` rewrites those, and a newer reader may count them differently.
"""

from gate_ledger.store import tables
from gate_ledger.store.database import Database

# By table: which rows have such a key, and what shows two of one millisecond to be the same.
_TWINS = {
    "messages": (
        "regexp_matches(message_key, ':[0-9a-f]{16}$') and kind not in ('hook', 'hook_feedback')",
        "kind, name, status, detail, weight >> 32, if(kind = 'prompt', null, ref)",
    ),
    "responses": (
        "regexp_matches(message_id, '^[0-9a-f]{16}$')",
        "input_tokens, output_tokens, cache_read_tokens",
    ),
}


def drop_twins(db: Database, table: str) -> None:
    """Leaves one of each, among the `incoming` rows and the stored rows of their sessions."""
    if table not in _TWINS:
        return
    (has_made_up_key, marks), key = _TWINS[table], tables.FACTS[table].key_columns
    slim = f"""
        rowid as row, {key} as key, session_id, reader, copy_rank,
        hash(agent_id, date_trunc('millisecond', logged_at), {marks}) as marks
    """
    wanted = f"{has_made_up_key} and year(logged_at) > 1970"
    if not db.rows(f"select 1 from incoming where {wanted} limit 1"):
        return
    # A fork's copies all bear one time, so among those only a newer reader's row prevails.
    db.rows(f"""
        create or replace temp table twins as
        select is_new, row from (
            select true as is_new, {slim} from incoming where {wanted}
            union all select false, {slim} from _private.{table}
            where session_id in (select session_id from incoming) and {wanted}
        )
        window alike as (partition by session_id, marks order by reader desc, copy_rank, key)
        qualify key <> first(key) over alike
            and (copy_rank = 0 or reader < first(reader) over alike)
    """)
    db.rows("delete from incoming where rowid in (select row from twins where is_new)")
    db.rows(f"delete from _private.{table} where rowid in (select row from twins where not is_new)")


def drop_stored_twins(db: Database) -> None:
    """Mends a ledger of an earlier release, whose logs may be gone."""
    for table, (has_made_up_key, _) in _TWINS.items():
        db.rows(f"create temp table incoming as from _private.{table} where {has_made_up_key}")
        drop_twins(db, table)
        db.rows("drop table incoming")
    drop_empty_sessions_of_subagents(db)


def drop_empty_sessions_of_subagents(db: Database) -> None:
    """The second reader took a migrated subagent's log for a session, and kept only its header."""
    db.rows("""
        delete from _private.settings where session_id in (
            select agent_id from _private.messages where kind = 'agent'
            except select session_id from _private.messages
            except select session_id from _private.calls
            except select session_id from _private.responses
        )
    """)
