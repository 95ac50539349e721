"""The answer to a question."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from gate_ledger.render.page import Section
from gate_ledger.render.vega import Drawers

if TYPE_CHECKING:
    import altair as alt

Tables = dict[str, pl.DataFrame]
Presenter = Callable[[Tables], list[Section]]


class Result:
    """`tables` holds Polars frames by name. Printing it shows what the command would."""

    def __init__(self, tables: Tables, present: Presenter, drawers: Drawers | None = None) -> None:
        """A table of rates needs no drawer: without one, it is drawn as bars."""
        self.tables = tables
        self._present = present
        self._drawers = drawers or {}

    @property
    def charts(self) -> "Mapping[str, alt.TopLevelMixin]":
        """An Altair chart for each table of rates or over time, by the same name."""
        from gate_ledger.render.charts import Charts

        return Charts(self.tables, self._drawers)

    @cached_property
    def _sections(self) -> list[Section]:
        return self._present(self.tables)

    def _after(self, first: "Result | None") -> "Result":
        """Both results as one, which shows `first` before this."""
        if first is None:
            return self
        return Result(
            self.tables | first.tables,
            lambda tables: first._sections + self._present(tables),
            self._drawers,
        )

    def __repr__(self) -> str:
        from gate_ledger.render.terminal import as_text

        return as_text(self._sections)

    def _repr_html_(self) -> str:
        from gate_ledger.render.html import as_fragment

        return as_fragment(self._sections)
