"""What a request asks for: a review, or some other work."""

import re

from gate_ledger.languages import cue
from gate_ledger.text.patterns import caseless, pattern

_OPENING = 600  # characters in which a prompt says what it wants; the material comes after
_BODY = 20_000
_TITLE = 120


_REVIEW = rf"(?:\b(?:review|audit|critique)\b|{cue('review')})"
_FAULTS = r"(?:bugs?|issues|flaws|defects|problems|violations|vulnerabilit\w{1,3}|regressions)"
_SENTENCE = r"(?:^|[\n.:!,] ?|\b(?:please|you to|is to|and|then|now|you) )[#* ]{0,6}"

_NAMES_REVIEW = caseless(
    rf"{_REVIEW}|\b(?:reviews|reviewer|critic|second opinion|red[ -]team)\b", "Get a second opinion"
)
_ONLY_JUDGES = caseless(
    r"(?:proofread|poke holes|find (?:holes|flaws)|stress[ -]test the plan)\b",
    "Poke holes in the plan",
)
_ONLY_REVIEW = caseless(r"(?:\w{1,20} )?(?:code|security|plan|design) review", "Final code review")
_ASKS = caseless(
    rf"{_SENTENCE}(?:\w{{2,15}}ly )?(?:re-?|code[ -])?(?:review|audit|critique)"
    r" (?:the|this|these|that|my|our|a|an|all|each|every|it|for|PR|pull|commits?|code|changes"
    r"|diff|branch|plan|request)\b"
    r"|\b(?:do|doing|perform|performing|conduct|conducting|provide|give me|need) (?:an? |the )"
    r"(?:[\w,-]{1,20} ){0,4}(?:review|audit|second opinion)\b"
    rf"|^review\b|{cue('asks_for_review')}",
    "Please review the diff",
)
_CASTS_AS_REVIEWER = caseless(
    r"\b(?:you are|you're|act as|acting as) (?:[\w*/,'-]{1,25} ){0,6}\*{0,2}"
    r"(?:(?:re-)?reviewing|auditing|reviewer|auditor|critic|verifier)\b"
    r"|^reviewing (?:an?|the) (?:\w{1,12} )?(?:commit|diff|change|pull request|PR)\b",
    "You are a senior code reviewer",
)
_SYNTHESIS = caseless(r"\b(?:synthesis|synthesi[sz]e|consolidate)\b", "Consolidate the reviews")
_HUNTS_FAULTS = caseless(
    rf"\b(?:find|scan|hunt|look|check)\b[^\n.]{{0,40}}\b{_FAULTS}\b|\bbug (?:scan|hunt|finder)",
    "Scan the parser for bugs",
)
NAMES_CHANGE = caseless(
    r"\b(?:diff|PR|pull request|commits?|changes)\b", "Look at this pull request"
)
_VERIFIES = caseless(
    r"^(?:re-?|final |independent(?:ly)? )?"
    r"(?:verify|validate|(?:sanity|fact|double)?[ -]?check|evaluate|assess)\b"
    r"|\b(?:verification|validation|compliance(?: check)?)$",
    "Verify the migration",
)
_AGAINST_STANDARD = caseless(
    r"\b(?:claims?|complian\w{1,2}|comply|acceptance criteri\w{1,2}|verdict|pass(?:/| or )fail"
    r"|discrepanc\w{1,3}|correctness|mistakes|against the (?:spec|plan|requirements|code(?:base)?)"
    r"|match(?:es)? the (?:spec|plan)"
    r"|(?:was|were|been|is now|are now) (?:\w{2,12}ly )?"
    r"(?:fixed|addressed|implemented|applied|resolved)"
    r"|same updates|in sync|consistent with)\b",
    "Check it against the spec",
)
_WANTS_JUDGMENT = caseless(
    rf"\b(?:{_FAULTS}|findings|verdict|severity|approve\w?|concerns|gaps|correctness|feedback"
    rf"|critical|risks|holes|weaknesses|mistakes)\b|{cue('wants_judgment')}",
    "List your concerns",
)
_DOES_WORK = caseless(
    r"^(?:please |now )?(?:fix|implement|write|create|add|address|apply|update|refactor|build"
    r"|remove|rewrite|resolve|respond|reply|triage|generate|draft"
    r"|design(?! doc|(?: \w{1,20})? (?:re-)?review$| review| audit)"
    r"|set ?up|migrate|commit(?! review)|post|fetch|summari[sz]e|explore|research|investigate"
    r"|search|explain|gather|collect|extract|list|get|survey|catalog(?:ue)?|locate|recap|restate"
    r"|scaffold|convert|rename|incorporate|clear|map|look ?up|count|retrieve"
    r"|(?:finish|continue)(?! (?:\w{1,20} ){0,2}(?:review|audit)))\s"
    # Where the verb comes last, a review of a fix also opens with the word for "fix".
    rf"|^(?![^\n。]{{0,60}}(?:(?:{cue('review')})$|{cue('asks_for_review')}))"
    rf"(?:{cue('other_work')})",
    "Fix the failing test",
)
_CASTS_AS_WORKER = caseless(
    r"\b(?:you are|you're) (?:(?:implementing|fixing|building|addressing|researching|surveying"
    r"|applying|doing [^.\n]{1,40} work)"
    r"|(?:an?|the) (?:\w{1,20} )?(?:implementer|fixer))\b"
    r"|\byour (?:task|job) is to (?:implement|fix|build|address|research|survey)\b",
    "You are implementing Task 2",
)
# The agent sees the work through, so its last words are a report of work and no verdict.
_ALSO_DELIVERS = caseless(
    r"\b(?:review|audit)(?:,| and| \+| &|,? then) (?:merge|ship|open (?:an? |the )?PR)\b",
    "Review and merge the branch",
)
_PASSES_ON_OUTPUT = caseless(
    r"\b(?:return|hand back|give me|paste|show me|print) (?:\w{1,12} ){0,3}(?:output|diff)"
    r" (?:unchanged|verbatim|as[ -]is)\b"
    r"|\b(?:return|hand back|give me|paste) (?:only )?the (?:raw|full|complete) (?:output|diff)\b",
    "Run git diff and return the raw output",
)
# It finds out where things stand, and judges no work.
_LOOKS_UP = caseless(
    r"\beligib|\breview (?:status|state)\b"
    r"|^find (?:\w{1,20} ){0,3}(?:reviews|review (?:files?|reports?|config\w{0,7}))\b",
    "Check the review status",
)
_SORTS_BACKLOG = caseless(
    r"\b(?:verifying|auditing|checking) (?:whether |which |the ){0,2}open (?:\w{1,10} )?"
    r"(?:issues|tickets)\b",
    "You are checking which open issues are obsolete",
)
_ON_A_FIXTURE = caseless(
    r"\b(?:(?:you are|you're) (?:running|executing)|this is) an? (?:skill )?"
    r"(?:eval|(?:evaluation|test run|trial|benchmark) of (?:the|a|our) \S{1,40} skill)\b"
    r"|(?:\b(?:run|try|test|follow|use|apply|execute)\b[^\n]{0,80}\bskill\b|^/)[^\n]{0,80}"
    r"\b(?:on|against) (?:the|this|a|our) (?:[\w-]{1,20} ){0,2}fixture\b"
    rf"|\b(?:planted|seeded) (?:{_FAULTS}|faults|errors)\b|\b(?:{_FAULTS}|faults) planted\b"
    r"|\bgrade yourself\b|^/\S{1,80} \S{0,200}\bevals?/(?:fixtures|files)/",
    "Try the skill on this fixture",
)
_NAMES_EVAL_RUN = caseless(
    r"^(?:re-?)?run\b.{0,60}\bevals?(?: #?\d{1,3})?$|^eval[ -]?\d|\bwith(?:out)?[ _-]skill\)?$",
    "Run the audit eval",
)
_LABEL = caseless(r"^[\w #.-]{1,25}: ", "Task 4: add the form")
# "Review" as part of a subject, which says nothing of the job.
_REVIEW_AS_TOPIC = caseless(
    r"\b(?:literature|product|customer) reviews?\b|\baudit[ -](?:log|logging|trail)s?\b"
    r"|(?<=\w )review (?:page|screen|form|queue|feature|endpoint|component|fixes)\b"
    r"|\w-(?:review|audit)-(?:skill|page|service|tool|script|workflow)\b",
    "Literature review of caches",
)
_RECAPS = caseless(
    r"^(?:please |can you |could you )?(?:(?:re-?send|re-?post|repeat|restate|recap|summari[sz]e)"
    r"|(?:send|give|provide|show|return)(?: me)?(?= your (?:earlier|previous|last)))"
    r" (?:the|your) (?:\w{1,20} ){0,2}(?:review|findings|report|verdict|audit)\b"
    r"|\b(?:review|audit) recap\b",
    "Please resend your full review",
)
# A verifier judges what a reviewer said, not the work, and its "confirmed" is bad news.
_VERIFIES_FINDING = caseless(
    r"\b(?:verif|validat|confirm|refut|scor)\w{0,5} (?:[\w.-]{1,20} ){0,3}"
    r"(?:findings?|candidates?|(?:reported|alleged|suspected) (?:bug|issue)|review claims?)\b"
    r"|\b(?:finding|candidate) (?:verifier|verification|validator|validation)\b"
    r"|\bscoring agent\b|\ba finding (?:\S{1,40} )?claims\b",
    "Verify this finding",
)
_FINDING_VERDICTS = pattern(
    r"\bCONFIRMED\b[\s\S]{0,400}\b(?:REFUTED|FALSE[ _]POSITIVE)\b", "CONFIRMED or REFUTED"
)
_NAMES_FIX = caseless(
    r"\b(?:fix(?:e[sd])?|addressed|resolved)\b", "Verify that the findings are fixed"
)
_EXPLORES = caseless(
    r"\bto (?:understand|learn|find out|see how)\b|\bverify(?:ing)? (?:a|this|the) bug report"
    r"|^(?:investigate|explore|research|explain)\b",
    "Read it to understand the cache",
)
# "Review" that only means "read", unless a judgment is wanted too.
_READS_TO_LEARN = caseless(
    r"^review (?:how|what|where)\b|\bso (?:that )?(?:I|we) (?:can|know)\b"
    r"|\band (?:explain|describe|summari[sz]e|document)\b",
    "Review how sessions expire",
)
# Weighing what a reviewer said is not itself a check.
_WEIGHS_FEEDBACK = caseless(
    r"\b(?:review|PR|reviewer'?s?) (?:comments?|feedback|threads?)\b|\beligib"
    r"|^(?:score|verify|validate|filter|confirm)\b(?!.{0,60}\b(?:fixe[sd]|addressed|resolved)\b)"
    r".{0,30}\b(?:finding|issue|candidate|vuln)",
    "Go through the review comments",
)
_ASKS_AGAIN = caseless(
    r"\bre-?(?:review|check|verify|audit)|\b(?:another|second|fresh) (?:look|pass)"
    r"|\b(?:look|check|review|verify)\b[^\n.]{0,40}\bagain\b|\bplease (?:verify|confirm)"
    r"|\b(?:ready for|please) review|^(?:I(?:'ve| have)? )?(?:fixed|addressed)\b",
    "Take another look",
)
_REVIEWER_NAME = caseless(
    r"(?<![a-z])(?:review(?:er)?|audit(?:or)?|critic|verifier)(?![a-z])", "plan-reviewer"
)
_SERVES_REVIEWER = caseless(
    r"fix|resolv|respon|comment|feedback|writer"
    r"|^(?!.*(?:reviewer|auditor)).*(?:fetch|look.?up|search|gather|collect|locat|summar|status)",
    "review-fixer",
)


def asks_for_review(description: str, prompt: str) -> bool:
    """Whether someone who can do any job is asked to judge existing work."""
    description, opening = _REVIEW_AS_TOPIC.sub("", opening_of(description)), opening_of(prompt)
    if asks_for_other_work(description) or is_about_a_review(description, prompt):
        return False
    if _LOOKS_UP.search(description) or _is_errand(opening):
        return False
    if _CASTS_AS_REVIEWER.search(opening):
        return True
    if _CASTS_AS_WORKER.search(first_sentence(opening)) or _is_labelled_work(description):
        return False
    if _EXPLORES.search(first_sentence(opening)) or _DOES_WORK.match(opening):
        return False
    if _ONLY_REVIEW.fullmatch(description) or _ONLY_JUDGES.match(description):
        return True
    if _READS_TO_LEARN.search(first_sentence(opening)) and not _is_judging(prompt):
        return False
    if _NAMES_REVIEW.search(description):
        return bool(_ASKS.search(opening) or NAMES_CHANGE.search(opening)) or _is_judging(prompt)
    if _SYNTHESIS.search(description) and _NAMES_REVIEW.search(opening):
        return True
    if _VERIFIES.search(description) and _AGAINST_STANDARD.search(prompt[:_BODY]):
        return True
    if _VERIFIES.search(description) and _NAMES_FIX.search(description):
        return True
    if _HUNTS_FAULTS.search(description) and NAMES_CHANGE.search(opening):
        return True
    return bool(_ASKS.search(opening) and (not description or _is_judging(prompt)))


def asks_for_other_work(text: str) -> bool:
    """Whether a description or a short message plainly asks for something other than a review."""
    opening = first_sentence(text[:_OPENING].strip())
    is_recheck = _ASKS_AGAIN.search(text[:_OPENING])
    does_work = _DOES_WORK.match(opening) or _ALSO_DELIVERS.search(opening)
    return bool(does_work or (_WEIGHS_FEEDBACK.search(opening) and not is_recheck))


def is_tried_on_a_fixture(description: str, prompt: str) -> bool:
    """Whether the reviewer itself is on trial, so that the faults it finds are in nobody's work."""
    if _NAMES_EVAL_RUN.search(opening_of(description)):
        return True
    opening = opening_of(prompt)
    return bool(_ON_A_FIXTURE.search(opening)) and not NAMES_CHANGE.search(first_sentence(opening))


def is_about_a_review(description: str, prompt: str) -> bool:
    """Whether it asks to have an earlier review repeated, or one of its findings verified."""
    description, request = opening_of(description), first_sentence(opening_of(prompt))
    if _RECAPS.search(description) or _RECAPS.search(request):
        return True
    if _NAMES_FIX.search(description) or _ASKS_AGAIN.search(description):
        return False
    if _VERIFIES_FINDING.search(description):
        return not is_synthesis(description)
    is_named_review = _NAMES_REVIEW.search(description.partition("(")[0])
    if is_named_review or _ASKS.search(request):
        return False  # a reviewer may be told how its findings will be verified
    is_of_finding = _VERIFIES_FINDING.search(request) and not _NAMES_FIX.search(request)
    is_verifier = _VERIFIES.search(description) or "verif" in request.lower()
    return bool(is_of_finding or (is_verifier and _FINDING_VERDICTS.search(prompt[:_BODY])))


def asks_to_look_again(message: str) -> bool:
    """Whether a message to a reviewer wants a new verdict."""
    if _RECAPS.search(opening_of(message)):
        return False
    return bool(_ASKS_AGAIN.search(message[:_BODY])) or asks_for_review("", message)


def is_synthesis(title: str) -> bool:
    return bool(_SYNTHESIS.search(title))


def names_reviewer(name: str) -> bool:
    return bool(_REVIEWER_NAME.search(name)) and not _SERVES_REVIEWER.search(name)


def title_of(text: str) -> str:
    """The first line that says anything, without heading marks."""
    lines = (line.strip("# \t") for line in text[:_BODY].splitlines())
    return next((line for line in lines if line), "")[:_TITLE]


def opening_of(text: str) -> str:
    return text[:_OPENING].strip()


def _is_labelled_work(description: str) -> bool:
    """Whether other work follows a label that names no review, as in "Dev: add the form"."""
    label = _LABEL.match(description)
    if not label or _NAMES_REVIEW.search(label[0]) or _VERIFIES.match(label[0]):
        return False
    return bool(_DOES_WORK.match(description[label.end() :]))


def _is_errand(opening: str) -> bool:
    """Whether it only fetches a command's output, or sorts a backlog."""
    only_fetches = _PASSES_ON_OUTPUT.search(opening) and not _ASKS.search(opening)
    return bool((only_fetches and not _is_judging(opening)) or _SORTS_BACKLOG.search(opening))


def _is_judging(prompt: str) -> bool:
    return bool(_WANTS_JUDGMENT.search(prompt[:_BODY]))


def first_sentence(text: str) -> str:
    return re.split(r"\. |\n|。", text, maxsplit=1)[0]
