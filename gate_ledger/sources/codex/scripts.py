"""Finds the calls in a script of code mode, as far as its text spells them out."""

import re

from msgspec import Struct

from gate_ledger.sources.codex.patches import BEGIN
from gate_ledger.text.patterns import compile_lazily

_STRING = r""""(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)'|`(?>(?:[^`\\]|\\.)*)`"""
_TOKEN = compile_lazily(
    r"\btools\.(?P<tool>\w+)\s*\("
    r"""|["']?\b(?P<key>cmd|workdir|session_id|yield_time_ms|sandbox_permissions)["']?\s*:\s*"""
    rf"(?P<value>{_STRING}|\d+)"
    rf"|(?P<string>{_STRING})",
    re.S,
)
_OWN_OPTIONS = compile_lazily(r"\A\s*// @exec:.*")  # they are the script's, and not a command's
_ESCAPE = compile_lazily(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Script(Struct):
    tools: list[str] = []
    commands: list[str] = []
    patches: list[str] = []
    arguments: dict[str, str] = {}  # the first value of each other argument that is read


def read_script(source: str) -> Script:
    script = Script()
    for token in _TOKEN.finditer(_OWN_OPTIONS.sub("", source)):
        if token["tool"]:
            script.tools.append(token["tool"])
        elif token["key"] == "cmd":
            script.commands.append(_value(token["value"]))
        elif token["key"]:
            script.arguments.setdefault(token["key"], _value(token["value"]))
        elif BEGIN in token["string"][:40]:
            script.patches.append(_value(token["string"]))
    return script


def _value(literal: str) -> str:
    return literal if literal.isdecimal() else _ESCAPE.sub(_unescaped, literal[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return _ESCAPED.get(code, code)
    return chr(int(code[1:], 16)).encode(errors="replace").decode()  # half a pair is no text
