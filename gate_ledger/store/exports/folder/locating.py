"""Finds the exports below a folder, and says which of them cannot be used."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gate_ledger.store import opening
from gate_ledger.store.exports import manifest
from gate_ledger.store.exports.folder import layouts
from gate_ledger.store.exports.folder.layouts import Layout
from gate_ledger.store.exports.manifest import Manifest

_PARTS = ("views", "facts", "internal")
_DRAFT = ".gate-ledger-"  # an export that is still being written


@dataclass(frozen=True)
class Export:
    path: Path
    manifest: Manifest
    replaced: frozenset[str] = frozenset()  # its sessions that were merged with others' copies

    @property
    def has_current_tables(self) -> bool:
        is_complete = self.manifest.tables.keys() >= {*self.layout.folders}
        return is_complete and self.manifest.format == len(opening.MIGRATIONS)

    @property
    def layout(self) -> Layout:
        return layouts.layout_of(self.manifest)


@dataclass
class Found:
    exports: list[Export] = field(default_factory=list)  # by path
    left_out: dict[Path, str] = field(default_factory=dict)  # with the reason


def find_exports(folder: Path) -> Found:
    found = Found()
    for path in _visit(folder, found.left_out, set()):
        written = manifest.read(path)
        if problem := _problem(path, written):
            found.left_out[path] = problem
        elif written:
            found.exports.append(Export(path, written))
    if real := [export for export in found.exports if not export.manifest.is_demo]:
        demos = (export.path for export in found.exports if export.manifest.is_demo)
        found.left_out |= dict.fromkeys(demos, "it holds the demo's synthetic logs")
        found.exports = real
    return found


def _visit(folder: Path, left_out: dict[Path, str], seen: set[Path]) -> Iterator[Path]:
    """Each folder that is an export or a part of one. Follows links, but visits a folder once."""
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    try:
        children = sorted(folder.iterdir())
        is_export = _looks_like_export(folder)
    except OSError as error:
        left_out[folder] = f"it cannot be read ({error.strerror})"
        return
    if is_export:
        yield folder
    for child in children:
        if child.name.startswith(_DRAFT) or (is_export and child.name in (*_PARTS, "judgments")):
            continue
        if os.path.isdir(child):  # noqa: PTH112 - this one never raises
            yield from _visit(child, left_out, seen)
        elif child.suffix == ".duckdb":
            left_out[child] = "it is a ledger, and only exports are read"
        elif not os.path.exists(child):  # noqa: PTH110
            left_out[child] = "it leads nowhere"


def _looks_like_export(folder: Path) -> bool:
    if manifest.format_of(folder) is not None:
        return True
    return any(any(folder.glob(f"{part}/*/*.parquet")) for part in _PARTS)


def _problem(path: Path, written: Manifest | None) -> str | None:
    if (version := manifest.format_of(path) or 0) > len(opening.MIGRATIONS):
        return f"it has format {version}, which needs a newer gate-ledger"
    if written is None:
        return f"its {manifest.NAME} is missing or damaged"
    if not str(path).isprintable():
        return "its path has a character that cannot be printed"
    # What a full export lacks besides its facts and judgments can be derived again. One without
    # text may be older than a table, but then it has no such folder.
    for table in () if written.has_text else layouts.layout_of(written).folders:
        if table not in written.tables and (path / table).exists():
            return f"its {manifest.NAME} is damaged, and does not list {table}"
    if file := written.first_damaged(path, written.tables):
        return f"its {'/'.join(file.parts[-3:])} is missing or damaged"
    return None
