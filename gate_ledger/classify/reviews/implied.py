"""The decision that follows from what a review demands and finds, whatever verdict it states."""

import re
from itertools import pairwise

from msgspec.structs import replace

from gate_ledger.classify.reviews.all_clear import EDGE_LINES, all_clear_line, praising_line
from gate_ledger.classify.reviews.markdown import Line, by_rule
from gate_ledger.classify.reviews.outline import OPENS_WITH_PLACE
from gate_ledger.classify.reviews.products import printed
from gate_ledger.classify.reviews.repeats import Found
from gate_ledger.classify.reviews.sections import Role, says_nothing_found, section_role
from gate_ledger.classify.reviews.severity import split_tag
from gate_ledger.classify.reviews.told import CLAUSE_END, asserts, tells_fault
from gate_ledger.languages import cue
from gate_ledger.records.checks import Finding, Label
from gate_ledger.records.vocabulary import Decision
from gate_ledger.text.patterns import pattern

_DEMAND = pattern(
    r"\b(?:(?:real|actual|genuine|correctness|logic|critical|serious|functional|confirmed) (?:bug"
    r"|defect|flaw)s?\b"
    r"|(?:is|found|introduces?) (?:a|one|two|three|\d) (?:\w{1,12} )?(?:bug|regression|blocker)s?\b"
    r"|(?:critical|blocking|major|serious|high-severity|important) (?:issue|problem|gap"
    r"|finding|vulnerability|inconsistenc(?:y|ie))s?\b"
    r"|(?:one|two|three|\d) (?:real|genuine)(?: issue| problem|, [\w-]{1,20} defect)s?\b"
    r"|(?:is|are) not (?:yet )?ready (?:to|for) (?:merg|ship|implement|prod)|needs revision"
    r"|must(?: be |-| )(?:fix|address|resolv|correct)|needs? to be fixed|needs fixing"
    r"|(?:fix|address|resolv)\w{0,3} [^.]{0,40}before (?:merg|ship|releas|implement|proceed))"
    r"|\b(?:will (?!not |never )(?:\w{1,12} )?(?:crash|panic|deadlock|corrupt)"
    r"|(?:loses|corrupts) data"
    r"|(?:patch|change|commit|diff) (?:\w{1,12} )?(?:breaks|regresses)"
    r"|(?:only|one|main|remaining) blocker|(?:one|two|three|[1-9]) (?:bugs?|blockers?|fix now)\b"
    r"|(?:can't|cannot|can not) (?:approve|be merged)|should not be merged"
    r"|(?:needs|requires) (?:changes|fixes|rework) before|please fix|a bug (?:that|which|where)"
    r"|(?:there is|there's|introduce[sd]) an? (?:off-by-one|race|deadlock|(?:\w{1,9} )?leak)"
    r"|remains? (?:unresolved|unaddressed|unfixed)|would(?: not|n't) (?:merge|approve|ship)"
    r"|approve (?:this |it )?(?:once|after|as soon as)\b"
    r"|(?:significant|serious|critical) (?:errors?|discrepanc(?:y|ies))\b"
    r"|mandatory fixes\b"
    r"|(?:i|i'd|is to) request changes)"
    rf"|{cue('must_fix')}|{cue('please_fix')}",
    "this must be fixed",
)
# What turns even a stated pass into a conditional one.
_PRECONDITION = pattern(
    r"\b(?:must|needs? to|ha(?:s|ve) to) (?:be )?(?:fix|address|resolv|correct)"
    r"[^.]{0,80}\b(?:before|prior to) (?:\w{1,8} ){0,3}(?:merg|ship|land)"
    r"|(?:please (?:fix|address|resolve) [^.]{0,80}|required )before merg"
    rf"|(?:{cue('before_merging')}).{{0,20}}(?:{cue('must_fix')})",
    "it needs to be fixed before merging",
)
# A mark that one part of the work is wrong, or that an earlier finding stands.
_FAULT_MARK = pattern(
    r"[🔴❌](?!.{0,40}: (?:none|no|0|n/a)\b)"
    r" ?(?!(?:no|none|0|before|critical|block|must|high|bad|old)\w{0,3}\b)\w"
    rf"|{printed('fault_marks')}"
    r"|(?:found \d{1,3} )?(?:issues|findings|verdict)(?: found)?: (?:0 \w{1,9}, ){0,2}"
    r"[1-9] (?:blocker|critical|major|high|important)s?\b(?!.{0,60}(?:fixed|resolved|addressed))"
    r"|\|.{0,160}\| ?❌ ?(?:not implemented|not met|missing)[^|✅]{0,60}\|(?!.{0,200}✅)"
    r"|(?:verdict|status): \W{0,3}(?:only )?(?:partially|partly) (?:addressed|fixed|resolved)"
    r"|(?:overall )?(?:severity|risk level)\W{1,4}(?:critical|high)\b"
    r"|.{0,160}?(?:^|[:|—–→] |[-] )\W{0,3}(?:(?:still )?not (?:yet |fully )?(?:addressed|fixed"
    r"|resolved)|still (?:broken|open|unfixed)|fail)(?:\W{0,3}$| ?[,.(|—–]| - )",
    "the second finding: still not fixed",
)
# What presents a finding with no severity as a bug.
_PRESENTED_AS_BUG = pattern(
    r"(?<!test )(?<!tests )\bwill (?!not |never )(?:\w{1,12} )?(?:fail|break)\b"
    r"|\bcrashes (?:with|when|on|if)\b|\b(?:is|are) broken\b"
    r"|\breturns (?:the |an? )?(?:wrong|incorrect)\b|" + _DEMAND.pattern,
    "it crashes when the list is empty",
)
# Reviewers that give scores in place of severities call a finding important from 80, or 8 of 10.
_HIGH_SCORE = pattern(
    r"\bconfidence\W{1,4}(?:[89]\d|100)\b|\bcriticality\W{1,4}(?:[89]|10)\b", "Confidence: 85", re.I
)
_FAILURE_SCENARIO = pattern(
    r"\b(?:Failure scenario|Concrete failure|(?:FAILURE.)?SCENARIO): (?![Nn]one|N/A)",
    "Failure scenario: an empty cart is charged",
)
_EFFECT = pattern(
    r"[,;—] (?:so|which means|meaning|causing|leaving|letting)\b|\b(?:silently|raises|throws"
    r"|crashes|breaks|leaks|bypass\w{0,2}|wrong|uncaught)\b",
    "the loop ends early, so a page is lost",
)
_ONLY_UPKEEP = pattern(
    r"\b(?:duplicat|redundan|simpl(?:er|if)|re-?implement|reuse|dead code|unused|readab|cosmetic"
    r"|negligible|harmless|nit\b|minor|low.severity|style|typo|renam)",
    "this duplicates the helper",
)
# Cheap tests that spare most lines the searches for a precondition and for a demand.
_PRECONDITION_HINT = pattern(rf"before|prior to|{cue('before_merging')}", "before merging")
_DEMAND_HINT = pattern(
    r"bug|error|discrepan|inconsisten|defect|flaw"
    r"|regress|block|issue|problem|gap|finding|must|fix|before|ready|revision"
    r"|crash|panic|deadlock|corrupt|loses|breaks|approve|merg|ship|off-by|race|leak|remain"
    rf"|request|vulnerab|{cue('must_fix')}|{cue('please_fix')}",
    "a real bug",
)
_CONCLUSION = pattern(
    r"(?:recommendation|conclusion|verdict|bottom line):", "bottom line: the total is wrong"
)

_HARM = pattern(
    r"\b(?:bugs?|crash\w{0,2}|panics?|race|deadlock|data loss|incorrect\w{0,2}|wrong|broken|breaks?"
    rf"|regress\w{{0,3}}|vulnerab\w{{1,7}}|fails?)\b|{cue('misbehaves')}",
    "data loss on retry",
)
# Praise does not settle a review that ends on such words.
_SHORTFALL = pattern(
    r"\b(?:missing:|new issue:|(?:is|are) (?:missing|broken|wrong|incorrect|not implemented))",
    "the migration is missing",
)
# Signs of a blocking finding that was not read, or of a review that is not finished.
_DOUBT = pattern(
    r"\W{0,4}(?:(?:critical|high|important|major)(?: issues)? ?[:|] ?[1-9]"
    r"|i (?:could not|couldn't|cannot|can't|was unable to) (?:review|access|read|complete))",
    "critical issues: 2",
)
_UNRATED_FAULTS = pattern(
    r"\W{0,4}(?:missing|incorrect|wrong|broken)(?: \w{1,15})?:?$", "missing steps:"
)
_EMPTY_HEADING = pattern(
    r"\W{0,4}(?:blocking |critical )?(?:issues|findings|blockers)\b", "blocking issues"
)


def implied_label(lines: list[Line], found: list[Found], *, is_counted: bool) -> Label:
    """`is_counted` says that the reviewer itself counted these as its findings."""
    if blocker := next((words for finding, words in found if finding.blocking), None):
        return by_rule(Decision.NEEDS_REVISION, "blocking-finding", blocker)
    if demand := _demand(lines, _DEMAND, _DEMAND_HINT):
        return _guessed_rejection("demands-fix", demand.raw)
    if mark := next((line for line in lines if _FAULT_MARK.match(line.lower)), None):
        return _guessed_rejection("marked-fault", mark.raw)
    for finding, words in found:
        if not finding.severity and _HIGH_SCORE.search(finding.detail):
            return _guessed_rejection("high-score", words)
        if not finding.severity and _FAILURE_SCENARIO.search(finding.detail):
            return _guessed_rejection("presented-as-bug", words)
        if is_counted and _has_ill_effect(finding):
            return _guessed_rejection("told-effect", words)
    unrated = [words for finding, words in found if not finding.severity]
    for words in unrated if found else [x.raw for x in lines if OPENS_WITH_PLACE.match(x.text)]:
        if asserts(words.lower(), _PRESENTED_AS_BUG):
            return _guessed_rejection("presented-as-bug", words)
    if not (told := _told_fault(lines, found)):
        # What it clears beside the findings that it counts is only the rest of the work.
        is_open = is_counted and unrated
        return Label(Decision.UNKNOWN) if is_open else _implied_pass(lines, found)
    if unrated and _CONCLUSION.match(told.lower):
        return _guessed_rejection("presented-as-bug", told.raw)
    # Other running text may tell of the fault that the work mends, so it does not reject.
    return Label(Decision.UNKNOWN)


def fix_first(lines: list[Line]) -> Label | None:
    """A conditional rejection, where something must be fixed before the work is merged."""
    if condition := _demand(lines, _PRECONDITION, _PRECONDITION_HINT):
        return replace(_guessed_rejection("fix-first", condition.raw), conditional=True)
    return None


def block_bugs(findings: list[Finding], label: Label) -> None:
    """Where a rejection rests on one unrated item of a list, only the items told as bugs block."""
    if any(finding.severity for finding in findings):
        return
    bugs = [f for f in findings if asserts(f.detail.lower(), _PRESENTED_AS_BUG)]
    if label.rule == "told-effect":
        for finding in findings:
            finding.blocking = not _ONLY_UPKEEP.search(finding.detail.lower())
    elif any(bug.title in (label.evidence or "").replace("`", "") for bug in bugs):
        for bug in bugs:
            bug.blocking = True


def _has_ill_effect(finding: Finding) -> bool:
    """Whether an unrated finding tells what goes wrong at a place, and is more than tidying."""
    detail = finding.detail.lower()
    is_placed = bool(finding.file) and not finding.severity
    return is_placed and bool(_EFFECT.search(detail)) and not _ONLY_UPKEEP.search(detail)


def _told_fault(lines: list[Line], found: list[Found]) -> Line | None:
    """The last line outside the rated findings to say that the work misbehaves."""
    rated = "\n".join(finding.detail for finding, _ in found if finding.severity)
    for line in reversed(lines):
        is_running_text = not (line.item or line.level or line.raw[0] == "|")
        if is_running_text and line.text not in rated and tells_fault(line.text):
            return line
    return None


def _demand(lines: list[Line], words: re.Pattern[str], hint: re.Pattern[str]) -> Line | None:
    """The first line that says these words without denying them or calling them settled."""
    for line in lines:
        text = line.lower
        if line.level or text[:1] == "|" or not hint.search(text):
            continue
        is_said = any(asserts(clause, words) for clause in CLAUSE_END.split(text))
        if is_said and section_role(text)[0] is not Role.FAULTS:
            return line
    return None


def _guessed_rejection(rule: str, words: str) -> Label:
    return by_rule(Decision.NEEDS_REVISION, rule, words, guessed=True)


def _implied_pass(lines: list[Line], found: list[Found]) -> Label:
    """An approval, where nothing blocks and nothing leaves room for doubt."""
    if any(_DOUBT.match(line.lower) for line in lines) or _lists_unrated_faults(lines):
        return Label(Decision.UNKNOWN)
    unrated = [finding for finding, _ in found if not finding.severity]
    if any(_HARM.search(finding.title.lower()) for finding in unrated):
        return Label(Decision.UNKNOWN)
    if len(unrated) < len(found):
        rated = next(words for finding, words in found if finding.severity)
        is_unsure = bool(unrated) or _speaks_of_harm(lines)
        return by_rule(Decision.APPROVED, "minor-findings", rated, guessed=is_unsure)
    if clear := all_clear_line(lines) or _empty_list(lines):
        return by_rule(Decision.APPROVED, "no-issues", clear.raw, guessed=bool(unrated))
    if any(_SHORTFALL.search(line.lower) for line in lines[-EDGE_LINES:]):
        return Label(Decision.UNKNOWN)
    if not unrated and (praise := praising_line(lines)):
        return by_rule(Decision.APPROVED, "praise", praise.raw, guessed=True)
    return Label(Decision.UNKNOWN)


def _lists_unrated_faults(lines: list[Line]) -> bool:
    """Whether a heading such as `Missing steps` has something under it, which may block."""
    return any(
        line.item and not says_nothing_found(line.lower) and not split_tag(line.text[:200])[0]
        for heading, line in pairwise(lines)
        if heading.level and _UNRATED_FAULTS.match(heading.lower)
    )


def _speaks_of_harm(lines: list[Line]) -> bool:
    """Whether running text tells of a fault, which may matter more than those listed."""
    return any(_HARM.search(line.lower) for line in lines if not (line.item or line.level))


def _empty_list(lines: list[Line]) -> Line | None:
    """A heading for blocking issues that has "None" under it."""
    for heading, line in pairwise(lines):
        if _EMPTY_HEADING.match(heading.lower) and says_nothing_found(line.lower):
            return line
    return None
