"""Where did the labels come from?"""

from gate_ledger.analysis.scope import Tables
from gate_ledger.store.database import Database


def decision_sources(db: Database) -> Tables:
    query = """
        select decision, decision_source as source, count(*) as checks
        from _private.checks group by all order by all
    """
    return {"labels": db.frame(query)}
