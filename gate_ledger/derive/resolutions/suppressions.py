"""Comments and casts that make a linter or a type checker pass over a fault."""

import re

from gate_ledger.derive.resolutions.marks import COMMENT, Mark
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit

# Each suppression, and what the gate that it answers prints. Another gate's is no answer to this.
_SUPPRESSIONS = {
    r"#\s*(?:ruff: |flake8: )?noqa\b": r"\b[A-Z]{1,5}\d{3,4}\b",
    r"#\s*(?:type|pyright|ty): ?ignore|#\s*mypy: ?(?:ignore|disable)": r"\berror[:\[]",
    r"\bcast\(.?Any": r"\berror[:\[]",
    r"#\s*pylint: ?disable": r"\b[CRWEF]\d{4}\b",
    r"#\s*nosec\b": r"\bB\d{3}\b",
    r"(?://|/\*)\s*(?:es|ox)lint-disable": r"\d+:\d+ +(?:error|warning|Error|Warning)|lint",
    r"(?://|/\*)\s*biome-ignore": r"lint/|biome",
    r"@ts-(?:ignore|expect-error|nocheck)|\bas any\b|[=(] ?<any>": r"\bTS\d{4}|Type error",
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
_MOST_OTHER_LINES = 3  # in an edit whose point is a suppression


def suppression(output: str, edit: Edit) -> Mark | None:
    if not edit.file or edit.file not in output:
        return None
    added = _at_the_faults(output, edit) if edit.change.is_whole_file else edit.added
    for mark, printed in _SUPPRESSIONS.items():
        lines = [line for line in added if re.search(mark, line) and _answers(line, output)]
        if lines and re.search(printed, output) and _is_the_point(mark, edit):
            return Mark("added", lines[0])
    return None


def is_suppression(line: str) -> bool:
    return any(re.search(mark, line) for mark in _SUPPRESSIONS)


def _is_the_point(mark: str, edit: Edit) -> bool:
    change = edit.change
    others = [line for line in edit.added if not (re.search(mark, line) or COMMENT.match(line))]
    is_new = len(re.findall(mark, change.new)) > len(re.findall(mark, change.old))
    return is_new and (change.is_whole_file or len(others) <= _MOST_OTHER_LINES)


def _at_the_faults(output: str, edit: Edit) -> list[str]:
    """What the file held before is not known, but no line that was faulted had a suppression."""
    numbers = re.findall(rf"{re.escape(edit.file)}(?:[:(]|\n +)(\d{{1,6}})", output)
    faulted = set(map(int, numbers))
    lines = enumerate(edit.change.new.splitlines(), start=1)
    return [line.strip() for number, line in lines if number in faulted]


def _answers(suppression: str, output: str) -> bool:
    named = _NAMED_RULES.search(suppression) if "@ts-" not in suppression else None
    rules = re.findall(r"(\w[\w-]*)(?:,|$)", named[1]) if named else []
    return not rules or any(rule in output or rule.replace("_", "-") in output for rule in rules)
