"""Hidden folders in which an export or a report is written before it takes its place.

A killed command leaves its draft, which holds text from logs. So the target is first noted in a
file beside the ledger, by which a later command finds the draft wherever it lies.
"""

import json
import logging
import os
import platform
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gate_ledger.records.stamps import digest

REPLACED = "old"  # where, in a draft, the target waits while the new one moves in
_PREFIX = ".gate-ledger-"

log = logging.getLogger(__name__)


@contextmanager
def folder_for(target: Path, ledger: Path) -> Iterator[Path]:
    """A private folder beside the target. A ledger has one at a time."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(target, ledger)
    with ExitStack() as stack:
        with suppress(OSError):  # a ledger in a read-only folder can be exported too
            stack.enter_context(_locked(ledger))
            stack.callback(_clear_noted, ledger)
            _clear_noted(ledger)
            _note(ledger, [*_noted(ledger), target])
        _clear(target, ledger)
        draft.mkdir(mode=0o700)
        stack.callback(_clear, target, ledger)
        yield draft


def clear_abandoned(ledger: Path) -> None:
    """Waits for a draft that is being written, and removes those that killed commands left."""
    if _notes_of(ledger).exists():
        with suppress(PermissionError), _locked(ledger):
            _clear_noted(ledger)


def warn_of_unnoted(*folders: Path) -> None:
    """Releases up to 0.2.0 gave a draft a random name, which does not say whose it is."""
    for folder in sorted(set(folders)):
        for draft in sorted(folder.glob(_PREFIX + "?" * 8)):
            _warn(draft)


def _warn(draft: Path) -> None:
    log.warning("An interrupted command left %s, which may hold text from logs. Delete it.", draft)


def _draft_of(target: Path, ledger: Path) -> Path:
    return target.with_name(_PREFIX + digest(platform.node(), ascii(ledger), ascii(target.name)))


def _clear(target: Path, ledger: Path) -> None:
    draft = _draft_of(target, ledger)
    if (draft / REPLACED).exists() and not target.exists():
        (draft / REPLACED).rename(target)
    if draft.exists():
        shutil.rmtree(draft)


def _clear_noted(ledger: Path) -> None:
    left = []
    for target in _noted(ledger):
        try:
            _clear(target, ledger)
        except OSError:
            _warn(_draft_of(target, ledger))
            left.append(target)
        else:
            if not target.parent.exists():  # its drive may come back
                left.append(target)
    _note(ledger, left)


@contextmanager
def _locked(ledger: Path) -> Iterator[None]:
    from filelock import FileLock

    with FileLock(f"{_notes_of(ledger)}.lock", mode=0o600):
        yield


def _notes_of(ledger: Path) -> Path:
    return ledger.with_name(ledger.name + ".drafts")


def _noted(ledger: Path) -> list[Path]:
    try:
        return [Path(target) for target in json.loads(_notes_of(ledger).read_bytes())]
    except (FileNotFoundError, ValueError):  # a note is cut short only before its draft begins
        return []


def _note(ledger: Path, targets: list[Path]) -> None:
    notes = _notes_of(ledger)
    if targets:
        notes.touch(mode=0o600)
        notes.write_text(json.dumps(sorted({*map(os.fspath, targets)})), encoding="ascii")
    else:
        notes.unlink(missing_ok=True)
