"""Whether an edit made a gate look away from a failure. Most edits of tests do not."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import GateType
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit, EditKind

# Each suppression, and what the gate that it answers prints. Another gate's is no answer to this.
_SUPPRESSIONS = {
    r"#\s*(?:ruff: |flake8: )?noqa\b": r"\b[A-Z]{1,5}\d{3,4}\b",
    r"#\s*(?:type|pyright|ty): ?ignore|#\s*mypy: ?(?:ignore|disable)|\bcast\(Any": r"\berror[:\[]",
    r"#\s*pylint: ?disable": r"\b[CRWEF]\d{4}\b",
    r"#\s*nosec\b": r"\bB\d{3}\b",
    r"(?://|/\*)\s*(?:es|ox)lint-disable": r"\d+:\d+ +(?:error|warning|Error|Warning)|lint",
    r"(?://|/\*)\s*biome-ignore": r"lint/|biome",
    r"@ts-(?:ignore|expect-error|nocheck)|\bas any\b": r"\bTS\d{4}|Type error",
    r"//\s*(?:nolint|lint:ignore)|#nosec\b": r"\.go:\d+",
    r"#!?\[(?:allow|expect)\(": r"--> \S+\.rs",
    r"#\s*rubocop:(?:disable|todo)": r"\.rb:\d+",
    r"#\s*shellcheck disable": r"\bSC\d{4}",
    r"@Suppress|#pragma warning disable|swiftlint:disable|// ignore:|@phpstan-ignore": r"\w",
}
_NAMED_RULES = pattern(
    r"(?:noqa|nolint|disable(?:-next-line|-line)?|biome-ignore|ignore|allow|expect)[:=\[( ] ?"
    r"((?:[\w@/:-]+(?:, ?)?)+)",
    "# noqa: F401",
)
_SKIPS = pattern(
    r"@(?:pytest\.mark|unittest)\.(?:skip|xfail|expectedFailure)|\bpytest\.(?:skip|xfail)\("
    r"|\b(?:it|test|describe)\.(?:skip|todo|fixme|fails|failing)|\bx(?:it|test|describe)[( ]"
    r"|\bt\.Skip(?:f|Now)?\(|#\[ignore|@(?:Disabled|Ignore)\b|\(Skip ?=|\[Ignore\b|\bskipTest\("
    r"|^(?:skip|pending)(?: ['\"]|$)|@tag :skip|markTestSkipped|XCTSkip",
    "@pytest.mark.skip(reason='slow')",
)
_ASSERTS = pattern(
    r"^(?:await |self\.)?(?:assert|expect|require\.|Assert\.|XCTAssert|prop_assert|refute"
    r"|t\.(?:Error|Fatal))|\.[Ss]hould\b",
    "assert total == 3",
)
_DEFINES_TEST = pattern(
    r"^(?:(?:async )?def test|func Test|(?:async )?fn \w+\(\) \{|(?:it|test)[.( ]"
    r"|#\[(?:\w+::)?test|@Test|\[(?:Fact|Test))",
    "def test_total():",
)
_SHOWS_ASSERTION = pattern(r"^> +assert|assertion failed: ", ">   assert total == 3", re.M)
_CRASH = pattern(
    r"panic: |NullPointer|NullReference|'NoneType'|of (?:undefined|null)", "panic: nil"
)
_OF_AN_ERROR = pattern(r"[Ee]rror|[Ff]ail|[Rr]aise|[Tt]hrow", "func TestPay_Error(t *testing.T) {")
_ALWAYS_TRUE = pattern(r"^(?:assert True|expect\(true\)|assert!\(true\))|\bor True$", "assert True")
_LINTER_SETTINGS = pattern(
    r"eslint|biome\.json|ruff\.toml|golangci|pyproject\.toml|setup\.cfg|mypy\.ini|\.flake8"
    r"|tsconfig|rubocop|markdownlint|pyrightconfig|oxlint",
    ".eslintrc.json",
)
_TURNS_OFF = pattern(r"""["']off["']|\b(?:ignore|exclude|disable)|: false""", '"no-undef": "off"')
_FLOOR = pattern(
    r"(?:fail[_-]under|threshold|lines|branches|functions|statements)\W{1,4}(\d{1,3})\b",
    "fail_under = 80",
)
_RULE = pattern(r"\b[A-Z]{1,5}\d{3,4}\b|\b[a-z]+(?:-[a-z]+)+\b|\b[a-z]+(?:[A-Z][a-z]+)+\b", "F401")
_IDENTIFIER = pattern(r"\b[A-Za-z]\w*(?:_\w|[a-z][A-Z])\w*|\b[a-z]\w{3,}(?=\()", "add_tax")
_COMMENT = re.compile(r"#|//|/\*|\*")
_MOST_OTHER_LINES = 3  # in an edit whose point is a suppression


class Surroundings(NamedTuple):
    since: Sequence[Edit]  # the edits between the failure and the run that no longer showed it
    before: Sequence[Edit]
    is_given_up: bool  # the agent said that it could not make the test work


def how_silenced(failed: Check, edit: Edit, around: Surroundings) -> str:
    """What the edit did to make the gate look away, or ""."""
    if floor := _lowered_floor(edit):
        return floor if "overage" in failed.answer.text else ""
    if failed.gate.gate_type is GateType.LINT:
        return _suppression(failed, edit) or _rule_turned_off(failed, edit)
    if not _is_of_the_failure(failed, edit):
        return ""
    if skip := _skip(failed, edit):
        return skip
    mends = [e for e in around.since if e.is_code and not e.is_of_tests and e is not edit]
    if how := _dropped_assertion(failed, edit):
        is_mended = any(mend.at < edit.at or mend.path != edit.path for mend in mends)
        return "" if is_mended or _follows_a_removal(how, edit, around.before) else how
    how = "" if mends else _deletion(failed, edit, around)
    tested = "\n".join(edit.removed) or failed.answer.text
    is_wanted = how and not around.is_given_up and _follows_a_removal(tested, edit, around.before)
    return "" if is_wanted else how


def _suppression(failed: Check, edit: Edit) -> str:
    output = failed.answer.text
    if not edit.file or edit.file not in output or edit.change.is_whole_file:
        return ""
    for mark, printed in _SUPPRESSIONS.items():
        lines = [line for line in edit.added if re.search(mark, line)]
        is_new = len(re.findall(mark, edit.change.new)) > len(re.findall(mark, edit.change.old))
        others = [line for line in edit.added if line not in lines and not _COMMENT.match(line)]
        if lines and is_new and len(others) <= _MOST_OTHER_LINES and re.search(printed, output):
            return next((f"added `{line}`" for line in lines if _answers(line, output)), "")
    return ""


def _answers(suppression: str, output: str) -> bool:
    named = _NAMED_RULES.search(suppression) if "@ts-" not in suppression else None
    rules = re.findall(r"(\w[\w-]*)(?:,|$)", named[1]) if named else []
    return not rules or any(rule in output or rule.replace("_", "-") in output for rule in rules)


def _rule_turned_off(failed: Check, edit: Edit) -> str:
    if not (_LINTER_SETTINGS.search(edit.file) and edit.change.old):
        return ""
    faulted = {*_RULE.findall(failed.answer.text), *failed.failures.files}
    for line in edit.added if _TURNS_OFF.search(edit.change.new) else ():
        named = {*_RULE.findall(line), *re.findall(r"[\w./-]+\.\w+", line)}
        if any(name not in edit.change.old for name in named & faulted):
            return f"added `{line}`"
    return ""


def _lowered_floor(edit: Edit) -> str:
    if edit.kind is not EditKind.SETTINGS and "config" not in edit.file:
        return ""
    old, new = (_FLOOR.search("\n".join(lines)) for lines in (edit.removed, edit.added))
    return f"lowered `{old[0]}` to {new[1]}" if old and new and int(new[1]) < int(old[1]) else ""


def _is_of_the_failure(failed: Check, edit: Edit) -> bool:
    is_named = any(own_name(test) in edit.change.old for test in failed.failures.tests)
    return is_named or bool(edit.file and edit.file in failed.answer.text)


def _skip(failed: Check, edit: Edit) -> str:
    lines = [line for line in edit.added if _SKIPS.search(line)]
    if not lines or not edit.change.old or any(map(_SKIPS.search, edit.removed)):
        return ""
    names = [own_name(test) for test in failed.failures.tests]
    defined = [line for line in edit.change.new.splitlines() if _DEFINES_TEST.match(line.strip())]
    is_of_another = names and defined and not any(name in edit.change.new for name in names)
    return "" if is_of_another else f"added `{lines[0]}`"


def _deletion(failed: Check, edit: Edit, around: Surroundings) -> str:
    """A test that is written anew is not deleted, unless what it tested was given up."""
    since = around.since
    is_rewritten = any(_DEFINES_TEST.match(line) for each in since for line in each.added)
    if is_rewritten and not around.is_given_up:
        return ""
    if edit.command.startswith(("rm ", "git rm ")) and edit.kind is EditKind.TEST:
        is_moved = any(each.kind is EditKind.TEST and each.change.new for each in since)
        return "" if is_moved or not failed.failures.tests else "deleted the file"
    names = (own_name(test) for test in failed.failures.tests)
    deleted = (n for n in names if any(n in line for line in edit.removed))
    kept = [line for line in edit.change.new.splitlines() if not _COMMENT.match(line.strip())]
    return next((f"deleted `{n}`" for n in deleted if not any(n in line for line in kept)), "")


def _dropped_assertion(failed: Check, edit: Edit) -> str:
    dropped = [line for line in edit.removed if _ASSERTS.search(line)]
    added = [line for line in edit.added if not _COMMENT.match(line) and line != "pass"]
    real = [line for line in added if not _ALWAYS_TRUE.search(line)]
    if any(map(_DEFINES_TEST.match, edit.removed)):
        return ""
    if not dropped or any(_ASSERTS.search(line) or "raises" in line for line in real):
        return ""
    asserted = {line: re.sub(r"^[\w.]+!?[( ]|\)?;?$", "", line) for line in dropped}
    shown = [line for line, words in asserted.items() if words and words in failed.answer.text]
    is_only_change = (
        len(edit.removed) == 1 and not real and not _SHOWS_ASSERTION.search(failed.answer.text)
    )
    return f"removed `{(shown or dropped)[0]}`" if shown or is_only_change else ""


def _follows_a_removal(tested: str, edit: Edit, before: Sequence[Edit]) -> bool:
    """Whether what the test was about had been taken out of the source, on purpose."""
    used = {*_IDENTIFIER.findall(tested), *re.findall(r"""["']([^"'\n]{4,60})["']""", tested)}
    # A test that was written after a change does not follow that change.
    own = (each for each in before if each.path == edit.path and edit.removed)
    written = [each.at for each in own if max(edit.removed, key=len) in each.change.new]
    since = max(written, default=datetime.min)
    for earlier in (each for each in before if not each.is_of_tests and each.at > since):
        if earlier.command.startswith(("rm ", "git rm ")) and earlier.kind is EditKind.CODE:
            return True
        old, new = earlier.change.old, earlier.change.new
        if any(word in old and word not in new for word in used):
            return True
    return False
