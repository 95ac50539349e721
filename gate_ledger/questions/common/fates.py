"""What became of the reviewers' findings?"""

from collections.abc import Sequence

import polars as pl

from gate_ledger.estimates.rates import shares_and_counts
from gate_ledger.questions.common.scope import IS_REVIEW, Inputs
from gate_ledger.records.vocabulary import Fate, LabelSource, Severity
from gate_ledger.render import wording
from gate_ledger.render.page import Table, right, row_names

IS_DISPUTED = pl.col("fate").eq_missing(Fate.DISPUTED.value)
LEGEND = "Undecided: deferred, only reported, or ignored. Fixed does not prove it right."


def review_findings(given: Inputs) -> pl.DataFrame:
    """The findings of the reviews in scope, without their texts, beside their check's columns."""
    own = ["check_id", "position", "severity", "blocking", "error_class", "fate"]
    reviews = given.checks.filter(IS_REVIEW).drop("error_class")
    return reviews.join(given.findings.select(own), on="check_id")


def fate_shares(findings: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Each fate's share of those that are known. The unknown have a NULL fate and a count alone."""
    fates = shares_and_counts(findings, pl.col("fate").is_not_null(), by, "fate", list(Fate))
    return fates.sort(*by, pl.col("fate").cast(pl.Enum(Fate)), nulls_last=True)


def fate_table(fates: pl.DataFrame, column: str, names: Sequence[str], header: str = "") -> Table:
    """A row for each of these values of the column that has any finding."""
    found = wording.lookup(fates, column, "fate")
    rows = []
    for name in names:
        fixed, disputed, unknown = (
            found.get((name, fate)) for fate in (Fate.FIXED, Fate.DISPUTED, None)
        )
        if fixed and disputed:
            undecided = f"{fixed['total'] - fixed['count'] - disputed['count']:,}"
        elif unknown:
            undecided = wording.NOTHING
        else:
            continue
        rates = [wording.full_rate(fixed), wording.full_rate(disputed)]
        rows.append([name, *rates, undecided, f"{unknown['count'] if unknown else 0:,}"])
    return Table(row_names(header) + right("fixed", "disputed", "undecided", "unknown"), rows)


def weigh_disputes(checks: pl.DataFrame, findings: pl.DataFrame) -> pl.DataFrame:
    """The checks, with `is_disputed` where all of a check's blocking findings were.

    A disputed finding is no evidence of the agent's error. So a class that rests on disputed
    findings alone gives way to that of the worst one left.
    """
    blocking = findings.filter("blocking").sort(
        pl.col("severity").cast(pl.Enum(Severity)), "position", nulls_last=True
    )
    disputes = blocking.group_by("check_id").agg(
        is_disputed=IS_DISPUTED.all(),
        classes_disputed=pl.col("error_class").filter(IS_DISPUTED),
        classes_left=pl.col("error_class").filter(~IS_DISPUTED),
    )
    own, source = pl.col("error_class"), pl.col("error_class_source")
    gives_way = (
        own.is_in("classes_disputed")
        & ~own.is_in("classes_left")
        & (source != LabelSource.HUMAN.value)
    )
    return (
        checks.join(disputes, on="check_id", how="left", maintain_order="left")
        .with_columns(
            pl.col("is_disputed").fill_null(False),
            error_class=pl.when(gives_way).then(pl.col("classes_left").list.first()).otherwise(own),
        )
        .with_columns(error_class_source=pl.when(own.is_not_null()).then(source))
        .drop("classes_disputed", "classes_left")
    )
