"""The reviews of each repository as plain rows, for the kinds that gather their signs from them."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from gate_ledger.questions.advice.rules import Ground
from gate_ledger.questions.advice.scorecard import Score, scores, scores_by
from gate_ledger.questions.checklist.evidence import REPOSITORY, plain_findings, telling_findings
from gate_ledger.questions.common.fates import IS_DISPUTED
from gate_ledger.questions.common.scope import IS_BLOCKED, IS_REVIEW, Inputs
from gate_ledger.records.vocabulary import FollowUp, GateType, Judge
from gate_ledger.remedies.reviews import Flaw, Flawed, Review, Reviews

_FLAWS = {Ground.NOISY: Flaw.NOISY, Ground.IDLE: Flaw.IDLE, Ground.REDUNDANT: Flaw.REDUNDANT}


def reviews_by_repository(given: Inputs) -> dict[str, Reviews]:
    checks = given.checks.filter(IS_REVIEW).drop_nulls("checked_at").with_columns(REPOSITORY)
    found: dict[str, Reviews] = defaultdict(Reviews)
    for row in checks.select("repository", *Review.__struct_fields__).to_dicts():
        found[row.pop("repository")].all.append(Review(**row))
    for own in telling_findings(checks, given.findings).partition_by("repository"):
        found[own["repository"][0]].findings = plain_findings(own)
    for repository, reviewer in _flawed(given, checks):
        found[repository].flawed.append(reviewer)
    return found


def _flawed(given: Inputs, checks: pl.DataFrame) -> Iterator[tuple[str, Flawed]]:
    """Those with the same flaw on the scorecard of all in scope as on that of one repository."""
    # No remedy may narrow what a security review blocks.
    own = checks.filter(pl.col("gate_type") != GateType.SECURITY.value, judge=Judge.MODEL.value)
    gates = set(own["gate"].unique())
    flaws = {
        (score.figures.gate, score.ground)
        for score in given.once(scores)
        if score.ground in _FLAWS and score.figures.gate in gates
    }
    if not flaws:
        return
    in_use = set(own.select("repository", "gate").rows())
    disputed_in = _disputed_in(given, own)
    for repository, scored in scores_by(REPOSITORY, given, among=IS_REVIEW).items():
        for score in scored:
            gate = score.figures.gate
            if (gate, score.ground) in flaws and (repository, gate) in in_use:
                yield repository, _plain(score, disputed_in)


def _disputed_in(given: Inputs, checks: pl.DataFrame) -> set[str]:
    findings = given.findings.filter("blocking", IS_DISPUTED)
    dismissed = checks.filter(IS_BLOCKED, follow_up=FollowUp.DISMISSED.value)
    return {*findings["check_id"], *dismissed["check_id"]}


def _plain(score: Score, disputed_in: set[str]) -> Flawed:
    gate = score.figures
    return Flawed(
        gate=gate.gate,
        flaw=_FLAWS[score.ground],
        demands=gate.evidence.noise.total,
        disputed=gate.evidence.noise.count,
        disputed_in=disputed_in,
        minutes=gate.minutes,
        cost_usd=gate.cost_usd,
    )
