"""Findings listed in a table that has a column of severities."""

from itertools import groupby

from gate_ledger.classify.reviews.markdown import Line
from gate_ledger.classify.reviews.sections import is_settled, says_nothing_found
from gate_ledger.classify.reviews.severity import severity_named
from gate_ledger.classify.reviews.titles import clean_title, is_only_label, make_finding
from gate_ledger.languages import cue
from gate_ledger.records.checks import Finding
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern

_SEVERITY_COLUMN = pattern(
    rf"severity|priority|criticality|^sev|^impact$|^level$|{cue('severity_column')}", "severity"
)
_TITLE_COLUMN = pattern(
    rf"issue|finding|summary|description|problem|title|{cue('title_column')}", "issue"
)


def table_findings(lines: list[Line]) -> list[tuple[Finding, str]]:
    """Each finding, with the row that it comes from."""
    tables = groupby(lines, key=lambda line: line.raw[0] == "|")
    return [found for is_table, rows in tables if is_table for found in _read_table(list(rows))]


def _read_table(rows: list[Line]) -> list[tuple[Finding, str]]:
    header = _cells(rows[0].lower)
    rated = next((i for i, name in enumerate(header) if _SEVERITY_COLUMN.search(name)), None)
    if rated is None or "count" in header:
        return []
    others = [i for i in range(len(header)) if i != rated]
    named = [i for i in others if _TITLE_COLUMN.search(header[i])]
    found = []
    for row in rows[1:]:
        cells = _cells(row.text)
        if len(cells) != len(header) or not (severity := severity_named(cells[rated])):
            continue
        titles = [cells[i] for i in named + others if len(cells[i].strip("#0123456789 ")) > 5]
        titles = [title for title in titles if any(map(str.isalpha, clean_title(title)))]
        titles.sort(key=is_only_label)
        settled = any(is_settled(f": {cell.lower()}") for cell in cells)
        settled |= severity is Severity.LOW and any(cell.startswith("✅") for cell in cells)
        if titles and not settled and not says_nothing_found(titles[0].lower()):
            found.append((make_finding(titles[0], severity, row.text), row.raw))
    return found


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip("|").split("|")]
