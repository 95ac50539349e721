"""Records a person's labels."""

import random
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from gate_ledger.errors import LedgerError
from gate_ledger.pipeline import derive
from gate_ledger.questions import labels
from gate_ledger.questions.checks import one_check, resolve
from gate_ledger.questions.common.scope import IS_REVIEW, Scope, known_word
from gate_ledger.questions.findings import resolve_finding
from gate_ledger.records.judgments import GivenFate, Judgment
from gate_ledger.records.stamps import digest, now
from gate_ledger.records.vocabulary import Decision, ErrorClass, Fate, Topic
from gate_ledger.store import judgments, opening

_CHECK = "select session_id, judge, decision, feedback from gate_checks where check_id = ?"
_REMOVED = "select session_id, null, null, null from _internal.judgments where subject = ?"
_FINDINGS = """
    select split_part(finding_id, '-', -1), title, detail, file, line
    from findings where check_id = ?
"""
_UNLABELLED = """
    select check_id from gate_checks
    where feedback is not null and not (judge = 'human' and decision = 'APPROVED')
    except select subject from _internal.judgments where topic in ('correction', 'sample')
"""


def label(
    path: Path,
    prefix: str,
    decision: str | None,
    error_class: str | None,
    *,
    not_a_gate: bool,
    topic: Topic = Topic.CORRECTION,
) -> str:
    """Returns the check's whole id."""
    answer = _answer(decision, error_class, not_a_gate)
    with derive.current(path) as db:
        check_id = resolve(db, prefix, removed_too=True)
        rows = db.rows(_CHECK, check_id) or db.rows(_REMOVED, check_id)
    session_id, judge, old, feedback = rows[0]
    if error_class and judge in ("tool", "hook"):
        raise LedgerError(f"Only a review has an error class, and this check's judge is a {judge}.")
    if error_class and answer.get("decision", old) != Decision.NEEDS_REVISION:
        raise LedgerError(
            "Only a rejection has an error class. Give --decision NEEDS_REVISION too."
        )
    _store(path, check_id, session_id, topic, feedback, answer)
    return check_id


def label_finding(path: Path, given_id: str, fate: str) -> str:
    """Returns the finding's whole id."""
    fate = known_word(fate, Fate, "fate")
    with derive.current(path) as db:
        finding_id = resolve_finding(db, given_id)
        check_id, _, short_id = finding_id.rpartition("-")
        [(session_id, _, _, feedback)] = db.rows(_CHECK, check_id)
        findings = {own_id: said for own_id, *said in db.rows(_FINDINGS, check_id)}
    title, detail, file, line = findings.pop(short_id)
    answer = GivenFate(
        fate=Fate(fate),
        short_id=short_id,
        title=title,
        detail=detail or "",
        file=file,
        line=line,
        others=sorted(findings),
    )
    # Its subject is the check, whose id never changes.
    _store(path, check_id, session_id, Topic.FATE, feedback, answer)
    return finding_id


def _store(
    path: Path, check_id: str, session_id: str, topic: Topic, feedback: str | None, answer: object
) -> None:
    made_at = now()
    judgment = Judgment(
        judgment_id=digest(check_id, made_at.isoformat(), str(answer)),
        subject=check_id,
        session_id=session_id,
        topic=topic,
        author="person",
        text_hash=digest(feedback or ""),
        answer=msgspec.json.encode(answer).decode(),
        made_at=made_at,
    )
    with opening.writing(path) as db:
        judgments.add(db, [judgment])
        derive.derive(db)


def _answer(decision: str | None, error_class: str | None, not_a_gate: bool) -> dict[str, object]:
    if not_a_gate == bool(decision or error_class):
        raise LedgerError("Give --decision or --error-class, or else --not-a-gate alone.")
    answer: dict[str, object] = {"is_gate": not not_a_gate}
    if decision:
        answer["decision"] = known_word(decision, set(Decision) - {Decision.UNKNOWN}, "decision")
    if error_class:
        answer["error_class"] = known_word(error_class, ErrorClass, "error class")
    return answer


def draw_sample(path: Path, gate: str | None, size: int) -> list[dict[str, Any]]:
    """Random rows of `gate_checks` that have feedback to read and no label by a person.

    They are reviews, unless a gate is chosen.
    """
    with derive.current(path) as db:
        checks = Scope(gate=gate).checks(db)
        if not gate:
            checks = checks.filter(IS_REVIEW)
        pool = sorted(set(db.column(_UNLABELLED)) & set(checks["check_id"]))
        drawn = random.sample(pool, min(size, len(pool)))
        return [one_check(db, check_id)["checks"].row(0, named=True) for check_id in drawn]


def agreement(path: Path) -> pl.DataFrame:
    """How often the rules and the model agree with the person's labels so far."""
    with derive.current(path) as db:
        return labels.agreement(db)
