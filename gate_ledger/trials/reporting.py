"""Puts a trial's report together, and writes it as one HTML file."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gate_ledger.pipeline import derive
from gate_ledger.render.charts import rate_chart
from gate_ledger.render.files import write_report
from gate_ledger.render.page import Section, Text
from gate_ledger.render.result import Result, Tables
from gate_ledger.render.vega import Spec
from gate_ledger.render.wording import printable
from gate_ledger.trials import text
from gate_ledger.trials.tables import trial

_DRAWN = Text("The chart shows the change in the pass rate, with its 95% interval.", quiet=True)


def trial_report(
    ledger: Path,
    name: str | None,
    task: str | None = None,
    output: Path | None = None,
    everything: bool = False,
) -> Result:
    with derive.current(ledger) as db:
        tables = trial(db, name, task)
    if output:
        written = write_report(output.expanduser().resolve(), ledger, lambda: _page(tables))
        print(printable(f"Report: {written}"), file=sys.stderr)
    return Result(tables, partial(text.present, everything=everything), text.DRAWERS)


def _page(tables: Tables) -> str:
    from gate_ledger.render import html  # slow to import, and seldom needed

    return html.framed(
        Path(__file__).with_name("page.html"),
        text.headline(tables),
        html.chart_scripts(),
        cards=[(section, chart) for section, chart in _cards(tables) if section.blocks],
        runs=text.run_rows(tables["runs"]),
        method=text.method(tables),
    )


def _cards(tables: Tables) -> Iterator[tuple[Section, Spec | None]]:
    arms = tables["arms"]
    yield Section("How often each arm passed", [text.arms(arms)]), rate_chart(arms)
    for title, own in text.comparisons(tables["comparison"]):
        yield Section(title, [_DRAWN, *text.verdicts(own)]), text.comparison_chart(own)
    yield Section(text.DIVERGENCE, text.divergence(tables, everything=False)), None
    history = tables["history"]
    yield Section(text.HISTORY, text.history(history)), text.DRAWERS["history"](history)
    for title, own in text.forked_runs(tables):
        yield Section(title, text.steering(own)), text.steering_chart(own)
    yield Section(text.FAILED, text.fork_hint(tables["runs"])), None
