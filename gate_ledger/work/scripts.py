"""The replacements that a typed-out Python script makes in a file. It is parsed, and never run."""

import ast
import warnings
from functools import lru_cache
from operator import attrgetter

from gate_ledger.work.edits import Edit

_LONGEST_SCRIPT = 50_000


def replacements_by(edit: Edit) -> list[tuple[str, str]]:
    script = (edit.step.command.stdin or edit.step.argv[-1]) if edit.step else ""
    found = _replacements(script) if len(script) <= _LONGEST_SCRIPT else []
    return [(old, new) for file, old, new in found if file == edit.file]


@lru_cache(maxsize=64)  # a script edits several files, and follows several failures
def _replacements(script: str) -> list[tuple[str, str, str]]:
    """Each `text.replace(old, new)`, with the file that was last opened before it."""
    texts: dict[str, str] = {}
    file, found = "", []
    for node in _in_order(script):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                texts[name] = _text(value, texts) or ""
            case ast.Call(func=ast.Attribute(attr="replace"), args=[old, new, *_]):
                was, now = _text(old, texts), _text(new, texts)
                found += [(file, was, now)] if was and now is not None else []
            case ast.Call(func=ast.Name(id="open" | "Path") | ast.Attribute(attr="Path")):
                path = _text(node.args[0], texts) if node.args else None
                file = (path or "").rpartition("/")[2]
    return found


def _text(node: ast.expr, texts: dict[str, str]) -> str | None:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name):
            return texts.get(name) or None
    return None


def _in_order(script: str) -> list[ast.Assign | ast.Call]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(script)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    wanted = (node for node in nodes if isinstance(node, ast.Assign | ast.Call))
    return sorted(wanted, key=attrgetter("end_lineno", "end_col_offset"))
