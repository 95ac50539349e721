"""Clusters titles that name the same fault, by their words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from gate_ledger.text.words import UNSPACED, character_pairs, fillers, stem

# Titles can share a subject and still name different faults. So the fewer words they share, the
# more alike they must be, unless one of those words says what is wrong.
_LIKENESS_FOR_SHARED = {3: 0.5, 4: 0.45}
_LIKENESS_IN_VAGUE_FAULT = 0.35
_LIKENESS_IN_FAULT = 0.3
_LIKENESS_IN_PHRASE = 0.15  # both name the fault in the same two words, such as "dead code"
_FEWEST_TELLING_WORDS = 4  # a title with fewer is a label, such as "Dead code"
# These keep the time in proportion to the number of titles.
_MOST_TITLES_A_WORD = 50
_MOST_COMPARED = 30

_WORD = re.compile(r"[^\W\d_]\w+(?:[.-]\w+)*")
_NO_TEST = re.compile(
    r"\b(?:no|lacks?|without|missing) (?:(?:unit|integration|regression|e2e) )?"
    r"(?=tests?\b(?![-.]| (?:file|framework|data|script)))"
)
_FAULT_WORDS = """collision crash dangling dead deadlock duplicate hardcoded injection
    inverted leak magic orphaned outdated overflow paste race redundant silent stale swallow
    traversal unbounded unchecked unescaped unhandled unreachable unresolved unsafe untested unused
    unvalidated"""
_VAGUE_FAULT_WORDS = """broken bypass contradicts contradiction deleted ignored incomplete
    inconsistent incorrect mismatch misleading wrong"""


_FILLERS = fillers("pattern patterns remove")
_FAULTS = frozenset(map(stem, _FAULT_WORDS.split()))
_VAGUE_FAULTS = frozenset(map(stem, _VAGUE_FAULT_WORDS.split()))


def _words(text: str) -> frozenset[str]:
    """Without their endings. A script with no spaces gives each pair of characters."""
    words = set(character_pairs(text))
    spaced = _NO_TEST.sub("untested ", UNSPACED.sub(" ", text).lower())
    for word in set(_WORD.findall(spaced)) - _FILLERS:
        # A name such as "price-list.md" is one word, while "prompt-injection" is two.
        parts = set(map(stem, word.split("-")))
        words |= parts if parts & _FAULTS else {stem(word)}
    return frozenset(words)


def _fault_phrases(text: str) -> set[tuple[str, str]]:
    """Each word that says what is wrong, with the word after it."""
    stems = [stem(word) for word in re.findall(r"\w+", text.lower()) if word not in _FILLERS]
    return {pair for pair in pairwise(stems) if pair[0] in _FAULTS}


def clusters_of(titles: Iterable[str]) -> list[list[str]]:
    """The titles of each fault, the most typical first. One that says too little is left out."""
    every = {title: _words(title) for title in sorted(set(titles))}
    words = {title: own for title, own in every.items() if len(own) > 2 or _name_a_fault(own)}
    links = _links(words)
    centre_of: dict[str, str] = {}
    for title in sorted(words, key=lambda title: (-math.fsum(links[title].values()), len(title))):
        if title in centre_of:
            continue
        near = sorted(links[title], key=lambda other: (-links[title][other], other))
        # Likeness never chains: to join a neighbour's cluster, a title must share its fault.
        centres = (centre_of[other] for other in near if other in centre_of)
        centre = next((c for c in centres if _name_a_fault(words[c] & words[title])), title)
        for member in [title, *near]:
            centre_of.setdefault(member, centre)
    clusters = defaultdict(list)
    for title, centre in centre_of.items():
        clusters[centre].append(title)
    return [
        sorted(cluster, key=lambda title: len(words[title]) < _FEWEST_TELLING_WORDS)
        for cluster in clusters.values()
    ]


def shared_words(titles: list[str]) -> list[str]:
    """Those that more than half of the titles have."""
    counts = Counter(word for title in titles for word in _words(title))
    return [word for word, count in counts.items() if 2 * count > len(titles)]


def _name_a_fault(words: frozenset[str]) -> bool:
    """Whether they say what is wrong, and with what."""
    if words & _FAULTS:
        return len(words) > 1
    return bool(words & _VAGUE_FAULTS) and len(words) > 2


def _likeness_needed(shared: frozenset[str]) -> float:
    if _name_a_fault(shared):
        return _LIKENESS_IN_FAULT if shared & _FAULTS else _LIKENESS_IN_VAGUE_FAULT
    return _LIKENESS_FOR_SHARED.get(min(len(shared), max(_LIKENESS_FOR_SHARED)), math.inf)


def _links(words: dict[str, frozenset[str]]) -> dict[str, dict[str, float]]:
    """For each title, those that are like it, with the cosine of their words weighed by rarity."""
    counts = Counter(word for own in words.values() for word in own)
    weight = {word: math.log(1 + len(words) / count) for word, count in counts.items()}
    size = {title: math.fsum(weight[word] for word in own) for title, own in words.items()}
    phrases = {title: _fault_phrases(title) for title in words}
    links: dict[str, dict[str, float]] = defaultdict(dict)
    titles_with: dict[str, list[str]] = defaultdict(list)
    for title, own in words.items():
        met = Counter[str]()
        for word in sorted(own):
            met.update(titles_with[word][:_MOST_TITLES_A_WORD])
            titles_with[word].append(title)
        for other, _ in met.most_common(_MOST_COMPARED):
            shared = own & words[other]
            if len(shared) == 1:
                continue
            common = math.fsum(weight[word] for word in shared)
            likeness = common / math.sqrt(size[title] * size[other])
            in_phrase = phrases[title] & phrases[other]
            if likeness >= (_LIKENESS_IN_PHRASE if in_phrase else _likeness_needed(shared)):
                links[title][other] = links[other][title] = likeness
    return links
