"""Finds the log files below some folders."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from gate_ledger.text.patterns import compile_lazily

_LOG_NAME = compile_lazily(r"\.jsonl(?:\.superseded-.*|\.gz|\.zst)?$|^agent-.*\.meta\.json$", re.I)
SIDE_FOLDER = "tool-results"  # its files are read through the result that names them
_NOT_LOG_FOLDERS = {SIDE_FOLDER, "memory"}


class LogFile(Struct, frozen=True):
    path: str  # as the ledger stores it
    size: int
    modified_ns: int
    location: str  # as the system opens it


class Found(Struct):
    files: list[LogFile] = []
    unreadable: dict[str, str] = {}  # path: cause


def find_logs(sources: Iterable[Path]) -> Found:
    """Follows links, but visits each real folder and file once."""
    found, seen = Found(), set[object]()
    for source in sources:
        found.files += _visit(str(source.absolute()), found.unreadable, seen)
    return found


def _visit(path: str, unreadable: dict[str, str], seen: set[object]) -> Iterator[LogFile]:
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of many files is slow
        identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
        if identity in seen:
            return
        seen.add(identity)
        if stat.S_ISREG(status.st_mode):
            yield LogFile(storable(path), status.st_size, status.st_mtime_ns, path)
        elif stat.S_ISDIR(status.st_mode):
            with os.scandir(path) as entries:
                children = sorted(entry.path for entry in entries if _may_hold_logs(entry))
            for child in children:
                yield from _visit(child, unreadable, seen)
        else:  # opening a pipe could wait for ever
            unreadable[storable(path)] = "it is a pipe or a device, not a file"
    except OSError as error:
        unreadable[storable(path)] = error.strerror or str(error)


def storable(path: str) -> str:
    """A name need not be valid Unicode, and then its odd bytes are written as escapes."""
    return path.encode(errors="backslashreplace").decode()


def _may_hold_logs(entry: os.DirEntry[str]) -> bool:
    try:
        is_folder = entry.is_dir()
    except OSError:  # a link that leads round in a circle
        is_folder = False
    return is_log_or_holds_logs(entry.name, is_folder=is_folder)


def is_log_or_holds_logs(name: str, *, is_folder: bool) -> bool:
    return name not in _NOT_LOG_FOLDERS if is_folder else bool(_LOG_NAME.search(name))
