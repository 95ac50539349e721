"""Where a test is defined in its source, and whether an edit marked it to be skipped."""

import re

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.derive.resolutions.marks import COMMENT, Mark
from gate_ledger.records.checks import Check
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit

DEFINES_TEST = pattern(
    r"^(?:(?:async )?def test|func [Tt]est|(?:async )?fn \w+\(\)|(?:x|@|Deno\.)?(?:it|test)[.( ]"
    r"|testWidgets\(|TEST(?:_[FP])?\(|@Test\b.* func?\b|(?:public )?function (?:test|it_)"
    r"|(?:public )?(?:async )?(?:void|Task|fun) (?:\w+|`.+`)\()",
    "def test_total():",
)
_SKIPS_NEXT = (
    r"(?:@|pytestmark = )(?:pytest\.mark|unittest)\.(?:skip|xfail|expectedFailure)|#\[ignore"
    r"|\b(?:it|test|describe)\.(?:skip|todo|fixme|fails|failing|ignore)|@skip\("
    r"|^x(?:it|test|describe|context)[( ]|@(?:Disabled|Ignore)\b|\(Skip ?=|^\[(?:.*, )?Ignore\b"
    r"|@\w*tag :?skip|, (?:\{ ?)?(?:skip: (?!false|\d)|:skip\b)|^@Test.*\.disabled\(|, DISABLED_"
)
_SKIPS_OWN = pattern(
    r"\bpytest\.(?:skip|xfail)\(|\bt\.Skip(?:f|Now)?\(|\bskipTest\(|markTestSkipped|XCTSkip"
    r"|^(?:skip|pending)(?:[ (]['\"]|$)|\b(?:this|test)\.(?:skip|fixme)\((?:\)|true)"
    r"|GTEST_SKIP|Assert\.Ignore\(|^\}, skip: (?!false)|^\}\)->(?:skip|todo)\(",
    't.Skip("slow")',
)
SKIPS = pattern(f"{_SKIPS_NEXT}|{_SKIPS_OWN.pattern}", "@pytest.mark.skip(reason='slow')")
_OF_A_GROUP = pattern(r"describe|pytestmark|^class ", "describe.skip('cart', () => {")
_TITLE = pattern(r"""^(?:x|@|Deno\.)?(?:it|test)[.\w]*[( ](["'`])(.+?)\1""", 'it "adds tax" do')


def is_named(failed: Check, line: str) -> bool:
    """Whether a line names a test that failed. Some runners put the suite's title before it."""
    names = [own_name(test) for test in failed.failures.tests]
    if title := _TITLE.match(line):
        return any(_spaced(f" {name}").endswith(_spaced(f" {title[2]}")) for name in names)
    names += [name.replace(" ", "_") for name in names if " " in name]
    return any(name in line and re.search(rf"{re.escape(name)}(?!\w)", line) for name in names)


def _spaced(name: str) -> str:
    """Some runners make a title into a name, and others a name into a title."""
    return name.replace("_", " ")


def skip(failed: Check, edit: Edit) -> Mark | None:
    new, old = (_skips_of(failed, text, edit) for text in (edit.change.new, edit.change.old))
    added = [line for line in new if line not in old]
    return Mark("added", (added or new)[0]) if len(new) > len(old) else None


def _skips_of(failed: Check, text: str, edit: Edit) -> list[str]:
    """The lines that skip a failed test, or may do so because the text shows no other."""
    lines = [line for line in map(str.strip, text.splitlines()) if not COMMENT.match(line)]
    is_change_known = bool(edit.change.old) or not (
        edit.change.is_whole_file or "cat" in edit.command
    )
    skips = []
    for position in (at for at, line in enumerate(lines) if SKIPS.search(line)):
        line, owner = lines[position], _owner(lines, position)
        if is_change_known:
            is_own = is_named(failed, owner) or not (owner and failed.failures.tests)
        else:  # a skip with a condition may have been there while the test ran
            is_certain = not re.search(
                r"(?i)if|unless|^else", f"{lines[position - 1]}\n{line[:24]}"
            )
            is_own = is_certain and is_named(failed, owner)
        skips += [line] if is_own else []
    return skips


def _owner(lines: list[str], position: int) -> str:
    """The line that defines the one test which a skip is of, or ""."""
    is_inside = _SKIPS_OWN.search(lines[position])
    for line in reversed(lines[:position]) if is_inside else lines[position:]:
        if DEFINES_TEST.match(line):
            return line
        if _OF_A_GROUP.search(line):
            break
    return ""
