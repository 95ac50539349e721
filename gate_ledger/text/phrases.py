"""Finds many fixed phrases in one pass."""

import re
from collections.abc import Callable

# Each match is a phrase's index, its start and its end. Of two that overlap, the one that starts
# first wins, and then the longer.
Finder = Callable[[bytes], list[tuple[int, int, int]]]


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
