"""What did each gate decide and cost, and how much of the ledger do those figures cover?"""

import polars as pl

from gate_ledger.estimates.rates import rate, shares_and_counts
from gate_ledger.questions.advice.actions import actions
from gate_ledger.questions.advice.evidence import TOTALS, known_sum
from gate_ledger.questions.advice.remedied import current_scores
from gate_ledger.questions.advice.scorecard import scorecard
from gate_ledger.questions.commits.rates import ci_failures, commit_rates
from gate_ledger.questions.common.blocks import command
from gate_ledger.questions.common.fates import fate_shares, review_findings
from gate_ledger.questions.common.links import JUDGED_LATE, MISSES
from gate_ledger.questions.common.parts import Parts
from gate_ledger.questions.common.recovery import recovery_recipes
from gate_ledger.questions.common.scope import (
    HAS_GAPS,
    IS_APPROVED,
    IS_DECIDED,
    IS_EXPECTED,
    IS_FAILED,
    IS_FIRST_TRY,
    IS_RATED,
    IS_REJECTED,
    IS_REVIEW,
    NEVER_JUDGES,
    Inputs,
    require,
)
from gate_ledger.questions.labels import agreement
from gate_ledger.questions.remedies.tables import list_remedies
from gate_ledger.questions.stats.history import history
from gate_ledger.records.vocabulary import DECIDED, Decision
from gate_ledger.render.result import Tables
from gate_ledger.store import state

SPLITS = ["project", "repository", "source", "model", "month"]
# What the headline says of some checks.
SPAN = {
    "checks": (~NEVER_JUDGES).sum(),
    "sessions": pl.col("session_id").n_unique(),
    "first_at": pl.col("checked_at").min(),
    "last_at": pl.col("checked_at").max(),
}
_IN_TRIALS = "select count(*) from _internal.trial_checks"
_INTERVENTIONS = """
    select intervened_at, project, source from interventions join sessions using (session_id)
    where session_id not in (from _internal.trial_sessions)
"""
# With so many reviews unlabelled, and such a share of all, a model pass is suggested.
FEWEST_REVIEWS = 10
SMALLEST_SHARE = 0.2
_ASKED = "select subject from _internal.judgments where topic = 'review'"


def stats(given: Inputs, by: str | None = None) -> Tables:
    if by:
        require(by, SPLITS, "way to split by")
    checks = given.checks
    split = [by] if by else []
    gate = [*split, "gate"]
    first_round = checks.filter(IS_RATED & IS_FIRST_TRY)
    recipes = {
        "scorecard": lambda: scorecard(given.once(current_scores)),
        "actions": lambda: actions(given),
        "remedies": lambda: list_remedies(given)["remedies"],
        "history": lambda: history(given),
        "commits": lambda: commit_rates(given),
        "ci_failures": lambda: ci_failures(given),
        "gates": lambda: _gates(checks, gate),
        "decisions": lambda: _decisions(checks, gate),
        "first_pass": lambda: rate(first_round, gate, IS_APPROVED),
        **recovery_recipes(checks, gate, "recovery"),
        **recovery_recipes(checks, [*split, "kind"], "recovery_overall"),
        "first_pass_by_month": lambda: rate(
            first_round.drop_nulls("month"), ["kind", "month"], IS_APPROVED
        ),
        "fates": lambda: fate_shares(given.once(review_findings), gate),
        "fates_overall": lambda: fate_shares(given.once(review_findings), [*split, "blocking"]),
        "misses": lambda: rate(checks.filter(JUDGED_LATE.condition), ["gate"], MISSES.condition),
        "unlabelled": lambda: _unlabelled(given),
        "agreement": lambda: agreement(given.db),
        "coverage": lambda: _coverage(given),
    }
    return Parts().tables(recipes)


def _interventions(given: Inputs) -> int | None:
    count = given.scope.narrow(given.db, given.db.frame(_INTERVENTIONS), "intervened_at").height
    return None if not count and given.checks.select(HAS_GAPS.any()).item() else count


def _count_names(checks: pl.DataFrame, column: str) -> int | None:
    """Unknown if an export leaves any of them out."""
    may_have_one = pl.col("project_key").is_not_null() | HAS_GAPS
    if checks.select((pl.col(column).is_null() & may_have_one).any()).item():
        return None
    return checks[column].drop_nulls().n_unique()


def _gates(checks: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    is_judged = IS_DECIDED & ~pl.col("silent_passes") & ~NEVER_JUDGES
    approved_cycle = is_judged & (pl.col("cycle_outcome") == "approved")
    once_a_cycle = approved_cycle & pl.when(approved_cycle).then("cycle_id").is_first_distinct()
    gates = checks.group_by(by).agg(
        pl.col("gate_type", "judge").mode().min(),
        **{name: TOTALS[name] for name in ("kind", "checks")},
        rejected=TOTALS["blocked"],
        failed=TOTALS["failed"],
        rounds_to_approval=pl.col("cycle_rounds").filter(once_a_cycle).mean(),
        minutes=known_sum(pl.col("minutes")).round(3),
        tokens=known_sum(pl.col("tokens")),
        checks_with_tokens=pl.col("tokens").count(),
        never_judges=TOTALS["never_judges"],
    )
    order = [*by[:-1], "checks", "gate"]
    return gates.sort(order, descending=[name == "checks" for name in order], nulls_last=True)


def _decisions(checks: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Checks that enter no rate have a count alone."""
    found = shares_and_counts(checks.filter(~IS_EXPECTED), IS_RATED, by, "decision", DECIDED)
    return found.sort(*by, pl.col("decision").cast(pl.Enum(Decision)), "total", nulls_last=True)


def _coverage(given: Inputs) -> pl.DataFrame:
    checks, judging = given.checks, ~NEVER_JUDGES
    return checks.select(
        checks=SPAN["checks"],
        sessions=SPAN["sessions"],
        projects=pl.lit(_count_names(checks, "project"), pl.UInt32),
        first_at=SPAN["first_at"],
        last_at=SPAN["last_at"],
        decided=(judging & IS_DECIDED).sum(),
        rated=IS_RATED.sum(),
        expected=IS_EXPECTED.sum(),
        passes_unrecorded=(judging & IS_DECIDED & ~IS_EXPECTED & pl.col("silent_passes")).sum(),
        failed=(judging & IS_FAILED).sum(),
        no_verdict=(judging & (pl.col("decision") == Decision.NO_VERDICT.value)).sum(),
        unknown=(judging & (pl.col("decision") == Decision.UNKNOWN.value)).sum(),
        never_judging=NEVER_JUDGES.sum(),
        in_trials=given.db.value(_IN_TRIALS),
        interventions=pl.lit(_interventions(given), pl.Int32),
        repositories=pl.lit(_count_names(checks, "repository"), pl.Int32),
    )


def _unlabelled(given: Inputs) -> pl.DataFrame:
    """One row: the reviews that lack a label which no model was asked for.

    Its command is NULL unless they are many, and under filters, since it would label others too.
    """
    reviews = given.checks.filter(IS_REVIEW)
    without_fate = given.findings.filter("blocking", pl.col("fate").is_null())
    lacks_label = (
        (pl.col("decision") == Decision.UNKNOWN.value)
        | (IS_REJECTED & pl.col("error_class").is_null())
        | pl.col("check_id").is_in(without_fate["check_id"].implode())
    )
    count = reviews.filter(lacks_label, ~pl.col("check_id").is_in(given.db.column(_ASKED))).height
    suggested = None
    can_be_labelled = not given.db.state(state.DEMO) and given.db.state(state.FOLDER) is None
    are_many = count >= max(FEWEST_REVIEWS, SMALLEST_SHARE * reviews.height)
    if are_many and can_be_labelled and not given.scope.is_narrowed:
        suggested = command("update", "--llm", "claude", *given.scope.flags())
    row = {"reviews": reviews.height, "unlabelled": count, "command": suggested}
    return pl.DataFrame([row], schema_overrides={"command": pl.String})
