"""Recognises commands that delete files or data which cannot be made again."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from gate_ledger.guard.disposable import is_disposable
from gate_ledger.shell import Command

Paths = list[str]

# These patterns are compiled only when needed, since the hook runs before every command.
_DESTRUCTIVE_SQL = r"\b(?:drop\s+(?:table|database|schema|column)|truncate\s+[\w\"`]|delete\s+from)"
_SQL_TEXT = r"'[^']*'|--[ \t][^\n]*"
_SQL_CLIENTS = {
    "psql",
    "mysql",
    "mariadb",
    "sqlite3",
    "duckdb",
    "sqlcmd",
    "invoke-sqlcmd",
    "clickhouse-client",
    "cqlsh",
}
_STATEMENTS = {
    **dict.fromkeys(_SQL_CLIENTS, _DESTRUCTIVE_SQL),
    **dict.fromkeys(("mongo", "mongosh"), r"\.(?:drop|dropDatabase|deleteMany|remove)\("),
    **dict.fromkeys(("redis-cli", "valkey-cli"), r"\bflush(?:all|db)\b"),
}
_RECURSIVE = r"--recursive|-[a-zA-Z]{0,4}[rR][a-zA-Z]{0,4}"
_NO_TARGET = r"-.*|\{\}|\$_(?:\.\w+)?"  # an option, or what stands for each piped item
_BLOCK_TAKERS = ("where-object", "where", "?", "foreach-object", "%")
_LISTING_FILTERS = ("-filter", "-include")
_LISTING_OPTIONS = (*_LISTING_FILTERS, "-exclude", "-depth", "-erroraction", "-ea", "-attributes")


def destroys(commands: Sequence[Command], position: int, line: str, folder: str) -> bool:
    """Whether the command at this position of a line deletes what cannot be made again."""
    argv = commands[position].argv
    is_piped = position > 0 and commands[position - 1].operator == "|"
    source = commands[position - 1].argv if is_piped else []
    if argv[0] in _STATEMENTS:
        texts = [*argv[1:], *source[1:], line.partition("<<")[2].lstrip("<'\" ")]
        texts += [line] if is_piped and not source[1:] else []
        return any(
            re.search(_STATEMENTS[argv[0]], re.sub(_SQL_TEXT, "''", text), re.I) for text in texts
        )
    deleted = _deleted(commands, position, source)
    if deleted is None:
        return False
    moves = _in_same_shell(commands, position)
    return not any(
        paths and all(is_disposable(path, moves, folder) for path in paths) for paths in deleted
    )


def _deleted(commands: Sequence[Command], position: int, source: list[str]) -> list[Paths] | None:
    """Lists of paths, each of which covers all that goes. None if it is no recursive delete."""
    argv = commands[position].argv
    if argv[0] == "find":
        runs_rm = ("-exec", "rm") in pairwise(argv) and _is_recursive(argv)
        return _found(argv) if "-delete" in argv or runs_rm else None
    if argv[0] != "rm":
        return None
    targets = [word for word in argv[1:] if not re.fullmatch(_NO_TARGET, word)]
    if not targets and (listing := _recursive_listing(commands[:position])):
        return _listed(listing)
    if not _is_recursive(argv):
        return None
    return _found(source) if not targets and source[:1] == ["find"] else [targets]


def _is_recursive(argv: list[str]) -> bool:
    return any(re.fullmatch(_RECURSIVE, word) for word in argv[argv.index("rm") :])


def _found(argv: list[str]) -> list[Paths]:
    folders = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), argv[1:]))
    names = [name for option, name in pairwise(argv) if option in ("-name", "-iname")]
    is_negated = any(a in ("!", "-not") and b in ("-name", "-iname") for a, b in pairwise(argv))
    return _below(folders, [] if is_negated else names)


def _recursive_listing(earlier: Sequence[Command]) -> list[str] | None:
    """The `Get-ChildItem -Recurse` that the pipeline starts with, past any filters."""
    for argv, operator, _, *_ in reversed(earlier):
        if argv[0] == "ls" and operator == "|":
            options = (word.lower() for word in argv if len(word) > 1)
            return argv if any("-recurse".startswith(option) for option in options) else None
        if operator != "|" and argv[0] not in _BLOCK_TAKERS:
            break
    return None


def _listed(argv: list[str]) -> list[Paths]:
    folders, names = Paths(), Paths()
    words = "\n".join(argv).replace(",\n", ",").split("\n")  # `a, b` is one value
    for before, word in pairwise(words):
        if before.lower() in _LISTING_FILTERS:
            names += word.split(",")
        elif before.lower() not in _LISTING_OPTIONS and not word.startswith("-"):
            folders += word.split(",")
    return _below(folders, names)


def _below(folders: Paths, names: Paths) -> list[Paths]:
    return [folders, [f"{folder}/{name}" for folder in folders or ["."] for name in names]]


def _in_same_shell(commands: Sequence[Command], position: int) -> list[Command]:
    """The earlier commands, less those of subshells that have ended."""
    start = position
    while start and commands[start].nested and commands[start - 1].nested:
        start -= 1
    return [*(c for c in commands[:start] if not c.nested), *commands[start:position]]
