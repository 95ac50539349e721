"""Masks secrets and caps long text on the way in. Doing so again changes nothing."""

import re
from collections import defaultdict
from typing import Any

from gate_ledger.masking import secret_files
from gate_ledger.masking.secret_names import MASK, hint_of, is_secret
from gate_ledger.masking.secret_search import in_pieces, plain_secrets_in, secrets_in
from gate_ledger.masking.surroundings import Span

MAX_TEXT = 60_000
# Levels in a call's input, the only value that is stored with its structure. Other values are
# never walked, so their depth matters only where it exhausts the decoder's stack.
MAX_NESTING = 100

_MAX_PASSES = 5
_LEFT_OUT = re.compile(r"\n\[… \d+ characters left out …\]\n")
_CLIPPED_LENGTH = MAX_TEXT + 2_000  # the note adds to it, as does a mask longer than its secret
_NEEDS_QUOTES = re.compile(rb"(?!-)(?=.*[ ;&|<>()])[^'\n]+")
_LONGEST_WORD = 2_000  # a longer item of a list is a text, and no argument of a command


class TooDeepError(Exception):
    """A line is nested too deeply to read. See MAX_NESTING."""


def mask(text: str) -> str:
    # A mask shortens the text, which can bring a secret within reach of the command before it.
    for _ in range(_MAX_PASSES):
        masked = _mask_once(text)
        if masked == text:
            break
        text = masked
    return text


def _mask_once(text: str) -> str:
    data = text.encode(errors="replace")
    spans = secrets_in(data)
    return _without(data, spans) if spans else text


def _without(data: bytes, spans: list[Span]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [data[position:start], MASK.encode()]
        position = max(position, end)
    return b"".join([*parts, data[position:]]).decode(errors="ignore")


def head_and_tail(text: str, limit: int) -> str:
    """Verdicts stand at the start or the end, so long text loses its middle."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half} characters left out …]\n{text[-half:]}"


def safe_text(text: str) -> str:
    if len(text) <= 8:
        return text
    text = mask(text)
    if len(text) <= MAX_TEXT or (len(text) <= _CLIPPED_LENGTH and _LEFT_OUT.search(text)):
        return text
    return mask(head_and_tail(text, MAX_TEXT))  # what is left of a cut line may read as a secret


def safe_value(value: Any, depth: int = 0) -> Any:
    """A JSON value with every string made safe. Raises TooDeepError."""
    if isinstance(value, str):
        is_patch = "*** Begin Patch" in value
        return safe_text(secret_files.patch_without_bare_values(value) if is_patch else value)
    if depth >= MAX_NESTING and isinstance(value, list | dict):
        raise TooDeepError
    if isinstance(value, list):
        return [
            _safe_named(_flag(before), item, depth + 1)
            for before, item in zip([None, *value], _masked_together(value), strict=False)
        ]
    if isinstance(value, dict):
        value = _masked_by_neighbours(value)
        return {key: _safe_named(_name(key, value), item, depth + 1) for key, item in value.items()}
    return value


def _masked_together(items: list[Any]) -> list[Any]:
    """A list of strings may be the words of one command, or the lines of one text."""
    if len(items) < 2 or not isinstance(items[0], str):
        return items
    texts = (item if isinstance(item, str) and len(item) < _LONGEST_WORD else "" for item in items)
    lines = [text.encode(errors="replace") for text in texts]
    spans: dict[int, list[Span]] = defaultdict(list)
    for number, start, end in in_pieces([line.rstrip() for line in lines], b"\n", secrets_in):
        spans[number].append((start, end))
    words = [b"'%s'" % line if _NEEDS_QUOTES.fullmatch(line) else line for line in lines]
    for number, start, end in in_pieces(words, b" ", plain_secrets_in):
        shift = words[number] != lines[number]
        spans[number].append((max(start - shift, 0), end - shift))
    return [_without(lines[n], spans[n]) if n in spans else item for n, item in enumerate(items)]


def _masked_by_neighbours(fields: dict[str, Any]) -> dict[str, Any]:
    """A program gives its arguments their meaning, and a file's name its text."""
    program, arguments = fields.get("command"), fields.get("args")
    if isinstance(program, str) and isinstance(arguments, list):
        return fields | {"args": _masked_together([program, *arguments])[1:]}
    paths = (fields.get(name) for name in secret_files.PATH_FIELDS)
    if not any(isinstance(path, str) and secret_files.holds_secrets(path) for path in paths):
        return fields
    masked = _without_bare_values(fields)
    if isinstance(edits := fields.get("edits"), list):
        masked["edits"] = [_without_bare_values(e) if isinstance(e, dict) else e for e in edits]
    return masked


def _without_bare_values(edit: dict[str, Any]) -> dict[str, Any]:
    texts = [name for name in secret_files.TEXT_FIELDS if isinstance(edit.get(name), str)]
    return edit | {name: secret_files.without_bare_values(edit[name]) for name in texts}


def _safe_named(name: str, value: Any, depth: int) -> Any:
    if name and isinstance(value, str) and is_secret(name, value):
        return MASK
    if isinstance(value, str) and name.lower().endswith(("authorization", "cookie")):
        return safe_text(mask(f"{name}: {value}").partition(": ")[2])
    if name and isinstance(value, list) and depth < MAX_NESTING and hint_of(name):
        return [_safe_named(name, item, depth + 1) for item in value]
    return safe_value(value, depth)


def _flag(item: Any) -> str:
    """The name that an item gives to the next in a list of arguments: `["--token", "x"]`."""
    return item if isinstance(item, str) and item.startswith("--") and "=" not in item else ""


def _name(key: str, fields: dict[str, Any]) -> str:
    """A field's name, which for `value` stands beside it: `{"name": "TOKEN", "value": "x"}`."""
    if key.lower() in ("value", "text"):
        for label in ("name", "Name", "key", "Key", "element", "selector"):
            if isinstance(name := fields.get(label), str):
                return name
    return key
