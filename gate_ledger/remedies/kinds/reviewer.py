"""A model's review is noisy, or costs much and adds nothing.

This is the [scorecard's](scorecard.md) advice, where the repository's own reviews bear it out. A
noisy reviewer has most of its demands disputed. An idle or redundant one cost $5 or 30 minutes, and
got nothing fixed that other gates missed.

Change: a rule that narrows what it blocks, or that stops running it.
"""

from collections.abc import Iterator

from gate_ledger.remedies import pasting
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.reviews import Flaw, Flawed, Review, Reviews
from gate_ledger.remedies.signs import CALLS, Sign, runs_of
from gate_ledger.text.counts import counted

_NOISY = "noisy"
_NEEDLESS = "needless"  # one key, since a single shared catch turns idle into redundant


def gather(reviews: Reviews) -> Iterator[Sign]:
    for reviewer in reviews.flawed:
        own = [review for review in reviews.all if review.gate == reviewer.gate]
        yield from _noise(reviewer, own) if reviewer.flaw is Flaw.NOISY else _waste(reviewer, own)


def _noise(reviewer: Flawed, reviews: list[Review]) -> Iterator[Sign]:
    runs = runs_of(reviewer.gate)
    said = f"had {reviewer.disputed:,} of its {reviewer.demands:,} blocking objections disputed"
    for review in reviews:
        yield review.sign(runs)
        if review.check_id in reviewer.disputed_in:
            yield review.sign(reviewer.gate, _NOISY, runs, said=said)


def _waste(reviewer: Flawed, reviews: list[Review]) -> Iterator[Sign]:
    is_idle = reviewer.flaw is Flaw.IDLE
    gain = f"led to no fix that {'the logs show' if is_idle else 'other gates missed'}"
    said = f"{gain}, and took {_expense(reviewer)} for {counted(len(reviews), 'review')}"
    signs = [review.sign(reviewer.gate, _NEEDLESS, CALLS, said=said) for review in reviews]
    signs[-1].minutes, signs[-1].cost_usd = reviewer.minutes, reviewer.cost_usd  # of them all
    yield from signs


def _expense(reviewer: Flawed) -> str:
    dollars, minutes = round(reviewer.cost_usd or 0), round(reviewer.minutes or 0)
    known = [f"${dollars:,}" if dollars else "", counted(minutes, "minute") if minutes else ""]
    return " and ".join(filter(None, known))


def advise(case: Case) -> Advice:
    name = f"`{case.subject}`" if pasting.identifier(case.subject) else "this reviewer"
    problem = f"{case.subject} {case.commonest('said')}, in {counted(case.sessions, 'session')}."
    if case.key == _NOISY:
        how = "Read a few, then add to {file}:"
        rule = (
            f"Tell {name} to block only on a fault that it can show, with the line and a case "
            "that fails, and to give the rest as suggestions."
        )
    else:
        how = "Unless a rare catch is worth that, add to {file}:"
        rule = f"Do not run {name} unless I ask for it."
    return add_rule(case, problem, rule, risk=2, how=how)


KIND = Kind(gather=gather, advise=advise, fewest_sessions=2)  # as on the scorecard
