"""What was said of a failure: that it was meant, or that it is not the work's fault."""

import re
from datetime import datetime
from itertools import takewhile

from gate_ledger.languages import cue
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind, Message, Session
from gate_ledger.sources.timeline import TIME
from gate_ledger.text.patterns import caseless, compile_lazily
from gate_ledger.work.timeline import timelines_by

_EXCUSES = caseless(
    r"(?<!not )(?<!n't )\b(?:pre-?existing|unrelated|flak(?:y|e|es|iness)\b|out of scope"
    r"|not (?:related to|caused by|introduced by|from|due to) (?:my|our|th(?:is|ese)|the change)"
    r"|not (?:mine|ours|a regression)|already (?:fail|broken|present|there|exist)"
    r"|existing (?:[\w/`.-]+ ){0,4}(?:failure|error|issue|breakage)|known (?:failure|issue)"
    r"|(?:also )?fails? (?:the same way |identically )?(?:on|in) (?:main|master|the base)"
    r"|outside (?:of )?(?:my|this|our|the) (?:[\w-]+ ){0,2}(?:scope|lane|change|task|files)"
    r"|environment(?:al)?[ -](?:issue|problem|specific|dependent|related|failure)"
    r"|(?:requires?|needs?|missing|without|no) (?:an? |the )?(?:running |live |local |real )?"
    r"(?:database|db|docker|postgres|network|credentials|env(?:ironment)? var))"
    rf"|{cue('excuses')}",
    "That failure is pre-existing",
)
_OF_A_FAILURE = caseless(
    r"fail|error|\btests?\b|lint|warning|\bred\b|compil|issue|block|flagged|offen[cs]e|violation"
    rf"|{cue('failure')}",
    "the failure",
)
_CURT = caseless(r"(?:\w+ ){0,2}(?:pre-?existing|flaky|unrelated)[,.]", "Confirmed pre-existing.")
_TAKES_IT_ON = caseless(
    r"\b(?:let me|I(?:'ll|’ll| will|'m|’m)?|also|now) (?:also |just )?fix(?:ed|ing)?\b",
    "Also fixed a pre-existing error",
)
_ON_PURPOSE = caseless(
    r"\bmuta(?:nts?|tion[ -](?:check|test|verif|prob|proof))|\bsabotag|\bfault[ -]inject"
    r"|\b(?:deliberately|intentionally|temporarily) (?:break|broke|revert|remov|disabl|reintroduc)"
    r"|\bprove (?:that )?(?:\w+ ){0,4}(?:fails?|catch|bites?)|\bwithout the fix\b",
    "Now a mutation check",
)
_SEEN_RED = caseless(
    r"\b(?-i:RED)\b|\bred (?:is )?(?:confirmed|as expected|(?:test )?run|state|for the)"
    r"|\b(?:new|regression) tests? (?:now )?fails? (?:on|for) the (?:\w+ ){0,3}reported"
    r"|\bconfirm(?:ed|s)? (?:the |as )?red\b|\b(?:expected|intended) (?:reasons?|red|way)\b"
    r"|\bfail(?:s|ed|ing)? (?:exactly |correctly )?(?:as|where|how) (?:expected|intended|planned)"
    r"|\b(?:reproduc(?:es?|ed)|pins?) the (?:\w+ ){0,2}(?:bug|issue|regression|finding)"
    r"|\bmutants? (?:\w+ ){0,2}(?:killed|caught|die)",
    "RED confirmed",
)
_TESTS_FIRST = caseless(
    r"\bTDD\b|\btests?[ -](?:first|driven)|\bfailing (?:\w+ ){0,2}tests? first"
    r"|\b(?:write|writing|add|adding) (?:an? |the )?failing|\bred[ /→-]{1,3}green"
    r"|\b(?:tests?|regressions?|coverage) (?:\w+ ){0,3}(?:first|before (?:the )?(?:impl|fix))",
    "Write the tests first",
)
_CANNOT_TEST = caseless(
    r"\b(?:can't|cannot|(?:hard|difficult|impossible|no way) to) (?:\w+ly )?(?:be )?(?:mock|test)",
    "We can't easily mock the pool",
)
_OUTDATED = caseless(
    r"\b(?:old|previous|removed|former) (?:behaviou?r|api|contract|feature)|\bobsolete|\bsuperseded"
    r"|\bno longer (?:exists?|appl(?:y|ies)|relevant|supported)",
    "That test pins the old behaviour",
)
_SENTENCE_END = compile_lazily(r"(?<=[.!?。])\s+|\n")
_REPLIES_READ = 4
_REMARKS_BACK = 12
_LONGEST_TURN = 200


class Remarks:
    def __init__(self, session: Session) -> None:
        said = session.of_kind(Kind.ASSISTANT, Kind.PROMPT, Kind.INSTRUCTION)
        self._by_agent = timelines_by(lambda message: message.agent_id, said, TIME)

    def excuse(self, failed: Check, last_seen: Check) -> str | None:
        """In the replies to its first or last run, or in the words with which that turn ends."""
        said = [*self._after(failed, _REPLIES_READ), *self._after(last_seen, _REPLIES_READ)]
        later = self._after(last_seen, _LONGEST_TURN)
        said += list(takewhile(lambda message: message.kind is Kind.ASSISTANT, later))[-1:]
        for message in said:
            for sentence in _sentences(message.text, _EXCUSES):
                is_curt = message is said[0] and _CURT.match(sentence)
                if (is_curt or _OF_A_FAILURE.search(sentence)) and not _TAKES_IT_ON.match(sentence):
                    return sentence
        return None

    def gives_up(self, failed: Check) -> bool:
        return any(_CANNOT_TEST.search(m.text) for m in self._after(failed, 2 * _REPLIES_READ))

    def outdates(self, failed: Check) -> bool:
        return any(_OUTDATED.search(m.text[:400]) for m in self._after(failed, 2))

    def purpose(self, failed: Check, title: str, since: datetime) -> str | None:
        """Words before a run, since the run before it, or just after it, that say it was meant."""
        before = [m.text[-600:] for m in self._before(failed, 2) if m.logged_at > since]
        announced = (s for text in (title, *before) for s in _sentences(text, _ON_PURPOSE))
        return next(announced, None)

    def seen_red(self, failed: Check, until: datetime) -> str | None:
        after = [m for m in self._after(failed, 1) if m.logged_at < until]
        return next((s for m in after for s in _sentences(m.text[:400], _SEEN_RED)), None)

    def tests_first(self, failed: Check) -> str | None:
        """Words of the brief, or not long before the run, by which tests come first."""
        said = [
            *reversed(self._before(failed, _REMARKS_BACK)),
            *self._by_agent[failed.agent_id][:1],
        ]
        return next((s for m in said for s in _sentences(m.text, _TESTS_FIRST)), None)

    def _after(self, run: Check, count: int) -> list[Message]:
        return self._by_agent[run.agent_id].since(run.ended_at, count)

    def _before(self, run: Check, count: int) -> list[Message]:
        return self._by_agent[run.agent_id].until(run.checked_at, count)


def _sentences(text: str, words: re.Pattern[str]) -> list[str]:
    if not words.search(text):
        return []
    return [each.strip()[:300] for each in _SENTENCE_END.split(text) if words.search(each)]
