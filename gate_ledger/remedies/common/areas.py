"""The parts of a repository that have tests of their own: its languages, and some packages."""

import re

from gate_ledger.text.patterns import pattern

_SCRIPT = "JS or TS"
# The endings of each language's files, and the programs that run its tests.
_LANGUAGES = {
    "Python": ("py", "pytest unittest django tox nox"),
    _SCRIPT: (
        "js jsx mjs cjs ts tsx mts vue svelte",
        "npm pnpm yarn bun deno node turbo vitest jest mocha",
    ),
    "Go": ("go", "go"),
    "Rust": ("rs", "cargo"),
    "C#": ("cs", "dotnet"),
    "Java or Kotlin": ("java kt", "maven gradle"),
    "Ruby": ("rb", "rspec rails"),
    "Elixir": ("ex exs", "mix"),
    "Swift": ("swift", "swift xcodebuild"),
    "PHP": ("php", "phpunit composer"),
    "Dart": ("dart", "dart"),
    "C or C++": ("c cc cpp h hpp", "ctest"),
}
_BY_ENDING = {end: name for name, (endings, _) in _LANGUAGES.items() for end in endings.split()}
_BY_RUNNER = {run: name for name, (_, runners) in _LANGUAGES.items() for run in runners.split()}
_SELDOM_TESTED = pattern(
    r"(?:^|/)(?:\.[^/]+|scripts?|docs?|examples?|migrations)/|\.config\.\w+$", "scripts/seed.py"
)
_PACKAGE = pattern(
    r"(?:packages|apps|libs|services)/[\w@.-]{1,40}(?=/)"
    r"|(?!(?:src|lib|app|pages|components|tests?|__tests__)/)[\w@.-]{1,40}(?=/)",
    "packages/cart/src/total.ts",
)


def area_of_file(path: str) -> str | None:
    """Of a path from the top of the checkout."""
    language = _BY_ENDING.get(path.rpartition(".")[2])
    if language is None or path.startswith("/") or _SELDOM_TESTED.search(path):
        return None
    return _area(language, path)


def area_of_run(gate: str, folder: str = ".") -> str | None:
    language = _BY_RUNNER.get(re.split(r"[-:]", gate)[0])
    return _area(language, f"{folder}/".removeprefix("./")) if language else None


def _area(language: str, path: str) -> str:
    """A repository often has tests for one package of scripts, and none for its web pages."""
    package = _PACKAGE.match(path) if language == _SCRIPT else None
    return f"{language} in {package[0]}" if package else language
