"""Is so much unlabelled that a model pass is worth suggesting?"""

import polars as pl

from gate_ledger.questions.scope import IS_REJECTED, IS_REVIEW, Scope
from gate_ledger.records.vocabulary import Decision
from gate_ledger.shell.quoting import command_line
from gate_ledger.store import state
from gate_ledger.store.database import Database

FEWEST_REVIEWS = 10
SMALLEST_SHARE = 0.2
_ASKED = "select subject from _internal.judgments where topic = 'review'"


def unlabelled(db: Database, scope: Scope, checks: pl.DataFrame) -> pl.DataFrame:
    """One row: the reviews that lack a label which no model was asked for.

    Its command is NULL unless they are many.
    """
    reviews = checks.filter(IS_REVIEW)
    without_fate = scope.findings(db).filter("blocking", pl.col("fate").is_null())
    lacks_label = (
        (pl.col("decision") == Decision.UNKNOWN.value)
        | (IS_REJECTED & pl.col("error_class").is_null())
        | pl.col("check_id").is_in(without_fate["check_id"].implode())
    )
    count = reviews.filter(lacks_label, ~pl.col("check_id").is_in(db.column(_ASKED))).height
    command = None
    can_be_labelled = not db.state(state.DEMO) and db.state(state.FOLDER) is None
    if count >= max(FEWEST_REVIEWS, SMALLEST_SHARE * reviews.height) and can_be_labelled:
        ledger = ["--ledger", str(scope.ledger)] if scope.ledger else []
        command = command_line(["gate-ledger", "update", "--llm", "claude", *ledger])
    return pl.DataFrame(
        [(reviews.height, count, command)],
        schema={"reviews": pl.Int64, "unlabelled": pl.Int64, "command": pl.String},
        orient="row",
    )
