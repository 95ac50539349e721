"""Findings that a review counts and lists without rating them, as `/code-review` does."""

import re
from itertools import pairwise, takewhile

from gate_ledger.classify.reviews.markdown import Line
from gate_ledger.classify.reviews.outline import OPENS_WITH_PLACE, lead_of
from gate_ledger.classify.reviews.repeats import Found
from gate_ledger.classify.reviews.sections import is_settled
from gate_ledger.classify.reviews.severity import severity_named, split_tag
from gate_ledger.classify.reviews.titles import make_finding
from gate_ledger.classify.reviews.told import asserts
from gate_ledger.text.patterns import pattern

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {word: n for n, name in enumerate(_NUMBERS, 1) for word in (name, str(n))}
_COUNT = pattern(
    r"(?<![\w#./-])(?<!round )(?<!phase )(?<!step )(?<!task )(?<!pr )"
    rf"([1-9]\d?|{'|'.join(_NUMBERS)}) (?:(?!of |the )[a-z-]{{1,15}},? ){{0,2}}"
    r"(?:finding|(?:issue|problem|bug|defect|violation|contradiction|comment)"
    r"(?=s?(?:[:,.]| [-–—(]| (?:were |was )?(?:found|posted|left|survived|remain|inline))))s?\b",
    "three findings, all posted inline",
)
_POSTED = pattern(r"\b(?:posted|left) (?:as )?(?:an )?inline\b", "seven posted as inline comments")
_LOOKS_BACK = pattern(
    r"\b(?:previous|prior|earlier|original|fixed|resolved|addressed|applied|refuted|dropped)\b",
    "three findings of the previous round",
)
_TELLS_IT = pattern(r"[^.:—]{0,60}(?::| [-–—]) (?=.{60})", " survived: " + "it leaks " * 7)
_PLACE_FIELD = pattern(r"(?:file|line): ", "file: cart.py")


def counted_findings(lines: list[Line]) -> list[Found]:
    """What follows the reviewer's own count, such as "3 findings, posted inline"."""
    for index, line in enumerate(lines):
        if not (said := _announcement(line)):
            continue
        count = _COUNTS.get(said[0].partition(" ")[0])
        points = _points(lines[index + 1 :])
        are_placed = all(OPENS_WITH_PLACE.match(point[0].text) for point in points)
        is_posted = are_placed and bool(_POSTED.search(line.lower))  # the count may be of a part
        if points and (len(points) == count or is_posted):
            return [_found(point) for point in points if not is_settled(point[0].lower[:40])]
        if count == 1 and (lead := _TELLS_IT.match(line.text, said.end())):
            fault = line.text[lead.end() :]
            severity = severity_named(said[0].partition(" ")[2])
            return [(make_finding(fault, severity, fault), line.raw)]
    return []


def _announcement(line: Line) -> re.Match[str] | None:
    """The words that count or post findings, unless they are denied or look back."""
    if line.item or line.raw[0] in "|>":
        return None
    for words in (_COUNT, _POSTED):
        if said := words.search(line.lower):
            before = line.lower[: said.start()].rpartition(". ")[2][-70:]
            around = before + line.lower[said.start() : said.end() + 60]
            return said if asserts(around, words) and not _LOOKS_BACK.search(around) else None
    return None


def recorded_findings(lines: list[Line]) -> list[Found]:
    """Findings written as records: a `File:` or `Line:`, then a `Summary:` and its details."""
    found = []
    for index, (above, line) in enumerate(pairwise(lines), 1):
        if line.lower.startswith("summary: ") and _PLACE_FIELD.match(above.lower):
            place = [x for x in lines[max(0, index - 2) : index] if _PLACE_FIELD.match(x.lower)]
            rest = takewhile(lambda x: not _PLACE_FIELD.match(x.lower), lines[index : index + 3])
            detail = "\n".join(x.text for x in [*place, *rest])
            found.append((make_finding(line.text.partition(": ")[2], None, detail), line.raw))
    return found


def _points(lines: list[Line]) -> list[list[Line]]:
    """The first run of items that are numbered or open with a place, each with its details."""
    points: list[list[Line]] = []
    for line in lines:
        if points and line.indent > points[0][0].indent:
            points[-1].append(line)
        elif OPENS_WITH_PLACE.match(line.text) or line.number or (points and line.item):
            points.append([line])
        elif points:
            break
    return points


def _found(point: list[Line]) -> Found:
    first = point[0]
    severity, title = split_tag(lead_of(first, first.text))
    return make_finding(title, severity, "\n".join(line.text for line in point)), first.raw
