"""Lays a model's and a person's labels over the rules'.

A person outranks a model, a stated verdict outranks a model, and a model outranks a rule's guess.
"""

from collections.abc import Callable, Sequence
from datetime import datetime

import msgspec

from gate_ledger.classify.reviews.error_classes import class_of, deciding_finding
from gate_ledger.classify.reviews.titles import clean_title, make_finding
from gate_ledger.classify.rules import apply_rules, settle_blocking
from gate_ledger.classify.votes import VOTED_ON, Said, majority
from gate_ledger.records.checks import Check, Finding, Label, Opinion
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import (
    Decision,
    ErrorClass,
    Fate,
    Judge,
    LabelSource,
    Severity,
    Topic,
)

_SHORTEST_PASSAGE = 12  # letters; fewer could stand in any finding


def label_check(check: Check, judgments: Sequence[Judgment] = ()) -> None:
    """Sets the check's label, findings and error class. Judgments are its own, oldest first."""
    apply_rules(check)
    label = check.label
    check.is_unsure = label.decision is Decision.UNKNOWN or (
        label.guessed and label.source is LabelSource.RULE
    )
    _class_by_rule(check)
    check.opinions[LabelSource.RULE] = Opinion(label.decision, check.error_class)
    if judgments:
        _apply_model(check, judgments)
        _apply_person(check, judgments)
        if LabelSource.HUMAN in check.opinions:
            check.opinions[LabelSource.MODEL].is_gate = True  # the person has the last word


def _apply_person(check: Check, judgments: Sequence[Judgment]) -> None:
    own = [judgment for judgment in judgments if judgment.topic in (Topic.CORRECTION, Topic.SAMPLE)]
    if not own:
        return
    said: Said = {}
    for judgment in own:
        said |= msgspec.json.decode(judgment.answer)
    opinion = check.opinions[LabelSource.HUMAN] = msgspec.convert(said, Opinion)
    opinion.sampled = any(judgment.topic is Topic.SAMPLE for judgment in own)
    if opinion.decision:
        conditional = check.label.conditional and opinion.decision is Decision.NEEDS_REVISION
        _relabel(check, Label(opinion.decision, LabelSource.HUMAN, conditional=conditional))
    if opinion.error_class and check.is_rejection:
        _set_class(check, opinion.error_class, LabelSource.HUMAN)


def _apply_model(check: Check, judgments: Sequence[Judgment]) -> None:
    opinion = check.opinions[LabelSource.MODEL] = Opinion()
    review = _models_answer(check, judgments, Topic.REVIEW)
    if review is None or review["decision"] == "UNKNOWN":
        _apply_separate_answers(check, judgments, opinion)
    if review:
        _apply_review(check, review, opinion)


def _apply_review(check: Check, answer: Said, opinion: Opinion) -> None:
    is_stated = check.label.source is LabelSource.STATED
    if not answer["is_review"]:
        opinion.is_gate = is_stated
        return
    opinion.decision = decision = Decision(answer["decision"])
    if "as_of" in answer:
        opinion.as_of = datetime.fromisoformat(answer["as_of"])
    # A failure can come with any verdict word. A person's own feedback cannot be one.
    has_failed = decision is Decision.API_ERROR and check.gate.judge is Judge.MODEL
    if has_failed or not (is_stated or decision is Decision.UNKNOWN):
        _relabel(check, _models_label(answer))
    check.findings = merge_findings(check.findings, answer)
    settle_blocking(check.label.decision, check.findings)
    if check.is_rejection and (deciding := deciding_finding(check.findings)):
        said = {found["error_class"] for found in answer["findings"]}
        if deciding.error_class in said:
            opinion.error_class = deciding.error_class
            _set_class(check, deciding.error_class, LabelSource.MODEL)
        else:
            _set_class(check, deciding.error_class, LabelSource.RULE)
    else:
        _set_class(check, None, LabelSource.MODEL)


def _models_label(answer: Said) -> Label:
    decision = Decision(answer["decision"])
    conditional = answer["conditional"] and decision is Decision.NEEDS_REVISION
    return Label(decision, LabelSource.MODEL, None, answer["evidence"], conditional)


def _apply_separate_answers(check: Check, judgments: Sequence[Judgment], opinion: Opinion) -> None:
    """A decision alone, and the errors that release 0.1.0 asked about in a second call."""
    if answer := _models_answer(check, judgments, Topic.DECISION):
        opinion.decision = Decision(answer["decision"])
        if check.is_unsure:
            _relabel(check, _models_label(answer))
    answer = _models_answer(check, judgments, Topic.ERRORS)
    if answer and answer["error_class"] == Decision.API_ERROR:
        # Whatever verdict word came with it. A person's own feedback cannot be such a failure.
        if check.gate.judge is Judge.MODEL:
            opinion.decision = Decision.API_ERROR
            _relabel(check, Label(Decision.API_ERROR, LabelSource.MODEL, None, answer["evidence"]))
    elif answer and check.is_rejection:
        findings = [_finding(found) for found in answer["findings"]]
        if any(finding.blocking for finding in findings):
            check.findings = findings
        opinion.error_class = ErrorClass(answer["error_class"])
        _set_class(check, opinion.error_class, LabelSource.MODEL)


def quotes(evidence: str, text: str) -> bool:
    """Whether the evidence stands in the text word for word, whatever its spacing and emphasis."""
    words = _bare(evidence)
    return bool(words) and words in _bare(text)


def _bare(text: str) -> str:
    return " ".join(text.replace("*", "").replace("`", "").split())


def _models_answer(check: Check, judgments: Sequence[Judgment], topic: Topic) -> Said | None:
    """The majority answer, if the feedback is unchanged or still has the words that it quoted."""
    own = [judgment for judgment in judgments if judgment.topic is topic]
    answer = majority(own)
    # A review's findings hold though its decision could not be told.
    if answer is None or (answer[VOTED_ON[topic]] == "UNKNOWN" and topic is not Topic.REVIEW):
        return None
    text = check.answer.text
    return answer if own[-1].text_hash == digest(text) or quotes(answer["evidence"], text) else None


def _finding(found: Said) -> Finding:
    return Finding(
        title=clean_title(found["title"] or found["evidence"]),
        severity=None if found["severity"] == "unrated" else Severity(found["severity"]),
        blocking=found["blocking"],
        detail=found["evidence"],
        file=found["file"] or None,
        line=int(found["line"]) if 0 < found["line"] < 10**9 else None,
        error_class=None if found["error_class"] == "UNKNOWN" else ErrorClass(found["error_class"]),
    )


def _class_by_rule(check: Check) -> None:
    check.error_class = check.error_class_source = None
    if not check.is_review:
        return
    for finding in check.findings:
        finding.error_class = class_of(finding, by_person=check.gate.judge is Judge.HUMAN)
    if check.is_rejection:
        deciding = deciding_finding(check.findings)
        _set_class(check, deciding.error_class if deciding else None, LabelSource.RULE)


def _set_class(check: Check, error_class: ErrorClass | None, source: LabelSource) -> None:
    check.error_class, check.error_class_source = error_class, source if error_class else None
    if deciding := deciding_finding(check.findings):
        deciding.error_class = error_class


def _relabel(check: Check, label: Label) -> None:
    changes_decision = label.decision is not check.label.decision
    check.label = label
    if changes_decision:
        settle_blocking(label.decision, check.findings)
        _class_by_rule(check)


def merge_findings(findings: list[Finding], answer: Said) -> list[Finding]:
    """The rules' findings without those that were struck, and then those that the model added."""
    own, struck = answer["findings"], answer["struck"]
    pairs = _paired([*own, *struck], findings)
    gone = {position for n, position in pairs.items() if n >= len(own)}
    merged = [finding for position, finding in enumerate(findings) if position not in gone]
    for n, said in enumerate(own):
        if n in pairs:
            finding = findings[pairs[n]]
        else:
            finding = make_finding(said["title"], None, said["quote"])
            merged.append(finding)
        _label_finding(finding, said)
    return merged


def _label_finding(finding: Finding, said: Said) -> None:
    finding.blocking = said["blocking"]
    if said["severity"] != "unrated":
        finding.severity = Severity(said["severity"])
    if said["error_class"] != "UNKNOWN":
        finding.error_class = ErrorClass(said["error_class"])
    if said["fate"] != "unknown":
        finding.give_fate(Fate(said["fate"]), LabelSource.MODEL, said["fate_evidence"] or None)


def _paired(items: list[Said], findings: list[Finding]) -> dict[int, int]:
    """By an item's position, its finding's. Surer signs go first, and none is paired twice."""
    signs: list[Callable[[Said, Finding], bool]] = [
        lambda said, finding: _letters(said["title"]) == _letters(finding.title),
        lambda said, finding: _holds(finding.title, said["quote"]),
        lambda said, finding: _holds(finding.title, said["title"]),
        lambda said, finding: _holds(said["title"], finding.title),
        lambda said, finding: _holds(f"{finding.title} {finding.detail}", said["quote"]),
    ]
    pairs: dict[int, int] = {}
    for sign in signs:
        for n, said in enumerate(items):
            free = (position for position in range(len(findings)) if position not in pairs.values())
            if n not in pairs:
                found = next((p for p in free if sign(said, findings[p])), None)
                if found is not None:
                    pairs[n] = found
    return pairs


def _holds(text: str, passage: str) -> bool:
    letters = _letters(passage)
    return len(letters) >= _SHORTEST_PASSAGE and letters in _letters(text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
