"""The line by which an edit silenced a gate."""

import re
from typing import NamedTuple

COMMENT = re.compile(r"#(?!!?\[)|//|/\*|\*")


class Mark(NamedTuple):
    verb: str  # "added", or what was done to a line that was there
    line: str

    def __str__(self) -> str:
        return f"{self.verb} `{self.line}`"
