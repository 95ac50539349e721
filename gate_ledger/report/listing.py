"""The checks and findings that the page lists, as the JSON that its scripts read."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
import polars as pl

from gate_ledger.questions.advice.rules import SLOW_SECONDS
from gate_ledger.questions.common.fates import weigh_disputes
from gate_ledger.questions.common.links import Subset
from gate_ledger.questions.common.scope import IS_FAILED, NEVER_JUDGES
from gate_ledger.report.packing import as_columns
from gate_ledger.store.database import Database

_TEXTS = """
    select check_id, evidence, resolution_evidence, action, command,
        strlen(feedback) as feedback_bytes,
        strlen(nullif(request, title)) as request_bytes  -- a short command is its own title
    from _internal.check_texts
    left join (select check_id, action, command from _internal.shipments) using (check_id)
"""
_CHECK_COLUMNS = """check_id session checked_at gate decision decision_source follow_up error_class
    previous_check_id caught_by minutes cost_usd cost_is_lower_bound shipped_at action
    resolution judge""".split()  # noqa: SIM905
_CHECK_TEXTS = """repository title evidence resolution_evidence command
    has_feedback has_request""".split()  # noqa: SIM905
_FINDING_COLUMNS = ["check", "finding_id", "blocking", "severity", "fate", "fate_source"]
_FINDING_TEXTS = ["title", "fate_evidence", "place"]


@dataclass(frozen=True)
class Listing:
    checks: pl.DataFrame  # newest first
    findings: pl.DataFrame  # each with the row of its `check`
    unlisted: int  # runs of hooks that never block
    columns: dict[str, msgspec.Raw]  # what the page gets of both tables


def listing(
    db: Database, in_scope: pl.DataFrame, findings: pl.DataFrame, has_text: bool
) -> Listing:
    """Of a hook that never blocks, only the runs that show a fault in it are listed."""
    checks = (
        in_scope.filter(~NEVER_JUDGES | IS_FAILED | (pl.col("minutes") * 60 >= SLOW_SECONDS))
        .reverse()
        .join(db.frame(_TEXTS), on="check_id", how="left", maintain_order="left")
        .with_row_index("check")
        .with_columns(
            session=pl.col("session_id").rank("dense"),
            has_feedback=pl.col("feedback_bytes") > 0,
            has_request=pl.col("request_bytes") > 0,
        )
    )
    findings = checks.select("check", "check_id").join(findings, on="check_id")
    findings = findings.sort("check", "position").with_columns(
        pl.col("finding_id").str.split("-").list.last(),
        place=pl.when(pl.col("file").is_not_null()).then(
            pl.concat_str("file", "line", separator=":", ignore_nulls=True)
        ),
    )
    # The report's figures on error classes leave out what was disputed, and so must their lists.
    checks = weigh_disputes(checks, findings)
    columns = {
        "checks": _columns(checks[_CHECK_COLUMNS + _CHECK_TEXTS * has_text]),
        "findings": _columns(findings[_FINDING_COLUMNS + _FINDING_TEXTS * has_text]),
    }
    return Listing(checks, findings, in_scope.height - checks.height, columns)


def _columns(table: pl.DataFrame) -> msgspec.Raw:
    rounded = table.with_columns(
        pl.col(pl.Datetime).dt.strftime("%Y-%m-%d %H:%M"), pl.col(pl.Float64).round(2)
    )
    return msgspec.Raw(as_columns(rounded))


def members(checks: pl.DataFrame, subsets: Iterable[Subset]) -> dict[str, object]:
    by_name = {subset.name: subset for subset in subsets}
    rows = checks.select(
        pl.col("check").filter(subset.condition).implode().alias(name)
        for name, subset in by_name.items()
    )
    return {
        name: {"title": subset.title, "checks": rows[name][0].to_list()}
        for name, subset in by_name.items()
    }
