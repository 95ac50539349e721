"""What the review of a pull request decided, and a finding for each of its comments."""

import re
from collections.abc import Sequence

from gate_ledger.classify.reviews.markdown import by_rule, excerpt
from gate_ledger.classify.reviews.prose import Reading, read_answer
from gate_ledger.classify.reviews.severity import BLOCKING, severity_named, split_tag
from gate_ledger.classify.reviews.titles import make_finding
from gate_ledger.gates.pull_requests import bots
from gate_ledger.records.checks import Finding, Label
from gate_ledger.records.comments import UNREAD_COMMENT, Comment
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import Decision, LabelSource, Severity
from gate_ledger.text.patterns import pattern

_NIT = pattern(
    r"\W{0,4}(?:(?:super |tiny |small |minor )?nit(?:pick)?\b|:?information_source:|ℹ"
    r"|(?:optional|non-blocking|fyi|note)\b ?[:,)\]-]|\w+ \(non-blocking\))[\]:,)*\s-]{0,5}",
    "nit: rename it",
    re.I,
)
_EMOJI_CODE = pattern(r"^:\w{1,30}: ?", ":warning: The lock leaks")


def read_comments(comments: Sequence[Comment], *, is_cut: bool) -> Reading:
    """Every comment on the code that asks for more than a nit blocks, and so rejects."""
    findings = [_finding(comment) for comment in comments if comment.is_inline]
    summaries = [comment for comment in comments if not comment.is_inline]
    written = [_read_prose(comment) for comment in summaries if _is_prose(comment)]
    # A summary beside comments on the code only repeats them.
    findings = findings or [finding for reading in written for finding in reading.findings]
    label = _label(comments, findings, written, is_cut)
    for finding in findings:
        finding.blocking &= label.decision is Decision.NEEDS_REVISION
    return Reading(label, findings)


def _label(
    comments: Sequence[Comment], findings: list[Finding], written: list[Reading], is_cut: bool
) -> Label:
    states = [c.state for c in comments if c.state in ("APPROVED", "CHANGES_REQUESTED")]
    state = states[-1] if states else None
    if state == "CHANGES_REQUESTED":
        return Label(Decision.NEEDS_REVISION, LabelSource.STATED, "pr-state", state)
    inline = [comment for comment in comments if comment.is_inline]
    verdicts = [r.label.decision for r in written if r.label.source is LabelSource.STATED]
    is_approved = state == "APPROVED" or verdicts[-1:] == [Decision.APPROVED]
    # Whoever approves has waived their remarks, except those that they rated as faults.
    blocking = [f for f in findings if f.blocking and (f.severity or not is_approved)]
    if inline and blocking:
        evidence = excerpt(blocking[0].detail)
        return Label(Decision.NEEDS_REVISION, LabelSource.RULE, "pr-comment", evidence, is_approved)
    if state:
        return Label(Decision.APPROVED, LabelSource.STATED, "pr-state", state)
    if written and written[-1].label.decision in (Decision.APPROVED, Decision.NEEDS_REVISION):
        return written[-1].label
    said = "\n".join(comment.body for comment in comments if not comment.is_inline)
    if counted := _by_count(said, read=sum(not comment.is_folded for comment in inline)):
        return counted
    if inline and not is_cut:
        return by_rule(Decision.APPROVED, "pr-only-nits", inline[0].body)
    if failed := bots.FAILED.search(said):
        return Label(Decision.API_ERROR, LabelSource.RULE, "pr-bot-failed", failed[0])
    return Label(Decision.UNKNOWN)


def _by_count(summaries: str, read: int) -> Label | None:
    """What a bot's own count says, unless all the comments that it counts were read."""
    counts = list(bots.COUNT.finditer(summaries))
    if not counts:
        clean = bots.CLEAN.search(summaries)
        return clean and Label(Decision.APPROVED, LabelSource.STATED, "pr-clean", clean[0])
    last = counts[-1]
    count = 0 if last["count"] == "no" else int(last["count"])
    if count == 0:
        return Label(Decision.APPROVED, LabelSource.STATED, "pr-clean", last[0])
    if count <= read:
        return None
    # Other bots count their nits too.
    decision = Decision.NEEDS_REVISION if last["actionable"] else Decision.NO_VERDICT
    return Label(decision, LabelSource.RULE, "pr-comments-unread", last[0])


def _finding(comment: Comment) -> Finding:
    prose = bots.prose_of(comment.body)
    opening = prose.partition("\n")[0]
    nit = _NIT.match(opening)
    severity, title = split_tag(_EMOJI_CODE.sub("", opening[nit.end() :] if nit else opening))
    severity = _tagged(comment.body) or (Severity.LOW if nit else severity)
    # A projection may cut a comment off before its first words.
    finding = make_finding(title or prose or UNREAD_COMMENT, severity, prose)
    finding.detail = finding.detail or excerpt(comment.body)
    if comment.path:
        finding.file, finding.line = comment.path, comment.line
    finding.blocking, finding.comment_key = severity is not Severity.LOW, comment.key
    return finding


def _tagged(body: str) -> Severity | None:
    tag = bots.tag_of(body)
    groups = tag.groupdict() if tag else {}
    if groups.get("kind") == "Nitpick":
        return Severity.LOW
    word = (groups.get("rating") or groups.get("kind") or "").lower()
    return bots.RATINGS.get(word) or severity_named(word)


def _is_prose(summary: Comment) -> bool:
    """Whether it is a review in free words."""
    return bool(summary.body) and bots.reviewer_of(summary) in bots.WRITERS_OF_PROSE


def _read_prose(summary: Comment) -> Reading:
    reading = read_answer(summary.body)
    label, findings = reading.label, reading.findings
    severity, title = split_tag(summary.body.partition("\n")[0].lstrip("# "))
    if severity in BLOCKING or (summary.state == "CHANGES_REQUESTED" and not findings):
        findings = [make_finding(title, severity, summary.body)]
        label = by_rule(Decision.NEEDS_REVISION, "pr-comment", title)
    has_grave = any(finding.blocking for finding in findings)
    for position, finding in enumerate(findings):
        finding.blocking |= not has_grave and finding.severity is not Severity.LOW
        finding.comment_key = digest(summary.key, str(position))
    return Reading(label, findings)
