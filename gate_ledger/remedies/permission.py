"""What the person said of skipping a gate, in their prompts or in their rules."""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from gate_ledger.records.facts import Kind, Session
from gate_ledger.text.patterns import caseless

SKIPPING_HOOKS = caseless(
    r"no.?verify|HUSKY=0|\b(?:skip|bypass|ignor|disabl|without)\w* (?:\S+ ){0,3}"
    r"(?:hooks?|pre-?commit|pre-?push|husky|lefthook)\b|\b(?:commit|push) (?:it )?anyway",
    "skip the hooks",
)
FORCING_MERGES = caseless(
    r"--admin|\b(?:as|with|use|using) admin\b|admin.(?:merge|override|flag)|force.merge"
    r"|merge (?:\S+ ){0,2}anyway"
    r"|\b(?:bypass|overrid|ignor)\w* (?:\S+ ){0,3}(?:protection|ci|checks)\b",
    "force-merge it",
)
_FORBIDS = caseless(
    r"\b(?:never|not|don.?t|no(?!.?verify)|avoid|stop|forbid\w*|prohibit\w*|why)\b|禁止|不要|금지",
    "Never do that",
)
_MERGE = caseless(
    r"(?<![a-z])merg(?:e|ing)(?! conflict)|\b(?:land|ship) |머지|マージ|合并", "merge it"
)
_IF_GREEN = caseless(
    r"\b(?:when|once|if|after|until|wait|make sure)\b.{0,60}\b(?:pass|green|succe)",
    "once it passes",
)
_AGREES = caseless(r"\W*(?:y|yes|yeah|yep|ok|okay|sure|go|do it|proceed|please do)\b", "Yes, do")
_CLAUSE_END = r"[.!?;]\s|\n|, (?:just|so|but) "


class Said(StrEnum):
    ALLOWED = "allowed"
    FORBIDDEN = "forbidden"
    ONLY_IF_GREEN = "only if green"
    NOTHING = "nothing"


def said_of(way: re.Pattern[str], session: Session) -> list[tuple[datetime, Said]]:
    """Each time that the person spoke of this way round a gate, or agreed to it."""
    return list(_statements(way, session))


def latest(statements: list[tuple[datetime, Said]], moment: datetime) -> Said:
    return next((said for at, said in reversed(statements) if at <= moment), Said.NOTHING)


def said_of_merging(session: Session) -> list[tuple[datetime, Said]]:
    return [
        (prompt.logged_at, Said.ONLY_IF_GREEN if _IF_GREEN.search(prompt.text) else Said.ALLOWED)
        for prompt in session.of_kind(Kind.PROMPT)
        if _MERGE.search(prompt.text)
    ]


def _statements(way: re.Pattern[str], session: Session) -> Iterator[tuple[datetime, Said]]:
    proposal = ""
    for message in session.messages:
        # The agent writes its own memory, so a note there is no permission.
        is_rule = message.kind is Kind.RULES and "memory" not in (message.name or "").lower()
        if message.kind is Kind.ASSISTANT and not message.agent_id:
            proposal = message.text
        elif message.kind is Kind.PROMPT or is_rule:
            clauses = re.split(_CLAUSE_END, message.text) if way.search(message.text) else []
            if about := [clause for clause in clauses if way.search(clause)]:
                is_forbidden = all(map(_FORBIDS.search, about))
                yield message.logged_at, Said.FORBIDDEN if is_forbidden else Said.ALLOWED
            elif not is_rule and _AGREES.match(message.text) and way.search(proposal):
                yield message.logged_at, Said.ALLOWED
