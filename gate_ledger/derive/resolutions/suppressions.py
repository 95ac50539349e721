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
    r"(?://|/\*)\s*(?:biome|deno-lint)-ignore": r"lint/|biome|deno",
    r"@ts-(?:ignore|expect-error|nocheck)|\bas any\b|[=(] ?<any>": r"\bTS\d{4}|Type error",
    r"//\s*(?:nolint|lint:ignore)|#nosec\b": r"\.go:\d+",
    r"#!?\[(?:allow|expect)\(": r"--> \S+\.rs",
    r"#\s*(?:rubocop|standard):(?:disable|todo)": r"\.rb:\d+",
    r"#\s*credo:disable": r"┃",
    r"@dialyzer .*(?:nowarn|no_)": r"\.exs?:\d+(?::\d+)?:[a-z]+_[a-z]",
    r"markdownlint-disable": r"\bMD\d{3}",
    r"#\s*shellcheck disable": r"\bSC\d{4}",
    r"// ignore(?:_for_file)?:": r"\.dart:\d+",
    r"[@\[]Suppress|#pragma warning disable|swiftlint:disable|@phpstan-ignore|phpcs:ignore": r"\w",
}
_NOT_COVERED = r"pragma: no (?:cover|branch)|(?:istanbul|[cv]8) ignore|:nocov:|coverage\(off\)"
_NAMED_RULES = pattern(
    r"(?:noqa|nolint|disable(?:-next-line|-line|:next|:this)?|ignore|allow|expect)[:=\[( ] ?"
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


def left_uncounted(edit: Edit) -> Mark | None:
    """Lines that a measure of coverage was told to pass over."""
    lines = [line for line in edit.added if re.search(_NOT_COVERED, line)]
    is_known = lines and edit.change.old and _is_the_point(_NOT_COVERED, edit)
    return Mark("added", lines[0]) if is_known else None


def is_suppression(line: str) -> bool:
    return any(re.search(mark, line) for mark in (*_SUPPRESSIONS, _NOT_COVERED))


def _is_the_point(mark: str, edit: Edit) -> bool:
    change = edit.change
    others = [line for line in edit.added if not (re.search(mark, line) or COMMENT.match(line))]
    is_new = _count(mark, change.new) > _count(mark, change.old)
    return is_new and (change.is_whole_file or len(others) <= _MOST_OTHER_LINES)


def _count(mark: str, text: str) -> int:
    """A suppression counts once for each rule that it names."""
    return sum(len(_rules_of(line)) or 1 for line in text.splitlines() if re.search(mark, line))


def _at_the_faults(output: str, edit: Edit) -> list[str]:
    """What the file held before is not known, but no line that was faulted had a suppression."""
    numbers = re.findall(rf"{re.escape(edit.file)}(?:[:(]|\n +)(\d{{1,6}})", output)
    faulted = set(map(int, numbers))
    lines = enumerate(edit.change.new.splitlines(), start=1)
    return [line.strip() for number, line in lines if number in faulted]


def _answers(suppression: str, output: str) -> bool:
    if "type: ignore" in suppression and not re.search(r"\.pyi?:[\d:]+ error: ", output):
        return True  # other checkers obey it, whichever of mypy's codes it names
    rules = _rules_of(suppression)
    return not rules or any(rule in output or rule.replace("_", "-") in output for rule in rules)


def _rules_of(suppression: str) -> list[str]:
    named = _NAMED_RULES.search(suppression) if "@ts-" not in suppression else None
    return re.findall(r"(\w[\w-]*)(?:,|$)", named[1]) if named else []
