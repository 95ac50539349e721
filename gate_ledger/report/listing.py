"""The checks and findings that the page lists, as the JSON that its scripts read."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
import polars as pl

from gate_ledger.questions.common.fates import weigh_disputes
from gate_ledger.questions.common.links import Subset
from gate_ledger.questions.common.scope import IS_FAILED, NEVER_JUDGES, Inputs
from gate_ledger.questions.remedies import tables as remedies
from gate_ledger.render.wording import counted
from gate_ledger.report import long_texts
from gate_ledger.store.database import Database

_LINE = 1500  # characters of a title, a command or a piece of evidence
_SHIPMENTS = "select check_id, action, command from _internal.shipments"
_CHECK_COLUMNS = """check_id checked_at gate decision decision_source follow_up error_class round
    previous_check_id caught_by minutes cost_usd cost_is_lower_bound shipped_at action
    resolution judge""".split()  # noqa: SIM905
_CHECK_LINES = ["repository", "title", "evidence", "resolution_evidence", "command"]
_FINDING_COLUMNS = ["check", "finding_id", "blocking", "severity", "fate", "fate_source"]
_FINDING_LINES = ["title", "fate_evidence", "place"]


@dataclass(frozen=True)
class Listing:
    checks: pl.DataFrame  # newest first
    findings: pl.DataFrame  # each with the row of its `check`
    unlisted: int  # runs of hooks that never block


def evidence_and_sizes(db: Database) -> pl.DataFrame:
    """Of every check. It mostly waits for DuckDB, so it can run beside other work."""
    return db.frame("""
        select check_id, evidence, resolution_evidence,
            strlen(feedback) as feedback_bytes,
            strlen(nullif(request, title)) as request_bytes  -- a short command is its own title
        from _internal.check_texts
    """)


def listing(given: Inputs, sizes: pl.DataFrame, scored: Iterable[str]) -> Listing:
    """Of a hook that never blocks, only the runs that show a `scored` gate's fault are listed."""
    checks = given.checks
    evidence = [id_ for remedy in given.once(remedies.found) for id_ in remedy.check_ids]
    shows_fault = IS_FAILED | pl.col("check_id").is_in(evidence)
    is_listed = ~NEVER_JUDGES | (pl.col("gate").is_in(list(scored)) & shows_fault)
    listed = checks.filter(is_listed).reverse()
    for more in (sizes, given.db.frame(_SHIPMENTS)):
        listed = listed.join(more, on="check_id", how="left", maintain_order="left")
    listed = listed.with_row_index("check")
    findings = listed.select("check", "check_id").join(given.findings, on="check_id")
    findings = findings.sort("check", "position").with_columns(
        pl.col("finding_id").str.split("-").list.last(),
        place=pl.when(pl.col("file").is_not_null()).then(
            pl.concat_str("file", "line", separator=":", ignore_nulls=True)
        ),
    )
    # The report's figures on error classes leave out what was disputed, and so must their lists.
    return Listing(weigh_disputes(listed, findings), findings, checks.height - listed.height)


def as_json(
    db: Database, listed: Listing, subsets: Iterable[Subset], has_text: bool, room: int
) -> bytes:
    """Long texts are left out, the least telling first, until it fits in `room` bytes."""
    checks = _columns(listed.checks, _CHECK_COLUMNS, _CHECK_LINES if has_text else [])
    findings = _columns(listed.findings, _FINDING_COLUMNS, _FINDING_LINES if has_text else [])
    rows = {"checks": checks, "findings": findings, "subsets": _members(listed.checks, subsets)}
    parts = {name: msgspec.Raw(encoded(part)) for name, part in rows.items()}
    notes = _about_unlisted(listed.unlisted)
    texts: dict[str, list[str | None]] = {}
    if has_text:
        room -= sum(map(len, parts.values()))
        texts, left_out = long_texts.fitted(db, listed.checks, listed.findings, room)
        notes += left_out
    return encoded(parts | {"texts": texts, "notes": notes})


def encoded(value: object) -> bytes:
    """JSON with no `<` in it, so that no text can end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")


def _columns(table: pl.DataFrame, plain: list[str], lines: list[str]) -> dict[str, object]:
    """Most values repeat, so a column is its distinct values and each row's place among them."""
    chosen = table.select(*plain, *map(_shortened, lines))
    chosen = chosen.with_columns(
        pl.col(pl.Datetime).dt.strftime("%Y-%m-%d %H:%M"), pl.col(pl.Float64).round(2)
    )
    values = chosen.select(pl.all().drop_nulls().unique().sort().implode()).row(0)
    places = chosen.select(pl.all().rank("dense").fill_null(0))
    return {
        column.name: {"values": [None, *own], "places": column.to_list()}
        for own, column in zip(values, places, strict=True)
    }


def _shortened(column: str) -> pl.Expr:
    text = pl.col(column)
    return pl.when(text.str.len_chars() > _LINE).then(text.str.head(_LINE) + "…").otherwise(text)


def _members(checks: pl.DataFrame, subsets: Iterable[Subset]) -> dict[str, object]:
    by_name = {subset.name: subset for subset in subsets}
    rows = checks.select(
        pl.col("check").filter(subset.condition).implode().alias(name)
        for name, subset in by_name.items()
    )
    return {
        name: {"title": subset.title, "checks": rows[name][0].to_list()}
        for name, subset in by_name.items()
    }


def _about_unlisted(count: int) -> list[str]:
    why = "Such a hook is in no total, and only the runs that show a fault in it are listed."
    return (
        [f"Not listed: {counted(count, 'run')} of hooks that never block. {why}"] if count else []
    )
