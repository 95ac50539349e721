"""Decide a review that is written in prose."""

from msgspec import Struct

from gate_ledger.classify.reviews.failures import failed_gate, progress_remark, unfinished_review
from gate_ledger.classify.reviews.findings import read_findings
from gate_ledger.classify.reviews.implied import block_bugs, fix_first, implied_label
from gate_ledger.classify.reviews.markdown import Line, read_lines
from gate_ledger.classify.reviews.stated import stated_verdict
from gate_ledger.classify.reviews.told import findings_to_show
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
    found = read_findings(lines)
    label = stated_verdict(lines)
    if not label or label.guessed:
        implied = implied_label(lines, found)
        if not label or implied.decision is Decision.NEEDS_REVISION:
            label = implied
    if label.decision is Decision.APPROVED:
        label = fix_first(lines) or label
    findings = findings_to_show(label, lines, found)
    if label.guessed and label.decision is Decision.NEEDS_REVISION:
        block_bugs(findings, label.evidence or "")
    return Reading(label, findings)
