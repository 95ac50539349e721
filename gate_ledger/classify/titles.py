"""Turn a reviewer's words into a finding with a clean title and a location."""

import re

from gate_ledger.classify.severity import BLOCKING
from gate_ledger.model import Finding, Severity

LONGEST_TITLE = 120
LONGEST_DETAIL = 2000

_PLACE = (
    r"(?<![\w./@-])([\w./@-]{1,200}\.[A-Za-z]{1,6})(?::L?|#L| lines? )(\d{1,6})"
    r"(?:[-–,]\d{1,6}){0,4}"
)
_LOCATION = re.compile(_PLACE)
_LINE_NUMBER = re.compile(r"[A-Za-z](?::L?|#L| lines? )\d")
_FILE_FIELD = re.compile(r"(?:File|Location): `?([\w./@-]{1,200}\.[A-Za-z]{1,6})\b")
_OPENING_PLACE = re.compile(
    rf"(?:\[{{0,2}}{_PLACE}\]{{0,2}}|\[[\w./-]{{1,200}}\.\w{{1,6}}\]"
    rf"|Lines? [\d&, –-]{{1,30}})[-–—:\s]{{1,4}}"
)
_CLOSING_PLACE = re.compile(
    r" ?\([^()]{0,150}(?:\blines? |[a-z]:)\d[^()]{0,80}\):?$"
    r"| [-–—] [\w./@-]{1,200}:\d[\d,–-]{0,20}$"
)
_KIND = re.compile(
    r"(?:issue|problem|finding|violation|description|what):\s|\d{1,2}\.\d{1,2} ", re.I
)
_CONFIDENCE = re.compile(r" ?[(\[]confidence:? ?[\w/%]{1,6}[)\]]", re.I)
_ORNAMENT = re.compile(r"^(?:[^\w\[(\"'./@$-]|\[[ x]\]|\d{1,3}[.)] |-{1,2} ){1,8}")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<! vs)\. |[。；]")


def make_finding(words: str, severity: Severity | None, detail: str = "") -> Finding:
    """A finding that blocks by its severity, placed at the first file that it names."""
    detail = detail[:LONGEST_DETAIL]
    finding = Finding(
        clean_title(words) or clean_title(detail), severity, severity in BLOCKING, detail
    )
    text = f"{words[:LONGEST_DETAIL]}\n{detail}"
    number = _LINE_NUMBER.search(text)
    if number and (place := _LOCATION.search(text, max(0, number.start() - 200), number.end() + 6)):
        finding.file, finding.line = place[1], int(place[2])
    elif field := _FILE_FIELD.search(text):
        finding.file = field[1]
    return finding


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
