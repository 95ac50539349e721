"""Presents `error-analysis`."""

from functools import partial

from gate_ledger.questions.common import fates
from gate_ledger.questions.common.blocks import saying
from gate_ledger.questions.common.recovery import AFTER_REJECTION, EDITED_ONLY, after_rejection
from gate_ledger.questions.common.scope import Subject
from gate_ledger.questions.errors.study import CREDIT, figures, study_beside
from gate_ledger.questions.labels import unlabelled_note
from gate_ledger.records.vocabulary import ErrorClass
from gate_ledger.render import wording
from gate_ledger.render.charts import grouping, rate_chart, stacked_chart
from gate_ledger.render.page import Block, Section, Table, Text, cut, left, right
from gate_ledger.render.result import Tables
from gate_ledger.render.vega import Drawers
from gate_ledger.render.wording import lookup, percent
from gate_ledger.text.counts import counted

SUBJECT = Subject("reviews", lambda tables: tables["coverage"]["reviews"].item())
_GROUPS_SHOWN = 5
# What --all adds: each title, with its table and what that table's rate is of.
_FURTHER = {
    "The next try after a failed gate": ("recovery_after_failure", "approved"),
    "Re-checks, by whether the same or a fresh agent revised": ("recovery_by_reviser", "recovered"),
    "Same-model against cross-model review": ("rejection_by_reviewer", "rejected"),
    "Why revisions are rejected again": ("failed_revisions", "share"),
    "Overlap: of arcs that both saw and either rejected": ("overlap", "both rejected"),
    "Overlap as the study has it, which grows with session length": (
        "overlap_by_session",
        "sessions rejected by two gate types",
    ),
    "Escapes: passed, then looked at unchanged by a later gate": ("escapes", "rejected later"),
}
_NOTHING_YET = Text("Not enough evidence: there are no such checks.", quiet=True)


def present(tables: Tables, everything: bool = False) -> list[Section]:
    coverage = tables["coverage"].row(0, named=True)
    if not coverage["reviews"]:
        return saying("No reviews here yet. Only reviews have error classes.")
    most = None if everything else _GROUPS_SHOWN
    sections = [
        Section("Error classes", [_rates(tables, "errors", "share"), *_left_out(tables)]),
        *_findings(tables),
        Section("By gate", [_classes(tables, "errors_by_gate", most)]),
        Section("By arc type", [_classes(tables, "errors_by_arc")]),
        Section("By number of agents", [_classes(tables, "errors_by_agents")]),
        Section("Rejection rate by arc type", [_rates(tables, "rejection_by_arc", "rejected")]),
        Section("Recovery by error class", _recovery(tables)),
    ]
    note = (
        f"Of {counted(coverage['reviews'], 'review')}, {coverage['rated']:,} were decided and "
        "enter rates. Brackets hold 95% intervals. Differences are associations, not causes. "
        + CREDIT
    )
    note += "" if everything else " --all shows more."
    further = _further(tables) if everything else []
    return [*sections, *further, Section("", [Text(note, quiet=True)])]


def _left_out(tables: Tables) -> list[Block]:
    disputed, sources = tables["coverage"]["disputed"].item(), tables["class_sources"]
    if not disputed:
        return [unlabelled_note(sources)]
    note = Text(disputed_note(disputed), quiet=True)
    return [note, unlabelled_note(sources)] if sources.height else [note]


def disputed_note(rejections: int) -> str:
    return f"Not counted: {counted(rejections, 'rejection')} with every blocking finding disputed."


def _findings(tables: Tables) -> list[Section]:
    coverage = tables["coverage"].row(0, named=True)
    if tables["fates_by_class"].is_empty():
        return []
    left_out = (
        f"Left out of {counted(coverage['findings'], 'finding')}: "
        f"{coverage['disputed_findings']:,} disputed, and {coverage['unclassed_findings']:,} "
        "with no class."
    )
    classes = _rates(tables, "finding_classes", "share")
    fixed = fates.fate_table(tables["fates_by_class"], "error_class", list(ErrorClass))
    return [
        Section("Classes of findings", [classes, Text(left_out, quiet=True)]),
        Section("Which classes get fixed", [fixed, Text(fates.LEGEND, quiet=True)]),
    ]


def _further(tables: Tables) -> list[Section]:
    rates = (Section(title, [_rates(tables, *table)]) for title, table in _FURTHER.items())
    return [Section("By what the gate can see", [_classes(tables, "errors_by_sight")]), *rates]


def _rates(tables: Tables, name: str, measure: str) -> Block:
    table, study = tables[name], study_beside(name)
    groups = grouping(table)
    beside = ["study"] if study else ["by chance"] if "by_chance" in table else []
    rows = []
    for key, row in lookup(table, *groups).items():
        other = [percent(study.get(key, row.get("by_chance")))] if beside else []
        rows.append([*key, wording.full_rate(row), *other])
    columns = cut(*(group.replace("_", " ") for group in groups)) + right(measure, *beside)
    return Table(columns, rows) if rows else _NOTHING_YET


def _classes(tables: Tables, name: str, most: int | None = None) -> Block:
    table, study = tables[name], study_beside(name)
    by = table.columns[0]
    found = lookup(table, by, "error_class")
    groups = table.unique(by, maintain_order=True)
    groups = groups.sort("total", descending=True, maintain_order=True) if by == "gate" else groups
    rows = []
    for group, total in groups.select(by, "total").rows()[:most]:
        theirs = "/".join(percent(study.get((group, c))).rstrip("%") for c in ErrorClass)
        shares = [wording.rate(found[group, error_class]) for error_class in ErrorClass]
        rows.append(
            [group, f"{total:,}", *shares, theirs if theirs.strip("–/") else wording.NOTHING]
        )
    columns = cut(by.replace("_", " ")) + right("of", *(c.lower() for c in ErrorClass), "study %")
    return Table(columns, rows) if rows else _NOTHING_YET


def _recovery(tables: Tables) -> list[Block]:
    study = study_beside("recovery_by_class_rechecked")
    cells = after_rejection(
        tables["follow_up_by_class"], tables["recovery_by_class_rechecked"], "error_class"
    )
    rows = [[name, *own, percent(study[(name,)])] for name, own in cells.items()]
    table = Table(left("") + right(*AFTER_REJECTION, "study"), rows)
    return [table, Text(EDITED_ONLY, quiet=True)] if rows else [_NOTHING_YET]


DRAWERS: Drawers = {
    "fates_by_class": stacked_chart,
    "follow_up_by_class": stacked_chart,
    **{name: partial(rate_chart, study=study_beside(name)) for name in figures()["beside"]},
}
