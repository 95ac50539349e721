"""Chooses the long texts that fit in the page, the most telling first, and says what did not."""

import polars as pl

from gate_ledger.questions.common.scope import (
    IS_APPROVED,
    IS_FAILED,
    IS_REJECTED,
    IS_REVIEW,
    NEVER_JUDGES,
)
from gate_ledger.render.wording import counted
from gate_ledger.store.database import Database

MOST_MEGABYTES = 10
_OF_CHECKS = "check_id in (select unnest(?::varchar[]))"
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


def fitted(
    db: Database, checks: pl.DataFrame, findings: pl.DataFrame, room: int
) -> tuple[dict[str, list[str | None]], list[str]]:
    """Each row's texts, of which one that was left out is empty; and a note if any was."""
    room -= len("null,") * (len(_RANKS) * checks.height + findings.height)
    pieces = _ranked(checks)
    # Only these are fetched, since all of them can be far more than the page holds.
    ids = pieces.filter(pl.col("bytes").cum_sum() <= room)["check_id"].unique().to_list()
    details = db.frame(_DETAILS, ids)
    pieces = _with_texts(pieces, db.frame(_TEXTS, ids), details, room)

    def beside(rows: pl.DataFrame, name: str) -> pl.DataFrame:
        return rows.join(pieces.filter(name=name), "check_id", "left", maintain_order="left")

    texts = {name: beside(checks.select("check_id"), name)["text"].to_list() for name in _RANKS}
    told = beside(findings.select("check_id", "position"), "feedback")
    told = told.join(details, ["check_id", "position"], "left", maintain_order="left")
    texts["detail"] = told.select(pl.when("fits").then("detail")).to_series().to_list()
    return texts, _about_left_out(pieces.filter(~pl.col("fits")))


def _ranked(checks: pl.DataFrame) -> pl.DataFrame:
    """A row for each feedback and each request that is not empty and may tell something."""
    telling = checks.filter(~NEVER_JUDGES | IS_FAILED)
    pieces = pl.concat(
        telling.select(
            "check_id",
            "check",
            rank=rank,
            name=pl.lit(name),
            bytes=f"{name}_bytes",
            review=IS_REVIEW,
        )
        for name, rank in _RANKS.items()
    )
    return pieces.filter(pl.col("bytes") > 0).sort("rank", "check")


def _with_texts(
    pieces: pl.DataFrame, texts: pl.DataFrame, details: pl.DataFrame, room: int
) -> pl.DataFrame:
    """The details of a review's findings are kept or left out with its feedback."""
    of_details = details.group_by("check_id").agg(details=_size("detail").sum())
    fetched = texts.unpivot(index="check_id", variable_name="name", value_name="text")
    joined = pieces.join(fetched, ["check_id", "name"], "left", maintain_order="left").join(
        of_details.with_columns(name=pl.lit("feedback")),
        ["check_id", "name"],
        "left",
        maintain_order="left",
    )
    size = pl.coalesce(_size("text"), "bytes") + pl.col("details").fill_null(0)
    return joined.with_columns(fits=size.cum_sum() <= room).with_columns(
        text=pl.when("fits").then("text").otherwise(pl.lit(""))
    )


def _size(column: str) -> pl.Expr:
    """No fewer bytes than the text takes in the page, where it is escaped."""
    text = pl.col(column)
    short_escapes = text.str.count_matches(r'["\\\n]')
    long_escapes = text.str.count_matches(r"[<\x00-\x09\x0b-\x1f]")
    return (text.str.len_bytes() + short_escapes + 5 * long_escapes).cast(pl.Int64)


def _about_left_out(left_out: pl.DataFrame) -> list[str]:
    counts = {
        "the full text of": (left_out.filter(name="feedback", review=True).height, "review"),
        "the output of": (left_out.filter(name="feedback", review=False).height, "other check"),
        "the request of": (left_out.filter(name="request").height, "check"),
    }
    parts = [f"{what} {counted(*amount)}" for what, amount in counts.items() if amount[0]]
    if not parts:
        return []
    return [
        f"Left out to keep this file under {MOST_MEGABYTES} MB: {', '.join(parts)}. Newer checks "
        "and rejections were kept first. A report of a shorter period has room for more."
    ]
