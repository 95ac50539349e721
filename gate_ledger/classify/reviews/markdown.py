"""A review as lines with their structure, and without its code blocks.

Reviewers write loose Markdown in which a bold line serves as a heading, so this reads line by line.
"""

from msgspec import Struct

from gate_ledger.records.checks import Label
from gate_ledger.records.vocabulary import Decision, LabelSource
from gate_ledger.text.patterns import pattern

LONGEST_LINE = 1500
LONGEST_EVIDENCE = 200
DEEPEST_INDENT = 20
BOLD_LEVEL = 7  # a bold line ranks below every `#` heading

_MARKERS = pattern(
    r"(?:> ?){0,3}(?:(#{1,6}) |([-*+•]) )? {0,3}(\*\*)?(\d{1,3}[a-z]?[.)、] )?", "> ## **1. Title**"
)
_LINK = pattern(r"\[([^\[\]]{1,200})\]\([^()\s]{1,300}\)", "[cart.py](src/cart.py)")


class Line(Struct, gc=False):
    raw: str  # as written, for evidence
    text: str  # without markers, emphasis or link targets
    lower: str
    level: int  # of a heading; 0 for any other line
    indent: int
    item: bool  # has a bullet or a number
    number: str  # as written, such as "3. "; empty if it has none
    bold: bool  # opens in bold


def read_lines(review: str) -> list[Line]:
    """The lines that speak for the reviewer: not blanks, rules or code."""
    lines = []
    fence = ""
    for whole in _unfenced(review).split("\n"):
        raw = whole.strip()[:LONGEST_LINE]
        if fence:
            fence = "" if raw.startswith(fence) and not raw.strip("`~") else fence
        elif raw.startswith(("```", "~~~")) and raw[:3] not in raw.lstrip("`~"):
            fence = raw[: len(raw) - len(raw.lstrip("`~"))]
        elif raw.strip("-=*_─"):
            lines.append(_line(raw, min(whole.find(raw[0]), DEEPEST_INDENT)))
    return lines


def excerpt(text: str) -> str:
    """The opening of a text, verbatim and short enough to show as evidence."""
    return text.strip()[:LONGEST_EVIDENCE]


def as_stated(decision: Decision, rule: str, words: str, conditional: bool = False) -> Label:
    return Label(decision, LabelSource.STATED, rule, excerpt(words) or None, conditional)


def by_rule(decision: Decision, rule: str, words: str, *, guessed: bool = False) -> Label:
    """A decision that the reviewer did not state, with the words that it rests on."""
    return Label(decision, LabelSource.RULE, rule, excerpt(words), guessed=guessed)


def _unfenced(review: str) -> str:
    """A review that is one fenced block from end to end is not quoting anything."""
    review = review.strip()
    if review.startswith("```") and review.endswith("```") and review.count("```") == 2:
        return review.partition("\n")[2][:-3]
    return review


def _line(raw: str, indent: int) -> Line:
    markers = _MARKERS.match(raw)
    assert markers  # every part is optional
    hashes, bullet, bold, number = markers.groups()
    rest = raw[markers.end() :]
    level = len(hashes) if hashes else 0
    if bold and not (level or bullet) and (number or rest.partition("**")[2] in ("", ":", "：")):
        level = BOLD_LEVEL
    text = rest.replace("**", "").strip()
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    is_bold = bool(bold) or rest.startswith("**")
    return Line(
        raw, text, text.lower(), level, indent, bool(bullet or number), number or "", is_bold
    )
