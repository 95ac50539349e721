"""What a checklist is made from: the findings that mattered, and that nobody disputed."""

import polars as pl

from gate_ledger.questions.common.fates import IS_DISPUTED
from gate_ledger.questions.common.scope import IS_REVIEW, Scope
from gate_ledger.records.comments import UNREAD_COMMENT
from gate_ledger.records.vocabulary import Fate, Severity
from gate_ledger.remedies.reviews import Finding
from gate_ledger.store.database import Database

_LONGEST_TITLE = 200
# What a reviewer files a finding under, as in "D1:", "[H-2]", "NOTE 3 —" or "(revised) -".
_TAGS = (
    r"^(?:(?:\[[^\]]{1,60}\]|\([^)]{1,20}\))[\s:—–-]+"
    r"|(?:[A-Z]{1,3}-?\d{1,3}|(?i:note|nit|issue|finding|suggestion)(?: #?\d+)?)\s*[:.—–-]\s+)+"
)
_READ = ["check_id", "position", "title", "file", "blocking", "fault_id", "severity", "fate"]
_MATTERS = pl.col("blocking") | (pl.col("severity") != Severity.LOW.value)
REPOSITORY = pl.col("repository").fill_null("(unknown)")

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
    findings = db.frame(f"select {', '.join(_READ)} from _internal.findings")
    return telling_findings(scope.checks(db).filter(IS_REVIEW), findings)


def telling_findings(reviews: pl.DataFrame, findings: pl.DataFrame) -> pl.DataFrame:
    """Newest first, with titles that have lost their tags."""
    title = pl.col("title").str.replace_all(r"\s+", " ").str.strip_chars().str.replace(_TAGS, "")
    findings = findings.select(_READ).with_columns(title.str.head(_LONGEST_TITLE).str.strip_chars())
    # A dispute answers a fault, however many reviewers or rounds named it.
    disputed = IS_DISPUTED.any()
    is_disputed = disputed.over("fault_id") | disputed.over("session_id", "title")
    return (
        reviews.select(REPOSITORY, "session_id", "cycle_id", "check_id", "checked_at")
        .join(findings, on="check_id")
        .filter(_MATTERS, ~is_disputed, ~pl.col("title").is_in(["", UNREAD_COMMENT]))
        .sort("checked_at", "check_id", "position", descending=[True, False, False])
        .with_columns(is_fixed=pl.col("fate").eq_missing(Fate.FIXED.value))
        .drop("checked_at", "position", "severity", "fate")
    )


def plain_findings(findings: pl.DataFrame) -> list[Finding]:
    return [Finding(**row) for row in findings.select(Finding.__struct_fields__).to_dicts()]
