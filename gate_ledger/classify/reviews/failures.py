"""Tells a review, even one of errors, from a gate that failed, saw no work or did not finish."""

import re

from gate_ledger.classify.reviews.markdown import Line, by_rule, read_lines
from gate_ledger.classify.reviews.products import printed
from gate_ledger.languages import cue
from gate_ledger.records.checks import Label
from gate_ledger.records.vocabulary import Decision
from gate_ledger.sources.registry import SOURCES
from gate_ledger.text.patterns import compile_lazily, pattern

LONGEST_NOTICE = 600  # a failure is reported briefly; anything longer must open with it

_AGENT_NOTICES = "|".join(notice for source in SOURCES for notice in source.failure_notices)
# Worded by a client or a service, at the start of its message.
_OPENING = pattern(
    r"[^\w`\"]{0,4}(?:error(?: calling| executing)?:|traceback \(most recent"
    r"|(?:the )?review (?:failed[:.]|timed out|could not (?:be )?(?:run|complete))"
    r"|(?:failed|unable) to (?:run|get|perform|complete|parse) (?:the )?"
    r"(?:\w{1,12} )?(?:review|response)"
    rf"|{_AGENT_NOTICES}|{printed('failure_notices')})",
    "Failed to get the review: no route",
    re.I,
)
_SYMPTOM = pattern(
    r"rate.?limit(?:ed|_error| exceeded| reached)|quota (?:exceeded|exhausted)"
    r"|exceeded your current quota|resource.exhausted|overloaded_error"
    r"|(?:model|service) is (?:currently )?(?:overloaded|unavailable)"
    r"|\A\S{1,60} is temporarily unavailable"
    r"|\b(?:429|50[0234]) (?:too many|internal|bad gateway|service|unavailable|gateway)"
    r"|api (?:call |request )?(?:error|failed)"
    r"|timed out|deadline.exceeded|command not found|model is not supported|model .{1,40} not found"
    r"|api.key (?:is )?not (?:set|valid|found|configured)"
    r"|\b40[13]:? (?:unauthorized|forbidden)"
    r"|(?:^|: |\byou(?: are|'re) )not (?:logged in|signed in|authenticated)"
    r"|authentication (?:failed|required|error)|(?:login|sign-in) required"
    r"|please (?:log|sign) ?(?:in|out)|\brun \W?\w{1,20} (?:auth )?login|set an auth method"
    r"|(?:token|session|credentials) (?:has |have |is )?expired|(?:invalid|incorrect) api.key"
    r"|no authentication information"
    r"|connection (?:refused|reset|error)|econnre|fetch failed|empty response"
    rf"|{printed('failure_symptoms')}"
    # "Branch review failed." is a rejection: see `verdict_lines` in products.py.
    r"|(?<!branch )(?:review|gemini|llm|model)(?: \w{1,12})? (?:failed|error)\b[:.]"
    r"|\Ai (?:could not|couldn't|cannot|can't|was unable to) (?:complete|perform) the review",
    "429 Too Many Requests",
    re.I,
)
# A reviewer who speaks of such symptoms does so about the work.
_REVIEWING = pattern(
    r"\b(?:should|must|missing|lacks?|handl\w{1,3}|add|consider|when|if|never|no issues|looks? good"
    r"|correctly|plan|design|tests?|lgtm|approved?|swallow\w{0,3}|ignor\w{1,3})\b"
    r"|\.\w{1,4}:\d|\[p\d\]",
    "The client should retry",
    re.I,
)
_HOOK_CRASH = pattern(
    rf"{printed('hook_crashes')}"
    r"|\A[^\n]{0,300}(?:command not found|can't open file|failed to spawn"
    r"|\.(?:sh|py|js): (?:no such file|permission denied|not found))",
    "./check.sh: Permission denied",
    re.I,
)
# A hook that blocks nothing exits alike whether it warns or breaks, so its words must tell.
_WARNING = pattern(
    r"\A[^\n]{0,60}?(?:\b(?:warn(?:ing)?|reminder|note|hint|tip)\s?[:\]!]|⚠)",
    "Warning: the changelog was not found",
    re.I,
)
_BROKEN_PROGRAM = pattern(
    r"Traceback \(most recent|\bnode:internal/|^panic: |\bpanicked at\b|Segmentation fault"
    r"|\b(?:ENOENT|EACCES|EAGAIN|EEXIST|EPERM|EPIPE|ECONNREFUSED)\b|^[A-Z]\w{2,30}Error: "
    r"|\.rb:\d{1,6}:in .{1,300} \([A-Z][\w:]{2,40}\)$"
    r"|(?i:: (?:command )?not found|no such file or directory|permission denied|unbound variable"
    r"|cannot find (?:module|package)|no module named|syntax error near|bad interpreter"
    r"|is not recognized as|connection refused|\b(?:failed|unable) to (?:\w{1,12} ){1,4}?\w+: )",
    "sh: 1: notify: not found",
    re.M,
)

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
    r"|(?:cut off|stopped|interrupted) (?:\w{1,12} )?by (?:an?|the|its|my|your) (?:\w{1,9} )?limit"
    r"|(?:reached|hit) (?:an?|the|its|my) (?:usage|session|weekly) limit"
    r"|(?:stopped: )?(?:max(?:imum)?[ _](?:number of )?turns|turn limit)"
    r"(?: \(\d{1,4}\))? (?:reached|exceeded))",
    "error: reached max turns (5)",
)
_NEXT_STEP = pattern(
    r"(?:^|[.!] )(?:(?:now|next|first),? )?(?:let me|i['’]ll|i will|i need to) (?:now |also )?"
    r"(?:check|read|look|verify|examine|inspect|search|run|see|start|continue|review)\b"
    r"(?:[^.]|\.\w){0,200}[.:…]{0,3}$"
    r"|^no response requested\.$|^[\w ]{0,40}review (?:launched|started)\b[^.]{0,40}\.?$",
    "the parser is fine. now let me check the tests:",
)
_QUOTED = compile_lazily(r'"[^"]{1,200}"|「[^」]{1,200}」')


def failed_gate(text: str) -> Label | None:
    """API_ERROR where the text is a notice of the gate's own failure."""
    text = text.strip()
    for notice in (text, text.rpartition("\n")[2]):
        if _OPENING.match(notice) and not _is_review_of_errors(notice, whole=notice is text):
            return failure("failure-notice", notice)
    if (
        len(text) <= LONGEST_NOTICE
        and (symptom := _SYMPTOM.search(text))
        and not _REVIEWING.search(text)
    ):
        return failure("failure-symptom", text[max(0, symptom.start() - 80) :])
    return None


def failed_hook(reason: str) -> Label | None:
    """API_ERROR where a hook blocked because it broke. A failure that it reports is a rejection."""
    crash = _HOOK_CRASH.search(reason[:LONGEST_NOTICE])
    return failure("hook-failure", reason[crash.start() :]) if crash else None


def crashed_hook(complaint: str) -> Label | None:
    """API_ERROR where a hook that blocked nothing was broken, and not giving a warning."""
    if _BROKEN_PROGRAM.search(complaint[:4000]) and not _WARNING.search(complaint):
        return failure("hook-failure", complaint)
    return failed_hook(complaint)


def failure(rule: str, words: str) -> Label:
    return by_rule(Decision.API_ERROR, rule, words)


def _is_review_of_errors(notice: str, whole: bool) -> bool:
    """Whether an opening `Error:` belongs to a finding, or to a line that a reviewer quotes."""
    if not notice[:12].lower().lstrip("-*# ").startswith("error:"):
        return False
    if _SYMPTOM.search(notice[:LONGEST_NOTICE]):
        return not whole and not notice.startswith("ERROR:")
    return not whole or bool(_REVIEWING.search(notice[:LONGEST_NOTICE]))


def unfinished_review(lines: list[Line]) -> Label | None:
    """API_ERROR where the work was not seen, and NO_VERDICT where the reviewer hit a limit."""
    for line in lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:]:
        is_finding = line.item and not line.lower.startswith("i ")
        if is_finding or line.raw[0] in "|>":
            continue
        if _AT_LIMIT.match(line.lower):
            return by_rule(Decision.NO_VERDICT, "turn-limit", line.raw)
        if _UNSEEN.search(_QUOTED.sub("", line.lower)) and not _WORKED_AROUND.search(line.lower):
            return failure("work-not-seen", line.raw)
    return None


def progress_remark(text: str) -> Label | None:
    """NO_VERDICT where a short answer ends by announcing the reviewer's next step."""
    lines = read_lines(text) if len(text) <= LONGEST_ASIDE else []
    if lines and _NEXT_STEP.search(lines[-1].lower):
        return by_rule(Decision.NO_VERDICT, "progress-only", lines[-1].raw)
    return None
