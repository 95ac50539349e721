"""Finds the texts that speak of a finding, by the rare words and names that they share."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from math import log

from gate_ledger.records.checks import Finding
from gate_ledger.text.patterns import compile_lazily, pattern
from gate_ledger.text.words import character_pairs, file_names, fillers, splitter, stem

Terms = frozenset[str]

_tokens = splitter(rb"\w")
_LONGEST_TOKEN = 80
_TOKENS_KEPT = 50_000
_PART = compile_lazily(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d{2,}")
_CODE = compile_lazily(r"`([^`\n]{1,160})`")
_ONE_NAME = compile_lazily(r"[\w./:@{}-]*(?:\(\))?|.{0,7}")
_WANTS_TEST = pattern(
    r"\b(?:no|missing|add|lacks?|without) (?:\w{1,20} ){0,2}(?:tests?|coverage)\b|\buntested\b",
    "No unit test for refunds",
    re.I,
)
_EMPTY = fillers(
    """about add added after already because been before being both code critical don file files
    finding findings first fixed fixes here high instead issues just let ll low me medium minor
    more must need needed needs note one other re review reviewer same so src suggestion their them
    there they two up us using we what where which while why without you your"""
)
_NAME = "`"  # opens a term that is a whole name, such as maxRetries
_DETAIL_READ = 1500
_DETAIL_WEIGHT = 0.35
_MINOR_WEIGHT = 0.45
_NAME_WEIGHT = 1.2
_RARE = 2  # a term that no more texts hold has its full weight
_TYPICAL_TEXTS = 200  # added to their number, so that a word is rare in a short session too


def terms_of(text: str) -> Terms:
    """Its words' stems, its names whole and in parts, and character pairs in unspaced scripts."""
    words = frozenset(chain.from_iterable(map(_token_terms, _tokens(text))))
    return words if text.isascii() else words.union(character_pairs(text))


def is_name(term: str) -> bool:
    return term[0] == _NAME


class _TermsByToken(dict[str, tuple[str, ...]]):
    """It is asked for every word of every text, and answers faster than `lru_cache`."""

    def __missing__(self, token: str) -> tuple[str, ...]:
        if len(self) >= _TOKENS_KEPT:
            self.clear()
        parts = [part.lower() for part in _PART.findall(token[:_LONGEST_TOKEN])]
        stems = [stem(part) for part in parts if part not in _EMPTY]
        self[token] = (*stems, _NAME + "".join(parts)) if len(parts) > 1 else tuple(stems)
        return self[token]


_token_terms = _TermsByToken().__getitem__


def _whole_terms(text: str) -> set[str]:
    """Its terms, without those that are only part of a name."""
    return {terms[-1] for terms in map(_token_terms, _tokens(text)) if terms}


class Subject:
    """What one finding is about."""

    def __init__(self, finding: Finding) -> None:
        text = f"{finding.title}\n{finding.detail[:_DETAIL_READ]}"
        self.finding = finding
        self.files = file_names(f"{finding.file or ''} {text}")
        self.home = file_names(f"{finding.file or ''} {finding.title}") or self.files
        self.code = {span for span in _CODE.findall(text) if not _ONE_NAME.fullmatch(span)}
        self.wants_test = bool(_WANTS_TEST.search(finding.title))
        self.title = terms_of(finding.title)
        self.terms = terms_of(text)
        # Findings share files, so a file's name says little of which one is meant.
        self.places = terms_of(" ".join([finding.file or "", *self.files]))
        self.weights = _weights(self.terms, self.title, _whole_terms(text) - self.places)
        self._title_weight = self._weight_of(self.title)

    def share_of_title(self, terms: Terms) -> float:
        return self._weight_of(self.title & terms) / (self._title_weight or 1)

    def _weight_of(self, terms: Terms) -> float:
        return sum(map(self.weights.__getitem__, sorted(terms)))


def _weights(terms: Terms, title: Terms, telling: set[str]) -> dict[str, float]:
    """In a fixed order, so that their sums are the same in every run."""
    weights = {}
    for term in sorted(terms):
        weight = 1.0 if term in title else _DETAIL_WEIGHT
        if term not in telling:
            weight *= _MINOR_WEIGHT
        elif is_name(term):
            weight *= _NAME_WEIGHT
        weights[term] = weight
    return weights


class Index:
    """Some texts, by those of their terms that are wanted."""

    def __init__(self, texts: Sequence[Terms], wanted: Terms) -> None:
        self._size = len(texts)
        holders: dict[str, list[int]] = defaultdict(list)
        for position, terms in enumerate(texts):
            for term in wanted & terms:
                holders[term].append(position)
        self._holders = holders

    def scores(self, subject: Subject, least: float) -> list[tuple[int, float]]:
        """The texts that share this much with it, in order. A rare word of its title counts one."""
        scores = [0.0] * self._size
        reached = set()
        count = self._size + _TYPICAL_TEXTS
        for term, weight in subject.weights.items():
            if holders := self._holders.get(term):
                if len(holders) > _RARE:
                    weight *= log(count / len(holders)) / log(count / _RARE)
                for position in holders:
                    scores[position] += weight
                    if scores[position] >= least:
                        reached.add(position)
        return [(position, scores[position]) for position in sorted(reached)]
