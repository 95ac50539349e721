"""Decide a review that is written in prose."""

from msgspec import Struct

from gate_ledger.classify.reviews.all_clear import gives_clean_bill
from gate_ledger.classify.reviews.failures import failed_gate, progress_remark, unfinished_review
from gate_ledger.classify.reviews.findings import read_findings
from gate_ledger.classify.reviews.implied import block_bugs, fix_first, implied_label
from gate_ledger.classify.reviews.markdown import Line, read_lines
from gate_ledger.classify.reviews.repeats import Found
from gate_ledger.classify.reviews.stated import stated_verdict
from gate_ledger.classify.reviews.tally import counted_findings, recorded_findings
from gate_ledger.classify.reviews.told import findings_to_show, is_chapter_heading
from gate_ledger.classify.reviews.topics import is_complaint, without_topics
from gate_ledger.classify.reviews.waivers import waive
from gate_ledger.records.checks import Finding, Label
from gate_ledger.records.vocabulary import Decision, LabelSource


class Reading(Struct):
    """What a review decided, and what it found."""

    label: Label
    findings: list[Finding] = []


def read_answer(text: str) -> Reading:
    """The reading of an answer in prose, which may be no review at all."""
    lines = read_lines(text)
    unfinished = unfinished_review(lines)
    if not unfinished and (failed := failed_gate(text)):
        return Reading(failed)
    reading = _read_review(lines)
    rejects = reading.label.decision is Decision.NEEDS_REVISION
    if rejects and reading.findings:
        return reading  # a fault stands, however little else was seen
    if not rejects and reading.label.source is not LabelSource.STATED:
        unfinished = unfinished or progress_remark(text)
    return Reading(unfinished) if unfinished else reading


def _read_review(lines: list[Line]) -> Reading:
    """The findings, and a label from the stated verdict, else from them, else from the summary."""
    found = read_findings(lines) or recorded_findings(lines)
    label = stated_verdict(lines)
    counted = counted_findings(lines)
    is_counted = len(counted) > sum(bool(finding.severity) for finding, _ in found)
    if is_counted:
        found = _with_counted(found, counted)
    elif (not label or label.decision is Decision.APPROVED) and gives_clean_bill(lines):
        lines, found = without_topics(lines, found)
    elif label and label.decision is Decision.APPROVED:
        found = [pair for pair in found if is_complaint(pair[0])]
    waive([f for f, words in found if not is_chapter_heading(f, words)], lines)
    if not label or label.guessed:
        implied = implied_label(lines, found, is_counted=is_counted)
        if not label or implied.decision is Decision.NEEDS_REVISION:
            label = implied
    if label.decision is Decision.APPROVED:
        label = fix_first(lines) or label
    findings = findings_to_show(label, lines, found)
    if label.guessed and label.decision is Decision.NEEDS_REVISION:
        block_bugs(findings, label)
    return Reading(label, findings)


def _with_counted(found: list[Found], counted: list[Found]) -> list[Found]:
    """The counted findings, as the outline read them where it did, and any that are rated."""
    read = {words: finding for finding, words in found}
    merged = [(read.pop(words, finding), words) for finding, words in counted]
    return merged + [(finding, words) for words, finding in read.items() if finding.severity]
