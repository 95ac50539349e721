"""Puts a trial's report together."""

from pathlib import Path

from gate_ledger.pipeline import derive
from gate_ledger.report.data import present_rows
from gate_ledger.report.result import Result


def trial_report(
    ledger: Path,
    name: str | None,
    task: str | None = None,
    output: Path | None = None,
    everything: bool = False,
) -> Result:
    with derive.current(ledger) as db:
        rows = db.frame("select task, arm, outcome, count(*) from runs group by all order by all")
    return Result({"rows": rows}, present_rows)
