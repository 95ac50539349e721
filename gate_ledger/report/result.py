"""The answer to a question."""

from collections.abc import Callable
from functools import cached_property

from gate_ledger.analysis.scope import Tables
from gate_ledger.report.page import Section

Presenter = Callable[[Tables], list[Section]]


class Result:
    """`tables` holds Polars frames by name. Printing it shows what the command would."""

    def __init__(self, tables: Tables, present: Presenter) -> None:
        self.tables = tables
        self._present = present

    @cached_property
    def _sections(self) -> list[Section]:
        return self._present(self.tables)

    def _after(self, first: "Result") -> "Result":
        return Result(
            self.tables | first.tables, lambda tables: first._sections + self._present(tables)
        )

    def __repr__(self) -> str:
        from gate_ledger.report.terminal import as_text

        return as_text(self._sections)
