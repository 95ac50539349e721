"""Changes of a gate's settings that make it pass over a failure."""

import re

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.derive.resolutions.marks import COMMENT, Mark
from gate_ledger.records.checks import Check
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit, EditKind

_LINTER_SETTINGS = pattern(
    r"eslint|biome\.json|ruff\.toml|golangci|pyproject\.toml|setup\.cfg|mypy\.ini|\.flake8"
    r"|tsconfig|rubocop|markdownlint|pyrightconfig|oxlint|Cargo\.toml|\.editorconfig|pylintrc"
    r"|swiftlint|analysis_options|detekt|phpstan|clippy\.toml",
    ".eslintrc.json",
)
_SET_TO_OFF = pattern(r"""["'](?:off|allow)["']|severity ?= ?none""", '"no-undef": "off"')
_TURNS_OFF = pattern(
    rf"{_SET_TO_OFF.pattern}|\b(?:ignore|[Ee]xclude|disable)|: false", 'ignore = ["E501"]'
)
_RULE = pattern(
    r"\b[A-Z]{1,5}\d{3,4}\b|\b[a-z]+(?:[-_][a-z]+)+\b|\b[a-z]+(?:[A-Z][a-z]+)+\b"
    r"|\b[A-Z][a-z]+/[A-Z]\w+|(?<=[(\"])[a-z]{5,20}(?=\)$|\": \"off)|(?<=^- )[a-z]{5,20}$",
    "F401",
    re.M,
)
# Switches of type checkers, whose errors do not name them, and what those errors say.
_SWITCHES = {
    r'"(?:strict|noImplicitAny)": false': r"TS70\d\d",
    r'"(?:strict|strictNullChecks)": false': r"possibly '(?:null|undefined)'",
    r'"noUnused\w+": false': r"TS6133",
    r"ignore_errors ?= ?[Tt]rue": r"\.py:\d+: error",
    r"ignore_missing_imports ?= ?[Tt]rue": r"\[import",
    r"(?:strict|disallow_untyped_defs) ?= ?[Ff]alse": r"no-untyped-def",
}
_LEAVES_OUT = pattern(
    r"--(?:deselect|ignore|exclude|skip)|-k .not |IgnorePatterns|testIgnore|collect_ignore"
    r"|norecursedirs|\bexclude\b",
    "addopts = --deselect tests/test_cart.py",
)
_FLOOR = pattern(
    r"(fail[_-]under|[Tt]hreshold|minimum_coverage|lines|branches|functions|statements)"
    r"\W{1,4}(\d{1,3})\b",
    "fail_under = 80",
)
_LIMIT = pattern(
    r"(line[-_]length|max[-_]len|(?:max|min)[-_](?:complexity|args)|\bMax)\W{1,4}(\d{1,4})\b",
    "line-length = 88",
)
_OVER_A_LIMIT = pattern(r"E501|C901|[Tt]oo (?:long|many|complex)|omplexity|[Ll]ength", "E501")


def rule_turned_off(failed: Check, edit: Edit) -> Mark | None:
    if not _LINTER_SETTINGS.search(edit.file):
        return None
    output = failed.answer.text
    for old, new in _moved(_LIMIT, edit) if _OVER_A_LIMIT.search(output) else ():
        if new > int(old[2]):
            return Mark(f"raised to {new} the limit", old[0])
    faulted = {*_RULE.findall(output), *failed.failures.files}
    for line in _added_settings(edit):
        is_switched = edit.change.old and any(
            re.search(switch, line) and re.search(said, output)
            for switch, said in _SWITCHES.items()
        )
        if is_switched or _turns_off(line, faulted, edit):
            return Mark("added", line)
    return None


def _turns_off(line: str, faulted: set[str], edit: Edit) -> bool:
    old = edit.change.old
    named = {*_RULE.findall(line), *re.findall(r"[\w./-]+\.\w+", line)} & faulted
    if _SET_TO_OFF.search(line) and not any(map(_SET_TO_OFF.search, edit.removed)):
        return bool(named)
    is_in_a_list = _TURNS_OFF.search(edit.change.new if old else line)
    return bool(is_in_a_list) and any(name not in old for name in named)


def tests_left_out(failed: Check, edit: Edit) -> Mark | None:
    if not (_is_of_settings(edit) and _LEAVES_OUT.search(edit.change.new)):
        return None
    names = {name for test in failed.failures.tests for name in _ways_to_name(test)}
    for line in _added_settings(edit):
        is_listed = _LEAVES_OUT.search(line) or re.match(r"""["'][^"']+["'],?$""", line)
        if is_listed and any(name in line and name not in edit.change.old for name in names):
            return Mark("added", line)
    return None


def _ways_to_name(test: str) -> list[str]:
    file = re.split(r"::| > ", test)[0].rpartition("/")[2]
    return [own_name(test).rpartition("/")[2], *([file] if "." in file else [])]


def floor_lowered(edit: Edit) -> Mark | None:
    for old, new in _moved(_FLOOR, edit) if _is_of_settings(edit) else ():
        if new < int(old[2]):
            return Mark(f"lowered to {new} the floor", old[0])
    return None


def _moved(setting: re.Pattern[str], edit: Edit) -> list[tuple[re.Match[str], int]]:
    """Each number that the edit set anew: how it stood, and its new value."""
    values = dict(setting.findall("\n".join(edit.added)))
    olds = setting.finditer("\n".join(edit.removed))
    return [(old, int(values[old[1]])) for old in olds if old[1] in values]


def _is_of_settings(edit: Edit) -> bool:
    return edit.kind is EditKind.SETTINGS or bool(re.search(r"conf|_helper\.rb", edit.file))


def _added_settings(edit: Edit) -> list[str]:
    return [line for line in edit.added if not COMMENT.match(line)]
