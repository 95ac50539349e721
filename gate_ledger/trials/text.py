"""Presents `trial report`."""

import polars as pl

from gate_ledger.questions.compare import text as compare
from gate_ledger.render.charts import rate_chart
from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, cut, left, right, wrapped
from gate_ledger.render.result import Tables
from gate_ledger.render.vega import Drawers, Spec
from gate_ledger.render.wording import ID_LENGTH, NOTHING, Row, full_rate, lookup, one_line, percent
from gate_ledger.text.counts import counted
from gate_ledger.trials.tables import RECOVERABILITY, RISK, WHOLE

DIVERGENCE = "How runs of one task and arm diverged"
HISTORY = "Does carried history matter?"
FAILED = "Failed runs"
_SHOWN = 3  # shared states, or failed runs
_MEANINGS = {
    "identical": "the same states in order",
    "absorbed": "diverge, then end alike",
    "persist": "never meet, and end apart",
    "re-diverge": "meet, then part",
}


def present(tables: Tables, everything: bool = False) -> list[Section]:
    sections = [
        *_arms_and_verdicts(tables, everything),
        Section(DIVERGENCE, divergence(tables, everything)),
        Section(HISTORY, history(tables["history"])),
        *(Section(title, steering(own)) for title, own in forked_runs(tables)),
        Section("Runs", [run_rows(tables["runs"])])
        if everything
        else Section(FAILED, fork_hint(tables["runs"])),
        Section("", [Text(method(tables), quiet=True)]),
    ]
    return [section for section in sections if section.blocks]


def _arms_and_verdicts(tables: Tables, everything: bool) -> list[Section]:
    """The opening sections. With forks at several points, each of their arms gets one line."""
    figures, compared, brief = tables["arms"], tables["comparison"], []
    points = compared.filter(pl.col("runs") != WHOLE)["runs"].unique().to_list()
    if len(points) > 1 and not everything:
        brief = [Section("Forks against their controls", _fork_lines(compared))]
        # Errors are shown however little room there is.
        figures = figures.filter(~pl.col("task").is_in(points) | (pl.col("errors") > 0))
        compared = compared.filter(runs=WHOLE)
    return [
        Section(headline(tables), [arms(figures)] if figures.height else [Text("Forks only.")]),
        *(Section(title, verdicts(own)) for title, own in comparisons(compared)),
        *brief,
    ]


def _fork_lines(compared: pl.DataFrame) -> list[Block]:
    forks, rows = compared.filter(pl.col("runs") != WHOLE, metric="pass-rate"), []
    for (point,), own in forks.group_by("runs", maintain_order=True):
        rows.append([str(point), "", ""])
        rows += [[f"  {row['b']}", compare.change(row), _verdict(row)] for row in own.to_dicts()]
    return [
        Table(wrapped("fork point and arm") + right("pass rate") + left("verdict"), rows),
        Text("--task POINT, or --all, adds their rates, instability and cost.", quiet=True),
    ]


def headline(tables: Tables) -> str:
    row = tables["trial"].row(0, named=True)
    text = f"Trial {row['name']}: {counted(row['runs'], 'run')}, {counted(row['errors'], 'error')}"
    if row["cost"] is not None:
        at_least = "at least " if row["no_cost"] else ""
        text += f", {at_least}{_dollars(row['cost'])} spent"
    return text


def _dollars(value: float | None, sign: str = "") -> str:
    if value is None:
        return NOTHING
    digits = 3 if 0.0005 <= abs(value) < 0.01 else 2
    return f"{'-' if round(value, digits) < 0 else sign}${abs(value):,.{digits}f}"


def arms(table: pl.DataFrame) -> Table:
    has_measure = bool(table["mean_measure"].count())
    rows = [
        [
            f"{row['task']} · {row['arm']}",
            full_rate(row),
            percent(row["instability"]),
            str(row["errors"]),
            _dollars(row["mean_cost"]),
            *([compare.amount(row["mean_measure"], "measure", "")] if has_measure else []),
        ]
        for row in table.to_dicts()
    ]
    columns = wrapped("task · arm") + right("passed", "unstable", "errors", "cost")
    if has_measure:
        columns += right("measure")
    return Table(columns, rows)


def comparisons(table: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    """The spec's runs, then each fork point, with a title."""
    return [
        (f"Against {own['a'][0]}" + ("" if runs == WHOLE else f", forked at {runs}"), own)
        for (runs,), own in table.group_by("runs", maintain_order=True)
    ]


def verdicts(table: pl.DataFrame) -> list[Block]:
    rows = []
    for (arm,), own in table.group_by("b", maintain_order=True):
        lines = [[row["metric"], compare.change(row), _verdict(row)] for row in own.to_dicts()]
        if (extra := own["extra_cost"][0]) is not None:
            lines.append(["cost a run", _dollars(extra, "+"), ""])
        rows += [["" if n else str(arm), *line] for n, line in enumerate(lines)]
    reasons = table.drop_nulls("reason").unique("b", keep="first", maintain_order=True)
    return [
        Table(wrapped("arm") + left("") + right("change") + wrapped("verdict"), rows),
        *(Text(f"{row['b']}: {row['reason']}.", quiet=True) for row in reasons.to_dicts()),
        *_more_runs(table),
    ]


def _verdict(row: Row) -> str:
    return str(row["verdict"]).replace("_", " ")


def _more_runs(table: pl.DataFrame) -> list[Block]:
    unsettled = table.filter(metric="pass-rate").drop_nulls("more_runs")
    return [
        Text(
            f"Finding a {compare.amount(row['smallest_difference'], 'pass-rate', '')}-point change "
            f"in the pass rate may take {counted(row['more_runs'], 'more run')}.",
            quiet=True,
        )
        for row in unsettled.sort("more_runs").tail(1).to_dicts()
    ]


def divergence(tables: Tables, everything: bool) -> list[Block]:
    if tables["pairs"].is_empty():
        return []
    rows = [
        [kind, _MEANINGS[kind], f"{pairs:,}", f"{differ:,}"]
        for kind, pairs, differ in tables["divergence"].rows()
    ]
    shared = tables["shared_states"]
    shown = shared if everything else shared.filter(pl.col("final_states") > 1).head(_SHOWN)
    return [
        Table(left("source") + wrapped("") + right("pairs", "outcomes differ"), rows),
        *(
            Text(
                f"{row['task']} · {row['arm']}: {row['runs']} of {row['of_runs']} runs share state "
                f"{row['state'][:ID_LENGTH]} and end in "
                f"{counted(row['final_states'], 'final state')}."
            )
            for row in shown.to_dicts()
        ),
    ]


def history(table: pl.DataFrame) -> list[Block]:
    if table.is_empty():
        return []
    rows = [
        [f"{row['b']} against {row['a']}", compare.change(row), _verdict(row)]
        for row in table.to_dicts()
    ]
    columns = (
        wrapped("control forks of two runs, same files") + right("pass rate") + left("verdict")
    )
    return [Table(columns, rows), *_more_runs(table)]


def forked_runs(tables: Tables) -> list[tuple[str, pl.DataFrame]]:
    return [
        (f"When to steer run {str(run_id)[:ID_LENGTH]}", own)
        for (run_id,), own in tables["steering"].group_by("run_id", maintain_order=True)
    ]


def steering(table: pl.DataFrame) -> list[Block]:
    rates, rows = lookup(table, "step", "chance"), []
    for step in table["step"].unique(maintain_order=True):
        risk, best = rates.get((step, RISK)), rates.get((step, RECOVERABILITY))
        rows.append([str(step), full_rate(risk), full_rate(best), best["arm"] if best else NOTHING])
    window = [str(step) for step in table.filter("in_window")["step"].unique(maintain_order=True)]
    noun = "steps" if len(window) > 1 else "step"
    where = f"{noun} {', '.join(window)}" if window else "no forked step"
    return [
        Table(right("step", RISK, RECOVERABILITY) + cut("by"), rows),
        Text(f"Steering window, where both are at least a half: {where}."),
        Text(
            "Risk is the control's failure rate. Recoverability is the best intervention's pass "
            "rate, and picking the best flatters it.",
            quiet=True,
        ),
    ]


def run_rows(runs: pl.DataFrame) -> Table:
    rows = [
        [
            row["run_id"][:ID_LENGTH],
            f"{row['task']} · {row['arm']}",
            f"error: {one_line(row['error'])}" if row["error"] else row["outcome"] or NOTHING,
            str(row["steps"]),
            _dollars(row["cost"]),
        ]
        for row in runs.to_dicts()
    ]
    return Table(left("run") + wrapped("task · arm", "outcome") + right("steps", "cost"), rows)


def fork_hint(runs: pl.DataFrame) -> list[Block]:
    failed = runs.filter(pl.col("outcome") == "fail", pl.col("steps") > 0).head(_SHOWN)
    if failed.is_empty():
        return []
    found = [(row["run_id"][:ID_LENGTH], row["steps"]) for row in failed.to_dicts()]
    named = ", ".join(f"{run_id} ({counted(steps, 'step')})" for run_id, steps in found)
    run_id, steps = found[0]
    return [
        Text(f"{named}. To fork one:"),
        Verbatim(f"gate-ledger trial fork {run_id} --step {(steps + 1) // 2}"),
    ]


def method(tables: Tables) -> str:
    note = "Intervals are 95%, so with many arms one may look better or worse by chance."
    if tables["comparison"].is_empty():
        note = "Nothing to compare yet: that takes runs of the control and of another arm."
    note += " Errors enter no rate or mean."
    if retried := tables["trial"]["retried"][0]:
        note += f" Left out: {counted(retried, 'run')} replaced by a retry."
    return note


def comparison_chart(table: pl.DataFrame) -> Spec:
    """The changes in the pass rate alone, as the table's metrics cannot share an axis."""
    runs = pl.when(pl.col("runs") != WHOLE).then("runs")
    name = pl.concat_str(runs, "b", separator=" · ", ignore_nulls=True)
    return compare.comparison_chart(table.filter(metric="pass-rate").with_columns(b=name))


def steering_chart(table: pl.DataFrame) -> Spec:
    run = pl.col("run_id").str.head(ID_LENGTH)
    steps = table.with_columns(step=pl.format("step {}", "step"), run_id=pl.format("run {}", run))
    if table["run_id"].n_unique() == 1:
        steps = steps.drop("run_id")
    return rate_chart(steps, palette={RISK: "#d55e00", RECOVERABILITY: "#0072b2"})


DRAWERS: Drawers = {
    "comparison": comparison_chart,
    "history": compare.comparison_chart,
    "steering": steering_chart,
}
