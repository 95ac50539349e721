"""Python 3.11.2, which Debian 12 has, matches `(?:ab)*+` wrongly. Write `(?>(?:ab)*)` instead."""

import re
from pathlib import Path

import pytest

import gate_ledger

# The end of a group, or of an f-string's field that may hold one, and then a possessive repeat.
POSSESSIVE_GROUP = re.compile(r"(?:(?<!\\)(?:\\\\)*\)|\{[A-Za-z_]\w*\})(?:[*+?]|\{+[\d,]+\}+)\+")


@pytest.mark.parametrize(
    "source", ["(?:ab)*+", "(a|b)++", "(ab)?+", "(?:ab){1,9}+", r"(a\\)*+", "{_WORD}{{0,9}}+"]
)
def test_each_spelling_is_noticed(source):
    assert POSSESSIVE_GROUP.search(source)


def test_no_pattern_has_a_possessive_group():
    package = Path(gate_ledger.__file__).parent
    found = [
        f"{file.relative_to(package)}:{number}"
        for file in [*package.rglob("*.py"), *package.rglob("*.toml")]
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1)
        if POSSESSIVE_GROUP.search(line)
    ]
    assert found == []
