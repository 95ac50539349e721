"""Blocks that several answers have: a command to run next, a list cut short, a table of facts."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, left, wrapped
from gate_ledger.shell.quoting import command_line

LISTED = 20  # rows, without --all


def command(*words: str) -> str:
    return command_line(["gate-ledger", *words])


def hint(words: str, suggested: str, flags: Sequence[str]) -> list[Block]:
    """With the user's filters and ledger, the command gets a line that is never wrapped."""
    line = command(*suggested.split(), *flags)
    if flags:
        return [Text(words, quiet=True), Verbatim(line)]
    return [Text(f"{words} {line}", quiet=True)]


def saying(sentence: str) -> list[Section]:
    """An answer that is only this."""
    return [Section("", [Text(sentence)])]


def newest(rows: pl.DataFrame, everything: bool) -> tuple[list[dict[str, Any]], str]:
    """The rows to list, and a sentence that says so if those are not all."""
    if everything or rows.height <= LISTED:
        return rows.to_dicts(), ""
    return rows.head(LISTED).to_dicts(), f"The newest {LISTED} of {rows.height:,}; --all lists all."


def fact_table(name: str, value: str, facts: Mapping[str, Any]) -> Table:
    """The first fact is its heading. Those with no value are left out."""
    return Table(left(name) + wrapped(value), [fact for fact in facts.items() if fact[1]])
