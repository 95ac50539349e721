"""Which job a review does: what it judges, and the name of a gate that has no other."""

import re

from gate_ledger.gates.wording import NAMES_CHANGE, first_sentence, is_synthesis, opening_of
from gate_ledger.languages import cue
from gate_ledger.records.vocabulary import GateType
from gate_ledger.text.patterns import caseless

_PLAN = caseless(rf"\bplans?\b|{cue('plan')}", "Review the plan")
_DESIGN = caseless(
    r"\b(?:spec(?:ification)?s?|requirements|document|proposal|design|architecture)\b"
    rf"|{cue('design')}",
    "Review the architecture",
)
_CODE = caseless(
    r"\b(?:code|diff|changes?|commits?|branch|PR|pull request|compliance|tests?|task \d{1,3}"
    rf"|implement(?:ation|ed)(?! plan))\b|{cue('code')}",
    "Review the diff",
)
_PUBLICATION = caseless(
    r"\b(?:paper|manuscript|thesis|rebuttal|blog post|slide deck)\b", "Read the manuscript"
)
_PROSE = caseless(
    r"\b(?:readme|docs|documentation|changelog|blog|article|essay|prose|chapter|translations?)\b"
    rf"|{_PUBLICATION.pattern}",
    "Review the changelog",
)
_DESIGN_DOCUMENT = caseless(
    r"\b(?:spec|specification|requirements|design|architecture) doc(?:ument)?s?\b"
    r"|\b(?:PRD|RFC|ADR)\b|\bdesign spec(?:ification)?\b"
    r"|\bdocument reviewer\b",
    "Review the design doc",
)
_SUBJECTS = (
    (GateType.PLAN, _PLAN),
    (GateType.DESIGN, _DESIGN_DOCUMENT),
    (GateType.CODE, _CODE),
    (GateType.OTHER, _PROSE),
)
_SECURITY = caseless(
    rf"\b(?:security|vulnerabilit\w{{1,3}}|owasp|xss|csrf)\b|{cue('security')}", "Security review"
)
_CLEANUP = caseless(
    r"\b(?:reuse|efficiency|simplicity|simplif\w{1,7}|performance|dead code)\b",
    "Look for dead code",
)
_BROAD = caseless(r"\b(?:bugs?|correctness|logic)\b", "Look for logic bugs")
_SECURITY_REVIEW = caseless(
    r"(?<!and )(?<!, )\bsecurity (?:audit|review|assessment)\b", "Do a security audit of the shop"
)
_SPEC = caseless(r"\bspec(?:ification)?\b", "Final spec review")
_BUILT = caseless(
    r"\b(?:code|implement(?:ation|ed|er)|task \d{1,3}|compliance)\b", "Was it implemented?"
)

_MATCHES_SPEC = caseless(
    r"\b(?:implementation|code) (?:matches|meets|satisfies) (?:its|the) (?:spec|requirements)"
    r"|\bacceptance audit|\bspec(?:ification)? (?:review|check|conformance)\b",
    "Say whether the implementation matches its specification",
)
_FINDER = caseless(
    r"\b(?:finder|hunter|bug (?:scan|hunt)|angle \w{1,2}|candidate (?:findings|bugs|issues))\b",
    "Review angle B",
)
_FACT_CHECK = caseless(
    r"\bfact[ -]?check|\b(?:verify|check|validate)\b[^\n.]{0,50}\bclaims?\b",
    "Verify the README's claims",
)
_AUDIT = caseless(
    rf"\baudit(?:ing|or)?\b(?![ -](?:log|logging|trail)s?\b)|{cue('audit')}", "Audit the imports"
)


def review_type(reviewer: str, description: str, prompt: str) -> GateType:
    """What a review judges. Only a review of code is told apart as security or clean-up."""
    reviewer, description = re.sub("[-_]", " ", reviewer), opening_of(description)
    opening = opening_of(prompt)
    request = first_sentence(opening)
    subject = _subject(description, request, reviewer, opening)
    if subject is GateType.CODE:
        focus = f"{reviewer} {description or request}"
        security = _SECURITY.search(focus) or _SECURITY_REVIEW.search(request)
        cleanup = _CLEANUP.search(focus)
        if bool(security) != bool(cleanup) and not _BROAD.search(focus):
            return GateType.SECURITY if security else GateType.CLEANUP
    return subject


def job_name(gate_type: GateType, description: str, prompt: str) -> str:
    """The gate of a review by a subagent that can do any job.

    A finder is told to over-report, and an audit of a whole system nearly always finds something,
    so their rates are kept apart from that of the review of a change.
    """
    description, opening = opening_of(description), opening_of(prompt)
    request = f"{description}\n{first_sentence(opening)}"
    is_code = gate_type is GateType.CODE
    if is_synthesis(description):
        return f"{gate_type}-review/synthesis"
    if is_code and _MATCHES_SPEC.search(request):
        return "spec-compliance"
    if is_code and _FINDER.search(request):
        return "code-review/finder"
    if not NAMES_CHANGE.search(f"{description} {opening}"):
        if _AUDIT.search(request):
            return f"{gate_type}-audit"
        if gate_type in (GateType.CODE, GateType.OTHER) and _FACT_CHECK.search(request):
            return "fact-check"
    return f"{gate_type}-review"


def _subject(description: str, request: str, reviewer: str, opening: str) -> GateType:
    """The work named first, since what follows it is the yardstick: "the diff against the plan"."""
    if _is_of_specification(description, opening):
        return GateType.DESIGN
    for text in (description, request, reviewer):
        # A folder called docs/ says nothing of a file's subject, but one called plans/ does.
        text = " ".join(word for word in text.split() if "/" not in word or _PLAN.search(word))
        found = [(hit.start(), kind) for kind, words in _SUBJECTS if (hit := words.search(text))]
        if found:
            return min(found)[1]
    if _PUBLICATION.search(opening) and not _CODE.search(opening):
        return GateType.OTHER
    # "Spec review" and "architecture review" also name ways of looking at code.
    design = _DESIGN.search(f"{description} {request} {reviewer}")
    names_document = _DESIGN.search(request) and not request.lower().endswith("review")
    is_design = design and (names_document or not _CODE.search(opening))
    return GateType.DESIGN if is_design else GateType.CODE


def _is_of_specification(description: str, opening: str) -> bool:
    """Whether a "spec review" is of the specification itself, and not of what was built to it."""
    if not _SPEC.search(description) or _PLAN.search(description) or _CODE.search(description):
        return False
    request = first_sentence(opening)
    return bool(_SPEC.search(request)) and not (
        _BUILT.search(request) or NAMES_CHANGE.search(request)
    )
