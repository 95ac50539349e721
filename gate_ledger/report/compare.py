"""Presents `compare`."""

import polars as pl

from gate_ledger.analysis.metrics import OF_CHECKS, Metric
from gate_ledger.analysis.scope import Tables
from gate_ledger.report import wording
from gate_ledger.report.page import Block, Section, Table, Text
from gate_ledger.report.wording import NOTHING, Row, counted


def present(tables: Tables) -> list[Section]:
    method = tables["method"].row(0, named=True)
    comparisons = tables["comparison"].to_dicts()
    sections = [Section(headline(row), [Text(explanation(row))]) for row in comparisons]
    if not comparisons:
        few = f"Not enough evidence: fewer than two levels of {method['factor']} have a value."
        sections.append(Section("", [Text(few)]))
    measured = "pass-rate" if method["metric"] == "instability" else method["metric"]
    for name, title in (("levels", f"Raw {measured}"), ("levels_by_length", "By run length")):
        if tables[name].height:
            sections.append(Section(title, [levels(tables[name])]))
    return [*sections, Section("", [Text(left_out(tables), quiet=True)])]


def blocks(tables: Tables) -> list[Block]:
    """For the report."""
    said = [Text(f"{headline(row)}. {explanation(row)}") for row in tables["comparison"].to_dicts()]
    closing: list[Block] = [levels(tables["levels"]), Text(left_out(tables), quiet=True)]
    return [*said, *closing] if said else []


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


def explanation(row: Row) -> str:
    metric, parts = row["metric"], []
    if row["difference"] is not None:
        unit = "checks" if metric in OF_CHECKS else "runs"
        parts.append(
            f"{metric}: {change(row)}, from {row['count_b']:,} against {row['count_a']:,} {unit}"
        )
    if row["p_value"] is not None:
        p = "p < 0.001" if row["p_value"] < 0.001 else f"p = {row['p_value']:.3f}"
        parts.append(p + " by McNemar's exact test" * row["paired"])
    if row["probability_better"] is not None:
        parts.append(
            f"The probability that {row['b']} is better is "
            f"{wording.percent(row['probability_better'])}"
        )
    if row["noise_floor"] is not None:
        parts.append(
            f"Repeats alone would differ by up to {amount(row['noise_floor'], metric, '')}"
        )
    if row["smallest_difference"]:
        parts.append(f"A difference counts from {amount(row['smallest_difference'], metric, '')}")
    if row["reason"]:
        parts.append(row["reason"][0].upper() + row["reason"][1:])
    if row["more_runs"]:
        parts.append(f"Finding one that small takes about {counted(row['more_runs'], 'more run')}")
    if row["unshared"]:
        parts.append(f"Left out: {row['unshared']:,} with no counterpart on the other side")
    if row["differing"]:
        parts.append(f"The sides also differ in: {', '.join(row['differing'])}")
    return ". ".join(parts) + "."


def levels(table: pl.DataFrame) -> Block:
    by = [name for name in table.columns[:2] if name not in ("count", "total")]
    rows = [[*(row[name] for name in by), _figure(row)] for row in table.to_dicts()]
    return Table([*by, "rate" if "rate" in table else "mean"], rows, "w" * len(by) + "r")


def _figure(row: Row) -> str:
    if "rate" in row:
        return wording.full_rate(row)
    mean, low, high = (amount(row[name], "", "") for name in ("mean", "low", "high"))
    return f"{mean} ({low} to {high}) of {counted(row['total'], 'run')}"


def left_out(tables: Tables) -> str:
    method = tables["method"].row(0, named=True)
    strata = f"within each {', '.join(method['strata'])}" if method["strata"] else "with no strata"
    note = (
        f"Compared {strata}, with {method['confidence'] * 100:.3g}% intervals. Left out: "
        f"{method['no_value']:,} with no value, {method['no_level']:,} with no {method['factor']}."
    )
    if method["inferred"]:
        note += f" {counted(method['inferred'], 'outcome')} only inferred from the run's last gate."
    return note + " Outside a trial, a difference is an association and not a cause."
