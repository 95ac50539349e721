"""The overall verdict that a reviewer states in so many words."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from gate_ledger.classify.reviews.markdown import BOLD_LEVEL, Line, as_stated
from gate_ledger.classify.reviews.products import printed
from gate_ledger.classify.reviews.sections import without_finding_id
from gate_ledger.languages import cue
from gate_ledger.records.checks import Label
from gate_ledger.records.vocabulary import Decision, LabelSource
from gate_ledger.text.patterns import compile_lazily, pattern

# How surely a line gives the verdict of the whole review. Only the surest lines count.
IN_PASSING, LIKELY, CERTAIN = range(3)
_WORST_LAST = (Decision.APPROVED, Decision.API_ERROR, Decision.ESCALATE, Decision.NEEDS_REVISION)

_LABEL = pattern(
    rf"\W{{0,4}}(?P<overall>(?:final|overall|review|my|{cue('overall')}) ?){{0,2}}"
    r"(?:(?P<question>(?:ready|safe|ok) (?:to|for) [\w /()]{2,40}|approved|spec[ -]compliant)"
    r"(?=[?:])"
    r"|(?P<verdict>(?:\w{1,12} ){0,2}verdict|decision|disposition|gate|spec(?: compliance)?"
    rf"|{printed('verdict_labels')}|{cue('verdict_label')})"
    r"|assessment|recommend(?:ation)?|status|result|conclusion|outcome|overall|readiness|summary"
    rf"|rating|bottom line|(?:code )?quality|{cue('result_label')})"
    r"(?: ?\([^()]{1,30}\))?(?: ?[?:：]{1,2}|】| [-–—]{1,2} |$)",
    "final verdict: approved",
)
_SUBJECT = (
    r"(?:\[x\])?[\W_]{0,6}(?:(?:overall,? )?(?:the|this) (?:[\w-]{1,20} ){0,3}(?:is|are|looks) "
    r"|i(?: would|'d)? )?(?:now |fully )?"
)
_ENDS = (
    r"(?=$|[^\w\s'/-]| ?[-–—]{1,2} | [^\w\s]"
    r"| (?:with|for|as|to|after|once|if|but|pending|on|subject|provided|and|in|from"
    r"|except|assuming|this)\b)"
)
_REJECTS = pattern(
    _SUBJECT
    + r"(?:(?:needs?|requires?)[ _-](?:\w{1,12} )?(?:revisions?|changes?|fix(?:es)?|work|attention"
    r"|rework|improvements?)"
    r"|request(?:ing|ed|s)?[ _-]changes"
    r"|(?:changes?|fix(?:es)?|revisions?|rework)[ _-](?:requested|required|needed|first)"
    r"|major revision|send back|issues to (?:address|fix)|not (?:ok|okay|yet)\W{0,2}(?:$|\. )"
    r"|not[ _](?:yet |fully |quite )?(?:ready|approved?|(?:spec[ -])?compliant|cleared|safe"
    r"|mergeable)|non-?compliant"
    r"|(?:do not|don't|cannot) (?:merge|approve|ship)|(?:issues|gaps)[ _]found|no-go"
    rf"|{printed('rejects')}|{cue('rejects')}"
    r"|(?:fix|address|resolve) [^.]{1,100}(?:then|before) (?:merg|ship|proceed|implement)"
    rf"|(?:{printed('before_rejecting_word')})?(?:reject(?:ed)?|revise|iterate|fail(?:ed|s)?"
    r"|block(?:ed)?|concerns|incomplete|partial|warning|hold|incorrect"
    rf"|{printed('rejecting_words')}){_ENDS})",
    "the plan needs revision",
)
_APPROVES = pattern(
    _SUBJECT + rf"(?:(?:conditional(?:ly)?[ _])?(?:{printed('before_approving_word')})?"
    r"(?:approved?|approval|accept(?:ed)?|pass(?:ed)?|lgtm|okay|allow|cleared|ready"
    r"|(?:spec[ -])?compliant|ship(?: it|-ready)?|merge(?:able|-ready)?|proceed|production[ -]ready"
    rf"|good to (?:go|merge)|safe to merge|{printed('approving_words')})"
    rf"(?:{_ENDS}|(?=[_-]with))|{printed('approves')}"
    rf"|(?:nice|clean|go|ok|sound|accurate)(?:\W{{0,3}}$|\. | [-–—])"
    rf"|{cue('approves')})",
    "approved with suggestions",
)
_ESCALATES = pattern(
    _SUBJECT + r"(?:escalated?\b|human[ _]needed|needs?[ _](?:human|discussion|more[ _]evidence))",
    "needs human review",
)
_CONDITION = pattern(
    rf"\bconditional|{cue('condition')}"
    r"|\b(?:with|after|pending) (?:[\w-]{1,20} ){0,4}(?:fix(?:es|ing)?|changes?|revisions?"
    r"|conditions?|corrections?|modifications|amendments)\b"
    r"|\b(?:once|provided|subject to|contingent|assuming|as long as"
    r"|after (?:address|resolv|add|remov|updat|correct|apply|handl)ing)\b"
    r"|\b(?:except|modulo) .{0,40}\b(?:bug|fail|broken|blocker|critical)"
    r"|\b(?:after|if|when) .{0,80}\b(?:fixed|addressed|resolved)|\bmust (?:be )?(?:fix|address)"
    r"|\b(?:but|fix|address) .{0,80}\b(?:before merg|first\b)",
    "approved once the test is added",
)
_OPTIONAL = pattern(
    r"optional|non-blocking|recommended|suggested|\bno (?:\w{1,12} )?(?:changes|fix)"
    rf"|{cue('optional')}",
    "with optional changes",
)
_TEMPLATE = pattern(
    r"[^.]{0,30}\w\]? ?(?:[|/]| or ) ?\W{0,3}(?:no\b|fail|reject|needs|request|issues|not |revise"
    r"|block|with fixes)",
    "pass / fail",
)
_HEDGE = pattern(r"\W{0,6}(?:\w{1,12}\?|ready for (?:revision|rework|review))", "approved?")
_YES_OR_NO = pattern(
    r"\W{0,6}(?:(yes)\b|(no|not yet)\b(?! (?!because|until)\w)|with |after |almost)",
    "yes, with one fix",
)
_MARK = pattern(r"[✅❌] ?(?:spec|issues|not |approved)|spec[ -]compliant", "✅ spec compliant")
_OPENS_WITH_VERDICT = pattern(r"\W{0,4}[A-Z][A-Z_-]{3}", "PASS - all good")
_FIRM = pattern(
    r"\W{0,6}(?:approv(?:e|al\W)|request.changes|needs.(?:revision|changes|fixes)|pass.with"
    r"|ready (?:to|for)|not ready|lgtm|ship it|do not merge|changes.requested|proceed\."
    rf"|i approve|{printed('firm_verdicts')}|{cue('firm_verdict')})",
    "ready to merge",
)
_VERDICT_LINE = compile_lazily(printed("verdict_lines"))
_APPROVAL_TAG = compile_lazily(printed("approval_tags"))
_OF_SPEC = pattern(r"\W{0,8}spec\b", "Spec: PASS", re.I)
_FIRM_ANYWHERE = pattern(r"approve|ready|overall|final|lgtm|spec", "Overall: PASS", re.I)


def stated_verdict(lines: list[Line]) -> Label | None:
    """The worst of the verdicts that most surely speak for the whole review.

    It is marked as guessed where it may speak only for a part.
    """
    verdicts = list(_verdicts(lines))
    if not verdicts:
        return None
    if any(rank == LIKELY and label.decision is not Decision.APPROVED for rank, label in verdicts):
        verdicts = [(rank, label) for rank, label in verdicts if not _passes_only_spec(label)]
    surest = max(rank for rank, _ in verdicts)
    labels = [label for rank, label in verdicts if rank == surest]
    worst = max(labels, key=lambda label: _WORST_LAST.index(label.decision))
    # Several passes with no firm word among them are marks for parts of the work.
    for_parts = len(labels) > 1 and not any(_FIRM_ANYWHERE.search(x.evidence or "") for x in labels)
    if surest == IN_PASSING or (worst.decision is Decision.APPROVED and for_parts):
        return replace(worst, source=LabelSource.RULE, guessed=True)
    return worst


def _passes_only_spec(label: Label) -> bool:
    """Whether a pass is only for meeting the specification, which leaves quality open."""
    return label.decision is Decision.APPROVED and bool(_OF_SPEC.match(label.evidence or ""))


def read_verdict(words: str, rule: str, evidence: str) -> Label | None:
    """The label for a verdict's value, such as `PASS_WITH_CHANGES`; None for other words."""
    value = words[:300].lower()
    if _TEMPLATE.match(value):
        return None
    if _REJECTS.match(value) or value.startswith("❌"):
        return as_stated(Decision.NEEDS_REVISION, rule, evidence)
    if _ESCALATES.match(value):
        return as_stated(Decision.ESCALATE, rule, evidence)
    if _APPROVES.match(value) and not _HEDGE.match(value):
        return _approval(value, rule, evidence)
    return None


def _approval(value: str, rule: str, evidence: str) -> Label:
    sentence = value.replace("_", " ").replace("-with-", " with ").partition(". ")[0]
    clauses = re.split(r"; |, and ", sentence)
    if any(_CONDITION.search(clause) and not _OPTIONAL.search(clause) for clause in clauses):
        return as_stated(Decision.NEEDS_REVISION, rule, evidence, conditional=True)
    return as_stated(Decision.APPROVED, rule, evidence)


def _verdicts(lines: list[Line]) -> Iterator[tuple[int, Label]]:
    # Of the open heading for one finding or requirement, which may have its own verdict.
    part_level = 0
    for index, line in enumerate(lines):
        name = _LABEL.match(line.lower)
        if line.level and (not name or line.level < BOLD_LEVEL):
            if line.level <= part_level:
                part_level = 0
            if not (part_level or name) and _heads_part(line):
                part_level = line.level
        if name:
            following = lines[index + 1] if index + 1 < len(lines) else line
            yield from _labelled(name, line, following, in_part=bool(part_level or line.indent))
        elif not line.item and (label := _bare(line, at_edge=index in (0, len(lines) - 1))):
            yield (CERTAIN if _MARK.match(line.lower) and not part_level else LIKELY), label


def _heads_part(line: Line) -> bool:
    is_step = line.lower.startswith(("requirement", "check ", "step ", "fix ", "question", "claim"))
    return bool(line.number or is_step or without_finding_id(line.text) != line.text)


def _labelled(
    name: re.Match[str], line: Line, following: Line, in_part: bool
) -> Iterator[tuple[int, Label]]:
    value, evidence = line.lower[name.end() :].strip(), line.raw
    if not value.strip("✅❌⚠️ ") and not (value and name["verdict"]):
        value, evidence = following.lower, following.raw
    label = _answer(value, evidence) if name["question"] else None
    label = label or read_verdict(value, "verdict-line", evidence)
    if not label:
        return
    if name["verdict"] and value.startswith("blocked") and "could not" in value:
        label = as_stated(Decision.API_ERROR, "could-not-verify", evidence)
    firm = bool(_FIRM.match(value))
    if name["overall"] or name["question"] or (name["verdict"] and (firm or not in_part)):
        yield CERTAIN, label
    elif firm or not (in_part or (line.item and not line.level)):
        is_weak = not firm and name[0].startswith(("summary", "result"))
        yield (IN_PASSING if is_weak else LIKELY), label


def _answer(value: str, evidence: str) -> Label | None:
    """The label for an answer to `Ready to merge?`."""
    answer = _YES_OR_NO.match(value)
    if not answer or _TEMPLATE.match(value):
        return None
    if answer[1]:
        return _approval(value, "ready-to-merge", evidence)
    return as_stated(Decision.NEEDS_REVISION, "ready-to-merge", evidence, conditional=not answer[2])


def _bare(line: Line, at_edge: bool) -> Label | None:
    """A verdict with no label, which must stand out by a mark, capitals, bold or its place."""
    if _MARK.match(line.lower):
        return read_verdict(line.lower, "verdict-word", line.raw)
    if _APPROVAL_TAG.match(line.lower):
        return as_stated(Decision.APPROVED, "approval-tag", line.raw)
    firm = (line.bold or line.level or at_edge) and _FIRM.match(line.lower)
    heads_report = _VERDICT_LINE.fullmatch(line.lower)
    in_capitals = (
        at_edge and _OPENS_WITH_VERDICT.match(line.text) and not line.lower.startswith("warning")
    )
    if firm or heads_report or in_capitals:
        return read_verdict(line.lower, "verdict-word", line.raw)
    return None
