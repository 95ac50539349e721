"""Reviewers that answered without having seen the work, or before they were done."""

import re

from gate_ledger.classify.reviews.failures import failure
from gate_ledger.classify.reviews.markdown import Line, excerpt, read_lines
from gate_ledger.languages import cue
from gate_ledger.records.checks import Label
from gate_ledger.records.vocabulary import Decision, LabelSource
from gate_ledger.text.patterns import pattern

EDGE_LINES = 4  # such a thing is said first or last
LONGEST_ASIDE = 500  # of a remark that a reviewer makes between two steps

_COULD_NOT = (
    r"(?:could ?n[o'’]t|can ?not|can['’]t|(?:was|am|were) (?:unable|not able) to"
    r"|wasn['’]t able to|unable to|failed to|(?:do|did) ?n[o'’]t have (?:access|permission) to)"
)
_WORK = (
    r"(?:the|this|your|any|any of the) (?:(?:requested|provided|actual|staged|changed|git|modified"
    r"|referenced) )?(?:diff|patch|changes?|changeset|commits?|pr|pull request|plan|code|files"
    r"|repo|repository|branch|workspace)(?: file| contents?)?"
    r"(?: `?[\w-]{0,40}[./][\w./-]{1,200}`?)?"
    r"(?=$|[.,:;!]| [-–—(`]| (?:because|since|as|so|due|at|in this|you|to review|under review)\b)"
)
_UNSEEN = pattern(
    rf"(?:^\W{{0,4}}|[.:,] |\b(?:i|we)(?:['’]m)? (?:\w{{1,12}}ly |still )?){_COULD_NOT} "
    r"(?:(?:actually )?(?:read|open|access|see|view|load|fetch|retrieve|obtain|get|inspect|review"
    rf"|find|locate)(?: or \w{{1,10}})? )?{_WORK}"
    rf"|\bi {_COULD_NOT} (?:complete|perform|do) (?:the|this|a) (?:\w{{1,10}} )?review"
    rf"|\bi (?:have not|haven['’]t|never) (?:seen|saw|read|reviewed) {_WORK}"
    r"|(?:^\W{0,4}|[.:] )(?:the )?(?:\w{1,10} )?(?:diff|patch)(?: file)?"
    r" (?:(?:could ?n[o'’]t|cannot)"
    r" be (?:read|opened|loaded|accessed|retrieved|found)"
    r"|(?:is|was|appears to be) (?:empty|unreadable|inaccessible|unavailable"
    r"|not (?:accessible|available|provided|readable|included)))"
    r"(?! (?:for|when|if|after)\b)"
    rf"|\bi {_COULD_NOT} (?:read|open|access) `?[\w./-]{{1,200}}\.(?:diff|patch)\b"
    r"|\bthe diff(?: file)? (?:is|was) (?:blocked|ignored|hidden|excluded) by\b"
    r"|\bno (?:diff|patch|code|plan) was (?:provided|included|attached|supplied)"
    r"|(?:^\W{0,4}|there (?:is|are|was|were) )(?:nothing|no (?:\w{1,12} )?(?:changes|diff|files))"
    r" (?:found )?to review"
    r"|\b(?:no review was|review was not) (?:performed|done|possible)"
    rf"|{cue('unseen')}",
    "i was unable to read the diff.",
)
# The reviewer found another way to the work.
_WORKED_AROUND = pattern(
    r"\b(?:instead|(?:so|but) i (?:have )?(?:read|reviewed|used|inspected|checked|compared"
    rf"|fetched|diffed|ran))\b|{cue('worked_around')}",
    "so i read the files",
)
_AT_LIMIT = pattern(
    r"\W{0,4}(?:(?:error|note|warning): )?(?:(?:i|(?:the |this )?(?:sub)?agent|the reviewer?)"
    r"(?:['’]ve| have| has| was)? )?"
    r"(?:(?:reached|hit|exceeded|stopped (?:at|after reaching)) (?:its |my |the )?"
    r"(?:max(?:imum)?[ _](?:number of |session )?(?:turns|steps|iterations)"
    r"|(?:(?:\d{1,4}|max(?:imum)?)[ -])?(?:turn|step|iteration) limit|usd budget)"
    r"|ran out of (?:turns|steps)"
    r"|(?:stopped: )?(?:max(?:imum)?[ _](?:number of )?turns|turn limit)"
    r"(?: \(\d{1,4}\))? (?:reached|exceeded))",
    "error: reached max turns (5)",
)
_NEXT_STEP = pattern(
    r"(?:^|[.!] )(?:(?:now|next|first),? )?(?:let me|i['’]ll|i will|i need to) (?:now |also )?"
    r"(?:check|read|look|verify|examine|inspect|search|run|see|start|continue|review)\b"
    r"(?:[^.]|\.\w){0,200}[.:…]{0,3}$",
    "the parser is fine. now let me check the tests:",
)
_QUOTED = re.compile(r'"[^"]{1,200}"|「[^」]{1,200}」')


def unfinished_review(lines: list[Line]) -> Label | None:
    """API_ERROR where the work was not seen, and NO_VERDICT where the reviewer hit a limit."""
    for line in lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:]:
        is_finding = line.item and not line.lower.startswith("i ")
        if is_finding or line.raw[0] in "|>":
            continue
        if _AT_LIMIT.match(line.lower):
            return _no_verdict("turn-limit", line)
        if _UNSEEN.search(_QUOTED.sub("", line.lower)) and not _WORKED_AROUND.search(line.lower):
            return failure("work-not-seen", line.raw)
    return None


def progress_remark(text: str) -> Label | None:
    """NO_VERDICT where a short answer ends by announcing the reviewer's next step."""
    lines = read_lines(text) if len(text) <= LONGEST_ASIDE else []
    if lines and _NEXT_STEP.search(lines[-1].lower):
        return _no_verdict("progress-only", lines[-1])
    return None


def _no_verdict(rule: str, line: Line) -> Label:
    return Label(Decision.NO_VERDICT, LabelSource.RULE, rule, excerpt(line.raw))
