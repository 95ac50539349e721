"""What does the agent get wrong, where, and does it recover from it? Reviews only."""

import polars as pl

from gate_ledger.estimates.rates import rate, shares
from gate_ledger.questions.errors import study
from gate_ledger.questions.errors.disputes import weigh_disputes
from gate_ledger.questions.errors.overlap import overlap_tables
from gate_ledger.questions.fates import IS_DISPUTED, fate_shares, review_findings
from gate_ledger.questions.labels import IS_CLASSED, class_sources
from gate_ledger.questions.recovery import IS_RECHECKED, IS_RECOVERED, recovery_recipes
from gate_ledger.questions.scope import (
    IS_APPROVED,
    IS_FAILED,
    IS_RATED,
    IS_REJECTED,
    IS_REVIEW,
    Scope,
)
from gate_ledger.records.vocabulary import ArcType, ErrorClass
from gate_ledger.render.result import Tables
from gate_ledger.store.database import Database

_AGENT_BANDS = {2: "0–2", 5: "3–5", 10: "6–10", 20: "11–20"}
_ORDER = [*map(str, ErrorClass), *map(str, ArcType), *_AGENT_BANDS.values(), "over 20"]


def error_analysis(db: Database, scope: Scope) -> Tables:
    checks = scope.checks(db)
    findings = review_findings(db, scope)
    checks = weigh_disputes(checks, findings)
    reviews = checks.filter(IS_REVIEW).with_columns(agents=_band(), reviewer=_reviewer())
    rated = reviews.filter(IS_RATED)
    classed = rated.filter(IS_REJECTED & IS_CLASSED & ~pl.col("is_disputed"))
    recipes = recovery_recipes(classed, ["error_class"], "recovery_by_class")
    recovery = {name: make() for name, make in recipes.items()}
    recovered = rate(classed, ["error_class"], IS_RECOVERED)
    rejected_again = rated.drop_nulls("finding_came_back").with_columns(
        cause=pl.when("finding_came_back")
        .then(pl.lit("came_back"))
        .otherwise(pl.lit("new_finding"))
    )
    tables = {
        "errors": _errors(classed),
        "errors_by_gate": _errors(classed, "gate"),
        "errors_by_arc": _errors(classed, "arc_type"),
        "errors_by_agents": _errors(classed, "agents"),
        "rejection_by_arc": rate(rated, ["arc_type"], IS_REJECTED),
        **recovery,
        "recovery_by_class": recovered,
        "follow_up_by_class": recovery["recovery_by_class"],
        "errors_by_sight": _errors(classed.drop_nulls("sees"), "sees"),
        "recovery_after_failure": _after_failure(reviews),
        "recovery_by_reviser": rate(
            rated.filter(IS_RECHECKED).drop_nulls("reviser"), ["reviser"], IS_RECOVERED
        ),
        "rejection_by_reviewer": rate(rated.drop_nulls("reviewer"), ["reviewer"], IS_REJECTED),
        "failed_revisions": shares(rejected_again, [], "cause", ["came_back", "new_finding"]),
        **overlap_tables(checks.filter(IS_RATED)),
        "class_sources": class_sources(checks.filter(~pl.col("is_disputed"))),
        "finding_classes": _errors(findings.filter(IS_CLASSED & ~IS_DISPUTED)),
        "fates_by_class": fate_shares(findings.filter(IS_CLASSED), ["error_class"]),
    }
    coverage = reviews.select(
        reviews=pl.len(),
        rated=IS_RATED.sum(),
        failed=IS_FAILED.sum(),
        disputed=(IS_REJECTED & pl.col("is_disputed")).sum(),
        findings=pl.lit(findings.height),
        disputed_findings=pl.lit(findings.filter(IS_DISPUTED).height),
        unclassed_findings=pl.lit(findings.filter(~IS_CLASSED & ~IS_DISPUTED).height),
    )
    ordered = {name: _in_natural_order(table) for name, table in tables.items()}
    return ordered | {"coverage": coverage, "study": study.figures()}


def _errors(classed: pl.DataFrame, *by: str) -> pl.DataFrame:
    return shares(classed, by, "error_class", list(ErrorClass))


def _band() -> pl.Expr:
    bands = (
        pl.when(pl.col("agents") <= top).then(pl.lit(name)) for top, name in _AGENT_BANDS.items()
    )
    return pl.coalesce(*bands, pl.when(pl.col("agents") > 20).then(pl.lit("over 20")))


def _reviewer() -> pl.Expr:
    """NULL where either model is unknown."""
    same = pl.col("is_same_model")
    return pl.when(same).then(pl.lit("same_model")).when(~same).then(pl.lit("cross_model"))


def _after_failure(reviews: pl.DataFrame) -> pl.DataFrame:
    """Of failed reviews that were tried again, the share whose next decided try approved."""
    verdict = pl.when(IS_RATED).then(IS_APPROVED)
    tried = reviews.drop_nulls("cycle_id").with_columns(
        next_approves=verdict.backward_fill().over("cycle_id", "gate")
    )
    return rate(tried.filter(IS_FAILED).drop_nulls("next_approves"), [], pl.col("next_approves"))


def _in_natural_order(table: pl.DataFrame) -> pl.DataFrame:
    first = table.columns[0]
    if first not in ("error_class", "arc_type", "agents"):
        return table
    return table.sort(pl.col(first).cast(pl.Enum(_ORDER)), maintain_order=True)
