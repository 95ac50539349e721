"""Picks out of a review's sequel the statements and changes that bear on each finding."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from gate_ledger.derive.fates.sequel import Sequel, terms_in
from gate_ledger.derive.fates.statements import Statement
from gate_ledger.derive.fates.terms import Index, Subject, Terms
from gate_ledger.records.checks import Finding
from gate_ledger.work.edits import Edit

_FAINT = 0.9
_NEAR_BEST = 0.6  # a text that fits another finding far better is about that one


class Trace(Struct):
    """What bears on one finding, in order of time, each with how closely it fits."""

    subject: Subject
    own_code: list[str]  # the expressions that it alone quotes
    own_terms: Terms  # those of its title that no other's has, without its files' names
    said: list[tuple[Statement, float]]
    changed: list[tuple[Edit, float]]


def traces(findings: Sequence[Finding], sequel: Sequel) -> list[Trace]:
    subjects = [Subject(finding) for finding in findings]
    said = _fits(subjects, [statement.terms for statement in sequel.statements], 12)
    changed = _fits(subjects, [terms_in(patch) for patch in sequel.patches], 40)
    quoted = Counter(code for subject in subjects for code in subject.code)
    titles = Counter(term for subject in subjects for term in subject.title)
    return [
        Trace(
            subject,
            sorted(code for code in subject.code if quoted[code] == 1),
            frozenset(term for term in subject.title - subject.places if titles[term] == 1),
            [(sequel.statements[position], fit) for position, fit in statements],
            [(sequel.patches[position], fit) for position, fit in patches],
        )
        for subject, statements, patches in zip(subjects, said, changed, strict=True)
    ]


def _fits(
    subjects: Sequence[Subject], texts: Sequence[Terms], usual_length: int
) -> list[list[tuple[int, float]]]:
    """For each subject, the positions of the texts that fit it, and how well."""
    if not texts:
        return [[] for _ in subjects]
    index = Index(texts, frozenset().union(*(subject.terms for subject in subjects)))
    least = _FAINT / _scale(0)  # most texts fall short even at the largest scale
    scores = [index.scores(subject, least) for subject in subjects]
    best: dict[int, float] = {}
    for position, score in chain.from_iterable(scores):
        if score > best.get(position, 0):
            best[position] = score
    scale = {position: _scale(len(texts[position]) / usual_length) for position in best}
    return [
        [
            (position, score * scale[position])
            for position, score in own
            if score * scale[position] >= _FAINT and score >= _NEAR_BEST * best[position]
        ]
        for own in scores
    ]


def _scale(relative_length: float) -> float:
    """A long text shares some words with anything."""
    return math.pow(max(relative_length, 0.5), -0.35)
