"""What git's own files say of a folder. No program is run, since a log can name any folder."""

import os
import re
from pathlib import Path

import msgspec

from gate_ledger.masking.masks import mask
from gate_ledger.text.patterns import compile_lazily

_MOST_BYTES = 2**18
_ORIGIN = compile_lazily(
    r'^\[remote "origin"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^\s"]+)', re.MULTILINE
)
# Only the end of an address is kept, because its start can hold a password.
_OWNER_AND_NAME = compile_lazily(
    r"(?:\w+://[^/]+/|[^/:]{2,}:(?!//))(?:[^@]*/)?([\w.~-]+/[\w.-]+?)(?:\.git)?/?"
)


def checkout_of(folder: str) -> str | None:
    """As JSON: the folder, its repository's main folder, and the `owner/name` of its origin.

    None if the folder is gone, or is in no repository.
    """
    is_on_network = folder.replace("\\", "/").startswith("//")
    if is_on_network or not Path(folder).is_absolute():
        return None
    try:
        top = _top_of(Path(folder))
        if top is None:
            return None
        root, git_folder = _main_checkout(top)
        found = {"folder": folder, "root": str(root), "remote": _remote(git_folder)}
        return msgspec.json.encode(found).decode()
    except (OSError, RuntimeError, ValueError):
        return None


def logged_checkout(folder: str, address: str | None) -> str | None:
    """The same for a folder that is gone, from the address of its origin as a log gave it."""
    remote = _owner_and_name(address or "")
    return msgspec.json.encode({"folder": folder, "remote": remote}).decode() if remote else None


def _top_of(folder: Path) -> Path | None:
    """The nearest folder with a `.git`. A home that is kept in git does not own all below it."""
    if not folder.is_dir():
        return None
    home = Path.home()
    for above in (folder, *folder.parents):
        if above in (home, above.parent):
            break
        if (above / ".git").exists():
            return above
    return None


def _main_checkout(top: Path) -> tuple[Path, Path]:
    """The repository's main folder, and the folder in which git keeps its settings."""
    link = _text(top / ".git")
    if not link.startswith("gitdir:"):
        return top, top / ".git"
    own = Path(os.path.normpath(top / link.removeprefix("gitdir:").strip()))
    if own.parent.name != "worktrees":  # a submodule, which is a repository of its own
        return top, own
    shared = own.parent.parent
    if shared.name.startswith("."):  # `.git` or `.bare`
        return shared.parent, shared
    return shared.with_name(shared.name.removesuffix(".git")), shared


def _remote(git_folder: Path) -> str | None:
    origin = _ORIGIN.search(_text(git_folder / "config"))
    return _owner_and_name(origin[1]) if origin else None


def _owner_and_name(address: str) -> str | None:
    named = _OWNER_AND_NAME.fullmatch(address[:500])
    return mask(named[1]) if named else None


def _text(file: Path) -> str:
    if not file.is_file():  # reading a pipe would never end
        return ""
    with file.open("rb") as opened:
        return opened.read(_MOST_BYTES).decode(errors="replace")
