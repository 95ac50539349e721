"""Writes sections as Markdown, in which text from logs stays text."""

import re
from collections.abc import Sequence

from gate_ledger.render.page import Block, Layout, Section, Table, Text, Verbatim
from gate_ledger.render.wording import printable

# An underscore inside a word is no markup, and gate names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$!#]|(?<![^\W_])_|_(?![^\W_])")
# On a code host, these would notify a person or become a link, even after a backslash.
_LINKING = re.compile(r"@(?=\w)|:(?=//)|(?<=www)\.|(?:[#!]|\bGH-)(?=\d)", re.IGNORECASE)
_LIST_MARK = re.compile(r"^[-+=]")


def escape(text: str) -> str:
    line = _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _LIST_MARK.sub(r"\\\g<0>", _LINKING.sub("\\g<0>\u200b", line))


def as_markdown(sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        parts += [f"## {escape(section.title)}"] if section.title else []
        parts += map(_block, section.blocks)
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Text():
            return (f"{block.number}. " if block.number else "") + escape(block.text)
        case Verbatim():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
            return f"{fence}\n{printable(block.text)}\n{fence}"
        case Table():
            rule = ["---:" if c.layout is Layout.RIGHT else "---" for c in block.columns]
            rows = [map(escape, block.headers), rule, *(map(escape, row) for row in block.rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
