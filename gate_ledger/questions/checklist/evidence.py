"""What a checklist is made from: the findings that mattered, and that nobody disputed."""

import polars as pl

from gate_ledger.classify.pull_requests import UNREAD_COMMENT
from gate_ledger.questions.common.scope import IS_REVIEW, Scope
from gate_ledger.store.database import Database

_LONGEST_TITLE = 200
# What a reviewer files a finding under, as in "D1:", "[H-2]", "NOTE 3 —" or "(revised) -".
_TAGS = (
    r"^(?:(?:\[[^\]]{1,60}\]|\([^)]{1,20}\))[\s:—–-]+"
    r"|(?:[A-Z]{1,3}-?\d{1,3}|(?i:note|nit|issue|finding|suggestion)(?: #?\d+)?)\s*[:.—–-]\s+)+"
)
_FINDINGS = """
    select
        check_id, position, title, file, blocking, fault_id,
        blocking or severity in ('critical', 'high', 'medium') as matters,
        coalesce(fate = 'disputed', false) as disputed
    from _internal.findings
"""

_WORDS = """
    select
        coalesce(s.repository, '(unknown)') as repository, session_id, s.project, s.source,
        intervened_at, intervention_id as check_id, 'The person said: ' || words as title,
        false as blocking
    from interventions join sessions as s using (session_id)
    where words <> '' and session_id not in (from _internal.trial_sessions)
    order by intervened_at desc, intervention_id
"""
IS_WORDS = pl.col("is_words")


def with_words(db: Database, scope: Scope, findings: pl.DataFrame) -> pl.DataFrame:
    """The findings, then what the person typed on intervening, which only a model can group."""
    title = pl.col("title").str.replace_all(r"\s+", " ").str.head(_LONGEST_TITLE).str.strip_chars()
    words = scope.narrow(db, db.frame(_WORDS), "intervened_at")
    words = words.drop("project", "source", "intervened_at")
    if scope.gate:
        words = words.clear()
    parts = [findings.with_columns(is_words=False), words.with_columns(title, is_words=True)]
    return pl.concat(parts, how="diagonal")


def findings_in(db: Database, scope: Scope) -> pl.DataFrame:
    """Newest first, with titles that have lost their tags."""
    reviews = scope.checks(db).filter(IS_REVIEW)
    title = pl.col("title").str.replace_all(r"\s+", " ").str.strip_chars().str.replace(_TAGS, "")
    findings = db.frame(_FINDINGS).with_columns(title.str.head(_LONGEST_TITLE).str.strip_chars())
    # A dispute answers a fault, however many reviewers or rounds named it.
    disputed = pl.col("disputed").any()
    is_disputed = disputed.over("fault_id") | disputed.over("session_id", "title")
    repository = pl.col("repository").fill_null("(unknown)")
    return (
        reviews.select(repository, "session_id", "cycle_id", "check_id", "checked_at")
        .join(findings, on="check_id")
        .filter(pl.col("matters"), ~is_disputed, ~pl.col("title").is_in(["", UNREAD_COMMENT]))
        .sort("checked_at", "check_id", "position", descending=[True, False, False])
        .select("repository", "session_id", "cycle_id", "check_id", "title", "file", "blocking")
    )
