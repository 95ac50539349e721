"""What a kind of remedy is given, and what it answers."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import cached_property

from msgspec import Struct

from gate_ledger.remedies.reviews import Reviews
from gate_ledger.remedies.signs import Seen, Sign
from gate_ledger.sources.registry import sources_named
from gate_ledger.sources.source import Source

_SIDE_BY_SIDE = timedelta(minutes=10)


class Case(Struct, dict=True):
    """One problem of one repository. All its lists are in order of time."""

    repository: str
    subject: str
    key: str
    occurrences: list[Sign]
    opportunities: list[Sign]  # in the sessions of the agents that have the problem
    noted: dict[str, list[Sign]]  # by name, the opportunities that its kind noted in the repository
    ends: dict[str, datetime]  # by session, when it made its last call

    @property
    def times(self) -> int:
        return sum(sign.times for sign in self.occurrences)

    @cached_property
    def onsets(self) -> list[datetime]:
        return self.starts_of(self.occurrences)

    def starts_of(self, signs: list[Sign]) -> list[datetime]:
        """When each session has its first sign. Workers that ran side by side count once."""
        firsts = {sign.session_id: sign.at for sign in reversed(signs)}
        onsets: list[datetime] = []
        beside_until = datetime.min
        for session_id, at in sorted(firsts.items(), key=lambda pair: pair[1]):
            if at > beside_until:
                onsets.append(at)
                beside_until = min(at + _SIDE_BY_SIDE, self.ends.get(session_id, at))
        return onsets

    @property
    def sessions(self) -> int:
        return len(self.onsets)

    @property
    def last_at(self) -> datetime:
        return max(sign.last_at for sign in self.occurrences)

    @property
    def minutes(self) -> float | None:
        return _known_sum(sign.minutes for sign in self.occurrences)

    @property
    def cost_usd(self) -> float | None:
        return _known_sum(sign.cost_usd for sign in self.occurrences)

    @property
    def sources(self) -> list[Source]:
        return sources_named(sign.source for sign in self.occurrences)

    @property
    def source(self) -> Source:
        """The agent that has the problem in most sessions."""
        names = Counter(name for _, name in {(s.session_id, s.source) for s in self.occurrences})
        return max(self.sources, key=lambda source: names[source.name])

    @property
    def rules_file(self) -> str:
        return " and ".join(source.rules_file for source in self.sources)

    def commonest(self, detail: str) -> str | None:
        """The value that most sessions have for a detail. Of those that tie, the latest."""
        signs = (sign for sign in reversed(self.occurrences) if sign.details.get(detail))
        pairs = dict.fromkeys((sign.session_id, sign.details[detail]) for sign in signs)
        counts = Counter(value for _, value in pairs)
        return counts.most_common(1)[0][0] if counts else None

    def agreeing_on(self, detail: str) -> int:
        """How many sessions have its commonest value."""
        value = self.commonest(detail)
        signs = (sign for sign in self.occurrences if value and sign.details.get(detail) == value)
        return len({sign.session_id for sign in signs})


class Advice(Struct, kw_only=True):
    problem: str  # one sentence, with its counts
    change_file: str
    change: str  # the text to paste: our own words, short identifiers and commands that worked
    how: str = "Add to {file}:"  # what to do with it, in a few words
    risk: float = 0  # the minutes that one would give to be rid of it, for each session that has it
    costs_turns: bool = True  # each occurrence costs the agent a turn


class Kind(Struct, kw_only=True):
    """Its name is that of its file, whose docstring is its entry in the manual."""

    observe: Callable[[Seen], Iterable[Sign]] = lambda _: ()  # as each session is derived
    # When a question is asked, for the signs that no single session shows.
    gather: Callable[[Reviews], Iterable[Sign]] = lambda _: ()
    advise: Callable[[Case], Advice | None]  # None where the evidence is thin, or no change is sure
    fewest_sessions: int = 3


def _known_sum(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
