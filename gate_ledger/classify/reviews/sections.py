"""What a heading or an item says about the lines under it."""

import re
from enum import Enum, auto

from gate_ledger.classify.reviews.products import printed
from gate_ledger.classify.reviews.severity import WORD, severity_named
from gate_ledger.languages import cue
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern


class Role(Enum):
    TOPIC = auto()  # says nothing either way
    FAULTS = auto()  # lists findings
    FINDING = auto()  # describes one
    ASIDE = auto()  # praise, questions, settled matters


_FAULTS = (
    r"(?:issues?|findings?|problems?|concerns?|bugs?|gaps?|defects?|vulnerabilit(?:y|ies)|flaws?"
    r"|discrepanc(?:y|ies)|inconsistencies|weaknesses"
    rf"|violations?|failures|review comments?|{cue('finding')})"
)
_ADVICE = r"(?:recommendations|improvements?|opportunities|observations|notes|items?|fixes|changes)"
_REMARK = r"(?: ?[(（][^()]{0,60}[)）]|(?::| [-–—]{1,2}) (?:must|should|fix|nice|none|\d).{0,40})?"
_END = rf"{_REMARK}\W{{0,4}}$"
_RATED_GROUP = pattern(
    rf"\W{{0,4}}(?:(?:one|two|three) |(?:{cue('scale')})[:： ]{{0,2}})?(?P<rating>{WORD})"
    rf"(?: ?(?:/|and|&|or|-|—) ?{WORD})?"
    rf"(?:[ -]?(?:severity|priority|risk|impact|(?:{cue('priority')})[の的]?))?"
    rf"(?:(?: [a-z]{{1,15}})? ?(?:{_FAULTS}|{_ADVICE}|{WORD}))?"
    rf"(?: (?:found|identified|to fix|before \w{{1,15}}|(?:and|&|/|for) \w{{1,15}}))?{_END}",
    "critical issues (must fix)",
)
_GROUP = pattern(
    rf"\W{{0,4}}(?:(?:here|below|these) are (?:the|my) )?(?:\w{{1,15}} ){{0,2}}{_FAULTS}"
    rf"(?: found| identified| to (?:fix|address)| worth \w{{1,9}}ing|{cue('finding_list')})?"
    rf"(?: ?[-–—:]{{1,2}} {WORD})?{_END}",
    "issues found:",
)
_OPTIONAL_GROUP = pattern(
    rf"\W{{0,4}}(?:suggested improvements|soft fixes"
    rf"|(?:improvement|optimi[sz]ation|simplification|refactoring) opportunities){_END}"
    r"|[\w ]{1,30}\((?:(?:not |non-)blocking|advisory|nice-to-have)(?:,[^()]{1,40})?\)\W{0,4}$",
    "suggested improvements",
)
_DEMANDS = pattern(
    r"\W{0,4}(?:(?:(?:final )?verdict: )?changes (?:required|requested|needed)"
    r"|what(?:'s| is) (?:still )?missing|top (?:\d|three|five) fixes)\b",
    "changes required",
)
_MUST_FIX_GROUP = pattern(
    rf"\W{{0,4}}(?:(?:(?:{_FAULTS}|things|items|what) (?:that |which )?)?"
    r"(?:must|needs?(?: to)?) (?:be )?(?:fix|address|chang|resolv|correct)\w{0,3}"
    r"|mandatory (?:fixes|changes)|must[ -]do|[\w -]{1,30}\((?:(?!no)\w{1,9} )?blockers\)"
    r"|(?:actions?|fix(?:es)?) required|required actions?|what(?:'s| is) (?:wrong|broken)"
    rf"|(?:{_FAULTS} )?(?:(?:should|to)[ -])?(?:be )?(?:fix|address|resolv)\w{{0,2}}"
    rf" \(?before (?:merg|ship|releas)\w{{0,4}}){_END}",
    "what needs to be fixed",
)
_TRAFFIC_LIGHT = pattern(r"^\W{0,4}(?:red|orange|amber|yellow)(?::| [-–—]{1,2})? ", "red: issues")
_ANY_WORD = pattern(rf"(?<![a-z-]){WORD}", "issues - high")
_ASIDE = pattern(
    r"\W{0,4}(?:not applicable|won't fix|green(?:$|:| [-–—(])"
    r"|(?:key |notable )?strengths|positives?\b|praise|pros\b|good (?:things|pra|pat)"
    r"|what(?:'s| is| was| looks| works| i)? (?:done |implemented )?(?:good|well|correct|right"
    r"|like)"
    r"|notes \((?:non-actionable|no action)|overblown|compliant areas|everything else"
    r"|(?:\w{1,9} ){0,2}(?:verified|checked|examined)[ -](?:and |as |out )?(?:found )?"
    r"(?:clean|clear|fine|good|sound|ok|compliant|non-issues)"
    r"|things done well|(?:open )?questions|non-issues|not (?:issues|flagged|bugs)|false positives"
    r"|(?:previous(?:ly)?|prior|earlier|original) (?:\w{1,12} )?(?:review|issues|findings|round)"
    r"|(?:\w{1,12} ){0,2}(?:issues?|findings?|items?|bugs?) (?:resolved|fixed|addressed)"
    r"|(?:resolved|fixed|addressed|dismissed|verified)(?:$|:| issues| findings| items| correct)"
    r"|fixes (?:verified|applied)|verification of|pre-existing|out of scope|critical files"
    r"|files (?:i )?(?:reviewed|read|modified|changed|referenced)"
    r"|test plan|plan (?:summary|restated|patch)"
    r"|risks (?:&|and) mit|(?:major changes|important notes?):?$"
    rf"|{cue('aside')})",
    "key strengths",
)
_FINDING_ID = pattern(
    rf"\W{{0,3}}(?:(?:finding|issue|problem|vuln|concern|gap|{cue('finding')}) ?#?"
    r"(?:[a-z]-?)?\d{1,3}"
    r"|(?:one )?(?:concern|edge case|gap)(?=: | [-–—])|finding(?= [-–—])"
    rf"|#\d{{1,3}}(?!['’])|observation (?:[a-z]|\d{{1,2}})(?=: | [-–—])"
    rf"|(?:{printed('finding_ids')}|[bchmlfis])-?\d{{1,3}}(?=[.:]| [-–—]))"
    r"\b[-–—.:：\s]{0,4}",
    "Finding 3: The lock leaks",
    re.I,
)
_NOTHING = pattern(
    r"all (?:\w{1,12} ){0,6}(?:been|are|were) (?:now )?(?:resolved|addressed|fixed)\W{0,2}$|"
    r"[\W_]{0,4}(?:(?:none|n/a|nothing|0)(?:$|[^\w\s]"
    r"| [-–—(]| found| identified| at | that | blocking"
    r"| verified| detected| noted| remain| to | for | critical| new"
    r"| in (?:[\w-]{1,20} ?){1,3}(?:$|[^\w\s-]))"
    r"|(?:i|we) (?:(?:did not|didn't) (?:find|identify|see|spot) any|found none)(?:\.|$)"
    r"|(?:(?:i |we )?(?:found|see|have) |there (?:are|were) )?no (?:🔴 )?(?:[\w/,-]{1,20} ){0,4}"
    r"(?:issues?|findings?|problems?|concerns?|bugs?|blockers?|gaps?|vulnerabilit\w{1,3}"
    r"|defects?|violations?)\b"
    rf"|{cue('nothing_found')})",
    "no blocking issues",
)
_SETTLED = pattern(
    r"^[✅✓✔]|(?:[-–—:(\[→] ?|[✅✓] ?)(?:now |fully |correctly )?"
    r"(?:addressed|resolved|fixed|correct|ok|good|clean|fine|acceptable|pass|verified|adequate|sound"
    r"|confirmed fixed|validated|satisfied|appropriate|safe"
    r"|(?<=[-–—] )(?:approved|aligned|consistent)"
    r"|not an? (?:\w{1,10} )?(?:issue|bug|problem|concern)|false positive"
    r"|no (?:\w{1,12} )?(?:(?:issue|defect|finding)s?(?: found| here)?|concerns?|action\b.{0,9}))"
    rf"(?:$|[.)\],]| [-–—(✅])|{cue('settled')}",
    "the lock leaks - fixed",
)
_FIXED_BY = pattern(
    r"\w{1,10}: \W{0,3}(?:fixed|resolved|addressed) (?:in|by|with|via)\b"
    r"(?!.{0,1500}\b(?:but|however|only|not|still|part\w{0,5}|except)\b)",
    "status: fixed in step 3",
)
_NO_FAULT = pattern(
    r"(?:assessment|analysis|check|overview|report|review|summary|recommendations|verification"
    r"|[?？✓✅])$|^(?:summary|overall|files) "
    r"|\b(?:is|are) (?:correct|sound|fine|appropriate)\b(?!,? but)|no changes? needed"
    r"|^[a-z]+(?: [a-z]+)?$",
    "risk analysis",
)


def section_role(lower: str) -> tuple[Role, Severity | None]:
    """The role that a heading gives its section, and the severity of the findings in it."""
    if _ASIDE.match(lower) or says_nothing_found(lower):
        return Role.ASIDE, None
    lower = _TRAFFIC_LIGHT.sub("", lower)
    if _MUST_FIX_GROUP.match(lower):
        return Role.FAULTS, Severity.HIGH
    if rated := _RATED_GROUP.match(lower):
        optional = any(word in lower for word in ("non-blocking", "not blocking", "non-critical"))
        return Role.FAULTS, Severity.LOW if optional else severity_named(rated["rating"])
    if _GROUP.match(lower):
        word = _ANY_WORD.search(lower)
        return Role.FAULTS, severity_named(word[0]) if word else None
    if _OPTIONAL_GROUP.match(lower):
        return Role.FAULTS, Severity.LOW
    return Role.FAULTS if _DEMANDS.match(lower) else Role.TOPIC, None


def without_finding_id(title: str) -> str:
    """The title without an opening such as `Finding 3:`."""
    match = _FINDING_ID.match(title)
    return title[match.end() :] if match else title


def says_nothing_found(lower: str) -> bool:
    return bool(_NOTHING.match(lower))


def names_no_fault(title: str) -> bool:
    """Whether a numbered heading is only a chapter of the review, such as `2. Risk analysis`."""
    return bool(_NO_FAULT.search(title[:200].lower()))


def status_is_settled(lower: str) -> bool:
    """Whether a line such as `Status: fixed in step 3` closes its finding."""
    return is_settled(lower[:60]) or bool(_FIXED_BY.match(lower))


def is_settled(lower: str) -> bool:
    """Whether a title or a status marks its subject as fixed, or as no fault at all."""
    return bool(_SETTLED.search(lower))
