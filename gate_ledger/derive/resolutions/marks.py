"""The line by which an edit silenced a gate."""

from typing import NamedTuple

from gate_ledger.text.patterns import compile_lazily

COMMENT = compile_lazily(r"#(?!!?\[|expect\()|//|/\*|\*")


class Mark(NamedTuple):
    verb: str  # "added", or what was done to a line that was there
    line: str

    def __str__(self) -> str:
        return f"{self.verb} `{self.line}`"
