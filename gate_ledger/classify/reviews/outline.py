"""Sorts the lines of a review into nested sections, and says which of them are findings."""

from msgspec import Struct

from gate_ledger.classify.reviews.markdown import BOLD_LEVEL, Line
from gate_ledger.classify.reviews.sections import (
    Role,
    is_settled,
    names_no_fault,
    says_nothing_found,
    section_role,
    status_is_settled,
    without_finding_id,
)
from gate_ledger.classify.reviews.severity import BLOCKING, severity_field, split_tag
from gate_ledger.classify.reviews.titles import is_only_label
from gate_ledger.languages import cue
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern

ITEM_LEVEL = 10  # list items nest below all headings, by their indent
LONGEST_HEADING = 90
SHORTEST_LEAD = 16  # a shorter bold opening, such as "Line 78", does not describe a fault

OPENS_WITH_PLACE = pattern(r"[\[`]{0,3}[\w./@-]{1,200}:\d", "`src/cart.py:12` leaks a handle")
_FIELD = pattern(
    r"(?:files?|location|lines?|fix|suggested fix|suggestion|recommendation|why|impact|problem"
    r"|issue|description|evidence|confidence|severity|priority|risk|example|details?|current"
    rf"|category|{cue('field_label')})(?: \([\w -]{{1,20}}\))?[:：]",
    "suggested fix: close the file",
)
_NAMES_SEVERITY = pattern(rf"severity|^(?:{cue('severity_label')})", "severity: high")
_MARKED_BOLD = pattern(r"[^\w\s*+>•-]{1,2} \*\*[^*]{1,80}\*\*", "❌ **Issues found**")
_STATUS = ("status:", "verdict:", "assessment:", "result:")
_RECAP = pattern(
    r"\W{0,4}(?:\w{1,12} )?(?:summary|conclusion|recommend|verdict|next steps|action items"
    rf"|{cue('recap')})",
    "final recommendation",
)


class Section(Struct):
    """A heading or a list item, with what has been read under it."""

    level: int
    role: Role
    line: Line | None = None
    title: str = ""
    severity: Severity | None = None
    rated: bool = False  # the severity is its own, not that of the section around it
    named: bool = False  # headed like "Issue 2", so the items under it are its details
    recap: bool = False  # lies in a summary, which may repeat earlier findings
    has_findings: bool = False
    heading: list[Line] = []  # the numbered heading that it is the first to rate
    body: list[Line] = []


class Outline:
    """Sorts lines into nested sections."""

    def __init__(self, lines: list[Line]) -> None:
        self.sections: list[Section] = []
        self._open = [Section(0, Role.TOPIC)]
        for line in lines:
            if line.raw[0] != "|":
                self._read(line)

    def _read(self, line: Line) -> None:
        if (not line.level or line.level == BOLD_LEVEL) and self._read_field(line):
            return
        level = self._level(line)
        if not level:
            self._read_paragraph(line)
            return
        self._close(level)
        if _only_clears(self._open[-1]) and split_tag(line.text[:200])[0]:
            self._open.pop()
        parent = self._open[-1]
        if _opens_list(line, parent):
            parent.role = Role.FAULTS
        section = None if parent.role is Role.ASIDE and level > 3 else _section(line, level, parent)
        if not section:
            parent.body.append(line)
            return
        section.recap = parent.recap or (
            bool(self.sections and _RECAP.match(line.lower))
            and level < ITEM_LEVEL
            # Optional advice repeats no finding.
            and (section.role, section.severity) != (Role.FAULTS, Severity.LOW)
        )
        if parent.role is Role.FINDING and parent.line and not (parent.has_findings or line.item):
            section.heading = [parent.line]
        if section.role is not Role.TOPIC or section.level >= ITEM_LEVEL:
            parent.has_findings |= parent.role is Role.FAULTS or section.role is not Role.ASIDE
        self.sections.append(section)
        self._open.append(section)

    def _close(self, level: int) -> None:
        while self._open[-1].level >= level:
            self._open.pop()

    def _level(self, line: Line) -> int:
        """How deep a section the line could open; 0 for running text."""
        if line.level and line.level < BOLD_LEVEL:
            return line.level
        short = len(line.text) < LONGEST_HEADING and not line.indent
        may_head = line.level or (line.bold and line.number) or line.text.endswith((":", "："))
        may_head = may_head or bool(_MARKED_BOLD.fullmatch(line.raw))
        is_tally = line.item and line.text[:1].isdigit()
        if short and may_head and not is_tally and self._heads_group(line):
            return BOLD_LEVEL
        if line.level:
            return BOLD_LEVEL + 1
        if line.item:
            return ITEM_LEVEL + (line.indent or (0 if line.number else 1))
        if line.indent:
            return 0
        if OPENS_WITH_PLACE.match(line.text):
            return ITEM_LEVEL + 1
        opens_finding = split_tag(line.text[:80])[0] or without_finding_id(line.text) != line.text
        return (
            BOLD_LEVEL + 1 if opens_finding and (line.bold or not line.text[1:2].islower()) else 0
        )

    def _heads_group(self, line: Line) -> bool:
        role, _ = section_role(line.lower)
        return role is not Role.TOPIC or bool(
            line.level and _RECAP.match(line.lower) and not line.number
        )

    def _read_field(self, line: Line) -> bool:
        """Takes a line such as `Severity: High` as part of the section that it describes."""
        severity = severity_field(line.lower)
        if field := _FIELD.match(line.lower):
            severity = severity or split_tag(field[0])[0]
        is_status = line.lower.startswith(_STATUS)
        if not (severity or is_status or field):
            return False
        is_rating = _NAMES_SEVERITY.search(line.lower)
        owner = next((s for s in reversed(self._open) if s.role is Role.FINDING), None)
        if owner is None:
            owner = self._open[-1]
            if field and "(" in field[0]:
                return False
            if not (severity and is_rating and owner.role is Role.TOPIC and owner.line):
                return bool(severity)
            owner.role = Role.FINDING
        if severity and (is_rating or not owner.severity or (field and severity in BLOCKING)):
            owner.severity, owner.rated = severity, True
        elif is_status and status_is_settled(line.lower):
            owner.role = Role.ASIDE
        owner.body.append(line)
        return True

    def _read_paragraph(self, line: Line) -> None:
        if not line.indent and self._open[-1].level > ITEM_LEVEL:
            self._close(ITEM_LEVEL + 1)
        section = self._open[-1]
        if (
            section.role is not Role.FAULTS
            and not section.body
            and is_settled(f": {line.lower[:40]}")
        ):
            section.role = section.role if section.rated or not section.line else Role.ASIDE
        if section.role is Role.FAULTS and not section.body and says_nothing_found(line.lower):
            section.severity = None
            section.role = Role.TOPIC
        section.body.append(line)


def _only_clears(section: Section) -> bool:
    """Whether it is a remark such as a bold "No blocking issues", which rated points may follow."""
    line = section.line
    return bool(line and line.level == BOLD_LEVEL and says_nothing_found(line.lower))


def _opens_list(line: Line, parent: Section) -> bool:
    """Whether a numbered heading shows that one such as "P2: Quality" above it heads a group."""
    if parent.role is not Role.FINDING or parent.title.count(" ") > 2 or len(parent.body) > 1:
        return False
    is_numbered = line.number or without_finding_id(line.text) != line.text
    return bool(parent.rated and line.level and is_numbered)


def _section(line: Line, level: int, parent: Section) -> Section | None:
    """The section that a line opens, or None where it only adds detail to its parent."""
    inside_finding = parent.role is Role.FINDING
    if inside_finding and parent.severity and level > BOLD_LEVEL:
        return None
    if level <= BOLD_LEVEL:
        role, severity = section_role(line.lower)
        is_field = not severity and level == BOLD_LEVEL  # such as a bold "Problem:"
        if role is Role.FAULTS and inside_finding and (parent.severity or is_field):
            return None
        if role is not Role.TOPIC:
            return _group(line, level, parent, role, severity)
    return _point(line, level, parent)


def _group(
    line: Line, level: int, parent: Section, role: Role, severity: Severity | None
) -> Section:
    """The section under a heading that names a kind of content, such as "Critical issues"."""
    if "(0" in line.lower or "none" in line.lower:
        return Section(level, Role.TOPIC, line, line.text)
    inherited = parent.severity if parent.role is Role.FAULTS else None
    return Section(level, role, line, line.text, severity or inherited)


def _point(line: Line, level: int, parent: Section) -> Section | None:
    """The section under any other heading or item, which may be a finding."""
    unnumbered = without_finding_id(line.text)
    severity, title = split_tag(lead_of(line, unnumbered))
    if not severity and line.bold and level > BOLD_LEVEL:
        severity = split_tag(unnumbered[:200])[0]
    is_detail = parent.named and line.item and severity not in BLOCKING
    if parent.role is Role.FINDING and (is_detail or not severity):
        return None
    if says_nothing_found(title.lower()) or is_settled(unnumbered[:200].lower()):
        parent.has_findings |= parent.role is Role.FAULTS
        return Section(level, Role.ASIDE, line)
    if severity and not title and level < ITEM_LEVEL:
        return Section(level, Role.FAULTS, line, severity=severity)
    if severity:
        counts_only = title[:1].isdigit() and len(title) < 12
        return Section(
            level,
            Role.ASIDE if counts_only else Role.FINDING,
            line,
            without_finding_id(title),
            severity,
            rated=True,
        )
    named = unnumbered != line.text
    numbered = named or (line.number and level < ITEM_LEVEL)
    is_label = line.level and not numbered and title.endswith(":") and title.count(" ") < 3
    if parent.role is Role.FAULTS and level != BOLD_LEVEL and not is_label:
        return Section(level, Role.FINDING, line, title, parent.severity, named=named)
    if numbered and not names_no_fault(title):
        return Section(level, Role.FINDING, line, title, named=named)
    return Section(level, Role.TOPIC, line, title) if level < ITEM_LEVEL or line.number else None


def lead_of(line: Line, text: str) -> str:
    """The bold opening of an item where it describes the fault, else all its text."""
    if not line.bold or line.level or text != line.text:
        return text
    lead = line.raw.split("**")[1]
    describes = len(lead) >= SHORTEST_LEAD and " " in lead and "](" not in lead
    return lead if describes and not is_only_label(split_tag(lead)[1]) else text
