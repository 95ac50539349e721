"""Finds what a text says beneath its colours, its lines' prefixes and its lists' punctuation.

Each way of reading it is a view: pieces of the text, to be joined and searched for secrets by the
ordinary rules. Only those pieces are then masked, so what surrounds a secret stays as it was.
"""

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gate_ledger.text import colours
from gate_ledger.text.patterns import compile_lazily

Span = tuple[int, int]


class View(NamedTuple):
    pieces: list[Span]
    joint: bytes


# The escape character itself, and as JSON, source code, `cat -v` and CI's logs spell it.
ESCAPES = [b"\x1b", rb"\u001b", rb"\x1b", rb"\033", rb"\e[", b"^[", "␛".encode()]
_COLOUR = compile_lazily(
    rf"(?:\x1b|\\{{1,4}}(?:u001[bB]|x1[bB]|033|e)|\^\[|␛)(?:{colours.SEQUENCE})".encode()
)

# A line also ends at the \n of quoted JSON, unless that only ends a literal on a line of its own.
_LINE_BREAK = compile_lazily(rb"""\r?\n|(?:\\{1,2}r)?\\{1,2}n(?!["'`][ ,+;)\\]{0,9}\r?\n)""")
_PREFIXES = (
    r"[^\n:]{0,160}+(?<=\d\d):\d\d:\d\d[\w.,+:-]{0,20}(?: [AP]M)?\]?",  # all up to a time of day
    r"[\w./\\@~-]{1,200}?(?::\d{1,6}){1,2}:|[\w./\\@~-]{1,200}?-\d{1,6}-",  # grep -n
    r"[\w./@~-]{0,200}(?:/[\w.-]{1,60}|\.[a-z]{1,4})[:-](?![\w.-]{0,60}:\d)",  # grep -r
    r"L?\d{1,6}(?:\.\d{1,3})?(?:\t|\\t|→|\\u2192|[:-]|(?= ))",  # a line's number
    r"(?:[\w.-]{1,60} {1,40})?(?:\||│)",  # a service's name
    r"\[[^\]\n]{1,80}\]:?",
    r"(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|E)\b:?",
    r"[>#]|//[/!]?|(?:[*;<!]|--)(?= )",  # a quotation or a comment
    r"\+|-(?= )|(?<!\s\s)-(?!-{4}[A-Z])",  # a diff, and not an indented flag
)
_ANY_PREFIX = rf"(?>(?:[ \t]{{0,40}}+(?:{'|'.join(_PREFIXES)})){{0,6}})"
_PREFIX = compile_lazily(_ANY_PREFIX.encode())
_UP_TO_A_BREAK = compile_lazily(rb".*[^\s](?=\s)|.*[:|\]]")
_LITERAL = compile_lazily(
    rb"""\s*[bfr]?(["'`])((?>(?:(?!\1|\\n\1)(?:\\.|[^\\]))*))(?:\\n)?\1[ ,+;)\]\\]*"""
)
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")

FLAG_IN_LIST = [b'"-', b"'-", b"- -"]
_ITEM = (
    r"""\\{0,3}"(?P<double>(?>(?:[^"\\\n]|\\++(?!")){0,2000}))\\{0,3}"|"""
    r"'(?P<single>[^'\n]{0,2000}+)'"
)
_WORD = compile_lazily(
    rf"(?:{_ITEM})(?=[,\r\n]| ?[\])]|\Z)|(?<=- )(?P<bare>[^\s\"'][^\r\n]*)".encode()
)
_BETWEEN_WORDS = compile_lazily(rf",\s*|,?\r?\n(?:\s*|{_ANY_PREFIX}\s*)".encode())


def without_colours(data: bytes) -> View | None:
    ends = [0, *(end for code in _COLOUR.finditer(data) for end in code.span()), len(data)]
    return View(list(zip(ends[::2], ends[1::2], strict=True)), b"") if len(ends) > 2 else None


def without_prefixes(data: bytes, start: int, end: int) -> Iterator[View]:
    """The lines in a stretch of text. Those of a diff are also read as they are after it."""
    breaks = [edge for found in _LINE_BREAK.finditer(data, start, end) for edge in found.span()]
    ends = [start, *breaks, end]
    lines = list(zip(ends[::2], ends[1::2], strict=True))
    pieces = [_content(data, line, above) for above, line in pairwise([(0, 0), *lines])]
    yield View(pieces, b"\n")
    if any(data.startswith(b"+", line[0]) for line in lines):
        both = zip(lines, pieces, strict=True)
        yield View([piece for line, piece in both if not data.startswith(b"-", line[0])], b"\n")


def _content(data: bytes, line: Span, above: Span) -> Span:
    """A prefix has a well-known form, or is what the line above starts with too."""
    start, end = line
    known = _after_prefix(data, start, end)
    heads = [data[a : min(b, a + 200)].translate(_DIGITS_ALIKE) for a, b in (line, above)]
    shared = _UP_TO_A_BREAK.match(os.path.commonprefix(heads) or b"")  # noqa: RUF071
    longest = max(known, _after_prefix(data, start + shared.end(), end)) if shared else known
    literal = _LITERAL.fullmatch(data, known, end) or _LITERAL.fullmatch(data, longest, end)
    return literal.span(2) if literal else (longest, end)


def _after_prefix(data: bytes, start: int, end: int) -> int:
    prefix = _PREFIX.match(data, start, end)
    return prefix.end() if prefix else start


def follows_an_item(data: bytes, at: int) -> bool:
    """Whether a later item of a list may start here: after a comma, or first on its line."""
    before = data[max(0, at - 200) : at].rstrip(b" \\")
    _, line_break, line = before.rpartition(b"\n")
    return before.endswith(b",") or bool(line_break and _PREFIX.fullmatch(line))


def as_commands(data: bytes, start: int, end: int) -> Iterator[View]:
    """Each list of words in a stretch of text, as JSON, YAML and source code write them."""
    words: list[Span] = []
    last_end = start
    for word in _WORD.finditer(data, start, end):
        if not _BETWEEN_WORDS.fullmatch(data, last_end, word.start()):
            if len(words) > 1:
                yield View(words, b" ")
            words = []
        inside = word.lastgroup or 0
        words.append(word.span(0 if b" " in word[inside] else inside))
        last_end = word.end()
    if len(words) > 1:
        yield View(words, b" ")
