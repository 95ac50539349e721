"""What did each gate decide, and how much of the ledger do those figures cover?"""

import polars as pl

from gate_ledger.analysis.labels import agreement
from gate_ledger.analysis.rates import shares
from gate_ledger.analysis.scope import IS_DECIDED, IS_RATED, Scope, Tables
from gate_ledger.model import DECIDED, Decision
from gate_ledger.store.database import Database


def stats(db: Database, scope: Scope) -> Tables:
    checks = scope.checks(db)
    return {
        "gates": _gates(checks),
        "decisions": _decisions(checks),
        "coverage": _coverage(checks),
        "agreement": agreement(db),
    }


def _gates(checks: pl.DataFrame) -> pl.DataFrame:
    gates = checks.group_by("gate").agg(
        pl.col("gate_type", "judge").mode().min(), checks=pl.len(), decided=IS_DECIDED.sum()
    )
    return gates.sort("checks", "gate", descending=[True, False])


def _decisions(checks: pl.DataFrame) -> pl.DataFrame:
    """Checks that enter no rate have a count alone."""
    rated = shares(checks.filter(IS_RATED), ["gate"], "decision", DECIDED)
    counted = checks.filter(~IS_RATED).group_by("gate", "decision").len("count")
    both = pl.concat([rated, counted], how="diagonal_relaxed")
    return both.sort("gate", pl.col("decision").cast(pl.Enum(Decision)))


def _coverage(checks: pl.DataFrame) -> pl.DataFrame:
    return checks.select(
        checks=pl.len(),
        sessions=pl.col("session_id").n_unique(),
        projects=pl.col("project").n_unique(),
        first_at=pl.col("checked_at").min(),
        last_at=pl.col("checked_at").max(),
        decided=IS_DECIDED.sum(),
        failed=(pl.col("decision") == Decision.API_ERROR).sum(),
        no_verdict=(pl.col("decision") == Decision.NO_VERDICT).sum(),
        unknown=(pl.col("decision") == Decision.UNKNOWN).sum(),
    )
