"""Whether a review that states no verdict, and demands no fix, amounts to an approval."""

import re
from itertools import pairwise

from gate_ledger.classify.reviews.markdown import Line, excerpt
from gate_ledger.classify.reviews.products import printed
from gate_ledger.classify.reviews.repeats import Found
from gate_ledger.classify.reviews.sections import says_nothing_found
from gate_ledger.classify.reviews.severity import split_tag
from gate_ledger.languages import cue
from gate_ledger.records.checks import Label
from gate_ledger.records.vocabulary import Decision, LabelSource
from gate_ledger.text.patterns import pattern

EDGE_LINES = 3  # a reviewer sums up in the first or the last few lines

_ALL_CLEAR = pattern(
    r"\b(?:no|zero|(?:not|\w{2,5}n['’]t) (?:find|identify|see|spot|found|notice) (?:any|an?))"
    r" (?:[\w/,-]{1,20} ){0,5}(?:issues?|findings?|problems?|concerns?|bugs?|blockers?|regressions?"
    r"|vulnerabilit\w{1,3}|defects?)\b"
    r"|\bnothing (?:to (?:flag|fix|report|change)|blocking|actionable|worth \w{1,9}ing)"
    r"|^\W{0,2}none\W{0,2}$|^(?:overall )?risk level: (?:low|none)\b"
    r"|\bno (?:breaking changes|duplication (?:was )?found|(?:\w{1,15} ){1,2}opportunit"
    r"|(?:further )?(?:changes?|action|fixes) (?:are |is )?(?:needed|required|recommended))"
    rf"|^\[\]$|{printed('all_clear')}|{cue('all_clear')}",
    "i did not find any issues",
)
_PRAISE = pattern(
    r"\b(?:looks? (?:good|correct|fine|solid)"
    r"|(?:is|are) (?:\w{1,20}ly )?(?:correct|sound|solid|fine|well-\w{1,12})"
    # Of a branch or a working tree, "clean" says only that all is committed.
    r"|(?<!branch )(?<!tree )(?<!status )(?:is|are) (?:\w{1,20}ly )?clean"
    r"|^clean(?:$|\.| [-–—])|checks out|correctly implement|implemented correctly"
    r"|(?:ready|safe|good) (?:to|for) (?:merge|ship|go)|lgtm|can (?:proceed|be merged)"
    r"|(?:all|the requested) (?:\w{1,20} ){0,3}(?:landed|applied) (?:correctly|cleanly)"
    r"|all (?:\w{1,9} )?(?:verifications|checks) pass"
    r"|\bpreserves (?:the )?existing|all (?:[\w.&-]{1,20} ){0,14}(?:are|have been) "
    r"(?:\w{1,12} )?(?:met|addressed|resolved|fixed|accurate|verified))"
    rf"|{cue('praise')}",
    "the change looks good",
)
_RESERVATION = pattern(
    r"\b(?:but|however|except|(?:al)?though|otherwise|most(?:ly| of)"
    r"|other than|apart from|aside from|else|other|rest|let me|after|once|until"
    rf"|not (?:yet )?(?:ready|safe|good))\b|{cue('reservation')}",
    "fine, but slow",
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
_SUMMARY = pattern(rf"(?:summary|conclusion|verdict|assessment|{cue('recap')})$", "in summary")
_EMPTY_HEADING = pattern(
    r"\W{0,4}(?:blocking |critical )?(?:issues|findings|blockers)\b", "blocking issues"
)


def implied_pass(lines: list[Line], found: list[Found]) -> Label:
    """An approval, where nothing blocks and nothing leaves room for doubt."""
    if any(_DOUBT.match(line.lower) for line in lines) or _lists_unrated_faults(lines):
        return Label(Decision.UNKNOWN)
    unrated = [finding for finding, _ in found if not finding.severity]
    if any(_HARM.search(finding.title.lower()) for finding in unrated):
        return Label(Decision.UNKNOWN)
    if len(unrated) < len(found):
        rated = next(words for finding, words in found if finding.severity)
        return _approval("minor-findings", rated, guessed=bool(unrated) or _speaks_of_harm(lines))
    if clear := _summing_up(lines, _ALL_CLEAR) or _empty_list(lines):
        return _approval("no-issues", clear.raw, guessed=bool(unrated))
    if any(_SHORTFALL.search(line.lower) for line in lines[-EDGE_LINES:]):
        return Label(Decision.UNKNOWN)
    if not unrated and (praise := _summing_up(lines, _PRAISE)):
        return _approval("praise", praise.raw, guessed=True)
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


def _summing_up(lines: list[Line], words: re.Pattern[str]) -> Line | None:
    """The line that says these words of the whole work, without reservation."""
    summaries = [
        line
        for heading, line in pairwise(lines)
        if heading.level and _SUMMARY.search(heading.lower)
    ]
    for line in lines[:EDGE_LINES] + summaries[-1:] + lines[-EDGE_LINES:]:
        is_prose = not (line.item or line.lower.startswith("|"))
        if is_prose and words.search(line.lower) and not _RESERVATION.search(line.lower):
            return line
    return None


def _empty_list(lines: list[Line]) -> Line | None:
    """A heading for blocking issues that has "None" under it."""
    for heading, line in pairwise(lines):
        if _EMPTY_HEADING.match(heading.lower) and says_nothing_found(line.lower):
            return line
    return None


def _approval(rule: str, words: str, *, guessed: bool) -> Label:
    return Label(Decision.APPROVED, LabelSource.RULE, rule, excerpt(words), guessed=guessed)
