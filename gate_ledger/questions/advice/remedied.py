"""The scores as they are shown: a fault whose remedy is gone is no longer held against a gate.

Remedies for reviewers are drawn from the plain scores, so this step must come after both.
"""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from gate_ledger.questions.advice.rules import Ground
from gate_ledger.questions.advice.scorecard import Score, listed, scores
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.questions.remedies.tables import found, gates_of
from gate_ledger.remedies.counting import Remedy, Status

# The kinds of remedy that speak of each fault.
_KINDS = {
    Ground.FAILING: ("broken_gate", "wrong_command"),
    Ground.NOISY: ("reviewer", "repeated_block", "standing_failure"),
    Ground.SLOW: ("slow_hook",),
    Ground.IDLE: ("reviewer",),
    Ground.REDUNDANT: ("reviewer",),
}


def current_scores(given: Inputs) -> list[Score]:
    return with_remedies(given.once(scores), given.checks, given.once(found))


def with_remedies(scored: list[Score], checks: pl.DataFrame, remedies: list[Remedy]) -> list[Score]:
    """A remedy is about the gates of those of its checks that are among these."""
    by_gate = defaultdict(list)
    for remedy in remedies:
        for gate in gates_of(remedy, checks):
            by_gate[gate].append(remedy)
    return listed([_remedied(score, by_gate[score.figures.gate]) for score in scored])


def _remedied(score: Score, remedies: list[Remedy]) -> Score:
    own = [remedy for remedy in remedies if remedy.kind in _KINDS.get(score.ground, ())]
    if lasting := [remedy for remedy in own if remedy.status is not Status.GONE]:
        return replace(score, remedy_id=lasting[0].remedy_id)
    # It may have failed since in another way.
    failed_at = score.figures.last_failed_at if score.ground is Ground.FAILING else None
    if any(failed_at is None or failed_at <= remedy.case.last_at for remedy in own):
        return replace(score, ground=Ground.STOPPED)
    return score
