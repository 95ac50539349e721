"""Faults that a review tells in running text, and the findings that they make."""

import re

from gate_ledger.classify.reviews.findings import announced_findings, recommendations
from gate_ledger.classify.reviews.markdown import Line
from gate_ledger.classify.reviews.no_faults import is_chapter
from gate_ledger.classify.reviews.repeats import Found, unrepeated
from gate_ledger.classify.reviews.sections import says_nothing_found
from gate_ledger.classify.reviews.titles import make_finding
from gate_ledger.languages import cue
from gate_ledger.records.checks import Finding, Label
from gate_ledger.records.vocabulary import Decision, Severity
from gate_ledger.text.patterns import pattern

CLAUSE_END = pattern(
    rf"[.;] |[。；]|, and (?=the |it |this )|\b(?:but|however)\b|{cue('reservation')}",
    "one clause; another",
)
_SENTENCE_END = pattern(r"(?<=[.!]) (?=[A-Z`])|[。！]", "It leaks. Close it")
_MISBEHAVES = pattern(
    r"\b(?:will (?!not |never )(?:\w{1,12} )?(?:fail|break|throw|hang|overwrite|lose)"
    r"|(?:crashes|panics|hangs|deadlocks|fails|breaks) (?:with|when|on|if|for|as soon)"
    r"|returns (?:the |an? )?(?:wrong|incorrect|stale)|silently (?:drops|loses|overwrites|discards)"
    r"|(?:is|are) (?:still |now )?(?:broken|wrong|incorrect|inverted|lost|vulnerable|exploitable)"
    r"|(?:is|are) never (?:called|checked|closed|released|validated|awaited|saved)"
    r"|(?:does not|doesn't|won't|will not) (?:work|compile|build)|(?:charged|billed|sent) twice"
    r"|the (?:main|real|biggest|bigger) (?:problem|concern|issue) is|never (?:terminates|returns)"
    r"|should be fixed|(?:leaks|exposes) (?:the|other|another)"
    r"|(?:ignores|skips|drops|forgets|omits|misses|overwrites|swallows|never \w{2,12}s) [^.]{1,80},"
    r" (?:so|which means)|(?:is|are|gets?) (?:over|under|double-)(?:charged|counted|billed|paid)"
    r"|contradicts itself"
    r"|(?:anyone|any user|an attacker) can|(?:causes?|leads? to|allows) (?:an? )?(?:data loss"
    r"|crash|deadlock|sql injection|path traversal))\b"
    rf"|{cue('misbehaves')}",
    "the export crashes on an empty cart",
)
_DENIAL = pattern(
    r"\b(?:no|not|none|nothing|never|without|zero|0|nor|any|previous\w{0,2}|prior|fixes|fixed"
    rf"|resolves)\b|n't|{cue('denial')}",
    "no real bugs",
)
_DENIED_AFTER = pattern(cue("denial_after"), "な箇所はありません")
_DONE = pattern(
    rf"[^.]{{0,60}}(?:\b(?:none|0|fixed|resolved|addressed)\b|{cue('done')})", " were all fixed"
)
_MUST = pattern(r"\bmust\b", "the author must add a test")


def findings_to_show(label: Label, lines: list[Line], found: list[Found]) -> list[Finding]:
    """The findings to show. A rejection that rates nothing as blocking is read more closely."""
    findings = [finding for finding, _ in found]
    sure = [finding for finding, words in found if not is_chapter_heading(finding, words)]
    if label.decision is not Decision.NEEDS_REVISION or any(f.blocking for f in findings):
        return sure + unrepeated(recommendations(lines), sure)
    if len(sure) < len(found) and not any(finding.severity for finding in findings):
        return announced_findings(lines) or findings
    return _prose_findings(lines, found) + findings


def is_chapter_heading(finding: Finding, words: str) -> bool:
    """Such a heading leaves the decision in doubt, but is too uncertain to list as a finding."""
    is_heading = words.startswith("#") and not finding.severity
    return is_heading and is_chapter(finding.title.lower(), finding.detail.lower())


def _prose_findings(lines: list[Line], found: list[Found]) -> list[Finding]:
    """The faults that a rejection announces and does not rate, or else tells in running text."""
    if any(finding.severity is not Severity.LOW for finding, _ in found):
        return []
    listed = "\n".join(finding.detail for finding, _ in found)
    rest = [line for line in lines if line.raw[0] not in "|>" and line.text not in listed]
    if announced := announced_findings(rest):
        return announced
    findings = []
    for line in (line for line in rest if not (line.level or line.indent)):
        if told := next(filter(tells_fault, _SENTENCE_END.split(line.text)), None):
            findings.append(make_finding(told, None, line.text))
        elif line.number and asserts(line.lower, _MUST):
            findings.append(make_finding(line.text, None, line.number + line.text))
    return findings


def tells_fault(sentence: str) -> bool:
    return any(asserts(clause, _MISBEHAVES) for clause in CLAUSE_END.split(sentence.lower()))


def asserts(clause: str, words: re.Pattern[str]) -> bool:
    for said in words.finditer(clause):
        before = clause[max(0, said.start() - 70) : said.start()]
        if not (
            _DENIAL.search(before)
            or before.endswith("non-")
            or _DONE.match(clause, said.end())
            or _DENIED_AFTER.match(clause, said.end())
        ):
            return not says_nothing_found(clause)
    return False
