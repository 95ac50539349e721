"""Finds the sessions that exist only to serve another: subagents whose logs name no root."""

from gate_ledger.records.stamps import UUID
from gate_ledger.store.database import Database

_CHOSEN = "session_id in (select unnest($1::varchar[]))"
_NAMED = f"""
    select name from _private.messages where kind in ('spawn', 'notification') and {_CHOSEN}
    union
    -- The receipt for a subagent that was started.
    select unnest(regexp_extract_all(text, '^[{{]"agent_id": ?"({UUID})"', 1))
    from _private.results where {_CHOSEN}
"""
# A reviewer begins as a review is asked for, and the asker repeats its report. Any other helper
# begins while its session runs, and a guardian just after the session begins or makes a call.
_POSSIBLE_PARENTS = """
    with helpers as (
        select session_id as helper, detail = 'review' as is_reviewer, project, source, started_at
        from _private.messages join sessions using (session_id)
        where kind = 'agent' and agent_id = session_id
            and detail is distinct from 'memory_consolidation'  -- which serves every session
    ),
    pairs as (
        select helper, is_reviewer, helpers.started_at as began, session_id,
            parent.started_at as opened, began between opened and parent.ended_at as is_running
        from helpers join sessions as parent using (project, source)
        where session_id not in (select helper from helpers)
            and began between parent.started_at - interval 10 second
                and parent.ended_at + interval 10 second
    ),
    same_report as (
        select distinct helper, pairs.session_id, true as has_same_report
        from pairs
        join _private.messages as told on told.session_id = pairs.session_id
        join _private.messages as said on said.session_id = helper
        where told.name = 'review-ended' and said.kind = 'assistant'
            and try(told.text ->> 'overall_explanation')
                = coalesce(try(said.text ->> 'overall_explanation'), said.text)
    ),
    ranked as (
        select helper, session_id,
            abs(epoch(began - logged_at)) + if(has_same_report, 0, 1e9) as distance
        from pairs
        join _private.messages using (session_id)
        left join same_report using (helper, session_id)
        where is_reviewer and kind = 'review'
            and (has_same_report or abs(epoch(began - logged_at)) <= 10)
        union all
        select helper, session_id, 2 - is_running::int - is_just_after::int
        from (
            select *, began - unnest([opened, coalesce(logged_at, opened)])
                between '0s' and '10s' as is_just_after
            from pairs left join _private.calls using (session_id)
        )
        where is_reviewer is not true and (is_running or is_just_after)
    )
    select helper, list(distinct session_id)
    from (from ranked qualify distance = min(distance) over (partition by helper))
    group by helper
"""


def subagents_of(db: Database, session_ids: list[str], catalog: str = "") -> list[str]:
    query = " union ".join(
        f"select agent_id from {catalog}_private.{table} where {_CHOSEN}"
        for table in ("calls", "messages", "responses")
    )
    return db.column(f"from ({query}) where agent_id is not null", session_ids)


def named_by(db: Database, session_ids: list[str]) -> set[str]:
    """The subagents of these sessions, even those whose own logs were never read."""
    return {*subagents_of(db, session_ids), *db.column(_NAMED, session_ids)}


def possible_parents(db: Database) -> dict[str, set[str]]:
    """For each helper whose log names no parent, the sessions that fit it best."""
    return {helper: set(parents) for helper, parents in db.rows(_POSSIBLE_PARENTS)}


def started_by(db: Database, session_ids: list[str]) -> list[str]:
    """The sessions of another agent that these ran as a command or a tool."""
    query = "select session_id from _internal.matches where caller_id in (select unnest(?))"
    return db.column(query, session_ids) if session_ids else []
