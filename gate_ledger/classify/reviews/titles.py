"""Turn a reviewer's words into a finding with a clean title and a location."""

import re

from gate_ledger.classify.reviews.severity import BLOCKING
from gate_ledger.languages import cue
from gate_ledger.records.checks import Finding
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern

LONGEST_TITLE = 120
LONGEST_DETAIL = 2000

_FILE = r"[\w./@-]{1,200}\.[A-Za-z]{1,6}"
_AT_LINE = r"(?::L?|#L|`?,? \(?[Ll]ines?:? ~?)"
_PLACE = rf"(?<![\w./@-])({_FILE}){_AT_LINE}(\d{{1,6}})(?:[-–,]\d{{1,6}}){{0,4}}"
_LOCATION = pattern(_PLACE, "src/cart.py:12-15")
_LINE_NUMBER = pattern(rf"\.[A-Za-z]{{1,6}}{_AT_LINE}\d", "cart.py, line 12")
_FILE_FIELD = pattern(
    rf"(?:Files?|Location|{cue('location_label')})[:：]\s?`?({_FILE})\b"
    rf"(?:(?:{_AT_LINE}|`?\n(?:Location: )?Lines?:? )(\d{{1,6}}))?",
    "File: `cart.py`\nLine: 12",
)
_OPENING_FILE = pattern(rf"`?({_FILE})`?(?::| [-–—]{{1,2}}) ", "`cart.py`: the total is wrong")
_OPENING_PLACE = pattern(
    rf"(?:\[{{0,2}}{_PLACE}[\]).]{{0,2}}(?: \([^()]{{1,80}}\)(?= [-–—]))?"
    rf"|\[{_FILE}\]|{_FILE}(?=: | [-–—])|Lines? [\d&, –-]{{1,30}})[-–—:\s]{{1,4}}",
    "cart.py:12 - the total is wrong",
)
_LABEL = pattern(
    rf"(?:`?{_FILE}(?:{_AT_LINE}[\d, –-]{{1,30}})?`?|(?:phase|step|part) \d{{1,3}}"
    r"|recommendation|suggestion|confidence: \d{1,3})?(?: ?\([^()]{0,80}\))?[):\s]{0,4}",
    "Step 2",
    re.I,
)
_CLOSING_PLACE = pattern(
    r" ?\([^()]{0,150}(?:\blines? |[a-z]:)\d[^()]{0,80}\):?$"
    r"| [-–—] [\w./@-]{1,200}:\d[\d,–-]{0,20}$",
    "The total is wrong (cart.py:12)",
)
_KIND = pattern(
    r"(?:issue|problem|finding|violation|description|what|recommendation|title) ?:\s"
    r"|\d{1,2}\.\d{1,2} |(?:\w{1,15} )?(?:issue|gap|bug) #\d{1,3}: |[a-z]\d{1,2}(?:\.| —) "
    r"|\([a-z, -]{1,30}\) (?=[\w./@-]{1,200}:\d)",
    "Issue: the total is wrong",
    re.I,
)
_CONFIDENCE = pattern(
    r" ?[(\[]confidence:? ?[\w/%]{1,6}[)\]]| [-–—] confidence:? [\w/%]{1,6}",
    "The total is wrong (confidence: 90)",
    re.I,
)
_ORNAMENT = pattern(
    r"^(?:[^\w\[({<\"'./@$§-]|\[[ x]\]|\d{1,3}[.)] |-{1,2} ){1,8}", "🔴 1. The total is wrong"
)
_SENTENCE_END = pattern(r"(?<!e\.g)(?<!i\.e)(?<! vs)\. |[。；]", "The total is wrong. It omits tax")


def make_finding(words: str, severity: Severity | None, detail: str = "") -> Finding:
    """A finding that blocks by its severity, placed by its title, its `File:` line or its text."""
    detail = detail[:LONGEST_DETAIL]
    finding = Finding(
        clean_title(words) or clean_title(detail), severity, severity in BLOCKING, detail
    )
    words = words[:LONGEST_DETAIL]
    if place := _first_place(words) or _FILE_FIELD.search(detail) or _first_place(detail):
        finding.file, finding.line = place[1], int(place[2]) if place[2] else None
    elif opening := _OPENING_FILE.match(words):
        finding.file = opening[1]
    return finding


def is_only_label(words: str) -> bool:
    """Whether the words give a place or a heading such as `Step 2`, and describe no fault."""
    return bool(_LABEL.fullmatch(words.strip()))


def _first_place(text: str) -> re.Match[str] | None:
    """Looks for the line number first, which is much cheaper than trying each word as a path."""
    number = _LINE_NUMBER.search(text)
    return number and _LOCATION.search(text, max(0, number.start() - 200), number.end() + 6)


def clean_title(words: str) -> str:
    """The first sentence on one line, without markup, numbering or location."""
    title = " ".join(words[:400].replace("`", "").replace("**", "").split())
    title = _ORNAMENT.sub("", _CONFIDENCE.sub("", title))
    for opening in (_KIND, _OPENING_PLACE):
        if match := opening.match(title):
            title = title[match.end() :]
    if end := _SENTENCE_END.search(title, 20):
        title = title[: end.start()]
    if len(title) > LONGEST_TITLE and (dash := title.find(" — ", 20)) > 0:
        title = title[:dash]
    title = _CLOSING_PLACE.sub("", title)
    title = title.rstrip(" .:：。-–—")
    return title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1].rstrip() + "…"
