"""Presents `stability`."""

import polars as pl

from gate_ledger.questions.common.scope import Subject
from gate_ledger.render import wording
from gate_ledger.render.intervals import interval_chart
from gate_ledger.render.page import Block, Section, Table, Text, cut, right, wrapped
from gate_ledger.render.result import Tables
from gate_ledger.render.vega import Drawers, Spec
from gate_ledger.render.wording import Row, number, percent
from gate_ledger.text.counts import counted

SUBJECT = Subject("runs", lambda tables: tables["coverage"]["runs"].item())
GROUPS_SHOWN = 10
_WARNINGS_SHOWN = 3
_FEWEST_FAILURES = 5  # to split them into bias and variance
_NO_REPEATS = (
    "Not enough evidence: no task has two runs with an outcome under one set-up. Repeats are found "
    "by the same first prompt in one repository, or given with --outcomes FILE.csv; `trial` makes "
    "them with Claude Code."
)


def present(tables: Tables, everything: bool = False) -> list[Section]:
    groups, closing = tables["groups"], Section("", [Text(left_out(tables), quiet=True)])
    if groups.is_empty():
        return [Section("", [Text(_NO_REPEATS), *escapes(tables)]), closing]
    shown = least_stable(groups, groups.height if everything else GROUPS_SHOWN)
    title = "Groups of repeats"
    if shown.height < groups.height:
        title = f"The {shown.height} least stable of {groups.height} groups; --all shows all"
    sections = [
        Section("Stability", [Text(overall(tables)), *escapes(tables)]),
        Section(title, [group_rows(shown), *([_path_rows(shown)] if everything else [])]),
        Section("By run shape", [_pooled(tables["by_shape"])]),
        Section("By number of distinct action sequences", [_pooled(tables["by_paths"])]),
        Section("Can failure be seen coming?", _risk(tables, everything)),
    ]
    if warnings := _regimes(tables["regimes"], None if everything else _WARNINGS_SHOWN):
        sections.append(Section("Means that describe no run", warnings))
    return [*sections, closing]


def least_stable(groups: pl.DataFrame, count: int) -> pl.DataFrame:
    return groups.sort("instability", "total", descending=True, maintain_order=True).head(count)


def left_out(tables: Tables) -> str:
    row = tables["coverage"].row(0, named=True)
    note = (
        f"Of {counted(row['runs'], 'run')}, left out: {row['no_outcome']:,} with no outcome or an "
        f"error, and {row['unrepeated']:,} with no repeat."
    )
    if row["inferred"]:
        note += (
            f" * {counted(row['inferred'], 'outcome')} only inferred from the run's last gate, "
            "which misses failures that its tests missed."
        )
    return note


def group_name(row: Row, end: str = "count") -> str:
    keys = list(row)[: list(row).index(end)]
    return " · ".join("unknown" if row[key] is None else str(row[key]) for key in keys)


def group_rows(groups: pl.DataFrame) -> Table:
    rows = [
        [
            group_name(row) + (" *" if row["inferred"] else ""),
            wording.full_rate(row),
            *(percent(row[name]) for name in ("instability", "pass_3")),
        ]
        for row in groups.to_dicts()
    ]
    keys = " · ".join(groups.columns[: groups.columns.index("count")])
    return Table(wrapped(keys) + right("passed", "unstable", "pass^3"), rows)


def _path_rows(groups: pl.DataFrame) -> Table:
    figures = ("paths", "edit_distance", "first_divergence")
    rows = [
        [group_name(row), percent(row["disagreement"]), *(number(row[name]) for name in figures)]
        for row in groups.to_dicts()
    ]
    return Table(wrapped("") + right("disagree", "paths", "edits apart", "part at"), rows)


def overall(tables: Tables) -> str:
    row = tables["overall"].row(0, named=True)
    mixed = row["groups"] - row["always_pass"] - row["always_fail"]
    text = (
        f"Of {counted(row['groups'], 'group')} of repeats, {row['always_pass']} always passed, "
        f"{row['always_fail']} always failed and {mixed} did both. Runs passed: "
        f"{wording.full_rate(row)}. "
        f"Two runs of a group disagree {percent(row['disagreement'])} of the time."
    )
    if row["total"] - row["count"] >= _FEWEST_FAILURES:
        text += (
            f" Of the error, {percent(row['bias_share'])} is bias, which another try will not "
            "cure, "
            f"and {percent(row['variance_share'])} is variance."
        )
    return text


def escapes(tables: Tables) -> list[Block]:
    return [
        Text(f"Failed runs that ended on green tests: {wording.full_rate(row)}.")
        for row in tables["escapes"].to_dicts()
    ]


def _pooled(table: pl.DataFrame) -> Block:
    figures = ("instability", "disagreement", "pass_3", "variance_share")
    rows = [
        [group_name(row), wording.full_rate(row), *(percent(row[name]) for name in figures)]
        for row in table.to_dicts()
    ]
    columns = cut("") + right("passed", "unstable", "disagree", "pass^3", "variance")
    return Table(columns, rows) if rows else Text("These runs' logs are not in the ledger.")


def _auc(row: Row) -> str:
    return f"{row['auc']:.2f} ({row['low']:.2f}–{row['high']:.2f})"


def _risk(tables: Tables, everything: bool) -> list[Block]:
    steps = tables["risk"].to_dicts()
    first = next((row for row in steps if row["beats_chance"]), None)
    if first:
        verdict = (
            f"From step {first['step']}, held-out runs rank better than chance: AUC {_auc(first)}."
        )
    elif steps:
        verdict = f"Not up to step {steps[-1]['step']}: on held-out runs it never beats chance."
    else:
        verdict = (
            "Not enough evidence: it needs 10 pairs of a failed and a passed run in one group."
        )
    blocks: list[Block] = [Text(verdict)]
    lengths = [f"{_auc(row)} {row['pairs_taken']}" for row in tables["risk_by_length"].to_dicts()]
    if lengths:
        blocks.append(
            Text(f"A run's final length tells failure with AUC {', and '.join(lengths)}.")
        )
    if everything and steps:
        rows = [[str(row["step"]), f"{row['pairs']:,}", _auc(row)] for row in steps]
        blocks.append(Table(right("step", "pairs", "AUC"), rows))
    return blocks


def _regimes(regimes: pl.DataFrame, most: int | None) -> list[Block]:
    def about(value: float) -> str:
        return wording.short(round(value)) if abs(value) >= 10 else f"{value:.2g}"

    return [
        Text(
            f"{group_name(row, 'measure')}: {row['measure']} is about {about(row['low_mean'])} in "
            f"{row['low_runs']} runs and {about(row['high_mean'])} in {row['high_runs']}."
        )
        for row in regimes.to_dicts()[:most]
    ]


def _risk_chart(table: pl.DataFrame) -> Spec:
    def describe(row: Row) -> tuple[str, str]:
        name = f"step {row['step']}" if "step" in row else row["pairs_taken"]
        return name, f"AUC {row['auc']:.2f}"

    return interval_chart(table, "auc", describe, 0.5, "AUC, where 0.5 is chance")


DRAWERS: Drawers = {"risk": _risk_chart, "risk_by_length": _risk_chart}
