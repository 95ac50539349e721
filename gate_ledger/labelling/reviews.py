"""Adds to each review what a model needs beside it: the rules' findings, and what followed."""

from collections.abc import Iterator, Mapping

from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.labelling.account import account_of
from gate_ledger.labelling.prompts import Subject, context_of
from gate_ledger.labelling.steps import steps_of
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import state
from gate_ledger.store.database import Database
from gate_ledger.store.deriving import load_session

# Another model, or more votes, may bring back a check that one answer removed.
_REMOVED = """
    select subject, any_value(session_id)
    from _internal.judgments
    where topic = 'review' and subject not in (select check_id from _internal.all_checks)
    group by subject
    having count(*) filter (author = $1) < $2 and bool_or((answer ->> 'is_review') = 'false')
    order by subject
"""


def with_accounts(db: Database, sessions: Mapping[str, str | None]) -> Iterator[Subject]:
    """The reviews with these ids, each given with its session's.

    They are derived with no judgments, so that no vote is swayed by an earlier answer.
    """
    catalog = load_catalog(db.state(state.DEFINITIONS) or [])
    for session_id in dict.fromkeys(filter(None, sessions.values())):
        session = load_session(db, session_id)
        derived = derive_session(session, catalog, {})
        steps = steps_of(session, derived)
        for check in (check for check in derived.checks if check.check_id in sessions):
            yield Subject(
                Topic.REVIEW,
                check.check_id,
                session_id,
                context_of(check.gate.name, check.gate.gate_type, check.title, check.request),
                check.answer.text,
                kept={"as_of": steps[-1].at.isoformat()} if steps else {},
                findings=check.findings,
                account=account_of(check, steps),
            )


def removed_reviews(db: Database, author: str, votes: int) -> Iterator[Subject]:
    """Those that a model called no review, and on which this author has votes left."""
    return with_accounts(db, dict(db.rows(_REMOVED, author, votes)))
