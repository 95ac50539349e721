"""Reads what a few words say of a finding: that it is fixed, wrong or left."""

import re
from typing import NamedTuple

from gate_ledger.languages import cue
from gate_ledger.records.vocabulary import Fate
from gate_ledger.text.patterns import Phrases, compile_lazily, pattern


class _AnyOf:
    """Finds one of these phrases at a word's start, or one of the other languages' cues."""

    def __init__(self, phrases: Phrases, field: str) -> None:
        for source, example in phrases.items():
            pattern(source, example)
        english = rf"(?<![a-z])(?:{'|'.join(phrases)})"
        self._english, self._others = compile_lazily(english), compile_lazily(cue(field))

    def search(self, text: str) -> re.Match[str] | None:
        found = self._english.search(text)
        # The others are all in other scripts, and cost a third of the time.
        return found if found or text.isascii() else self._others.search(text)


_NOT = r"(?:not|[a-z]{2,6}n't)"
# A word is a verdict where it opens a line, a cell or a clause, and little follows it.
_OPENS = r"(?:^\W{0,6}|(?<=[—–→:|(.])\W{0,5})"
_CLOSES = r"(?=\W{0,3}(?:$|[—–:|(),.;]| - | as | because | since | with ))"
_DISPUTES = _AnyOf(
    {
        r"false[ -](?:positive|alarm)|non-?issue|not applicable": "a false positive",
        r"by design|as (?:designed|intended)|on purpose": "it works as intended",
        r"(?<!not )(?:intentional|deliberate)\b(?! \w{3})": "the delay (intentional)",
        r"(?:is|are|was|it's|that's) (?:intentional|deliberate|intended)\b": "that's intended",
        rf"(?:i|we) disagree|push(?:ing|ed)? back|{_NOT} apply\b": "it doesn't apply here",
        rf"{_OPENS}(?:dismiss(?:ed)?|declin(?:ed?|ing)|disagreed?|pushback|refuted|withdrawn"
        rf"|not valid|no (?:bug|issue)){_CLOSES}": "| 3 | tabs in comments | dismiss |",
        r"(?<![\d*] )(?:dismiss|reject|dropp)(?:ed|ing) as (?:invalid|noise|wrong|incorrect)"
        r"|(?:declin|dismiss|reject)(?:ed|ing) (?:this|that|the) (?:one|finding|suggestion)"
        r"|(?:i'm|i am|i) declin(?:ed?|ing)": "dropped as invalid",
        r"(?:finding|concern|claim|premise) (?:does|did)(?: not|n't) hold": "claim doesn't hold",
        r"reviewer (?:misread|misunderstood|overlooked)": "the reviewer misread the loop",
        rf"{_NOT} (?:actually |really )?(?:an? )?(?:real |actual |valid |practical )?"
        r"(?:bugs?|issues?|problems?|concern|regression|risk|defect|vulnerability)\b"
        r"(?! fix| before)": "not a real problem",
        r"(?:finding|review(?:er)?(?:'s)?(?: claim)?|concern|suggestion|bot|copilot|codex)s? "
        r"(?:is|was|are|were) (?:[a-z]{3,12}ly )?(?:wrong|incorrect|mistaken|invalid|moot|not valid"
        r"|unfounded|rejected|dismissed|declined|refuted)": "the reviewer is mistaken",
        r"hallucinat(?:ed|ion)|not the case": "a hallucination",
        r"(?:verified|confirmed)\W{1,3}(?:as )?(?:benign|harmless)": "verified as harmless",
        r"no change\W{1,8}(?:verified |it is |it's )?correct\b": "no change: verified correct",
        r"already (?:handled|correct|covered|guarded|safe)": "already handled by the caller",
        r"actually (?:correct|fine)|(?:is|are) (?:fine|correct) as": "it is fine as written",
        r"(?:can't|cannot|can never) (?:happen|occur)": "that cannot happen",
        r"^\W{0,6}(?:dismissed|rejected|disputed|refuted|invalid\W*$)": "## dismissed",
    },
    "disputes_finding",
)
_DEFERS = _AnyOf(
    {
        r"defer(?:red|ring)\b|defer (?:to|it|this|that|the)": "deferred to next week",
        rf"{_OPENS}defer{_CLOSES}": "### defer (5)",
        r"out[ -]of[ -]scope|(?:not in|beyond|outside) (?:\w{1,9} ){0,2}scope": "out of scope",
        r"follow-?ups?\b(?! (?:review|commit|question))": "left for a follow-up",
        r"(?:separate|future|later|another|next) "
        r"(?:pr|issue|ticket|work|iteration|release|refactor|cleanup|\w{2,9}ment)": "a later pr",
        r"for (?:later|now)\b|backlog|tech(?:nical)? debt|post-(?:merge|launch)": "fine for now",
        rf"won'?t[ -]?fix|{_NOT} (?:going to |be )?"
        r"(?:worth|fixing|addressing|changing|actioned|acting)": "not worth the churn",
        r"(?<!than )(?:left|leave|leaving|keep|kept|keeping) (?:[^ ]{1,30} ){0,4}"
        r"(?:as[ -]is|alone|open|unchanged)": "i left the loop as is",
        r"acceptable\b|no (?:action|change|fix)e?s? (?:needed|required)": "an acceptable cost",
        r"(?:^\W{0,6}|(?<=[—:|(.]) ?\W{0,3}|i(?:'ll| will|'m)? )skip(?:ped|ping)\b": "**skipped:**",
        r"(?:^\W{0,6}|i'll |let's |can )skip (?:it|this|that|these|those)\b": "i'll skip that",
        r"skipping (?:it|this|that|these|those)\b|(?<=[—|(*] )skip\W*$": "skipping those",
    },
    "defers_finding",
)
# These put a finding off only where no change may have answered it.
_PLAYS_DOWN = _AnyOf(
    {
        r"pre-?existing|non-?blocking|not blocking|nice[ -]to[ -]have|noted\b": "pre-existing",
        r"^\W{0,6}(?:remaining|suggestions)\b": "### remaining",
    },
    "plays_down_finding",
)
_FIXES = _AnyOf(
    {
        r"(?:fixed|(?<!worth )(?:fixing|addressing)|addressed|resolved|applied"
        r"|corrected)\b": "i fixed it",
        r"(?:added|removed|replaced|renamed|updated|changed|extracted|moved)\b": "added a guard",
        r"^\W{0,6}(?:[\w-]{1,20} ){0,2}fixes\b": "### review fixes",
        r"(?:implemented|deleted|switched)\b": "switched to a set",
        r"fix(?:\(| now| #?[a-z]?\d| the| all| these| both)|apply all": "fix #2",
        r"✅(?!\?)|now (?:\w{2,20}s|correctly)\b": "the parser now rejects it",
        r"(?:now|also|let me|let's|i'll|first|next),? (?:also )?(?:fix|add|remove|update|replace"
        r"|apply|address|rename|extract|move|make|change|simplify|use)\b": "now add the guard",
    },
    "fixes_finding",
)
_STILL_OPEN = _AnyOf(
    {
        rf"(?:{_NOT}|never) (?:yet |been |be |fully )?(?:fix(?:ed)?|address(?:ed)?|resolved"
        r"|applied|added|updated|removed|changed|implemented|done)\b": "not yet fixed",
        r"(?:could not|couldn't|unable to|did not|didn't) (?:get to|finish|do|complete)\b"
        r"|\d\W{1,8}(?:blocked|failed|attempted|reverted)\b": "r2: blocked by the schema",
        r"still (?:open|present|missing|broken|there)|unresolved|i reverted": "it is still open",
        r"(?:should|must|could|to|can) be \w{2,20}ed\b": "it should be removed",
        r"(?:want me|shall i|should i|would you like)\b": "shall i fix the rest?",
    },
    "leaves_open",
)
# A dispute that is only supposed, or offered as one of two answers, has not been made.
_SUPPOSES = pattern(
    r"(?:\b(?:may|might|could) be|\b(?:whether|if) [^,.;:—]{1,80}|\bor|\bversus|\bnot|n't)"
    r" (?:an? )?\W{0,3}$",
    "it may be a ",
)
_EITHER = pattern(r" or | / |或|または", "skipped (false positives or not worth it)")


class Stance(NamedTuple):
    fate: Fate  # `IGNORED` stands for a fault that is said to be still open
    cue: str  # the words that say so
    is_firm: bool = True
    heading: str = ""  # the heading that it comes from, if any


def stance_of(text: str) -> Stance | None:
    text = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    dispute, deferral = _DISPUTES.search(text), _DEFERS.search(text)
    if dispute and _SUPPOSES.search(text[: dispute.start()]):
        dispute = None
    if dispute and not (deferral and _EITHER.search(text)):
        return Stance(Fate.DISPUTED, dispute[0])
    if deferral:
        return Stance(Fate.DEFERRED, deferral[0])
    if found := _STILL_OPEN.search(text):
        return Stance(Fate.IGNORED, found[0])
    if found := _FIXES.search(text):
        return Stance(Fate.FIXED, found[0])
    if found := _PLAYS_DOWN.search(text):
        return Stance(Fate.DEFERRED, found[0], is_firm=False)
    return None
