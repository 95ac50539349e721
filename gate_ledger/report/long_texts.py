"""Packs the long texts, the most telling first, so that the page can take as many as fit."""

import polars as pl

from gate_ledger.questions.common.scope import IS_APPROVED, IS_REJECTED, IS_REVIEW
from gate_ledger.report.listing import Listing
from gate_ledger.report.packing import as_columns, packed
from gate_ledger.store.database import Database

MOST_BYTES = 23 * 10**6  # of texts and lists together, of which packing leaves about a third
PACK_BYTES = 1_500_000
_OF_CHECKS = "check_id in (select unnest(string_split(?, ' ')))"  # quicker than passing a list
_TEXTS = f"select check_id, feedback, request from _internal.check_texts where {_OF_CHECKS}"
_DETAILS = f"select check_id, position, detail from _internal.findings where {_OF_CHECKS}"
_RANKS = {
    "feedback": pl.when(pl.col("shipped_at").is_not_null())
    .then(0)
    .when(IS_REVIEW)
    .then(pl.when(IS_REJECTED).then(1).otherwise(2))
    .otherwise(pl.when(IS_APPROVED).then(5).otherwise(3)),
    "request": pl.when(IS_REVIEW).then(4).otherwise(6),
}


def packs(db: Database, listed: Listing) -> list[bytes]:
    """Each holds texts, with the `name` of their column and the `row` of their check or finding."""
    room = MOST_BYTES - sum(map(len, listed.columns.values()))
    wanted = _wanted(listed.checks, room)
    ids = " ".join(wanted["check_id"].unique())
    texts = db.frame(_TEXTS, ids).unpivot(index="check_id", variable_name="name", value_name="text")
    details = (
        listed.findings.select("check_id", "position")
        .with_row_index("row")
        .join(db.frame(_DETAILS, ids).drop_nulls(), on=["check_id", "position"])
        .join(wanted.filter(name="feedback").select("check_id", "place"), on="check_id")
        .select("place", "row", name=pl.lit("detail"), text="detail")
    )
    own = wanted.join(texts, on=["check_id", "name"]).select(details.columns)
    pieces = pl.concat([own, details]).sort("place", "name", "row").drop("place")
    sizes = pieces["text"].str.len_bytes().cum_sum()
    kept = pieces.with_columns(pack=sizes // PACK_BYTES).filter(sizes <= room)
    return [packed(as_columns(part)) for part in kept.partition_by("pack", include_key=False)]


def _wanted(checks: pl.DataFrame, room: int) -> pl.DataFrame:
    """The texts to fetch, each with its `place`. All of them can be far more than a page holds."""
    every = pl.concat(
        checks.select("check_id", row="check", rank=rank, name=pl.lit(name), size=f"{name}_bytes")
        for name, rank in _RANKS.items()
    )
    ranked = every.filter(pl.col("size") > 0).sort("rank", "row").with_row_index("place")
    return ranked.filter(pl.col("size").cum_sum() <= room)
