"""The Constraint Consistency Score: does an agent still use its rules' words after a compaction?"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from gate_ledger.records.facts import Kind, Message
from gate_ledger.text.patterns import compile_lazily, pattern

WINDOW = 20
THRESHOLD = 0.4
FEWEST_OUTPUTS = 5  # on each side
FEWEST_MENTIONS = 5  # before the point, and expected after it
MOST_TERMS = 30
RULE_KINDS = (Kind.RULES, Kind.PROMPT, Kind.INSTRUCTION, Kind.SKILL)

_RULE_WORD = pattern(
    # "Tests don't need it" only describes.
    r"\b(?:must|never|always)\b|(?:(?<!\w )|\b(?:please|and|but|so|you|we) )\b(?:do not|don't)\b",
    "Never round a price",
    re.IGNORECASE,
)
_CODE_SPAN = compile_lazily(r"`([^`]{1,200})`")
_LONGEST_LINE = 1000


class Score(Struct, frozen=True):
    ccs: float | None  # None with too few outputs or mentions
    outputs_before: int
    outputs_after: int
    mentions_before: int
    mentions_after: int
    vanished: list[str]  # used more than once before and never after; commonest first


class Suggestions:
    """Code spans of rules files, and of lines that lay down a rule in prompts and skills.

    Messages can be added in any order. Those with the lower `position` give their terms first.
    """

    def __init__(self) -> None:
        self._best: list[tuple[bool, int, int, str]] = []

    def add(self, message: Message, position: int) -> None:
        if message.kind not in RULE_KINDS:
            return
        ruled, rest = _code_spans(message.text)
        spans = [*ruled, *rest] if message.kind is Kind.RULES else ruled
        new = [(n >= len(ruled), position, n, span.strip()) for n, span in enumerate(spans)]
        first: dict[str, tuple[bool, int, int, str]] = {}
        for ranked in sorted(self._best + new):
            first.setdefault(ranked[-1].casefold(), ranked)
        self._best = list(first.values())[:MOST_TERMS]

    @property
    def terms(self) -> list[str]:
        return [term for *_, term in self._best]


def suggest_terms(messages: Iterable[Message]) -> list[str]:
    suggestions = Suggestions()
    for position, message in enumerate(messages):
        suggestions.add(message, position)
    return suggestions.terms


def distinct(terms: Iterable[str]) -> list[str]:
    """The first spelling of each term that is not blank."""
    spellings: dict[str, str] = {}
    for term in filter(None, map(str.strip, terms)):
        spellings.setdefault(term.casefold(), term)
    return list(spellings.values())


class Sides(Struct, frozen=True):
    """The compacted agent's own texts, as far as its previous and its next compaction."""

    before: list[str]
    after: list[str]

    def score(self, terms: Sequence[str], window: int = WINDOW) -> Score:
        """Mentions per output after the compaction, over those before."""
        return _ratio(self.before[-window:], self.after[:window], terms)

    def control(self, terms: Sequence[str], window: int = WINDOW) -> Score:
        """The same ratio where nothing was compacted: amid the two windows before."""
        outputs = self.before[-2 * window :]
        middle = len(outputs) // 2
        return _ratio(outputs[:middle], outputs[middle:], terms)


def sides_of(messages: Iterable[Message]) -> dict[str, Sides]:
    """The sides of every compaction, by the key of its boundary or summary. Give them by time."""
    sides: dict[str, Sides] = {}
    latest: dict[str | None, Sides] = defaultdict(lambda: Sides([], []))
    last_marks: dict[str | None, Kind | None] = {}
    for message in messages:
        agent = message.agent_id
        if message.kind in (Kind.COMPACTION, Kind.SUMMARY):
            # A boundary and its summary come in either order, and are one compaction.
            is_other_kind = last_marks.get(agent) not in (None, message.kind)
            is_second_half = is_other_kind and not latest[agent].after
            last_marks[agent] = None if is_second_half else message.kind
            if not is_second_half:
                latest[agent] = Sides(latest[agent].after, [])
            sides[message.message_key] = latest[agent]
        elif message.kind is Kind.ASSISTANT and message.text and message.status != "error":
            latest[agent].after.append(message.text)
    return sides


def score(messages: Sequence[Message], compaction: Message, terms: Sequence[str]) -> Score:
    """The score of one compaction among the messages."""
    return sides_of(messages)[compaction.message_key].score(terms)


@lru_cache(maxsize=256)  # many sessions are given the same rules
def _code_spans(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those on lines that lay down a rule, and the rest."""
    ruled: list[str] = []
    rest: list[str] = []
    for prose in text.split("```")[::2]:
        for line in (line[:_LONGEST_LINE] for line in prose.splitlines() if "`" in line):
            spans = filter(_is_distinctive, _CODE_SPAN.findall(line))
            (ruled if _RULE_WORD.search(line) else rest).extend(spans)
    return tuple(ruled), tuple(rest)


def _is_distinctive(span: str) -> bool:
    return 4 <= len(span) <= 40 and any(map(str.isalpha, span))


def _ratio(before: list[str], after: list[str], terms: Sequence[str]) -> Score:
    earlier, later = _mentions(before, terms), _mentions(after, terms)
    counts = (len(before), len(after), earlier.total(), later.total())
    if min(len(before), len(after)) < FEWEST_OUTPUTS:
        return Score(None, *counts, [])
    expected = earlier.total() * len(after) / len(before)
    if min(earlier.total(), expected) < FEWEST_MENTIONS:
        return Score(None, *counts, [])
    vanished = [term for term, count in earlier.most_common() if count > 1 and not later[term]]
    return Score(later.total() / expected, *counts, vanished)


def _mentions(outputs: list[str], terms: Sequence[str]) -> Counter[str]:
    text = "\n".join(outputs).casefold()
    present = (term for term in distinct(terms) if term.casefold() in text)
    return Counter({term: len(_as_word(term.casefold()).findall(text)) for term in present})


def _as_word(term: str) -> re.Pattern[str]:
    """The literal comes first, which lets the search skip ahead."""
    literal = re.escape(term)
    start = rf"(?<!\w{literal})" if re.match(r"\w", term) else ""
    end = r"(?!\w)" if re.match(r"\w", term[-1]) else ""
    return re.compile(literal + start + end)
