"""`discover`: which gates are there, and which calls may be gates too?"""

from pathlib import Path

import polars as pl

from gate_ledger.classify.votes import verdicts
from gate_ledger.records.vocabulary import Topic
from gate_ledger.render.page import (
    Block,
    Section,
    Table,
    Text,
    Verbatim,
    left,
    right,
    row_names,
    wrapped,
)
from gate_ledger.render.result import Tables
from gate_ledger.render.terminal import fitted
from gate_ledger.render.wording import one_line
from gate_ledger.store import judgments
from gate_ledger.store.database import Database
from gate_ledger.text.counts import counted

_CANDIDATES_SHOWN = 2
_GATES = """
    with kinds as (
        select gate, gate_type, judge, gate_reason as reason, count(*) as checks
        from _internal.checks
        group by all
    )
    select
        gate,
        first(columns(['gate_type', 'judge', 'reason']) order by checks desc, gate_type, reason),
        sum(checks) as checks
    from kinds
    group by gate
    order by checks desc, gate
"""
_CANDIDATES = """
    select
        name, count(*) as calls,
        first(columns(['reason', 'sample', 'definition']) order by tool_use_id)
    from _internal.candidates
    group by name
    order by calls desc, name
"""


def discover(db: Database) -> Tables:
    said = verdicts(judgments.on_topic(db, Topic.GATE))
    confirmed = {name: "confirmed by a model" for name in said if said[name]["is_gate"] == "yes"}
    denied = [name for name in said if said[name]["is_gate"] == "no"]
    reason = pl.col("gate").replace_strict(confirmed, default=pl.col("reason"))
    return {
        "gates": db.frame(_GATES).with_columns(reason=reason),
        "candidates": db.frame(_CANDIDATES).filter(~pl.col("name").is_in(denied)),
    }


def present(tables: Tables, config_file: Path, everything: bool = False) -> list[Section]:
    gates, candidates = tables["gates"], tables["candidates"]
    if everything:
        return [_gates(gates), *_candidates(candidates, config_file)]

    def first_screen(most: int) -> list[Section]:
        shown, suggested = gates.head(most), candidates.head(_CANDIDATES_SHOWN)
        left_out = {
            "more gate": gates.height - shown.height,
            "more suggestion": candidates.height - suggested.height,
        }
        rest = " and ".join(counted(count, noun) for noun, count in left_out.items() if count)
        hint = [Section("", [Text(f"--all shows {rest}.", quiet=True)])] if rest else []
        return [_gates(shown), *_candidates(suggested, config_file), *hint]

    return fitted(first_screen, gates.height, spare=1)


def _gates(gates: pl.DataFrame) -> Section:
    rows = [
        [gate["gate"], gate["gate_type"], gate["judge"], f"{gate['checks']:,}", gate["reason"]]
        for gate in gates.to_dicts()
    ]
    table = Table(
        row_names("gate") + left("type", "judge") + right("checks") + wrapped("why it is a gate"),
        rows,
    )
    return Section("Your gates", [table if rows else Text("None found in these logs.")])


def _candidates(candidates: pl.DataFrame, config_file: Path) -> list[Section]:
    if candidates.is_empty():
        return []
    advice = f"To count one, paste its definition into {config_file}. "
    advice += "To silence one, add `ignore = true` to it."
    blocks: list[Block] = [Text(advice)]
    for candidate in candidates.to_dicts():
        comments = [
            f"# {counted(candidate['calls'], 'call')}: {one_line(candidate['reason'], 62)}",
            f"# {one_line(candidate['sample'], 74)}",
        ]
        blocks.append(Verbatim("\n".join(["", *comments, candidate["definition"].strip()])))
    return [Section("Perhaps gates too", blocks)]
