"""Presents what a model was asked, or would be."""

from collections.abc import Mapping, Sequence
from typing import Any

from gate_ledger.questions.common.blocks import saying
from gate_ledger.render import wording
from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, left, right
from gate_ledger.render.result import Tables
from gate_ledger.text.counts import counted


def present_model_pass(tables: Tables) -> list[Section]:
    blocks: list[Block] = [
        Text(
            f"{row['model']} on {row['topic']}: {row['answered']:,} answered, "
            f"{row['failed']:,} failed, {row['left']:,} left to ask."
        )
        for row in tables["model_pass"].to_dicts()
        if row["answered"] or row["failed"] or row["left"]
    ]
    blocks += [
        Text(
            f"{row['model']} disagreed with itself on {row['topic']} for {row['count']:,} of "
            f"{counted(row['total'], 'text')}: {wording.rate(row)}. A tie gives no label."
        )
        for row in tables["self_disagreement"].to_dicts()
    ]
    return [Section("Model pass", [*blocks, _what_changed(tables)])]


def _what_changed(tables: Tables) -> Block:
    rows = [
        [label, *(f"{count:,}" for count in counts)]
        for label, *counts in tables["model_changes"].rows()
        if any(counts)
    ]
    if not rows:
        return Text("No label changed.")
    return Table(left("label") + right("added", "changed", "removed"), rows)


def present_dry_run(tables: Tables) -> list[Section]:
    requests = tables["requests"]
    if requests.is_empty():
        return saying("Nothing would be sent.")
    sections = []
    for topic in requests.partition_by("instructions", maintain_order=True):
        first = topic.row(0, named=True)
        prompt: list[Block] = [Verbatim(first["instructions"]), Verbatim(first["schema"])]
        sections.append(Section("With each of these questions", prompt))
        sections += [
            Section(f"Question {number} of {topic.height}", [Verbatim(text)])
            for number, text in enumerate(topic["text"], start=1)
        ]
    where = f"{first['destination']} ({first['model']})"
    total = f"Nothing was sent. Without --dry-run it goes to {where}. {amount(requests.to_dicts())}"
    return sections + saying(total)


def amount(requests: Sequence[Mapping[str, Any]]) -> str:
    """Two sentences with the calls, the tokens and the price of a dry run's requests."""
    sent = sum(request["input_tokens"] for request in requests)
    received = sum(request["output_tokens"] for request in requests)
    prices = [request["cost_usd"] for request in requests]
    dollars = None if None in prices else sum(prices)
    if dollars is None:
        price = "No list price is known for this model"
    elif dollars < 0.01:
        price = "At list prices it costs under $0.01"
    else:
        price = f"At list prices it costs about ${dollars:,.2f}"
    tokens = f"about {_rounded(sent)} tokens in and {_rounded(received)} out"
    return f"That is {counted(len(requests), 'call')}, with {tokens}. {price}."


def _rounded(count: int) -> str:
    """To two figures."""
    return f"{round(count, 2 - len(str(count))):,}"
