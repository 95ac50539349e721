"""What a model is shown, and which of its answers are believed."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from gate_ledger.classify.judgments import quotes
from gate_ledger.classify.votes import VOTED_ON, Said
from gate_ledger.masking.masks import head_and_tail, safe_value
from gate_ledger.records.checks import Finding
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import Fate, Topic

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the prompts inside the package; a checkout keeps them beside it.
_PROMPTS = next(p for p in (_PACKAGE / "prompts", _PACKAGE.parent / "prompts") if p.is_dir())
_LONGEST_CONTEXT = 1_500
_LONGEST_OUTPUT = 12_000  # of a test or a linter; a review is sent whole
_LONGEST_ANCHOR = 120


class Prompt(Struct, frozen=True):
    instructions: str
    schema: dict[str, Any]
    version: str


class Subject(Struct, frozen=True):
    """Something to ask about."""

    topic: Topic  # whose prompt it is asked with
    name: str  # a check's id, a possible gate's name, or "checklist"
    session_id: str | None
    context: str
    text: str  # what evidence must be quoted from
    kept: dict[str, str] = {}  # stored with the answer
    findings: list[Finding] = []  # of a review, as the rules read them
    account: str = ""  # of what followed a review


@cache
def prompt_for(topic: Topic) -> Prompt:
    instructions = (_PROMPTS / f"{topic}.md").read_text(encoding="utf-8")
    schema = (_PROMPTS / f"{topic}.schema.json").read_text(encoding="utf-8")
    return Prompt(instructions, json.loads(schema), digest(instructions, schema))


def context_of(gate: str, gate_type: str, title: str, request: str) -> str:
    return f"Gate: {gate} ({gate_type})\nSubject: {title}\n{request}"


def shown(subject: Subject) -> str:
    """The tags end in a hash of the text, so the text cannot close them and speak for us."""
    topic, mark = subject.topic, digest(subject.context, subject.text, subject.account)[:8]
    parts = {"request": head_and_tail(subject.context, _LONGEST_CONTEXT)}
    if topic is Topic.CHECKLIST:
        parts["titles"] = subject.text  # already limited, by whole titles
    elif topic is Topic.REVIEW:
        listed = "\n".join(f"{found.short_id}: {found.title}" for found in subject.findings)
        parts |= {"feedback": subject.text, "findings": listed, "followed": subject.account}
    else:
        tag = "samples" if topic is Topic.GATE else "feedback"
        parts[tag] = head_and_tail(subject.text, _LONGEST_OUTPUT)
    return "\n".join(
        f"<{tag}-{mark}>\n{text}\n</{tag}-{mark}>" for tag, text in parts.items() if text
    )


def believed(answer: Said, subject: Subject) -> Said | None:
    """The answer without findings that the text does not bear out; None if it rests on none."""
    topic = subject.topic
    if topic is Topic.CHECKLIST:
        items = _believed_items(answer, subject.text)
        return items and _storable(items)
    abstains = answer[VOTED_ON[topic]] in ("UNKNOWN", "unsure")
    if not (abstains or quotes(answer["evidence"], subject.text)):
        return None
    if topic is Topic.REVIEW:
        answer = answer | _believed_findings(answer, subject)
    return _storable(answer) | subject.kept


def _believed_findings(answer: Said, review: Subject) -> Said:
    """Each is stored with its title and words of the review, since an id does not last."""
    listed = {finding.short_id: finding for finding in review.findings}
    findings = []
    for said in answer["findings"]:
        is_quoted = quotes(said["quote"], review.text)
        if known := listed.pop(said["id"], None):
            names = {"title": known.title, "quote": said["quote"]} if is_quoted else _names(known)
        elif is_quoted:
            names = {"title": said["title"] or said["quote"]}
        else:
            continue
        findings.append(said | names | _believed_fate(said, review.account))
    struck = [_names(listed.pop(short_id)) for short_id in answer["struck"] if short_id in listed]
    return {"findings": findings, "struck": struck}


def _names(finding: Finding) -> Said:
    return {"title": finding.title, "quote": finding.detail[:_LONGEST_ANCHOR]}


def _believed_fate(said: Said, account: str) -> Said:
    if said["fate"] == Fate.IGNORED:  # the one fate that no words show
        return {"fate_evidence": ""}
    return (
        {} if quotes(said["fate_evidence"], account) else {"fate": "unknown", "fate_evidence": ""}
    )


def _storable(answer: Said) -> Said:
    # A model can write half a surrogate pair, which could not be stored.
    encodable = json.dumps(answer, ensure_ascii=False).encode(errors="replace")
    cleaned: Said = safe_value(json.loads(encodable))
    return cleaned


def _believed_items(answer: Said, text: str) -> Said | None:
    """Each title that was sent counts once. It is kept as a line number: no log text is copied."""
    unclaimed = {title: line for line, title in enumerate(text.split("\n"))}
    items = []
    for item in answer["items"]:
        if advice := " ".join(item["advice"].split()):
            named = map(str.strip, item["titles"])
            if lines := [unclaimed.pop(title) for title in named if title in unclaimed]:
                items.append({"advice": advice, "lines": lines})
    return {"items": items} if items or not answer["items"] else None
