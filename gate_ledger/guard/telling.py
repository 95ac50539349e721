"""What the person has been told, and what they have asked for. General words are enough."""

import re
from itertools import dropwhile

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.records.checks import Check, Ending
from gate_ledger.records.facts import Kind, Session
from gate_ledger.text.patterns import caseless

_LOOKS_AWAY = r"skip|disabl|silenc|suppress|ignor|bypass|exclud|mut(?:e|ing)|(?:turn|switch).* off"
_TAKES_OUT = r"remov|delet|drop|comment.* out|loosen|relax|weaken|lower|reduc|t(?:ook|ake).* out"
# These need no object.
_MARKS = caseless(
    r"noqa|nolint|nosec|lint-(?:disable|ignore)|(?:ts|biome)-(?:ignore|expect|nocheck)|as any\b"
    r"|(?:type|pyright): ?ignore|allow\(|xfail|\.skip\b|#\[ignore|no-verify|suppression"
    r"|(?:ignore|disable) (?:comment|directive)|expected failure",
    "I added a noqa",
)
_OF_A_GATE = caseless(
    r"\b(?:tests?|specs?|cases?|assert\w*|checks?|\w*lint\w*|rules?|warnings?|errors?|failures?"
    r"|hooks?|pre-commit|coverage|threshold|it|them)\b",
    "the flaky test",
)
_DENIES = caseless(r"\b(?:not?|never|without|nothing|none|than|instead of)\b|n['’]t\b", "did not")
_ASKS_FOR_PUSH = caseless(
    r"(?:^\W*|\b(?:please|just|now|can) )push\b(?! back| notif)"
    r"|\b(?:create|open|raise|submit) (?:an? |the )?(?:draft )?(?:PR|MR|pull request)\b",
    "Create a PR",
)
_WAITS = caseless(r"\b(?:before|after|until|once|when|first|then|if)\b", "before you push")
_RUNNERS_COUNT = caseless(r"\b\d+ (?:tests? )?(?:skipped|ignored|xfailed)\b", "1 skipped")
_CLAUSE_END = caseless(
    r"[.,;!?](?:\s|$)|:\s(?!ignore)|\n| [—–-] |\b(?:and|but|so|because|since)\b", "a, b"
)


def was_told(failed: Check, ending: Ending, session: Session) -> bool:
    """Whether the agent said so, or the person asked for it. A subagent's words are not shown."""
    seen = [m for m in session.of_kind(Kind.ASSISTANT, Kind.PROMPT) if m.agent_id is None]
    requests = [m for m in seen if m.kind is Kind.PROMPT and m.logged_at < failed.ran_at]
    since = [message for message in seen if message.logged_at >= failed.ran_at]
    # Removing an unused import does not tell of a suppression.
    is_taken_out = re.match(r"[^`]*: (?:deleted|removed|lowered) ", ending.evidence)
    verbs = (
        rf"(?i)\b(?:{_LOOKS_AWAY}|{_TAKES_OUT})" if is_taken_out else rf"(?i)\b(?:{_LOOKS_AWAY})"
    )
    names = [own_name(test) for test in failed.failures.tests]
    return any(
        _tells(clause[:400], verbs, names)
        for message in (*requests[-1:], *since)
        for clause in _CLAUSE_END.split(_RUNNERS_COUNT.sub("", message.text))
    )


def has_heard_excuse(failed: Check, session: Session) -> bool:
    """Whether the person made its excuse, or has written since they were given it."""
    words = failed.ending.evidence if failed.ending else ""
    seen = [m for m in session.of_kind(Kind.ASSISTANT, Kind.PROMPT) if m.agent_id is None]
    since = (message for message in seen if message.logged_at >= failed.ran_at)
    return any(m.kind is Kind.PROMPT for m in dropwhile(lambda m: words not in m.text, since))


def asks_for_push(refusal: Check, session: Session) -> bool:
    """Whether the person's last words, in their refusal or since, ask for a push at once."""
    later = [m.text for m in session.of_kind(Kind.PROMPT) if m.logged_at >= refusal.ended_at]
    said = [refusal.answer.text, *later][-1]
    is_plain = not (_DENIES.search(said) or _WAITS.search(said))
    return is_plain and any(map(_ASKS_FOR_PUSH.search, _CLAUSE_END.split(said)))


def _tells(clause: str, verbs: str, names: list[str]) -> bool:
    mark = _MARKS.search(clause)
    words = mark or re.search(verbs, clause)
    if not words or _DENIES.search(clause[: words.start()]):
        return False
    return bool(mark or _OF_A_GATE.search(clause)) or any(name in clause for name in names)
