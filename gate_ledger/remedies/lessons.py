"""The subjects on which a repository's reviews keep finding faults, by the words of their titles.

A subject is a word that many titles share. It must be specific: no word that any review might use,
and no name of a file or folder, which only says where the work was.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gate_ledger.remedies.reviews import Finding
from gate_ledger.text.words import fillers, stem

FEWEST_FINDINGS = 10
FEWEST_SESSIONS = 5
_FEWEST_WORDED_ALIKE = 3  # titles, of several sessions, with the two words that name the subject
_LEAST_BESIDE = 0.15  # of a subject's titles, those with a further word that narrows it
_MOST_IN_PATHS = 0.25  # of a subject's findings, those whose file is named after it

_WORD = re.compile(r"[\w./-]*\w|[^\w\s]")  # punctuation too, since it ends a phrase
_PLAIN = re.compile(r"[a-z]{3,20}(?:-[a-z]{2,20})?")
_LINKING = fillers(
    """about above across actually after again against already always another because been before
    being below between both cannot did during either even ever every first here how however
    inside instead just last later like many might more most much must neither never next nor off
    once one other over own rather same second several since some such their them there they
    three through too two under unless until very what where whether which while who why within
    without yet you your
    add added adds allow allows apply avoid break breaks call called calls claim claims consider
    contain contains define defined ensure exist existing exists expose fail fails fixed get gets
    handle handles honor ignore ignored ignores include includes keep keeps lack lacks leave
    leaves make makes mark miss misses missing need needed needs pass passes preserve prevent
    reject remove removed require required requires return returns run runs say says set sets
    show shows skip skips take treat update updated updates using verify write writes
    bad broken correct critical high important incomplete inconsistent incorrect low major medium
    minor misleading possible potential real unnecessary wrong"""
)
# These may end the name of a subject, as in "null check", but are none by themselves.
_GENERAL = """api app assert behavior behaviour bug build case change check class cli client code
    command comment commit component config coverage data dead default delete description doc
    documentation duplicate endpoint error example failure feature field file finding flag function
    gap handler handling implementation input item list logic message method mismatch mode model
    module name note output package page path pattern phase plan problem project reference request
    response result review risk rule script section server service session silent source spec
    stale state status step string task test time tool type untested unused user value version
    detection edge false inline integration regression true unit"""
_UNSPECIFIC = frozenset(map(stem, _GENERAL.split()))


class Lesson(NamedTuple):
    key: str  # the word that its titles share, without its ending
    subject: str  # two words of plain letters
    findings: list[Finding]  # each fault once

    @property
    def rule(self) -> str:
        words = " and ".join(f'"{word}"' for word in _companions(self))
        aside = f", often together with {words}" if words else ""
        return (
            f'Reviews keep finding faults about "{self.subject}"{aside}. Before asking for review, '
            "check each change for those, with a test where you can."
        )


def lessons_of(findings: Sequence[Finding]) -> list[Lesson]:
    """The commonest first. No two share a finding, or are named after the same word."""
    by_word = defaultdict(list)
    for finding in _each_once(findings):
        for word in _specific_words(finding.title):
            by_word[word].append(finding)
    lessons: list[Lesson] = []
    taken: set[str] = set()  # the titles of their findings
    named: set[str] = set()  # the words of their subjects
    for word in sorted(by_word, key=lambda word: (-len(by_word[word]), word)):
        if word in named or len(by_word[word]) < FEWEST_FINDINGS:
            continue
        own = [finding for finding in by_word[word] if finding.title not in taken]
        if _recurs(own) and not _is_a_place(word, own) and (subject := _subject(word, own)):
            lessons.append(Lesson(word, subject, own))
            taken.update(finding.title for finding in own)
            named.update(_specific_words(subject))
    return lessons


def _companions(lesson: Lesson) -> list[str]:
    """Up to two more words that its titles share, since a subject alone may be vague."""
    uses = defaultdict(list)
    known = {None, *_specific_words(lesson.subject)}
    for finding in lesson.findings:
        words = (word for word in _words(finding.title) if _specific_stem(word) not in known)
        # By their starts, since "sync" and "synchronize" say the same.
        for start, word in {word[:4]: word for word in words}.items():
            uses[start].append((finding.session_id, word))
    fewest = max(_FEWEST_WORDED_ALIKE, _LEAST_BESIDE * len(lesson.findings))
    shared = [own for own in uses.values() if len(own) >= fewest and len(dict(own)) > 1]
    return [min(word for _, word in own) for own in sorted(shared, key=len, reverse=True)[:2]]


def _specific_words(title: str) -> set[str]:
    return set(filter(None, map(_specific_stem, _words(title))))


@lru_cache(maxsize=20_000)
def _specific_stem(word: str) -> str | None:
    return stem(word) if _is_telling(word) and stem(word) not in _UNSPECIFIC else None


def is_specific(stems: Iterable[str]) -> bool:
    """Whether titles that share these words are about one thing, and not just of one sort."""
    return len(set(stems) - _UNSPECIFIC - set(map(stem, _LINKING))) >= 2


def _words(title: str) -> list[str]:
    return _WORD.findall(title.lower())


def _is_telling(word: str) -> bool:
    return word not in _LINKING and bool(_PLAIN.fullmatch(word))


def _each_once(findings: Sequence[Finding]) -> list[Finding]:
    """Parallel reviewers and re-checks name a fault again. It is fixed if any of those was."""
    kept = []
    seen: set[tuple[str, str]] = set()
    for finding in sorted(findings, key=lambda finding: not finding.is_fixed):
        names = {(finding.session_id, name) for name in (finding.title, finding.fault_id) if name}
        if not names & seen:
            kept.append(finding)
        seen |= names
    return kept


def _recurs(findings: list[Finding]) -> bool:
    return (
        len(findings) >= FEWEST_FINDINGS
        and len({finding.session_id for finding in findings}) >= FEWEST_SESSIONS
        and 2 * sum(finding.is_fixed for finding in findings) > len(findings)
    )


def _is_a_place(word: str, findings: list[Finding]) -> bool:
    in_paths = sum(word in (finding.file or "").lower() for finding in findings)
    return in_paths > _MOST_IN_PATHS * len(findings)


def _subject(word: str, findings: list[Finding]) -> str | None:
    """The word with the neighbour that it has in most sessions."""
    uses = defaultdict(list)
    for finding in findings:
        for pair in set(pairwise(_words(finding.title))):
            stems = tuple(map(stem, pair))
            if word in stems and all(map(_is_telling, pair)):
                uses[stems].append((finding.session_id, " ".join(pair)))
    ranked = []
    for own in uses.values():
        sessions = len({session_id for session_id, _ in own})
        if sessions > 1 and len(own) >= _FEWEST_WORDED_ALIKE:
            spellings = Counter(sorted(spelling for _, spelling in own))
            ranked.append((sessions, len(own), spellings.most_common(1)[0][0]))
    return max(ranked)[-1] if ranked else None
