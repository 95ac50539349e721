"""Keeps each pattern beside an example of what it matches. A test runs every example."""

import re
from typing import AnyStr, cast

# From a pattern to a text in which it is found.
Phrases = dict[str, str]

EXAMPLES: list[tuple[re.Pattern[str], str]] = []


def pattern(source: str, example: str, flags: int = 0) -> re.Pattern[str]:
    """The pattern, compiled on first use. Its example is noted for the test."""
    compiled = compile_lazily(source, flags)
    EXAMPLES.append((compiled, example))
    return compiled


def caseless(source: str, example: str) -> re.Pattern[str]:
    return pattern(source, example, re.IGNORECASE)


def compile_lazily(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """The guard needs only some of our hundreds of patterns, and the agent waits for it."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        """Runs once for each method, which is then kept."""
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method
