"""Reviewers' scales of severity, and the places in a line where they write one."""

import re
from functools import lru_cache

from gate_ledger.languages import LANGUAGES, cue
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern

BLOCKING = (Severity.CRITICAL, Severity.HIGH)

_ENGLISH = {
    Severity.CRITICAL: "critical,severe,blocker,blockers,p0",
    Severity.HIGH: "high,major,important,serious,blocking,must fix,must-fix,required,bug,bugs,p1,"
    "fix now,medium-high,medium/high",
    Severity.MEDIUM: "medium,moderate,med,warning,warnings,should fix,should-fix,p2,low-medium",
    Severity.LOW: "low,very low,minor,nit,nits,nitpick,nitpicks,trivial,info,informational,"
    "optional,suggestion,suggestions,negligible,cosmetic,non-blocking,non-critical,nice to have,"
    "nice-to-have,p3,p4",
}
_WORDS = {word: severity for severity, words in _ENGLISH.items() for word in words.split(",")} | {
    word: severity
    for language in LANGUAGES
    for severity, words in language.severities.items()
    for word in words
}
WORD = "(?:" + "|".join(sorted(_WORDS, key=len, reverse=True)) + ")(?![a-z0-9])"
_SCALE_NAME = rf"(?:severity|priority|impact|risk|{cue('scale')})"
_NOUN = rf"(?: ?(?:{_SCALE_NAME}|{cue('risk')}|issue|finding|bug|concern|gap))?"

_OPENING = pattern(rf"[^\w`]{{0,6}}({WORD})", "🔴 high")
_LEADING = pattern(
    rf"[^\w`]{{0,6}}(?:severity:? )?({WORD}){_NOUN}(?: ?#?\d{{1,3}}|-\d{{1,3}})?"
    r"(?: ?\([^()]{1,40}\)| (?:for|if|before) [\w ]{1,30}(?=\]))?"
    r"(?:[\])】:：]| [-–—]|—|\.(?= ))[-–—:\s]{0,4}",
    "[P1] The lock leaks",
    re.I,
)
_INSIDE = pattern(
    rf"[(\[（【](?:{_SCALE_NAME}[:：] ?)?({WORD}){_NOUN}"
    rf"(?:(?:[,;，/:]| [-–—])[^()\[\]]{{0,60}})?[)\]）】]"
    rf"|(?:—|–|--| -) ({WORD}){_NOUN}(?=$|[.:（]| [-–—(])"
    rf"|[(\[]?(?:severity|priority): ?({WORD})[)\]]?",
    "The lock leaks (High)",
    re.I,
)
# A cheap test that spares most lines the search above.
_MAY_HOLD_TAG = pattern(r"[(\[（【—–]|- |ity:", "The lock leaks (High)")
_FIELD = pattern(
    rf"(?:{_SCALE_NAME}|verdict|assessment|rating)(?: level| rating)? ?[:：][^\w`]{{0,6}}({WORD})",
    "severity: medium",
)
_AFTER_KIND = pattern(
    r"[A-Za-z]{3,12}: \[?(?:severity )?(CRITICAL|HIGH|MEDIUM|LOW)\b[\]:\s]{0,3}",
    "Bug: HIGH the lock leaks",
)
_SHOUTED = pattern(
    r": (CRITICAL|HIGH|MEDIUM|LOW)(?: (?:CONCERN|RISK|SEVERITY|PRIORITY)\b|$)",
    "Memory use: HIGH CONCERN",
)


def severity_named(text: str) -> Severity | None:
    """The severity that a value, such as a table's cell, opens with."""
    match = _OPENING.match(text.lower())
    return _WORDS[match[1]] if match else None


def severity_field(lower: str) -> Severity | None:
    """The value of a line such as `severity: medium`."""
    match = _FIELD.match(lower)
    if not match and lower.startswith(("confidence", "file", "location", "category")):
        match = _FIELD.match(lower, max(0, lower.find("severity")))
    return _WORDS[match[1]] if match else None


@lru_cache(maxsize=16)  # several steps ask this of one line
def split_tag(title: str) -> tuple[Severity | None, str]:
    """The severity in a tag such as `[P1]`, `(High)` or `— Medium`, and the title without it."""
    match = _AFTER_KIND.match(title) or _LEADING.match(title) or _SHOUTED.search(title[:200])
    if not match and (start := _MAY_HOLD_TAG.search(title.lower())):
        match = _INSIDE.search(title, max(0, start.start() - 9))
    if not match:
        return None, title
    severity = _WORDS.get(match[match.lastindex or 0].lower())
    before, after = title[: match.start()].rstrip(), title[match.end() :].lstrip()
    return severity, f"{before} {after}".strip()
