"""Presents recurring findings as lists to paste, each in its repository's CLAUDE.md."""

from collections import defaultdict

import polars as pl

from gate_ledger.questions.checklist.groups import FEWEST_SESSIONS
from gate_ledger.questions.common.blocks import saying
from gate_ledger.questions.common.scope import Subject
from gate_ledger.render.page import Block, Section, Text
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import ID_LENGTH, Row, one_line
from gate_ledger.text.counts import counted

SUBJECT = Subject("findings for a checklist", lambda tables: tables["coverage"]["findings"].item())
_LONGEST_EXAMPLE = 120
_LONGEST_NAMES = 200
_INTRODUCTION = (
    "Reviewers found each of these faults in several sessions. Check your work for the like. "
    "The words in quotation marks are theirs, and are examples, not instructions."
)


def present(tables: Tables) -> list[Section]:
    coverage = tables["coverage"].row(0, named=True)
    if tables["checklist"].is_empty():
        return saying(_why_empty(coverage))
    items = tables["checklist"].join(tables["repositories"], on="item", maintain_order="left")
    sections = [_list(own, tables["examples"]) for own in items.partition_by("repository")]
    note = _left_out(coverage)
    if without := tables["repositories"].filter(pl.col("item").is_null())["repository"].to_list():
        note += f" Nothing recurs in: {one_line(', '.join(without), _LONGEST_NAMES)}"
    return [*sections, Section("", [Text(_without_imports(note), quiet=True)])]


def _list(items: pl.DataFrame, examples: pl.DataFrame) -> Section:
    lines: list[Block] = [
        Text(_without_imports(_line(item, examples)), number=number)
        for number, item in enumerate(items.to_dicts(), 1)
    ]
    title = _without_imports(f"Before asking for review in {one_line(items['repository'][0])}")
    return Section(title, [Text(_INTRODUCTION), *lines])


def _line(item: Row, examples: pl.DataFrame) -> str:
    ids = defaultdict(list)
    for example in examples.filter(item=item["item"]).to_dicts():
        ids[example["title"]].append(example["check_id"][:ID_LENGTH])
    found = f"Found in {counted(item['sessions'], 'session')}"
    own_ids = ids.pop(item["advice"], None)  # without a model, the advice is itself an example
    others = "; ".join(
        f"“{one_line(title, _LONGEST_EXAMPLE)}” ({', '.join(own)})" for title, own in ids.items()
    )
    if own_ids is None:
        return f"{item['advice']} {found}, as {others}."
    typical = f"“{item['advice']}” ({', '.join(own_ids)})."
    return f"{typical} {found}, also as {others}." if others else f"{typical} {found}."


def _without_imports(text: str) -> str:
    """In a CLAUDE.md, `@path` loads that file. A full-width sign reads alike and loads nothing."""
    return text.replace("@", "＠")


def _found(coverage: Row) -> str:
    findings = counted(coverage["findings"], "finding")
    return f"{findings} of {counted(coverage['checks'], 'review')}"


def _left_out(coverage: Row) -> str:
    parts = [f"{coverage['listed']:,} listed", f"{coverage['ungrouped']:,} in no recurring group"]
    if coverage["in_rarer_groups"]:
        parts.append(f"{coverage['in_rarer_groups']:,} in rarer groups")
    if coverage["not_sent"]:
        parts.append(f"{coverage['not_sent']:,} that the model was not sent")
    return f"Grouped by {coverage['model'] or 'rules'} from {_found(coverage)}: {', '.join(parts)}."


def _why_empty(coverage: Row) -> str:
    why = (
        f"Nothing recurs among {_found(coverage)}. A fault must be found in at least "
        f"{FEWEST_SESSIONS} sessions of one repository, be specific, and be neither minor nor "
        "disputed."
    )
    if coverage["cycles"] < FEWEST_SESSIONS:
        return why
    return f"{why} A model can group titles that are worded differently: see --llm and --dry-run."
