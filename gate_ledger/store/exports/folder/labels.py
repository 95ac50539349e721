"""Carries labels over from the copies of a check that cannot be merged, for lack of text."""

from gate_ledger.store import tables
from gate_ledger.store.database import Database
from gate_ledger.store.exports.folder.choosing import is_part_of_check
from gate_ledger.store.exports.text_free import NOT_A_GATE

_ANY_LABEL = """
    select 1 from _exported.judgments
    union all select 1 from _exported.findings where fate_source in ('human', 'model')
    union all select 1 from _exported.checks
    where decision_source in ('human', 'model') or error_class_source in ('human', 'model')
    limit 1
"""
_LABELLED = f"""
    create table _exported.labelled as
    select
        export, subject as check_id,
        max(made_at) filter (topic <> 'fate') as checks_at,
        max(made_at) filter (topic = 'fate') as findings_at,
        first({NOT_A_GATE} order by made_at desc) filter (topic <> 'fate') as is_removed
    from _exported.judgments
    where topic in ('correction', 'sample', 'fate')
    group by all
"""
_REMOVED = """
    select check_id from _exported.labelled
    group by check_id having first(is_removed order by checks_at desc)
"""
# What a decision brings with it. The rounds and cycles around it cannot be worked out again.
_OF_A_DECISION = """conditional rule evidence is_unsure error_class error_class_source
    follow_up reviser finding_came_back later_gate escaped"""


def carry_over(db: Database) -> set[str]:
    """Changes `_private` by the rows of `_exported`, and returns the sessions that it changed."""
    if not db.rows(_ANY_LABEL):
        return set()
    db.rows(_LABELLED)
    changed = _carry(db, "checks", "decision")
    _follow_decisions(db)
    changed |= _carry(db, "checks", "error_class", where="decision = 'NEEDS_REVISION'")
    changed |= _carry(db, "findings", "fate", "fate_evidence")
    for name in ("checks", *filter(is_part_of_check, tables.DERIVED)):
        removing = f"delete from _private.{name} where check_id in ({_REMOVED})"
        changed.update(db.column(f"{removing} returning session_id"))
    return changed


def _carry(db: Database, table: str, label: str, *along: str, where: str = "true") -> set[str]:
    """A person's latest label outranks all others, and a model's outranks a rule's."""
    key, source = tables.DERIVED[table].key_columns, f"{label}_source"
    db.rows(f"""
        create or replace table _exported.carried as
        with best as (
            select t.* from _exported.{table} as t
            join _exported.exports using (export)
            left join _exported.labelled using (export, check_id)
            where {source} in ('human', 'model')
            qualify row_number() over (
                partition by {key}
                order by {source} = 'human' desc, {table}_at desc, written_at desc, export
            ) = 1
        )
        select best.* replace (own.session_id as session_id),
            best.{label} is distinct from own.{label} as differs
        from best join (from _private.{table} where {where}) as own using ({key})
        where (best.{label}, best.{source}) is distinct from (own.{label}, own.{source})
            and (best.{source} = 'human' or coalesce(own.{source}, 'rule') = 'rule')
    """)
    _take(db, table, [label, source, *along])
    return set(db.column("select session_id from _exported.carried"))


def _take(db: Database, table: str, columns: list[str]) -> None:
    key = tables.DERIVED[table].key_columns
    values = ", ".join(f"{name} = carried.{name}" for name in columns)
    db.rows(f"""
        update _private.{table} as own set {values}
        from _exported.carried where own.{key} = carried.{key}
    """)


def _follow_decisions(db: Database) -> None:
    """A check whose decision changed has the follow-up, findings and shipment of that copy."""
    db.rows("delete from _exported.carried where not differs")
    _take(db, "checks", _OF_A_DECISION.split())
    for name in ("findings", "shipments"):
        db.rows(f"""
            delete from _private.{name} where check_id in (select check_id from _exported.carried);
            insert into _private.{name} by name
            select t.* exclude (export) replace (carried.session_id as session_id)
            from _exported.{name} as t join _exported.carried using (export, check_id)
        """)
    db.rows("""
        update _private.checks as own set round = null
        from _exported.carried where own.check_id = carried.check_id and carried.round is null
    """)
