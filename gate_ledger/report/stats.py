"""Presents `stats`."""

import polars as pl

from gate_ledger.analysis.scope import IS_REVIEW, Tables
from gate_ledger.model import Decision
from gate_ledger.report import wording
from gate_ledger.report.building import present_agreement
from gate_ledger.report.page import Section, Table, Text
from gate_ledger.report.wording import counted


def present(tables: Tables) -> list[Section]:
    coverage = tables["coverage"].row(0, named=True)
    if not coverage["checks"]:
        return [Section("", [Text("No checks here yet.")])]
    gates = tables["gates"]
    kinds = {"Reviews": IS_REVIEW, "Tests, linters and hooks": ~IS_REVIEW}
    sections = [
        Section(title, [_decisions(gates.filter(kind), tables["decisions"])])
        for title, kind in kinds.items()
        if gates.filter(kind).height
    ]
    left_out = (
        f"Rates are of the {coverage['decided']:,} decided checks, with 95% intervals. Left out: "
        f"{coverage['failed']:,} where the gate failed, {coverage['no_verdict']:,} with no "
        f"verdict, {coverage['unknown']:,} unknown."
    )
    heading = (
        f"{counted(coverage['checks'], 'check')} in {counted(coverage['sessions'], 'session')}"
    )
    return [
        Section(heading),
        *sections,
        *present_agreement(tables["agreement"]),
        Section("", [Text(left_out, quiet=True)]),
    ]


def _decisions(gates: pl.DataFrame, decisions: pl.DataFrame) -> Table:
    found = {(row["gate"], row["decision"]): row for row in decisions.to_dicts()}
    rows = [
        [
            gate,
            f"{checks:,}",
            wording.rate(found.get((gate, Decision.APPROVED))),
            *(
                f"{found.get((gate, decision), {}).get('count', 0):,}"
                for decision in (Decision.NEEDS_REVISION, Decision.API_ERROR, Decision.UNKNOWN)
            ),
        ]
        for gate, checks in gates.select("gate", "checks").rows()
    ]
    return Table(["gate", "checks", "approved", "rejected", "failed", "unknown"], rows, "crrrrr")
