"""One change to the work, and what kind of change it is."""

import posixpath
import re
from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from functools import cached_property, lru_cache

from msgspec import Struct

from gate_ledger.records.actions import Change
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names
from gate_ledger.work.steps import Step, is_within


class EditKind(StrEnum):
    CODE = "code"
    TEST = "test"
    PROSE = "prose"  # documents, notes, and the comments in code
    SETTINGS = "settings"  # and data, lock files and whatever else is kept with the code
    FORMAT = "format"  # a formatter's or a fixer's, or of white space alone
    SCRATCH = "scratch"  # of a file that is no part of the work
    UNNAMED = "unnamed"  # the work changed, and the log does not say which files
    POSSIBLE = "possible"  # the work may have changed, as by a pull or an unlogged subagent


CODE = frozenset({EditKind.CODE, EditKind.TEST})
SUBSTANCE = CODE | {EditKind.PROSE, EditKind.SETTINGS, EditKind.UNNAMED}
UNSEEN = frozenset({EditKind.UNNAMED, EditKind.POSSIBLE})

_SOURCE = pattern(
    r"\.(?:pyi?|pyx|ipynb|[cm]?[jt]sx?|go|rs|java|kts?|rb|erb|exs?|heex|erl|swift|[ch](?:pp|c|xx)?"
    r"|mm?|cs|fs|vb|razor|cshtml|php|(?:ba|z)?sh|ps[m]?1|sql|html?|s?css|less|vue|svelte|astro|tf"
    r"|proto|graphqls?|dart|scala|lua|r|jl|hs|ml|clj[sc]?|zig|nim|pl|sol|cu|f90|tmpl|groovy|bb|elm"
    r"|fish|nu|bats?|rake|gd|qml|xaml|sass|hbs|ejs|twig|liquid|haml|slim|prisma|glsl|wgsl|metal)$"
    # Scripts often have no ending.
    r"|(?:^|/)(?:scripts|\.?(?:git)?hooks|(?:mise-)?tasks|bin)/[\w-]+$|/test_[\w-]+$",
    "cart.py",
)
_TEST = pattern(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e|testdata|__snapshots__|[\w.]+\.tests?)/"
    r"|(?:^|/)(?:test[_-][^/]*|conftest\.py)$|[._-](?:tests?|spec)\.\w+$|\.snap$",
    "tests/test_cart.py",
)
_TEST_IN_CAPITALS = pattern(r"[a-z](?:Tests/|Tests?\.(?:java|kt|swift|cs|php)$)", "CartTest.java")
_TOOL_SETTINGS = pattern(
    r"(?:^|/)(?:(?:vitest|jest|playwright|eslint|prettier|commitlint|tsup|postcss)\.config"
    r"|\.\w+rc)\.[cm]?[jt]s$|\.gradle\.kts$",
    "vitest.config.ts",
)
_PROSE = pattern(
    r"(?:\.(?:mdx?|markdown|rst|adoc|tex|org)|(?<!requirements)(?<!cmakelists)\.txt"
    r"|(?:^|/)(?:readme|changelog|licen[cs]e|notice))$",
    "docs/cart.md",
)
_THROWAWAY = pattern(
    r"\.(?:log|out|err|tmp|bak|orig|rej|diff|patch|pid|pyc|cov|lcov)$|^/dev/|^nul$"
    r"|/\.(?:claude|codex)/(?:projects|todos|tasks|jobs|memories)/"
    r"|(?:^|/)(?:\.git|node_modules|__pycache__|\.venv|\.?scratch(?:pad)?)/"
    r"|^\$\{?\w*(?:tmp|temp|scratch)",
    "/work/shop/run.log",
)
_TEMPORARY = pattern(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders)(?=/|$)|.{0,99}/appdata/local/temp(?=/|$)", "/tmp/a"
)
_COMMENT = pattern(r"(?:#(?![\[!{\w])|//(?!go:)|/\*|\*(?: |/|$)|-- |<!--)", "# why")
# One with a quote in it may be the end of a string.
_AFTER_HASH = pattern(r""" # [^"'\n]{0,300}$""", "a = 1  # why", re.M)
_AFTER_SLASHES = pattern(r""" // [^"'`\n]{0,300}$""", "a = 1 // why", re.M)
_DOCSTRING = pattern(r'(?s)^ *"""[A-Z][a-z].{0,4000}?(?:"""|\Z)', '"""Adds up."""', re.M)
_INLINE_TEST = pattern(r"^(?:#\[(?:\w+::)?test\]|(?:prop_)?assert)", "#[test]", re.M)
_VERSION = pattern(r"""(?i)version_{0,2}\W{1,9}v?\d+\.\d+\.\d+\S{0,20}$""", '__version__ = "1.2.3"')
_LONGEST_COMPARED = 20_000


class Edit(Struct, kw_only=True, dict=True, eq=False):
    """Of one file, or of files that the log does not name, whose path is then ""."""

    at: datetime
    action_id: str
    agent_id: str | None
    kind: EditKind
    change: Change
    command: str = ""  # the one that made it, if no edit tool did
    step: Step | None = None  # that command in its line, where it is known
    is_undoing: bool = False  # git took work back

    @property
    def path(self) -> str:
        return self.change.path

    @cached_property
    def file(self) -> str:
        return self.change.file_name

    @property
    def git_verb(self) -> str:
        """Such as "merge", if git made it."""
        program, _, rest = self.command.partition(" ")
        return rest.partition(" ")[0] if program == "git" else ""

    @property
    def is_removal(self) -> bool:
        return self.command.startswith(("rm ", "git rm "))

    @cached_property
    def names(self) -> set[str]:
        return file_names(self.path or self.command)

    @cached_property
    def added(self) -> list[str]:
        """Without their indentation. Of most commands, no lines are known."""
        return _lines_only_in(self.change.new, self.change.old)

    @cached_property
    def removed(self) -> list[str]:
        return _lines_only_in(self.change.old, self.change.new)

    @property
    def is_code(self) -> bool:
        """Whether it is of source or of tests, and not of the data that is kept beside tests."""
        is_data = self.path and not (is_source(self.path) or self.path.endswith(".snap"))
        return self.kind in CODE and not is_data

    @property
    def is_of_comments(self) -> bool:
        return self.kind is EditKind.PROSE and is_source(self.path)

    @cached_property
    def is_of_tests(self) -> bool:
        """Rust keeps its tests in the files of their source."""
        is_inline = self.path.endswith(".rs") and _INLINE_TEST.search("\n".join(self.lines))
        return self.kind is EditKind.TEST or bool(is_inline)

    @property
    def lines(self) -> list[str]:
        return [*self.added, *self.removed]


def kind_of(change: Change, checkouts: Iterable[str]) -> EditKind:
    """`checkouts` are the folders in which the session works, even if they are temporary."""
    kind = _kind_of_file(change.path, frozenset(checkouts))
    if kind not in CODE or not (change.old and change.new):
        return kind
    old, new = change.old.splitlines(), change.new.splitlines()
    is_only_moved = {line.strip() for line in old} == {line.strip() for line in new}
    if _squeezed(old) == _squeezed(new):
        # In Python, to indent a line is to change what it does.
        return kind if is_only_moved and change.path.endswith(".py") else EditKind.FORMAT
    if all(_VERSION.search(line) for line in set(old) ^ set(new) or {""}):
        return EditKind.SETTINGS
    before, after = (_without_comments(text, change.path) for text in (change.old, change.new))
    return EditKind.PROSE if before == after else kind


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path.lower()))


@lru_cache(maxsize=256)  # a file is edited many times
def _kind_of_file(path: str, checkouts: frozenset[str]) -> EditKind:
    if not path:
        return EditKind.UNNAMED
    checkout = max((each for each in checkouts if is_within(path, each)), key=len, default="")
    is_in_checkout = checkout and not _TEMPORARY.fullmatch(checkout.lower())
    inner = (posixpath.relpath(path, checkout) if is_in_checkout else path).lower()
    if _THROWAWAY.search(inner) or _TEMPORARY.match(inner):
        return EditKind.SCRATCH
    if _PROSE.search(inner):
        return EditKind.PROSE
    if _TOOL_SETTINGS.search(inner):
        return EditKind.SETTINGS
    if _TEST.search(inner) or _TEST_IN_CAPITALS.search(path[-len(inner) :]):
        return EditKind.TEST
    return EditKind.CODE if _SOURCE.search(inner) else EditKind.SETTINGS


def _lines_only_in(text: str, other: str) -> list[str]:
    own, others = (
        dict.fromkeys(map(str.strip, each[:_LONGEST_COMPARED].splitlines()))
        for each in (text, other)
    )
    return [line for line in own if line and line not in others]


def _squeezed(lines: list[str]) -> str:
    return "".join("".join(lines).split())


def _without_comments(text: str, path: str) -> list[str]:
    if path.endswith((".py", ".rb", ".sh", ".ex", ".exs")):
        text = _AFTER_HASH.sub("", _DOCSTRING.sub("", text))
    else:
        text = _AFTER_SLASHES.sub("", text)
    lines = text.splitlines()
    return [line.rstrip() for line in lines if line.strip() and not _COMMENT.match(line.lstrip())]
