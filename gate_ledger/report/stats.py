"""Presents `stats`."""

import polars as pl

from gate_ledger.analysis.actions import FEWEST_CHECKS
from gate_ledger.analysis.scope import Tables, project_name
from gate_ledger.analysis.stats import SPLITS
from gate_ledger.model import Decision, FollowUp
from gate_ledger.report import wording
from gate_ledger.report.building import present_agreement
from gate_ledger.report.page import Block, Section, Table, Text, Verbatim
from gate_ledger.report.wording import Row, counted, day, lookup

KIND_TITLES = {"reviews": "Reviews", "tools": "Tests and linters", "hooks": "Hooks"}
_SHOWN = {"reviews": 8, "tools": 3, "hooks": 0}  # gates of each kind that fit one screen
_SHOWN_RECOVERING = 3
NO_CHECKS = (
    "No checks here yet. They appear once Claude Code has run tests, had a plan approved or asked "
    "a reviewer. `gate-ledger discover` lists calls that may be gates."
)


def present(tables: Tables, everything: bool = False) -> list[Section]:
    coverage = tables["coverage"].row(0, named=True)
    if not coverage["checks"]:
        return [Section("", [Text(NO_CHECKS)])]
    sections = [present_actions(tables)]
    for label, part in _split(tables):
        sections += _gate_sections(part, label, everything)
    sections += present_agreement(tables["agreement"])
    hint = "" if everything else " --all shows every gate and decision."
    return [*sections, Section("", [Text(left_out(coverage) + hint, quiet=True)])]


def headline(coverage: Row) -> str:
    return (
        f"{counted(coverage['checks'], 'check')} in {counted(coverage['sessions'], 'session')}, "
        f"{day(coverage['first_at'])} to {day(coverage['last_at'])}"
    )


def left_out(coverage: Row) -> str:
    return f"Brackets hold 95% intervals. Left out of rates: {unrated(coverage)}."


def unrated(coverage: Row) -> str:
    reasons = {
        "failed": "failed to run",
        "no_verdict": "with no verdict",
        "unknown": "unknown",
        "expected": "meant to fail",
        "passes_unrecorded": "of gates whose passes leave no record",
        "in_trials": "made in trials",
    }
    parts = [f"{coverage[name]:,} {why}" for name, why in reasons.items() if coverage[name]]
    return ", ".join(parts) or "nothing"


def present_actions(tables: Tables) -> Section:
    coverage = tables["coverage"].row(0, named=True)
    blocks: list[Block] = []
    for number, action in enumerate(tables["actions"].to_dicts(), start=1):
        blocks += action_blocks(action, number)
    if coverage["rated"] < FEWEST_CHECKS:
        have = counted(coverage["rated"], "decided check")
        blocks.append(
            Text(f"Not enough evidence: {have}, and advice on a gate needs {FEWEST_CHECKS}.")
        )
    return Section(headline(coverage), blocks or [Text("Nothing stands out as needing action.")])


def action_blocks(action: Row, number: int) -> list[Block]:
    example = f" “{wording.one_line(action['example'], 70)}”" if action["example"] else ""
    text = Text(f"{action['evidence']}{example} {action['advice']}", number=number)
    return [text, Verbatim(action["command"])]


def _split(tables: Tables) -> list[tuple[str, Tables]]:
    by = tables["gates"].columns[0]
    if by not in SPLITS:
        return [("", tables)]
    values = tables["gates"][by].unique(maintain_order=True).to_list()
    labels = [project_name(v) if by == "project" else v or "(unknown)" for v in values]
    return [
        (
            f": {label if labels.count(label) == 1 else value}",
            {name: t.filter(pl.col(by).eq_missing(value)) for name, t in tables.items() if by in t},
        )
        for label, value in zip(labels, values, strict=True)
    ]


def _gate_sections(tables: Tables, label: str, everything: bool) -> list[Section]:
    sections, recovering = [], []
    only_hooks = set(tables["gates"]["kind"]) == {"hooks"}
    for kind, title in KIND_TITLES.items():
        gates = tables["gates"].filter(pl.col("kind") == kind)
        shown = gates if everything or only_hooks else gates.head(_SHOWN[kind])
        if shown.is_empty():
            continue
        some = (
            f" (the {shown.height} busiest of {gates.height})"
            if shown.height < gates.height
            else ""
        )
        blocks: list[Block] = [gate_table(shown, tables)]
        blocks += [_decisions(shown, tables)] if everything else []
        sections.append(Section(title + label + some, blocks))
        recovering += _recovery_rows(tables, "recovery_overall", "kind", [kind], f"all {kind}")
        names = shown["gate"].to_list()
        if everything or kind == "reviews":
            rows = _recovery_rows(tables, "recovery", "gate", names)
            recovering += rows if everything else rows[:_SHOWN_RECOVERING]
    headers = ["", "recovered", "again", "edit", "else", "if re-checked", "eventually"]
    if recovering:
        legend = "Again: rejected again. Edit: edited only. Else: dismissed, unanswered, escalated"
        blocks = [Table(headers, recovering, "crrrrrr"), Text(legend, quiet=True)]
        sections.append(Section(f"After a rejection{label}", blocks))
    return sections


def gate_table(gates: pl.DataFrame, tables: Tables) -> Table:
    first_pass = lookup(tables["first_pass"], "gate")
    rows = [
        [
            gate["gate"],
            *(f"{gate[name]:,}" for name in ("checks", "rejected")),
            wording.full_rate(first_pass.get((gate["gate"],))),
            wording.number(gate["rounds_to_approval"], 1),
            wording.minutes(gate["minutes"]),
            _tokens(gate),
        ]
        for gate in gates.to_dicts()
    ]
    headers = ["gate", "checks", "reject", "first-pass approval", "rounds", "mins", "tokens"]
    return Table(headers, rows, "crrrrrr")


def _tokens(gate: Row) -> str:
    at_least = "≥" if 0 < gate["checks_with_tokens"] < gate["checks"] else ""
    return at_least + wording.short(gate["tokens"])


def _decisions(gates: pl.DataFrame, tables: Tables) -> Table:
    found = lookup(tables["decisions"], "gate", "decision")
    others = (Decision.ESCALATE, Decision.API_ERROR, Decision.NO_VERDICT, Decision.UNKNOWN)
    rows = [
        [
            gate,
            wording.full_rate(found.get((gate, Decision.APPROVED))),
            *(f"{found.get((gate, other), {}).get('count', 0):,}" for other in others),
        ]
        for gate in gates["gate"]
    ]
    return Table(
        ["gate", "approved", "escalated", "failed", "no verdict", "unknown"], rows, "crrrrr"
    )


def _recovery_rows(
    tables: Tables, table: str, column: str, names: list[str], label: str | None = None
) -> list[list[str]]:
    found = lookup(tables[table], column, "follow_up")
    rechecked, eventual = (
        lookup(tables[f"{table}_{x}"], column) for x in ("rechecked", "eventual")
    )
    rows = []
    for name in names:
        if recovered := found.get((name, FollowUp.RECOVERED)):
            again, edited = (
                found[name, f]["count"] for f in (FollowUp.REJECTED_AGAIN, FollowUp.EDITED)
            )
            rest = recovered["total"] - recovered["count"] - again - edited
            counts = [f"{count:,}" for count in (again, edited, rest)]
            rates = [wording.rate(other.get((name,))) for other in (rechecked, eventual)]
            rows.append([label or name, wording.full_rate(recovered), *counts, *rates])
    return rows
