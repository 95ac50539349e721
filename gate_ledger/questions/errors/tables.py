"""What does the agent get wrong, where, and does it recover from it? Reviews only."""

import polars as pl

from gate_ledger.estimates.rates import banded, rate, shares
from gate_ledger.questions.common.fates import (
    IS_DISPUTED,
    fate_shares,
    review_findings,
    weigh_disputes,
)
from gate_ledger.questions.common.recovery import IS_RECHECKED, IS_RECOVERED, recovery_recipes
from gate_ledger.questions.common.scope import (
    IS_APPROVED,
    IS_FAILED,
    IS_RATED,
    IS_REJECTED,
    IS_REVIEW,
    Inputs,
)
from gate_ledger.questions.errors import study
from gate_ledger.questions.labels import IS_CLASSED, class_sources
from gate_ledger.records.vocabulary import ArcType, ErrorClass
from gate_ledger.render.result import Tables

_CAUSES = ("came_back", "new_finding")
_AGENT_BANDS = {2: "0–2", 5: "3–5", 10: "6–10", 20: "11–20"}
_ORDER = [*map(str, ErrorClass), *map(str, ArcType), *_AGENT_BANDS.values(), "over 20"]


def error_analysis(given: Inputs) -> Tables:
    findings = given.once(review_findings)
    checks = weigh_disputes(given.checks, findings)
    reviewer = _either(pl.col("is_same_model"), "same_model", "cross_model")
    agents = banded("agents", _AGENT_BANDS, "over 20")
    reviews = checks.filter(IS_REVIEW).with_columns(agents=agents, reviewer=reviewer)
    rated = reviews.filter(IS_RATED)
    classed = rated.filter(IS_REJECTED & IS_CLASSED & ~pl.col("is_disputed"))
    recipes = recovery_recipes(classed, ["error_class"], "recovery_by_class")
    recovery = {name: make() for name, make in recipes.items()}
    came_back = pl.col("finding_came_back")
    rejected_again = rated.with_columns(cause=_either(came_back, *_CAUSES)).drop_nulls("cause")
    tables = {
        "errors": _errors(classed),
        "errors_by_gate": _errors(classed, "gate"),
        "errors_by_arc": _errors(classed, "arc_type"),
        "errors_by_agents": _errors(classed, "agents"),
        "rejection_by_arc": rate(rated, ["arc_type"], IS_REJECTED),
        **recovery,
        "recovery_by_class": rate(classed, ["error_class"], IS_RECOVERED),
        "follow_up_by_class": recovery["recovery_by_class"],
        "errors_by_sight": _errors(classed.drop_nulls("sees"), "sees"),
        "recovery_after_failure": _after_failure(reviews),
        "recovery_by_reviser": rate(
            rated.filter(IS_RECHECKED).drop_nulls("reviser"), ["reviser"], IS_RECOVERED
        ),
        "rejection_by_reviewer": rate(rated.drop_nulls("reviewer"), ["reviewer"], IS_REJECTED),
        "failed_revisions": shares(rejected_again, [], "cause", _CAUSES),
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


def _either(condition: pl.Expr, yes: str, no: str) -> pl.Expr:
    """NULL where the condition is unknown."""
    return pl.when(condition).then(pl.lit(yes)).when(~condition).then(pl.lit(no))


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


def overlap_tables(rated: pl.DataFrame) -> Tables:
    """Do different gates catch the same things, and does one catch what another let through?

    Overlap is of kinds of gate, as in the study: single gates seldom meet often enough.
    """
    judged = rated.filter(IS_REVIEW | (pl.col("gate_type") == "test"))
    rejecting = judged.filter(IS_REVIEW & IS_REJECTED).group_by("session_id")
    sessions = rejecting.agg(kinds=pl.col("gate_type").n_unique())
    return {
        "overlap": _pairs(judged),
        "overlap_by_session": rate(sessions, [], pl.col("kinds") > 1),
        "escapes": rate(rated.drop_nulls("escaped"), ["gate", "later_gate"], pl.col("escaped")),
    }


def _pairs(judged: pl.DataFrame) -> pl.DataFrame:
    """Of the arcs that both saw and either rejected, the share that both rejected.

    `by_chance` is that share if each had rejected as often as it did, but independently.
    """
    arcs = judged.group_by("session_id", "arc_id", "gate_type").agg(rejects=IS_REJECTED.any())
    other = arcs.select("arc_id", other_type="gate_type", other_rejects="rejects")
    both = arcs.join(other, on="arc_id").filter(pl.col("gate_type") < pl.col("other_type"))
    pair = ["gate_type", "other_type"]
    a, b = pl.col("rejects"), pl.col("other_rejects")
    chance = both.group_by(pair).agg(
        by_chance=a.mean() * b.mean() / (1 - (~a).mean() * (~b).mean())
    )
    return rate(both.filter(a | b), pair, a & b).join(chance, on=pair, maintain_order="left")
