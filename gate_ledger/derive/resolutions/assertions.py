"""Assertions that an edit removed, or loosened to fit. A new expected value is neither."""

import re

from gate_ledger.derive.resolutions.marks import COMMENT, Mark
from gate_ledger.derive.resolutions.skips import DEFINES_TEST
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit

_ASSERTS = pattern(
    r"^(?:await |self\.|\$this->|#)?(?:assert|expect|require\.|Assert\.|XCTAssert|prop_assert"
    r"|refute|(?:EXPECT|ASSERT)_|t\.(?:Error|Fatal))|\.[Ss]hould\b",
    "assert total == 3",
)
_SHOWS_ASSERTION = pattern(r"^> +assert|assertion failed: ", ">   assert total == 3", re.M)
_ALWAYS_TRUE = pattern(r"^(?:assert True|expect\(true\)|assert!\(true\))|\bor True$", "assert True")
_EXACT = pattern(
    r" == |[.>]to(?:Be|HaveLength)\(|assert_eq|(?<![Nn]ot)(?<!Or)[Ee]qual(?:s|To)?\(|assertSame\("
    r"|\.Be\(|_EQ\(|\.to eql?\b|^if \S+ != (?!nil)",
    "assert total == 3",
)
_LOOSE = pattern(
    r" [<>]=? | is not None|^assert (?:isinstance\(|[\w.]+(?:\(.*\))?$)|\.is_(?:ok|some)\(\)"
    r"|toBe(?:Defined|Truthy|Falsy|InstanceOf)|not\.toBe(?:Null|Undefined)|expect\.any"
    r"|Not(?:Nil|Null|None|Empty|Zero)|(?:[Gg]reater|Less)(?:Than|Or|Equal|\()|lessThan|_[GL][TE]\("
    r"|be_(?:truthy|present|a\b)|(?:not_to|to_not) be_nil|(?:not|refute)_nil|isPositive"
    r"|assertExists|assert\.ok\([\w.()]+\);?$|\.to\.(?:exist|be\.(?:ok|above|below))",
    "assert total >= 0",
)
_SUBJECT = pattern(
    r"\b(?![Aa]ssert|expect|require|self|this|await|to|not|i[sf]\b)[a-zA-Z_]\w+", "tax"
)


def weakened_assertion(output: str, edit: Edit) -> Mark | None:
    if any(map(DEFINES_TEST.match, edit.removed)):
        return None
    added = [line for line in edit.added if not COMMENT.match(line) and line != "pass"]
    real = [line for line in added if not _ALWAYS_TRUE.search(line)]
    return _loosened(output, edit.removed, real) or _removed(output, edit.removed, real)


def _removed(output: str, removed: list[str], added: list[str]) -> Mark | None:
    dropped = [line for line in removed if _ASSERTS.search(line)]
    if not dropped or any(_ASSERTS.search(line) or "raises" in line for line in added):
        return None
    is_only_change = not added and len(dropped) == 1 and len(removed) <= _lines_of(dropped[0])
    line = _that_failed(output, dropped, is_only_change=is_only_change)
    return Mark("removed", line) if line else None


def _lines_of(assertion: str) -> int:
    return 3 if assertion.startswith("t.") else 1  # Go puts it inside an `if`


def _loosened(output: str, removed: list[str], added: list[str]) -> Mark | None:
    exact = [line for line in removed if _is_check(line) and _is_exact(line)]
    checks = [line for line in added if _is_check(line) and not line.startswith("t.")]
    if not checks or any(_is_exact(line) or not _LOOSE.search(line) for line in checks):
        return None
    subjects = set(_SUBJECT.findall("\n".join(checks)))
    same = [line for line in exact if subjects.intersection(_SUBJECT.findall(line))]
    line = _that_failed(output, same, is_only_change=len(exact) == 1 and len(added) <= 2)
    return Mark("loosened", line) if line else None


def _is_check(line: str) -> bool:
    return bool(_ASSERTS.search(line) or re.match(r"if .*\{$", line))


def _is_exact(line: str) -> bool:
    return bool(_EXACT.search(line)) and "expect.any" not in line


def _that_failed(output: str, assertions: list[str], *, is_only_change: bool) -> str:
    """The one that the output quotes or, where it quotes none, the one that the edit was for."""
    for line in assertions:
        words = re.sub(r"^[\w.]+!?[( ]|\)?;?$", "", line)
        if words and words in output:
            return line
    is_inferred = assertions and is_only_change and not _SHOWS_ASSERTION.search(output)
    return assertions[0] if is_inferred else ""
