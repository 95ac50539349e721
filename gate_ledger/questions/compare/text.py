"""Presents `compare`."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from gate_ledger.estimates.verdicts import OF_CHECKS, Metric
from gate_ledger.questions.common.blocks import command, fact_table
from gate_ledger.questions.compare.periods import present_periods
from gate_ledger.questions.compare.tables import GIVE_OUTCOMES, TRIAL
from gate_ledger.render import wording
from gate_ledger.render.charts import rate_chart
from gate_ledger.render.intervals import interval_chart
from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, right, wrapped
from gate_ledger.render.result import Tables
from gate_ledger.render.vega import Drawers, Spec
from gate_ledger.render.wording import NOTHING, Row
from gate_ledger.text.counts import counted

_MOST_EXPLAINED = 3
UNDECIDED = ("not_enough_evidence", "not_comparable")
_UNITS = {"cost_usd": "dollars", "tool_calls": "tool calls"}
_IN_PLAIN_WORDS = {
    "task": "the work (the task, or else the repository)",
    "version": "the version of the agent",
    "effort": "the reasoning effort",
    "route": "the provider",
    "source": "the agent",
    "outcome_source": "whether outcomes were given or only inferred",
}
_WHY_TRY = {
    TRIAL: "These logs cannot separate the two. A trial runs both sides on the same task:",
    GIVE_OUTCOMES: "Give the outcomes of both sides, then compare again:",
}
_WHY_LOOSER = "For a rougher answer, which does not rule that out, try:"


def present(tables: Tables, flags: Sequence[str] = ()) -> list[Section]:
    method = tables["method"].row(0, named=True)
    comparisons = tables["comparison"].to_dicts()
    sections = verdicts(comparisons)
    if not comparisons:
        few = f"Not enough evidence: fewer than two levels of {method['factor']} have a value."
        hint = "Try another --by, or see what the runs have:"
        listing = Verbatim(command("sql", "summarize runs", *flags))
        sections.append(Section("", [Text(f"{few} {hint}"), listing]))
    if "periods" in tables and tables["periods"].height and comparisons[0]["verdict"] in UNDECIDED:
        sections.append(present_periods(tables["periods"]))
    measured = "pass-rate" if method["metric"] == "instability" else method["metric"]
    titles = {"levels": f"Raw {measured}"}
    if len(comparisons) <= _MOST_EXPLAINED:
        titles["levels_by_length"] = "By run length"
    for name, title in titles.items():
        if tables[name].height:
            sections.append(Section(title, [levels(tables[name])]))
    return [*sections, Section("", [Text(left_out(tables), quiet=True)])]


def verdicts(comparisons: Sequence[Row]) -> list[Section]:
    """A section for each pair. Among many pairs, those with no answer get only a line each."""
    is_many = len(comparisons) > _MOST_EXPLAINED
    brief = [row for row in comparisons if is_many and row["verdict"] in UNDECIDED]
    sections = [Section(headline(row), _explained(row)) for row in comparisons if row not in brief]
    for verdict in UNDECIDED:
        own = [row for row in brief if row["verdict"] == verdict]
        if own:
            sections.append(Section(verdict.replace("_", " ").capitalize(), [_briefly(own)]))
    if brief:
        hint = "For one pair's figures, or what to try next: gate-ledger compare A B --by FACTOR"
        sections[-1].blocks.append(Text(hint, quiet=True))
    return sections


def _briefly(comparisons: Sequence[Row]) -> Table:
    is_mixed = comparisons[0]["verdict"] == "not_comparable"
    header, cell = ("mixed up with", _mixed_with) if is_mixed else ("B minus A", change)
    rows = [[row["a"], row["b"], cell(row)] for row in comparisons]
    return Table(wrapped("A", "B", header), rows)


def headline(row: Row) -> str:
    a, b = row["a"], row["b"]
    return {
        "better": f"{b} is better than {a}",
        "worse": f"{b} is worse than {a}",
        "equivalent": f"{b} and {a} are equivalent",
        "not_enough_evidence": f"{b} against {a}: not enough evidence",
        "not_comparable": f"{b} against {a}: not comparable",
    }[row["verdict"]]


def amount(value: float | None, metric: str, sign: str = "+") -> str:
    """A rate's difference in points, or a measure's in its own unit."""
    if value is None:
        return NOTHING
    if Metric(metric).is_rate:
        return f"{value * 100:{sign}.0f}"
    return f"{value:{sign},.0f}" if abs(value) >= 100 else f"{value:{sign}.3g}"


def change(row: Row) -> str:
    unit = " points" if Metric(row["metric"]).is_rate else ""
    estimate, low, high = (
        amount(row[name], row["metric"]) for name in ("difference", "low", "high")
    )
    span = "" if row["low"] is None else f" ({low} to {high})"
    return NOTHING if row["difference"] is None else estimate + unit + span


def _mixed_with(row: Row) -> str:
    return " and ".join(_IN_PLAIN_WORDS.get(name, f"the {name}") for name in row["mixed_with"])


def _why_not_comparable(row: Row) -> list[Block]:
    mixed = (
        f"The change from {row['a']} to {row['b']} is mixed up with a change in "
        f"{_mixed_with(row)}, so a difference could come from either."
    )
    blocks: list[Block] = [Text(mixed)]
    if row["differing"]:
        blocks.append(Text(f"The sides also differ in {', '.join(row['differing'])}.", quiet=True))
    if suggested := row["next_command"]:
        blocks += [Text(_WHY_TRY.get(suggested, _WHY_LOOSER)), Verbatim(suggested)]
    return blocks


def _explained(row: Row) -> list[Block]:
    if row["verdict"] == "not_comparable":
        return _why_not_comparable(row)
    blocks: list[Block] = []
    if row["reason"]:
        blocks.append(Text(f"{row['reason'][0].upper()}{row['reason'][1:]}."))
    if facts := _facts(row):
        difference = "not measured" if row["difference"] is None else change(row)
        blocks.append(fact_table(row["metric"], difference, facts))
    return blocks


def _facts(row: Row) -> dict[str, str]:
    metric = row["metric"]
    unit = "check" if metric in OF_CHECKS else "run"
    points = " points" if Metric(metric).is_rate else ""
    facts: dict[str, str] = {}
    if row["difference"] is not None:
        facts["from"] = f"{row['count_b']:,} against {counted(row['count_a'], unit)}"
    if (p := row["p_value"]) is not None:
        test = ", by McNemar's exact test" if row["paired"] else ""
        facts["p-value"] = ("under 0.001" if p < 0.001 else f"{p:.3f}") + test
    if (chance := row["probability_better"]) is not None:
        facts["probability"] = f"{wording.percent(chance)} that {row['b']} is better"
    if (noise := row["noise_floor"]) is not None:
        facts["noise"] = f"repeats alone would differ by up to {amount(noise, metric, '')}{points}"
    if smallest := row["smallest_difference"]:
        facts["matters from"] = amount(smallest, metric, "") + points
    if row["more_runs"]:
        facts["to find that"] = f"about {counted(row['more_runs'], 'more run')}"
    if row["unshared"]:
        facts["left out"] = f"{row['unshared']:,} with no counterpart on the other side"
    if row["differing"]:
        facts["also differ in"] = ", ".join(row["differing"])
    return facts


def levels(table: pl.DataFrame) -> Block:
    by = [name for name in table.columns[:2] if name not in ("count", "total")]
    rows = [[*(row[name] for name in by), _figure(row)] for row in table.to_dicts()]
    return Table(wrapped(*by) + right("rate" if "rate" in table else "mean"), rows)


def _figure(row: Row) -> str:
    if "rate" in row:
        return wording.full_rate(row)
    mean, low, high = (amount(row[name], "", "") for name in ("mean", "low", "high"))
    return f"{mean} ({low} to {high}) of {counted(row['total'], 'run')}"


def left_out(tables: Tables) -> str:
    method = tables["method"].row(0, named=True)
    strata = f"within each {', '.join(method['strata'])}" if method["strata"] else "with no strata"
    note = f"Compared {strata}, with {method['confidence'] * 100:.3g}% intervals."
    gaps = [(method["no_value"], "value"), (method["no_level"], method["factor"])]
    if said := ", ".join(f"{count:,} with no {name}" for count, name in gaps if count):
        note += f" Left out: {said}."
    if method["inferred"]:
        note += f" {counted(method['inferred'], 'outcome')} only inferred from the run's last gate."
    return note + " Outside a trial, a difference is an association and not a cause."


def comparison_chart(table: pl.DataFrame) -> Spec:
    def describe(row: Row) -> tuple[str, str]:
        return f"{row['b']} against {row['a']}", row["change"]

    metric = table["metric"][0] if table.height else ""  # all rows have the same
    table = table.with_columns(change=pl.Series(map(change, table.to_dicts()), dtype=pl.String))
    unit = f"Difference in {_UNITS.get(metric, metric)}"
    if Metric(metric).is_rate:
        table = table.with_columns(pl.col("difference", "low", "high") * 100)
        unit += ", in points"
    return interval_chart(table, "difference", describe, 0, unit)


def _levels_chart(metric: Metric, table: pl.DataFrame) -> Spec:
    def describe(row: Row) -> tuple[str, str]:
        names = list(row.values())[: table.columns.index("total")]
        return " · ".join(names), amount(row["mean"], "", "")

    if metric.is_rate:
        return rate_chart(table)
    unit = f"Mean {_UNITS.get(metric.name, metric.name)} of a run"
    return interval_chart(table, "mean", describe, 0, unit)


def drawers(metric: Metric) -> Drawers:
    levels = partial(_levels_chart, metric)
    return {"comparison": comparison_chart, "levels": levels, "levels_by_length": levels}
