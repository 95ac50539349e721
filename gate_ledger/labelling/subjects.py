"""What is left for a model to label."""

from gate_ledger.labelling.prompts import Subject, context_of
from gate_ledger.questions.checklist.tables import texts_for_model
from gate_ledger.questions.common.scope import Scope
from gate_ledger.records.vocabulary import REVIEWERS, Topic
from gate_ledger.store.database import Database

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
