"""Folds a review's summary table or closing list into the findings that it repeats."""

from gate_ledger.classify.reviews.severity import BLOCKING
from gate_ledger.records.checks import Finding
from gate_ledger.text.patterns import compile_lazily
from gate_ledger.text.words import character_pairs, fillers, stem

Found = tuple[Finding, str]  # a finding, with the line that it rests on

MOST_COMPARED = 100  # each repeat is compared with each finding
SAME = 0.5  # from this likeness on, a repeat is that finding
NEW = 0.3  # below it, a repeat says something new

_WORD = compile_lazily(r"[a-z][a-z0-9_]{2,}")
_COMMON = fillers("add consider missing")


def key_words(text: str) -> set[str]:
    """The stems of the words that tell one fault from another. Identifiers stay whole."""
    words = {*_WORD.findall(text.lower()), *character_pairs(text)} - _COMMON
    return {word if "_" in word else stem(word) for word in words}


def fold_repeats(first: list[Found], repeats: list[Found]) -> list[Found]:
    """Each fault once. A repeat lends its rating to a finding that has none."""
    if not (first and repeats):
        return first or repeats
    if not (rated := [pair for pair in repeats if pair[0].severity]):
        return first
    compared = [(f, key_words(f.title), key_words(f.detail)) for f, _ in first[:MOST_COMPARED]]
    unmatched: list[tuple[float, Found]] = []
    lent, blocks = 0, any(finding.blocking for finding, _ in first)
    for repeat, line in rated:
        words = key_words(repeat.title)
        likeness, finding = max(
            ((_likeness(words, title, detail), f) for f, title, detail in compared),
            key=lambda match: match[0],
        )
        is_owed = not finding.severity or (repeat.blocking and not blocks)
        if likeness < (NEW if is_owed else SAME):
            unmatched.append((likeness, (repeat, line)))
        elif is_owed:
            lent += not finding.severity
            finding.severity, finding.blocking = repeat.severity, repeat.severity in BLOCKING
            blocks |= finding.blocking
    unrated = sum(not finding.severity for finding, _ in first)
    if lent > 1 and 2 * lent >= unrated:  # what the summary passes over was only looked at
        first = [pair for pair in first if pair[0].severity]
    any_rated = any(finding.severity for finding, _ in first)
    return first + [
        pair
        for likeness, pair in unmatched
        if likeness < NEW or not any_rated or (pair[0].blocking and not blocks)
    ]


def unrepeated(others: list[Finding], findings: list[Finding]) -> list[Finding]:
    """Those of the others that are like none of the findings."""
    if not others:
        return []
    compared = [(key_words(f.title), key_words(f.detail)) for f in findings[:MOST_COMPARED]]
    titled = ((other, key_words(other.title)) for other in others)
    return [
        other
        for other, words in titled
        if all(_likeness(words, *known) < SAME for known in compared)
    ]


def _likeness(words: set[str], title: set[str], detail: set[str]) -> float:
    """The share of the words that a finding has. Those in its title count for more."""
    return (0.4 * len(words & title) + 0.6 * len(words & (title | detail))) / max(len(words), 1)
