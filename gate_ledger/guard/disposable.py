"""Recognises paths that hold nothing but what can be made again."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from gate_ledger.shell import Command, without_options

# These patterns are compiled only when needed, since the hook runs before every command.
_TEMPORARY = (
    r"(?i)(?:(?:/private)?(?:/tmp|/var/tmp|/var/folders)|/c/windows/temp|%TE?MP%"
    r"|\$\{?(?:env:)?(?:TMPDIR|TE?MP)(?::-/tmp)?\}?"
    r"|(?:.*/AppData/Local|\$\{?(?:env:)?LOCALAPPDATA\}?|%LOCALAPPDATA%)/Temp)/[^/].*"
)
# What a build or an install makes again. Outside the project, it may well be someone's work.
_BUILT = (
    r"(?:.*/)?(?:node_modules|__pycache__|\.?venv|\.\w*[-_]?cache|[^/]*\.egg-info|htmlcov"
    r"|\.(?:next|nuxt|turbo|tox|nox|svelte-kit|vite|gradle|dart_tool|nyc_output|hypothesis)"
    r"|DerivedData|test-results|playwright-report|_?build|dist|target|coverage|obj)(?:\*|/.*)?"
    r"|.*\.(?:py[co]|o|class|DS_Store|tmp)"
)
_HOME = r"(?i)^(?:~|\$\{?HOME\}?|\$env:USERPROFILE|%USERPROFILE%)(?=/|$)"
_HERE = r"(?i)^(?:\$\{?PWD\}?|%CD%)(?=/|$)"
_ELSEWHERE = ("/", "~", "$", "%")  # how a path starts that does not start in the working folder


def is_disposable(path: str, moves: Sequence[Command], folder: str) -> bool:
    """`moves` are the earlier commands in the same shell, and `folder` is where that started."""
    path = _slashed(path[:500])
    if ".." not in path and re.fullmatch(_TEMPORARY, path):
        return True
    path = _joined(_moved_to(moves), path)
    inside = _within_project(path, folder)
    if inside is None and re.fullmatch(_TEMPORARY, path):
        inside = path
    return inside is not None and ".." not in inside and bool(re.fullmatch(_BUILT, inside))


def _moved_to(commands: Sequence[Command]) -> str:
    """Where they leave the shell, from where it started."""
    visited = ["."]
    for program, *arguments in (command.argv for command in commands):
        if program == "popd" or [program, *arguments] == ["cd", "-"]:
            visited = visited[:-1] or ["$OLDPWD"]
        elif program in ("cd", "pushd"):
            target = (without_options(arguments) or ["~"])[-1]
            visited.append(_joined(visited[-1], _slashed(target)))
    return visited[-1]


def _within_project(path: str, folder: str) -> str | None:
    """The path from the top of the project, or None if it may lie outside."""
    start = Path(folder).absolute()
    top = repository_around(start) or os.environ.get("CLAUDE_PROJECT_DIR") or start
    project, home = _slashed(str(top)), _slashed(str(Path.home()))
    if project != home:  # a session that starts at home does not make all of it a project
        path = re.sub(_HOME, lambda _: home, path)
    path = _joined(_slashed(str(start)), path)
    # Windows ignores letter case.
    flags = re.IGNORECASE if re.match(r"/\w/", project) else re.NOFLAG
    found = re.fullmatch(f"{re.escape(project)}/(.*)", path, flags)
    return found[1] if found else None


def repository_around(folder: Path) -> Path | None:
    tops = (f for f in (folder, *folder.parents) if os.path.exists(f / ".git"))  # noqa: PTH110
    return next((top for top in tops if top != Path.home()), None)


def _joined(folder: str, path: str) -> str:
    path = re.sub(_HERE, ".", path)
    whole = path if path.startswith(_ELSEWHERE) else f"{folder}/{path}"
    # What lies above `~` or a variable is unknown, so `..` must not cancel it.
    return whole if whole.startswith(_ELSEWHERE[1:]) else posixpath.normpath(whole)


def _slashed(path: str) -> str:
    """As Git Bash writes it, with `/c/` for `C:\\`."""
    return re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", path.replace("\\", "/"))
