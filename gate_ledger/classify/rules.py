"""The rule pass: what a check decided, as far as that can be read without a model."""

from gate_ledger.classify.pull_requests import read_comments
from gate_ledger.classify.reviews.failures import crashed_hook, failed_hook, failure
from gate_ledger.classify.reviews.markdown import as_stated, excerpt
from gate_ledger.classify.reviews.products import last_answer
from gate_ledger.classify.reviews.prose import Reading, read_answer
from gate_ledger.classify.reviews.structured import read_structured
from gate_ledger.classify.reviews.titles import make_finding
from gate_ledger.classify.runners.labels import label_run
from gate_ledger.records.checks import Answer, Check, Finding, Label
from gate_ledger.records.vocabulary import AnswerState, Decision, Judge, LabelSource, Severity
from gate_ledger.text.patterns import pattern

_WAIVED = pattern(
    r"\b(?:non-|not (?:an? )?(?:\w{1,6}[ -])?)block(?:ing|er)\b", "not a merge blocker"
)


def apply_rules(check: Check) -> None:
    """Sets the check's label and, for a review, its findings."""
    if check.comments:
        reading = read_comments(check.comments, is_cut=check.answer.is_cut)
    else:
        reading = _read(check)
        settle_blocking(reading.label.decision, reading.findings)
    check.label, check.findings = reading.label, reading.findings


def _read(check: Check) -> Reading:
    if check.late and check.gate.judge is Judge.TOOL:
        return Reading(_label_ci_run(check.answer))
    text = check.answer.text
    match check.answer.state, check.gate.judge:
        case AnswerState.FAILED, _:
            return Reading(failure("tool-failed", text))
        case AnswerState.BLOCKED, Judge.HOOK:
            return Reading(
                failed_hook(text) or as_stated(Decision.NEEDS_REVISION, "hook-blocked", text)
            )
        case AnswerState.WARNED, _:
            crash = crashed_hook(text)
            return Reading(crash) if crash else _no_verdict("hook-warned", text)
        case AnswerState.ANSWERED, Judge.HOOK:
            return Reading(as_stated(Decision.APPROVED, "hook-passed", text))
        case AnswerState.ANSWERED, Judge.HUMAN:
            return Reading(as_stated(Decision.APPROVED, "person-approved", text))
        case AnswerState.DENIED, Judge.HUMAN if text.strip():
            label = as_stated(Decision.NEEDS_REVISION, "person-gave-feedback", text)
            return Reading(label, [make_finding(text.strip(), None, text.strip())])
        case AnswerState.ANSWERED, Judge.TOOL:
            return Reading(label_run(check))
        case AnswerState.ANSWERED, Judge.MODEL:
            return _read_review(check)
        case state, _:
            return _no_verdict(state.value, text)


def _read_review(check: Check) -> Reading:
    if check.gate.name == "advisor":
        return _no_verdict("advice", "")
    text = last_answer(check.answer.text).strip()
    if not text:
        return _no_verdict("no-answer", "")
    reading = read_structured(text) or read_answer(text)
    if check.answer.is_cut and reading.label.decision is Decision.APPROVED:
        # What blocks may be in the part that was not logged.
        is_stated = reading.label.source is LabelSource.STATED
        return reading if is_stated else Reading(Label(Decision.UNKNOWN), reading.findings)
    return reading


def settle_blocking(decision: Decision, findings: list[Finding]) -> None:
    """Marks which findings block: none unless the check rejected, and then at least its worst."""
    if decision in (Decision.APPROVED, Decision.API_ERROR, Decision.NO_VERDICT):
        for finding in findings:
            finding.blocking = False
    elif decision is Decision.NEEDS_REVISION and not any(f.blocking for f in findings):
        meant = [f for f in findings if not _WAIVED.search(f.detail.lower())] or findings
        ratings = {finding.severity for finding in meant}
        worst = next((s for s in (Severity.MEDIUM, None) if s in ratings), Severity.LOW)
        for finding in meant:
            finding.blocking = finding.severity is worst


def _no_verdict(rule: str, words: str) -> Reading:
    return Reading(Label(Decision.NO_VERDICT, LabelSource.RULE, rule, excerpt(words) or None))


def _label_ci_run(answer: Answer) -> Label:
    """The answer is the run's own: its state as an exit code, and the lines that showed it."""
    if answer.exit_code is None:
        return _no_verdict("ci-end-not-seen", answer.text).label
    if answer.exit_code:
        return as_stated(Decision.NEEDS_REVISION, "ci-failed", answer.text)
    return as_stated(Decision.APPROVED, "ci-passed", answer.text)
