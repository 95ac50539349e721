"""After a rejection, does the agent recover?"""

from collections.abc import Sequence

import polars as pl

from gate_ledger.estimates.rates import rate, shares
from gate_ledger.questions.common.links import Subset
from gate_ledger.questions.common.parts import Recipes
from gate_ledger.questions.common.scope import IS_RATED, IS_REJECTED
from gate_ledger.records.vocabulary import FollowUp
from gate_ledger.render.wording import full_rate, lookup

FOLLOW_UPS = [follow_up for follow_up in FollowUp if follow_up is not FollowUp.EXPECTED]
IS_RECOVERED = pl.col("follow_up") == FollowUp.RECOVERED.value
IS_RECHECKED = pl.col("follow_up").is_in(
    [FollowUp.RECOVERED.value, FollowUp.REJECTED_AGAIN.value, FollowUp.ESCALATED.value]
)
RECHECKED = Subset("rechecked", "checked again", IS_RECHECKED)
RECOVERED = Subset("recovered", "approved at the re-check", IS_RECOVERED)
AFTER_REJECTION = ["rejected", "edited only", "other", "re-checked", "passed re-check"]
EDITED_ONLY = "Edited only: changed and not checked again, so it may well be fixed."


def recovery_recipes(checks: pl.DataFrame, by: Sequence[str], name: str) -> Recipes:
    """Most rejections are never re-checked, so the share that recovered never stands alone."""
    rejections = checks.filter(IS_RATED & IS_REJECTED)
    at_last = IS_RECOVERED | (pl.col("cycle_outcome") == "approved")
    return {
        name: lambda: shares(rejections, by, "follow_up", FOLLOW_UPS),
        f"{name}_rechecked": lambda: rate(rejections.filter(IS_RECHECKED), by, IS_RECOVERED),
        f"{name}_eventual": lambda: rate(rejections, by, at_last),
    }


def after_rejection(
    follow_ups: pl.DataFrame, rechecked: pl.DataFrame, column: str
) -> dict[str, list[str]]:
    """The cells under `AFTER_REJECTION`, for each value of the column.

    The only rate is of re-checks: as a share of all rejections, it would read as failure to fix.
    """
    passed = lookup(rechecked, column)
    cells = {}
    for edited in follow_ups.filter(follow_up=FollowUp.EDITED.value).to_dicts():
        own = passed.get((edited[column],))
        rechecks = own["total"] if own else 0
        other = edited["total"] - edited["count"] - rechecks
        counts = (edited["total"], edited["count"], other, rechecks)
        cells[edited[column]] = [*(f"{count:,}" for count in counts), full_rate(own)]
    return cells
