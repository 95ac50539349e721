"""Reviews that answer in JSON or in tags."""

from collections.abc import Sequence
from typing import Any

import msgspec

from gate_ledger.classify.reviews import products
from gate_ledger.classify.reviews.failures import failed_gate, failure, unfinished_review
from gate_ledger.classify.reviews.markdown import Line, by_rule, read_lines
from gate_ledger.classify.reviews.products import Record, printed
from gate_ledger.classify.reviews.prose import Reading, read_answer
from gate_ledger.classify.reviews.sections import Role, says_nothing_found, section_role
from gate_ledger.classify.reviews.severity import severity_named, split_tag
from gate_ledger.classify.reviews.stated import read_verdict, stated_verdict
from gate_ledger.classify.reviews.titles import make_finding
from gate_ledger.classify.reviews.waivers import waive
from gate_ledger.records.checks import Finding, Label
from gate_ledger.records.vocabulary import Decision, Severity
from gate_ledger.text.patterns import pattern

SHORTEST_SENTENCE = 6  # in words; a shorter value is a label

_NOT_THE_FAULT = pattern(
    r"(?i:fix|suggest|recommend|remed|locat|section|file|path|evidence|quote|snippet|code)",
    "suggested_fix",
)
_FAILED = pattern(r"error|failed|empty_response|\w{1,40}_(?:failed|error)", "codereview_failed")
_UNFINISHED = pattern(rf"skipped|{printed('unfinished_statuses')}", "skipped")
_SELF_REVIEW = pattern(rf"(?:complete|{printed('self_review_statuses')})\Z", "analysis_complete")
_DISPOSITION = pattern(
    r"<disposition>\s{0,20}([\w -]{1,40})\s{0,20}</disposition>",
    "<disposition>APPROVED</disposition>",
)
_TAG = pattern(r"</?[a-z_]{1,30}>", "</feedback>")


def read_structured(text: str) -> Reading | None:
    """What the answer decided and found; None where it is in no known structured form."""
    if tag := _DISPOSITION.search(text):
        feedback = _TAG.sub("\n", text.replace(tag[0], ""))
        return _read_record({"disposition": tag[1], "feedback": feedback})
    if products.is_clean_coderabbit_run(text):
        return Reading(by_rule(Decision.APPROVED, "no-findings", products.CODERABBIT_END))
    data = _decode(text)
    if data is None and not failed_gate(text):
        data = _embedded_report(text)
    if isinstance(data, list) and all(isinstance(item, dict) for item in data):
        return _from_findings(data, read_lines(text))
    return _read_record(data) if isinstance(data, dict) else _read_events(text)


def _decode(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return None


def _embedded_report(text: str) -> Any:
    """The last JSON block among prose, if it is a report and not an example of some data."""
    _, opened, block = text.rpartition("```json")
    if not opened:  # a list with no fence
        _, opened, block = text.rpartition("\n[\n")
        block = "[" + block
    content, _, after = block.partition("\n```")
    data = _decode(content) if opened else None
    if isinstance(data, dict):
        is_report = bool(data.keys() & products.REPORT_KEYS)
    else:
        is_last = not after.strip() or says_nothing_found(after.strip().lower())
        is_report = all(map(_is_finding, data)) if data else is_last
    # The reviewer's own verdict outranks whatever it quotes.
    return data if data is not None and is_report and not stated_verdict(read_lines(text)) else None


def _is_finding(item: object) -> bool:
    return isinstance(item, dict) and bool(item.keys() & products.FINDING_KEYS)


def _text(record: Record, *keys: str) -> str:
    values = (record.get(key) for key in keys)
    return next((value for value in values if isinstance(value, str) and value.strip()), "")


def _read_record(record: Record) -> Reading | None:
    record = products.pal_outside_review(record)
    status = _text(record, "status")
    text = _text(record, *products.TEXT_KEYS)
    if (ending := _text(record, "subtype")).startswith("error_max_"):
        return Reading(by_rule(Decision.NO_VERDICT, "turn-limit", ending))
    has_error = record.get("error") or record.get("is_error")
    if _FAILED.fullmatch(status) or has_error or record.keys() == {"detail"}:
        return Reading(
            failure("error-status", _text(record, "error", "detail") or text or status or "error")
        )
    if _UNFINISHED.fullmatch(status):
        return Reading(by_rule(Decision.NO_VERDICT, "progress-status", status))
    if failed := failed_gate(text):
        return Reading(failed)
    reading = _read_content(record, text)
    verdict = _verdict(record)
    if not (reading and reading.findings) and (
        unfinished := unfinished_review(read_lines(text or _text(record, *products.SUMMARY_KEYS)))
    ):
        return Reading(unfinished)
    if verdict:
        return _with_feedback(verdict, reading.findings if reading else [], text)
    if reading is None and _SELF_REVIEW.search(status):
        return Reading(Label(Decision.UNKNOWN))  # a self-review ends this way whatever it found
    return reading


def _read_content(record: Record, text: str) -> Reading | None:
    for key in products.LIST_KEYS:
        items = record.get(key)
        if isinstance(items, dict):
            items = _ungrouped(items) or None
        if isinstance(items, list) and (items or not text):
            return _from_findings(list(map(_as_record, items)))
    if not text:
        return None
    inner = _decode(text) or _embedded_report(text)
    return (_read_record(inner) if isinstance(inner, dict) else None) or read_answer(text)


def _as_record(item: object) -> Record:
    return item if isinstance(item, dict) else {"title": item}


def _ungrouped(groups: Record) -> list[Record]:
    """The findings of a report that files them by severity, each rated as its group is."""
    findings = []
    for name, items in groups.items():
        role, severity = section_role(name.lower().replace("_", " "))
        if role is Role.FAULTS and isinstance(items, list):
            rating = {"severity": severity.value} if severity else {}
            findings += [rating | _as_record(item) for item in items]
    return findings


def _title(item: Record) -> str:
    """The text under a known key, or else the first sentence that is not a cure or a place."""
    if title := _text(item, *products.TITLE_KEYS):
        return title
    texts = (_text(item, key) for key in item if not _NOT_THE_FAULT.search(key))
    return next((text for text in texts if len(text.split()) >= SHORTEST_SENTENCE), "")


def _verdict(record: Record) -> Label | None:
    for key in products.VERDICT_KEYS:
        if (value := _text(record, key)) and (label := read_verdict(value, "verdict-field", value)):
            return label
    passed = record.get("ok", record.get("approved"))
    if not isinstance(passed, bool):
        return None
    word = "approved" if passed else "escalate" if record.get("impossible") else "rejected"
    return read_verdict(word, "verdict-field", _text(record, "reason") or str(passed).lower())


def _with_feedback(verdict: Label, findings: list[Finding], feedback: str) -> Reading:
    """The verdict with its findings. A rejection that lists none gets its feedback as one."""
    if verdict.decision is Decision.NEEDS_REVISION and feedback and not findings:
        findings = [make_finding(feedback.strip(), None, feedback.strip())]
    return Reading(verdict, findings)


def _read_events(text: str) -> Reading | None:
    """The reading of a report printed as one JSON event a line; None for any other text."""
    if '"type"' not in text:
        return None
    events = [event for event in map(_decode, text.split("\n")) if isinstance(event, dict)]
    by_type = {_text(event, "type"): event for event in events}
    if "error" in by_type and text.lstrip().startswith("{"):
        return Reading(
            failure("error-status", _text(by_type["error"], "message", "error") or "error")
        )
    reading = _from_findings([event for event in events if event.get("type") == "finding"])
    if "complete" in by_type or reading.label.decision is Decision.NEEDS_REVISION:
        return reading
    if by_type.keys() & products.CODERABBIT_PROGRESS:
        return Reading(by_rule(Decision.NO_VERDICT, "progress-status", text))
    return None


def _from_findings(items: list[Record], prose: Sequence[Line] = ()) -> Reading:
    if not items:
        return Reading(by_rule(Decision.APPROVED, "no-findings", "[]"))
    if all(item.get("outcome") for item in items):
        return Reading(by_rule(Decision.NO_VERDICT, "fix-report", _text(items[0], "outcome")))
    found = [(_finding(item), _title(item)) for item in items]
    findings = [finding for finding, _ in found if finding.title]
    waive(findings, prose)
    for finding, words in found:
        if finding.blocking:
            return Reading(by_rule(Decision.NEEDS_REVISION, "blocking-finding", words), findings)
    if all(finding.severity for finding, _ in found):
        return Reading(by_rule(Decision.APPROVED, "minor-findings", found[0][1]), findings)
    for item, (finding, words) in zip(items, found, strict=True):
        # A score beside text under an unknown key may rate anything.
        if _text(item, *products.TITLE_KEYS) and not finding.severity and _is_confident(item):
            label = by_rule(Decision.NEEDS_REVISION, "high-score", words, guessed=True)
            return Reading(label, findings)
    return Reading(Label(Decision.UNKNOWN), findings)


def _is_confident(item: Record) -> bool:
    """Whether a finding scores 0.8 of 1, or 80 of 100, from which reviewers call it important."""
    score = item.get("confidence")
    return isinstance(score, int | float) and (0.8 <= score < 1 or score >= 80)


def _finding(item: Record) -> Finding:
    tagged, title = split_tag(_title(item)[:400])
    rating = _text(item, "severity", "priority") or f"p{item.get('priority')}"
    severity = Severity.LOW if rating == "none" else severity_named(rating) or tagged
    if not severity and item.get("category") in products.OPTIONAL_CATEGORIES:
        severity = Severity.LOW
    detail = _text(item, *products.DETAIL_KEYS)
    if not _text(item, *products.TITLE_KEYS):
        detail = detail or _title(item)
    finding = make_finding(title, severity, detail)
    can_fail = bool(item.keys() & products.FAILURE_KEYS)
    is_bug = not severity and (item.get("category") == "correctness" or can_fail)
    finding.blocking = (finding.blocking or is_bug) and not item.get("pre_existing")
    place = item["code_location"] if isinstance(item.get("code_location"), dict) else item
    finding.file = _text(place, *products.FILE_KEYS) or finding.file
    span = place.get("line_range")
    line = (
        span.get("start") if isinstance(span, dict) else place.get("line", place.get("line_start"))
    )
    finding.line = line if isinstance(line, int) and 0 < line < 10**9 else finding.line
    return finding
