"""Names the checks or findings behind a figure, so that the report can lead to them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

import polars as pl

from gate_ledger.questions.common.scope import (
    IS_APPROVED,
    IS_FIRST_TRY,
    IS_RATED,
    IS_REJECTED,
    IS_REVIEW,
)
from gate_ledger.render.wording import group_label

# The page has a filter of its own for each of these.
_FILTERS = ("repository", "gate", "decision", "fate")


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of the checks, to which the page's list can be narrowed."""

    name: str  # in the page's address
    title: str
    condition: pl.Expr  # on the columns of `Scope.checks`


@dataclass(frozen=True)
class Link:
    subsets: tuple[Subset, ...] = ()
    filters: Mapping[str, str] = field(default_factory=dict)
    listing: str = "checks"  # or "findings"

    def only(self, *subsets: Subset) -> "Link":
        return replace(self, subsets=(*self.subsets, *subsets))

    def where(self, **values: object) -> "Link":
        """The link, narrowed to the rows that have these values."""
        filters = {name: str(values.pop(name)) for name in _FILTERS if values.get(name)}
        others = (_with_value(column, value) for column, value in values.items())
        return replace(self, filters={**self.filters, **filters}).only(*others)

    @property
    def address(self) -> str:
        pairs = [*self.filters.items(), *(("only", subset.name) for subset in self.subsets)]
        return f"#{self.listing}?{urlencode(pairs)}"


CHECKS, FINDINGS = Link(), Link(listing="findings")

REVIEWS = Subset("reviews", "reviews", IS_REVIEW)
RATED = Subset("rated", "counted in rates", IS_RATED)
FIRST_TRIES = Subset("first-tries", "first tries", IS_FIRST_TRY)
APPROVED = Subset("approved", "approved", IS_APPROVED)
REJECTED = Subset("rejected", "rejected", IS_REJECTED)
JUDGED_LATE = Subset("judged-late", "passes that a late gate judged", pl.col("was_judged_late"))
MISSES = Subset("misses", "misses", pl.col("caught_by").is_not_null())


def of_sessions(name: str, title: str, session_ids: Iterable[str]) -> Link:
    return CHECKS.only(Subset(name, title, pl.col("session_id").is_in(list(session_ids))))


def _with_value(column: str, value: object) -> Subset:
    title = f"{column.replace('_', ' ')}: {group_label(column, value)}"
    return Subset(f"{column}-{value}", title, pl.col(column).eq_missing(pl.lit(value)))
