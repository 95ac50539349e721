"""What is left for a model to label, with the findings of each review and what followed it."""

from collections.abc import Iterator, Mapping

from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.labelling.account import account_of
from gate_ledger.labelling.prompts import Subject, context_of
from gate_ledger.labelling.steps import steps_of
from gate_ledger.questions.checklist.tables import texts_for_model
from gate_ledger.questions.common.scope import Scope
from gate_ledger.records.vocabulary import REVIEWERS, Topic
from gate_ledger.store import state
from gate_ledger.store.database import Database
from gate_ledger.store.deriving import load_session

_CANDIDATES = """
    select name, min(definition), list(distinct sample order by sample)[:3]
    from _internal.candidates
    group by name
    order by count(*) desc, name
"""
_CHECKS = """
    select check_id, session_id, gate, gate_type, title, request, feedback, judge
    from _internal.checks
    where feedback is not null and {condition}
    order by judge = 'tool', checked_at desc, check_id  -- so that --limit goes to recent reviews
"""
_CONDITIONS = {
    Topic.DECISION: "is_unsure and decision_source is distinct from 'human'",
    # One that a model has called a failed gate stays in, so that it can get further votes.
    Topic.ERRORS: """
        judge in ('model', 'human')
        and error_class_source is distinct from 'human'
        and (
            decision in ('NEEDS_REVISION', 'ESCALATE')
            or decision_source = 'model' and decision = 'API_ERROR' and not is_unsure
        )
    """,
    Topic.REVIEW: """
        judge in ('model', 'human')
        and (is_unsure or check_id in (select check_id from _internal.findings))
    """,
}

# Another model, or more votes, may bring back a check that one answer removed.
_REMOVED = """
    select subject, any_value(session_id)
    from _internal.judgments
    where topic = 'review' and subject not in (select check_id from _internal.all_checks)
    group by subject
    having count(*) filter (author = $1) < $2 and bool_or((answer ->> 'is_review') = 'false')
    order by subject
"""


def subjects_of(db: Database, topic: Topic, scope: Scope) -> list[Subject]:
    """Those that want an answer on the topic. A review gets all of its answers from one prompt.

    Only a checklist has a scope: labels are for the whole ledger.
    """
    if topic is Topic.CHECKLIST:
        return [Subject(topic, topic.value, None, "", text) for text in texts_for_model(db, scope)]
    if topic is Topic.GATE:
        return [
            Subject(
                topic, name, None, "", "\n".join([f"Name: {name}", *samples]), {"definition": toml}
            )
            for name, toml, samples in db.rows(_CANDIDATES)
        ]
    rows = db.rows(_CHECKS.format(condition=_CONDITIONS[topic]))
    return [
        Subject(
            Topic.REVIEW if judge in REVIEWERS else topic,
            check_id,
            session_id,
            context_of(gate, kind, title, request),
            text,
        )
        for check_id, session_id, gate, kind, title, request, text, judge in rows
    ]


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
