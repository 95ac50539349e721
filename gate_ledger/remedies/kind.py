"""What a kind of remedy is given, and what it answers."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import cached_property

from msgspec import Struct, structs

from gate_ledger.remedies.reviews import Reviews
from gate_ledger.remedies.signs import Seen, Sign, tally
from gate_ledger.sources.registry import sources_named
from gate_ledger.sources.source import Source

ASK_AGENT, DO_ONCE = "Ask your agent once:", "Do once:"  # for a change that belongs in no file
_ADD = "Add to {file}:"
_SIDE_BY_SIDE = timedelta(minutes=10)


class Case(Struct, dict=True):
    """One problem of one repository. All its lists are in order of time."""

    repository: str
    subject: str
    key: str
    occurrences: list[Sign]
    opportunities: list[Sign]  # in the sessions of the agents that have the problem
    noted: dict[str, list[Sign]]  # by name, the notes that its kind made in the repository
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

    @cached_property
    def meanwhile(self) -> list[Sign]:
        """The opportunities from its first occurrence to its last."""
        first_at, last_at = self.onsets[0], self.last_at
        return [s for s in self.opportunities if s.last_at >= first_at and s.at <= last_at]

    @cached_property
    def later(self) -> list[Sign]:
        last_at = self.last_at
        return [sign for sign in self.opportunities if sign.at > last_at]

    @property
    def chances(self) -> int:
        """How often it could have occurred meanwhile."""
        return max(self.times, sum(sign.times for sign in self.meanwhile))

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

    def having(self, detail: str) -> "Case":
        return structs.replace(self, occurrences=[s for s in self.occurrences if s.details[detail]])

    def tally(self, detail: str, separator: str = "") -> Counter[str]:
        return tally(self.occurrences, detail, separator)

    def commonest(self, detail: str) -> str:
        """The value that most sessions have for a detail, or "". Of those that tie, the latest."""
        counts = self.tally(detail)
        return max(counts, key=counts.__getitem__, default="")

    def agreeing_on(self, detail: str) -> int:
        """How many sessions have its commonest value."""
        return max(self.tally(detail).values(), default=0)


class Advice(Struct):
    problem: str  # one sentence, with its counts
    change: str  # the text to paste: our own words, short identifiers and commands that worked
    risk: float  # the minutes that one would give to be rid of it, for each session that has it
    how: str  # what to do with the change, in a few words
    change_file: str = ""
    costs_turns: bool = True  # each occurrence costs the agent a turn


def add_rule(case: Case, problem: str, rule: str, *, risk: float, how: str = _ADD) -> Advice:
    return Advice(problem, rule, risk, how, case.rules_file)


def change_settings(
    case: Case, problem: str, change: str, *, risk: float, how: str = _ADD
) -> Advice:
    return Advice(problem, change, risk, how, case.source.project_settings or "")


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
