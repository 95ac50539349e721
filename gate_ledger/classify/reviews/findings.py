"""The findings of a review written in prose: under headings, in lists or in a table."""

import re
from itertools import groupby, pairwise, takewhile

from gate_ledger.classify.reviews.markdown import BOLD_LEVEL, Line
from gate_ledger.classify.reviews.no_faults import asks_nothing, is_praise, is_withdrawn
from gate_ledger.classify.reviews.outline import Outline, Section, lead_of
from gate_ledger.classify.reviews.repeats import Found, fold_repeats
from gate_ledger.classify.reviews.sections import (
    Role,
    is_settled,
    says_nothing_found,
    section_role,
    without_finding_id,
)
from gate_ledger.classify.reviews.severity import BLOCKING, WORD, severity_named, split_tag
from gate_ledger.classify.reviews.titles import clean_title, is_only_label, make_finding
from gate_ledger.languages import cue
from gate_ledger.records.checks import Finding
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern

_PLACE_FIELD = pattern(
    r"(?:files?|location|lines?|also|confidence|severity|category)\b", "location: cart.py"
)
_NOTE = pattern(r"\W{0,3}NOTE(?: \d{1,2})?(?: \(\w{1,9}\))?(?::| [-–—]{1,2}) ", "NOTE: it is slow")
_LOWERED = pattern(
    rf"(?:^|\. )\W{{0,3}}downgrad(?:ed|ing)(?: this)? to \W{{0,3}}({WORD}|note\b)",
    "downgraded to minor",
    re.M,
)
_ANNOUNCES = pattern(
    r"(?:\b(?:one|two|three|four|five|[1-9]|following) (?:\w{1,12} )?(?:issue|problem|bug|blocker)"
    r"s?|\b(?:must|to)[ -]fix|\bfix now)\b(?!.{0,200}\b(?:fixed|resolved|addressed)\b).{0,200}:$",
    "there are two problems:",
)
_ADVICE = pattern(r"\W{0,4}recommendations\W{0,2}", "recommendations:")
_SUBSECTION = pattern(r"^\d{1,2}\.\d{1,2} ", "5.1 Update the manual")

_SEVERITY_COLUMN = pattern(
    rf"severity|priority|criticality|^sev|^impact$|^level$|{cue('severity_column')}", "severity"
)
_TITLE_COLUMN = pattern(
    rf"issue|finding|summary|description|problem|title|{cue('title_column')}", "issue"
)
_CELL = pattern(r"(?:`[^`]{0,200}`|\\\||[^|]){0,1500}\|", " `a | b` is wrong |")


def read_findings(lines: list[Line]) -> list[Found]:
    """Each finding, with the line that it rests on."""
    sections = _after_consolidating(Outline(lines).sections)
    first = _found([section for section in sections if not section.recap])
    closing = _found([section for section in sections if section.recap])
    tabled = _table_findings(lines)
    if len(tabled) > 2 * len(first + closing):  # the table is the review, and the list its digest
        return fold_repeats(tabled, first + closing)
    return fold_repeats(fold_repeats(first, closing), tabled)


def recommendations(lines: list[Line]) -> list[Finding]:
    """The numbered points under a heading such as "Recommendations", as minor findings."""
    points: list[list[Line]] = []
    level = 0  # of that heading, while under it
    for line in lines:
        if line.level and _ADVICE.fullmatch(line.lower):
            level = line.level
        elif 0 < line.level <= level:
            level = 0
        elif level and not line.indent and (line.number or _SUBSECTION.match(line.text)):
            points.append([line])
        elif level and points:
            points[-1].append(line)
    found = []
    for point in points:
        detail = "\n".join(line.text for line in point)
        title = split_tag(_SUBSECTION.sub("", lead_of(point[0], point[0].text)))[1]
        if not asks_nothing(detail.lower()):
            found.append(make_finding(title, Severity.LOW, detail))
    return [advice for advice in found if _stands(advice) and not is_settled(advice.title.lower())]


def announced_findings(lines: list[Line]) -> list[Finding]:
    """What follows a sentence such as "There are two problems:", as a list or as one paragraph."""
    for start, (lead, first) in enumerate(pairwise(lines), 1):
        if lead.item or not _ANNOUNCES.search(lead.lower):
            continue
        if first.item:
            listed = takewhile(lambda line: line.item or line.indent, lines[start:])
            items = [line for line in listed if line.indent <= first.indent]
        else:
            items = [] if first.level else [first]
        if items:
            return [make_finding(lead_of(x, x.text), None, x.number + x.text) for x in items]
    return []


def _after_consolidating(sections: list[Section]) -> list[Section]:
    """A consolidated list outdates what was weighed before it, unless that blocks."""
    for start, section in enumerate(sections):
        if section.level <= BOLD_LEVEL and section.title.lower().startswith("consolidated"):
            final = list(filter(_is_finding, sections[start:]))
            weighed = list(filter(_is_finding, sections[:start]))
            for earlier in weighed:
                earlier.recap = earlier.recap or bool(final)
            return final + [s for s in weighed if not final or s.severity in BLOCKING]
    return list(filter(_is_finding, sections))


def _found(sections: list[Section]) -> list[Found]:
    return [pair for pair in map(_finding, sections) if pair[0].title and _stands(pair[0])]


def _stands(finding: Finding) -> bool:
    """Whether it is neither praise nor taken back. A blocking rating outweighs kind words."""
    title, detail = finding.title.lower(), finding.detail.lower()
    return not is_withdrawn(detail) and (finding.blocking or not is_praise(title, detail))


def _is_finding(section: Section) -> bool:
    if section.has_findings:
        return False
    if section.role is Role.FAULTS:  # a single finding may be a bare paragraph under its heading
        return bool(section.severity and section.body)
    return section.role is Role.FINDING


def _finding(section: Section) -> Found:
    assert section.line
    title = section.body[0].text if section.role is Role.FAULTS else section.title
    if is_only_label(without_finding_id(title)):
        title = next(
            (line.text for line in section.body if not _PLACE_FIELD.match(line.lower)), title
        )
    severity = section.severity
    if note := _NOTE.match(title):
        title, severity = title[note.end() :], severity or Severity.LOW
    lines = [*section.heading, section.line, *section.body]
    detail = "\n".join(line.number + line.text for line in lines)
    lower = detail.lower()
    if "downgrad" in lower and (lowered := _LOWERED.search(lower)):
        severity = severity_named(lowered[1]) or Severity.LOW
    return make_finding(title, severity, detail), section.line.raw


def _table_findings(lines: list[Line]) -> list[Found]:
    """Each finding, with the row that it comes from."""
    runs = [list(run) for _, run in groupby(lines, key=lambda line: line.raw[0] == "|")]
    tables = [pair for pair in pairwise([lines[:1], *runs]) if pair[1][0].raw[0] == "|"]
    return [found for above, rows in tables for found in _read_table(above[-1], rows)]


def _read_table(heading: Line, rows: list[Line]) -> list[Found]:
    """The rows that a column rates, or else the heading above the table."""
    of_heading = section_role(heading.lower)[1] if heading.level else None
    header = _cells(rows[0].lower)
    rated = next((i for i, name in enumerate(header) if _SEVERITY_COLUMN.search(name)), None)
    if (rated is None and not of_heading) or "count" in header:
        return []
    others = [i for i in range(len(header)) if i != rated]
    named = [i for i in others if _TITLE_COLUMN.search(header[i])]
    found = []
    for row in rows[1:]:
        cells = _cells(row.text)
        if len(cells) != len(header):
            continue
        severity = of_heading if rated is None else severity_named(cells[rated])
        titles = [cells[i] for i in named + others if len(cells[i].strip("#0123456789 ")) > 5]
        titles = [title for title in titles if any(map(str.isalpha, clean_title(title)))]
        titles.sort(key=is_only_label)
        settled = any(is_settled(f": {cell.lower()}") for cell in cells)
        settled |= severity is Severity.LOW and any(cell.startswith("✅") for cell in cells)
        if severity and titles and not settled and not says_nothing_found(titles[0].lower()):
            found.append((make_finding(titles[0], severity, row.text), row.raw))
    return found


def _cells(row: str) -> list[str]:
    return [cell[:-1].strip() for cell in _CELL.findall(row.strip("|") + "|")]
