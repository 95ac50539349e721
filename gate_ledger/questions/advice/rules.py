"""The rules that advise keeping, fixing or dropping a gate. docs/scorecard.md states them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from gate_ledger.estimates.rates import Share

FEWEST_TIMES = 3  # to say that something keeps happening
FEWEST_SESSIONS = 2  # one session may be one outage, or one odd task
FEWEST_TO_KEEP = 10  # checks that judged the work
FAILING_SHARE = 0.1  # of its runs
MOST = 0.5
RARE_SHARE = 0.1  # of its checks: a gate is dropped only if its own catches are surely rarer
USEFUL_SHARE = 0.1  # of its objections: a gate is kept only if surely more of them lead to a fix
SLOW_SECONDS = 10  # for one run of a hook
COSTLY_MINUTES = 30
COSTLY_DOLLARS = 5


class Advice(StrEnum):
    FIX = "fix"
    DROP = "drop"
    KEEP = "keep"
    NOT_ENOUGH_EVIDENCE = "not_enough_evidence"


class Ground(StrEnum):
    """The rule that applies to a gate. A fault's value is its `kind` in the table `actions`."""

    FAILING = "failing_gate"
    NOISY = "noisy_gate"
    SLOW = "slow_gate"
    IDLE = "idle_gate"
    REDUNDANT = "redundant_gate"
    USEFUL = "useful"
    STOPPED = "stopped"  # it had a fault, whose remedy is gone
    UNCLEAR = "unclear"


ADVICE = {
    Ground.FAILING: Advice.FIX,
    Ground.NOISY: Advice.FIX,
    Ground.SLOW: Advice.FIX,
    Ground.IDLE: Advice.DROP,
    Ground.REDUNDANT: Advice.DROP,
    Ground.USEFUL: Advice.KEEP,
    Ground.STOPPED: Advice.NOT_ENOUGH_EVIDENCE,
    Ground.UNCLEAR: Advice.NOT_ENOUGH_EVIDENCE,
}


@dataclass(frozen=True)
class Evidence:
    """What is known of one gate. Whatever is unknown counts in the gate's favour."""

    failures: Share  # of its runs
    still_fails: bool
    slow_runs: Share  # of a hook's runs
    noise: Share  # of what it blocked, that which was disputed or went unanswered
    catches: Share  # of the checks that objected, those that led to a fix
    disputes: Share  # of its findings with a known fate, those that were disputed
    has_objected: bool
    own_catches: int  # the catches that no other gate made
    possible_own_catches: Share  # of its checks: those, and all that the logs leave open
    covered_by: frozenset[str]  # the other gates that found what it found
    may_be_dropped: bool
    minutes: float
    dollars: float

    @property
    def expense(self) -> float:
        """What gates are ranked by. A minute counts as a dollar."""
        return self.dollars + self.minutes


def advise(gates: Mapping[str, Evidence]) -> dict[str, Ground]:
    """The ground for each gate's advice. Of gates that cover for each other, the cheaper stays."""
    grounds: dict[str, Ground] = {}
    dropped: set[str] = set()
    relied_on: set[str] = set()
    for name in sorted(gates, key=lambda name: (-gates[name].expense, name)):
        gate = gates[name]
        is_needed = name in relied_on or bool(gate.covered_by & dropped)
        grounds[name] = _ground(gate, is_needed)
        if ADVICE[grounds[name]] is Advice.DROP:
            dropped.add(name)
            relied_on |= gate.covered_by
    return grounds


def _ground(gate: Evidence, is_needed: bool) -> Ground:
    if gate.still_fails and _is_surely_over(gate.failures, FAILING_SHARE):
        return Ground.FAILING
    if _is_surely_over(gate.noise, MOST):
        return Ground.NOISY
    if _is_slow(gate):
        return Ground.SLOW
    if _adds_nothing(gate) and not is_needed:
        return Ground.REDUNDANT if gate.catches.count else Ground.IDLE
    may_be_noisy = gate.noise.count > MOST * gate.noise.total
    is_well_known = gate.possible_own_catches.total >= FEWEST_TO_KEEP
    if is_well_known and _is_surely_over(gate.catches, USEFUL_SHARE) and not may_be_noisy:
        return Ground.USEFUL
    return Ground.UNCLEAR


def _is_slow(gate: Evidence) -> bool:
    is_costly = gate.minutes >= COSTLY_MINUTES
    return is_costly and not gate.has_objected and _is_surely_over(gate.slow_runs, MOST)


def _adds_nothing(gate: Evidence) -> bool:
    is_costly = gate.minutes >= COSTLY_MINUTES or gate.dollars >= COSTLY_DOLLARS
    has_no_catch = not gate.own_catches and _is_surely_under(gate.possible_own_catches, RARE_SHARE)
    return gate.may_be_dropped and is_costly and has_no_catch


def _is_surely_over(seen: Share, share: float) -> bool:
    sessions = sum(count > 0 for count, _ in seen.sessions)
    recurs = seen.count >= FEWEST_TIMES and sessions >= FEWEST_SESSIONS
    return recurs and seen.bounds[0] > share and seen.count > share * seen.total


def _is_surely_under(seen: Share, share: float) -> bool:
    return seen.bounds[1] < share and seen.count < share * seen.total
