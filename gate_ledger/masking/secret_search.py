"""Finds where the secrets in a text are."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate

from gate_ledger.masking import surroundings
from gate_ledger.masking.secret_forms import CONTEXTS, TOKENS
from gate_ledger.masking.secret_names import (
    OPENINGS,
    hint_of,
    is_placeholder,
    name_at,
    named_secret,
)
from gate_ledger.masking.surroundings import Span, View
from gate_ledger.text.patterns import compile_lazily

# Given a text, and the start and end of an opening in it, a rule returns the span of a secret.
Rule = Callable[[bytes, int, int], Span | None]
Opening = tuple[int, int, int]  # its number, start and end

# After an opening, the signs that its secret may be on a later line: a name that ends its line,
# an entry of .netrc, and a command that reads a here-document or goes on.
_BREAK = r"""["'`, +]{0,9}+(?:\r?\n|\\+[rn])"""
_GOES_ON = compile_lazily(
    (
        rf"""(?P<tail>[\w-]{{0,40}}+)(?:\\*+["'])?(?::(?: [|>][\d+-]{{0,2}})?{_BREAK}"""
        rf"""|(?<=[A-Z]["']),{_BREAK}|(?: \{{)?{_BREAK}(?s:.{{0,300}}?)(?:[Vv]alue|default))"""
        r"|(?<=machine )(?s:.{0,400}?)password"
        r"|(?:(?<= )|(?<=mysql)|(?<=mariadb)|(?<=curl)|(?<=stdin)|(?<=-token)|(?<=chpasswd))"
        r"[^\r\n<]{0,200}+(?:<<|(?<=\\)\r?\n)"
    ).encode()
)
# The signs that a text must be read in some further way.
_SIGNS = [*surroundings.ESCAPES, *surroundings.FLAG_IN_LIST, b"-----end "]
_LINE_END = compile_lazily(rb"\r?\n|\\+[rn]")
_NEAR = 600  # bytes, which hold the next few lines or the rest of a list
_FAR = 16_000  # and these the longest private key, with a long prefix on each line

_KEY_END = compile_lazily(rb"-----END [A-Z ]{0,30}PRIVATE KEY")
_KEY_LINE = compile_lazily(rb"(?<![A-Za-z0-9/])([A-Za-z0-9/][A-Za-z0-9+/=]*+)(?:\\n)?\W{0,9}$")

# Each match is a phrase's index, its start and its end. Of two that overlap, the one that starts
# first wins, and then the longer.
Finder = Callable[[bytes], list[tuple[int, int, int]]]


def _token(
    opening: bytes, rest: re.Pattern[bytes], data: bytes, start: int, end: int
) -> Span | None:
    # The letter of an escape such as \n, in JSON that is quoted as text, is no part of a word.
    in_word = data[start - 1 : start].isalnum() and data[start - 2 : start - 1] != b"\\"
    if in_word or not data.startswith(opening, start):
        return None
    match = rest.match(data, end)
    return (start, match.end()) if match else None


def _in_context(rest: re.Pattern[bytes], data: bytes, start: int, end: int) -> Span | None:
    match = rest.match(data, end)
    if not match:
        return None
    group = match.lastindex or 0
    return None if is_placeholder(match[group].decode(errors="replace")) else match.span(group)


def _named(offset: int, length: int, data: bytes, start: int, end: int) -> Span | None:
    return named_secret(data, start + offset, start + offset + length)


def _rules_by_opening() -> dict[bytes, list[Rule]]:
    rules: dict[bytes, list[Rule]] = defaultdict(list)
    for form in TOKENS:
        for opening in map(str.encode, form.openings):
            rules[opening.lower()].append(
                partial(_token, opening, compile_lazily(form.rest.encode()))
            )
    for form in CONTEXTS:
        for opening in map(str.encode, form.openings):
            rules[opening].append(partial(_in_context, compile_lazily(form.rest.encode())))
    # The search reports only the longest opening, which may hide a name: `secret_` hides `secret`.
    for name in map(str.encode, OPENINGS):
        rules.setdefault(name, [])
        for opening in rules:
            if name in opening:
                rules[opening].append(partial(_named, opening.index(name), len(name)))
    return rules


@cache
def _search() -> tuple[Finder, list[list[Rule]]]:
    """One search for every opening, several times faster than one for each, and their rules."""
    rules = _rules_by_opening()
    return finder(list(rules)), list(rules.values())


@cache
def _search_for_signs() -> Finder:
    return finder(_SIGNS)


def secrets_in(data: bytes, *, may_have_colours: bool = True) -> list[Span]:
    """The secrets in the text as it stands, and in each view of it. They may overlap."""
    lower = data.lower()
    openings, signs = _search()[0](lower), _search_for_signs()(lower)
    if not openings and not signs:
        return []
    spans = _by_rules(data, openings)
    views = list(_as_lines(data, openings, spans))
    if flags := [start for sign, start, _ in signs if _SIGNS[sign] in surroundings.FLAG_IN_LIST]:
        views += _as_commands(data, flags)
    for view in views:
        spans += _through(view, data, plain_secrets_in)
    for _, start, _ in signs:
        if _KEY_END.match(data, start):
            spans += _key_lines_before(data, start)
    has_escape = may_have_colours and any(_SIGNS[sign[0]] in surroundings.ESCAPES for sign in signs)
    if has_escape and (plain := surroundings.without_colours(data)):
        spans += _through(plain, data, partial(secrets_in, may_have_colours=False))
    return spans


def plain_secrets_in(data: bytes) -> list[Span]:
    return _by_rules(data, _search()[0](data.lower()))


def _by_rules(data: bytes, openings: list[Opening]) -> list[Span]:
    rules = _search()[1]
    spans, last = [], (0, 0)
    for opening, start, end in openings:
        if last[0] <= start < last[1]:
            continue
        for rule in rules[opening]:
            if span := rule(data, start, end):
                spans.append(span)
                last = span
    return spans


def _as_lines(data: bytes, openings: list[Opening], found: list[Span]) -> Iterator[View]:
    """Views are slow to make, so they cover only the stretches where they can show more."""
    stretches = [(a, b + (_FAR if data.startswith(b"-----BEGIN", a) else _NEAR)) for a, b in found]
    for _, start, end in openings:
        sign = _GOES_ON.match(data, end)
        if sign and (sign["tail"] is None or hint_of(name_at(data, start, sign.end("tail"))[1])):
            stretches.append((start, end + _NEAR))
    for stretch in _whole_lines(data, stretches) if stretches else ():
        yield from surroundings.without_prefixes(data, *stretch)


def _as_commands(data: bytes, flags: list[int]) -> Iterator[View]:
    in_lists = [at for at in flags if surroundings.follows_an_item(data, at)]
    for stretch in _whole_lines(data, [(max(0, at - _NEAR), at + _NEAR) for at in in_lists]):
        yield from surroundings.as_commands(data, *stretch)


def _whole_lines(data: bytes, stretches: list[Span]) -> list[Span]:
    """The stretches, widened to the ends of their lines and joined where they meet."""
    joined: list[Span] = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1]:
            start, known_end = joined.pop()
        else:
            after = joined[-1][1] if joined else 0
            line_start = max(after, data.rfind(b"\n", after, start) + 1)
            escaped = data.rfind(b"\\n", line_start, start)
            start, known_end = escaped + 2 if escaped >= 0 else line_start, 0
        if end > known_end:
            line_end = _LINE_END.search(data, end)
            known_end = line_end.start() if line_end else len(data)
        joined.append((start, known_end))
    return joined


def _through(view: View, data: bytes, find: Callable[[bytes], list[Span]]) -> Iterator[Span]:
    texts = [data[start:end] for start, end in view.pieces]
    for number, start, end in in_pieces(texts, view.joint, find):
        offset = view.pieces[number][0]
        yield offset + start, offset + end


def in_pieces(
    texts: list[bytes], joint: bytes, find: Callable[[bytes], list[Span]]
) -> Iterator[tuple[int, int, int]]:
    """Searches the texts as one. Each part of a secret is a text's number and a span in it."""
    starts = [0, *accumulate(len(text) + len(joint) for text in texts)]
    for start, end in find(joint.join(texts)):
        number = bisect_right(starts, start) - 1
        while starts[number] < end:
            first, last = max(start - starts[number], 0), end - starts[number]
            part = texts[number][first:last]
            if secret := part.strip():
                first += part.index(secret)
                yield number, first, first + len(secret)
            number += 1


def _key_lines_before(data: bytes, key_end: int) -> list[Span]:
    """The body of a private key whose first line was cut off, or masked by an earlier release."""
    spans: list[Span] = []
    end = data.rfind(b"\n", 0, key_end)
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        line = _KEY_LINE.search(data, max(start, end - 200), end)
        if not line or len(line[1]) < (40 if spans else 2):  # only the last line is short
            break
        if b"-----" in data[start:end]:  # the edge of another key
            break
        spans.append(line.span(1))
        end = start - 1
    return spans if any(end - start >= 40 for start, end in spans) else []


def finder(phrases: list[bytes]) -> Finder:
    try:
        from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind
    except ImportError:  # it is installed only where it has wheels
        return _slower_finder(phrases)
    # Left to choose, the library takes a slower automaton for more than 100 phrases.
    search = BytesAhoCorasick(phrases, MatchKind.LeftmostLongest, Implementation.DFA)
    return search.find_matches_as_indexes


def _slower_finder(phrases: list[bytes]) -> Finder:
    pattern = re.compile(b"|".join(map(re.escape, sorted(phrases, key=len, reverse=True))))
    return lambda data: [(phrases.index(m[0]), m.start(), m.end()) for m in pattern.finditer(data)]
