"""What a run of tests or of a linter took in, and whether that covers what another did."""

import posixpath
import re
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names
from gate_ledger.work.steps import Step, is_absolute, is_within

_SELECTING = pattern(
    r"-(?:k|t|m|g|p|e|R|pl|run|bench|only-testing|Dtest)$|--(?:filter|grep|tests?|only|package"
    r"|example|tag|group|testsuite|(?:plain-)?name|project|testNamePattern|testPathPatterns?|test-name-pattern)$",
    "-k",
)
_ONLY_FAILED = {"--lf", "--last-failed", "--onlyFailures", "--only-failures", "--failed"}
_SELECTS_ALONE = {*_ONLY_FAILED, "--lib", "--doc", "--changed", "--onlyChanged"}
_TAKES_A_VALUE = pattern(
    r"-[cnoWjrf]$|--(?:cov\S*|config\S*|tb|timeout|maxfail|reporter|features|ignore|deselect"
    r"|output\S*|junit\S*|manifest-path|rootdir|color|select|target)$|-(?:count|timeout|tags)$",
    "--config",
)
_LEAVING_OUT = {
    "--deselect",
    "--ignore",
    "--exclude",
    "--skip",
    "-skip",
    "--testPathIgnorePatterns",
}
_USUAL_FOLDERS = {"test", "tests", "spec", "src", "lib"}
_TAKE_TEST_NAMES = (["cargo", "test"], ["cargo", "nextest"], ["vitest", "run"], ["bun", "test"])


class Reach(NamedTuple):
    """What one run took in."""

    folder: str  # where it ran
    paths: frozenset[str]  # the files and folders that it was given, if any
    filters: dict[str, set[str]]  # by option, what it picked from those, as in `-k refund`
    left_out: frozenset[str] = frozenset()  # the files and tests that it was told to pass over

    def is_all_of(self, checkout: str) -> bool:
        """Whether nothing shows that it left out a part of the work in this folder."""
        is_in_subfolder = self.folder != checkout and is_within(self.folder, checkout or ".")
        names = {posixpath.relpath(path, self.folder or ".") for path in self.paths}
        return not (is_in_subfolder or self.filters) and names <= {".", *_USUAL_FOLDERS}

    def package(self) -> str | None:
        """The folder of which it ran all, as `pytest backend/tests` does of `backend`."""
        places = {
            posixpath.dirname(place) if posixpath.basename(place) in _USUAL_FOLDERS else place
            for place in self._places()
        }
        is_part = self.filters or any(map(_names_files, self.paths))
        return places.pop() if len(places) == 1 and not is_part else None

    def covers(self, other: "Reach") -> bool | None:
        """Whether it ran all that the other did. None if their words cannot tell."""
        own, others = self._places(), other._places()
        if is_absolute(self.folder) != is_absolute(other.folder) or not (own and others):
            # One of the folders is not known, so only what the two were given can be compared.
            own, others = self._places(from_own_folder=True), other._places(from_own_folder=True)
        if not all(any(_holds(place, each) for place in own) for each in others):
            return False
        if all(_picks_all(own, other.filters.get(option)) for option, own in self.filters.items()):
            return True
        return None if other.filters or other.paths else False

    def is_named_in(self, output: str) -> bool:
        """Whether it was given only files and tests that an output names, as failures are."""
        paths = (posixpath.relpath(path, self.folder or ".") for path in self.paths)
        names = [*paths, *(name for picked in self.filters.values() for name in picked)]
        is_only_failed = not _ONLY_FAILED.isdisjoint(self.filters)
        return is_only_failed or (bool(names) and all(name in output for name in names))

    def _places(self, *, from_own_folder: bool = False) -> list[str]:
        if from_own_folder:
            return [posixpath.relpath(path, self.folder or ".") for path in self.paths] or ["."]
        return [*self.paths] or [*filter(None, [self.folder])]


def reach_of(step: Step) -> Reach:
    paths: set[str] = set()
    filters: dict[str, set[str]] = {}
    takes_names = step.argv[:2] in _TAKE_TEST_NAMES
    words = iter(step.argv[2:] if takes_names else step.argv[1:])
    for word in words:
        option, has_value, value = word.partition(":" if word.startswith("-only-") else "=")
        if _SELECTING.match(option):
            value = value or next(words, "")
            if not value.startswith("no:"):  # pytest's -p names a plugin to leave out
                filters.setdefault(option, set()).update(_alternatives(value))
        elif word in _SELECTS_ALONE:
            filters[word] = set()
        elif word.startswith("-"):
            if not has_value and _TAKES_A_VALUE.match(word):
                next(words, "")
        elif "/" in word or word == "." or word in _USUAL_FOLDERS - {"test"} or _names_files(word):
            paths.add(step.path_of(word.removesuffix("...") or "."))
        elif (takes_names and word != "run") or word.startswith("$"):
            filters.setdefault("", set()).add(word)
    # Go takes `.` for one package, where others take it for all that is below.
    if step.argv[:2] == ["go", "test"] and "." in step.argv:
        filters["."] = set()
    return Reach(step.folder, frozenset(paths), filters, _left_out(step.argv))


def _names_files(word: str) -> bool:
    return "*." in word or bool(file_names(word))


def _left_out(argv: list[str]) -> frozenset[str]:
    words = [part for word in argv for part in word.split("=", 1)]
    names = (name for option, name in pairwise(words) if option in _LEAVING_OUT)
    return frozenset(filter(None, (name.strip("*./^$") for name in names)))


def _alternatives(expression: str) -> list[str]:
    return [name.strip("^$() ") for name in re.split(r" or |\|", expression)]


def _picks_all(own: set[str], others: set[str] | None) -> bool:
    """A filter picks each name that holds one of its words."""
    return others is not None and all(any(word in name for word in own) for name in others)


def _holds(place: str, other: str) -> bool:
    is_matched = "*" in place and fnmatchcase(other, place)
    return is_matched or is_within(other, place) or other.startswith(f"{place}::")
