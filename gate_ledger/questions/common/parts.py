"""Lets a summary go on without a part that fails, and says which."""

import logging
import os
import traceback
from collections.abc import Callable, Mapping
from typing import TypeVar

import polars as pl

from gate_ledger.errors import LedgerError
from gate_ledger.render.result import Tables
from gate_ledger.store.deriving import is_no_fault_of_a_session

T = TypeVar("T")
Recipes = Mapping[str, Callable[[], pl.DataFrame]]  # by the name of the table that each makes

FAILURES = "failed_parts"  # the table, which is there only if a part failed

log = logging.getLogger(__name__)


class Parts:
    """The parts of one summary. `tables` are those that were made for it so far."""

    def __init__(self, tables: Tables | None = None) -> None:
        listed = tables[FAILURES].rows() if tables and FAILURES in tables else []
        self.failures: dict[str, str] = dict(listed)  # the kind of error, by part

    def attempt(self, name: str, work: Callable[[], T]) -> T | None:
        """What the work gives, or None if it fails."""
        try:
            return work()
        except LedgerError:
            raise
        except (Exception, pl.exceptions.PanicException) as error:
            if isinstance(error, Exception) and is_no_fault_of_a_session(error):
                raise  # the disk or Ctrl-C, and so no fault of this part
            if not self._lacks_failed_table(error):
                self._note(name, error)
            return None

    def tables(self, recipes: Recipes) -> Tables:
        """The tables that can be made, and a table of the others."""
        attempts = {name: self.attempt(name, recipe) for name, recipe in recipes.items()}
        made = {name: table for name, table in attempts.items() if table is not None}
        if self.failures:
            rows = list(self.failures.items())
            made[FAILURES] = pl.DataFrame(rows, schema=["part", "error"], orient="row")
        return made

    def notices(self) -> list[str]:
        """One line that names all that failed, or none."""
        if not self.failures:
            return []
        names, errors = ", ".join(self.failures), ", ".join(sorted(set(self.failures.values())))
        return [f"Left out because gate-ledger failed ({errors}): {names}."]

    def _lacks_failed_table(self, error: BaseException) -> bool:
        return isinstance(error, KeyError) and any(key in self.failures for key in error.args)

    def _note(self, name: str, error: BaseException) -> None:
        if os.environ.get("GATE_LEDGER_TRACEBACK"):
            log.warning("%s", "".join(traceback.format_exception(error)))
        # Only its kind, since its message may hold text from logs.
        self.failures.setdefault(name, type(error).__name__)
