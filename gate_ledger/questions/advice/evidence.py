"""Counts what the logs show of each gate, for its advice and the reason given with it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from gate_ledger.estimates.rates import Share
from gate_ledger.questions.advice.rules import SLOW_SECONDS, Evidence
from gate_ledger.questions.common.scope import (
    HAS_GAPS,
    IS_APPROVED,
    IS_BLOCKED,
    IS_DECIDED,
    IS_EXPECTED,
    IS_FAILED,
    IS_REJECTED,
    IS_REVIEW,
    NEVER_JUDGES,
)
from gate_ledger.records.vocabulary import (
    LATE,
    Decision,
    Fate,
    FollowUp,
    GateType,
    Judge,
    Resolution,
)

RECENT_CHECKS = 10  # a gate still fails if one of its last so many runs did
RECENT_SESSIONS = 3
LONGEST_MINUTES = 30  # a check that seems longer mostly waited for a person or a sleeping machine
_GATE = ["part", "gate"]
_INSURANCE = [GateType.TEST.value, GateType.CI.value, GateType.SECURITY.value]

_IS_PERSON = pl.col("judge") == Judge.HUMAN.value
_IS_LATE = pl.col("gate_type").is_in([str(kind) for kind in LATE])
_RAN = pl.col("decision") != Decision.NO_VERDICT.value
_HAS_JUDGED = _RAN & ~IS_FAILED  # though what it said may be unknown
# A person's time is no cost of the gate.
_MINUTES = pl.when(~_IS_PERSON).then(pl.col("minutes").clip(upper_bound=LONGEST_MINUTES))
# Of one gate's checks, wherever they are shown.
TOTALS = {
    "kind": pl.col("kind").mode().min(),
    "checks": pl.len(),
    "blocked": IS_BLOCKED.sum(),
    "failed": IS_FAILED.sum(),
    "never_judges": NEVER_JUDGES.all(),
}


def _followed_by(*follow_ups: FollowUp) -> pl.Expr:
    return pl.col("follow_up").is_in([str(name) for name in follow_ups]).fill_null(False)


# A rejection that names no blocking finding is judged as a whole, by what followed it.
_IS_BARE = IS_BLOCKED & (pl.col("blocking") == 0)
_IS_RUN = (pl.col("judge") == Judge.TOOL.value) & pl.col("gate_type").is_in(
    [GateType.TEST.value, GateType.LINT.value]
)
# An edit or a pass after a failed run may as well mean that it was silenced, or flaky.
_WAS_FIXED = pl.col("resolution").eq_missing(Resolution.FIXED.value)
# After a hook has stopped a call, the next edit is often that call again.
_MAY_BE_RETRIED = pl.col("gate").str.starts_with("hook:") & pl.col("silent_passes")
_IS_BARE_CATCH = (
    _IS_BARE
    & (_WAS_FIXED | (~_IS_RUN & _followed_by(FollowUp.RECOVERED, FollowUp.EDITED)))
    & ~_MAY_BE_RETRIED
    & ~HAS_GAPS
)
_IS_CATCH = _IS_BARE_CATCH | (pl.col("fixed") > 0)
# What answers a late gate or a review may be in another session, so silence is no evidence there.
_WAS_UNANSWERED = _followed_by(FollowUp.UNANSWERED) & ~IS_REVIEW & ~_IS_LATE
_IS_BARE_NOISE = _IS_BARE & ~_WAS_FIXED & (_followed_by(FollowUp.DISMISSED) | _WAS_UNANSWERED)
_MAY_BE_OWN_CATCH = (
    (pl.col("perhaps_only_here") > 0)
    | _IS_BARE
    | (_HAS_JUDGED & HAS_GAPS)
    | (_HAS_JUDGED & ~IS_APPROVED & ~IS_REJECTED)  # unread, or handed to a person
    | (IS_APPROVED & (pl.col("findings") == 0) & pl.col("conditional"))
)
_OBJECTED = IS_BLOCKED | (pl.col("findings") > 0)


def _share_of_checks(among: pl.Expr, hit: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    return among & hit, among


# Each share's count and total, for one check.
_SHARES = {
    "failures": _share_of_checks(_RAN, IS_FAILED & ~_IS_PERSON & ~_IS_LATE),
    # A hook that was stopped before its verdict kept the agent waiting all the same.
    "slow_runs": _share_of_checks(
        _RAN | pl.col("minutes").is_not_null(),
        (pl.col("judge") == Judge.HOOK.value) & (pl.col("minutes") * 60 >= SLOW_SECONDS),
    ),
    # Of blocking findings and bare rejections. Each term of the count narrows one of the total.
    "noise": (
        pl.when(~_IS_PERSON & ~HAS_GAPS).then(pl.col("blocking_disputed") + _IS_BARE_NOISE),
        pl.when(~HAS_GAPS).then(pl.col("blocking") + _IS_BARE),
    ),
    "catches": _share_of_checks(_OBJECTED & ~HAS_GAPS, _IS_CATCH),
    "disputes": (pl.col("disputed"), pl.col("findings") - pl.col("unknown_fates")),
    # Findings show that a review looked at the work, whatever its label says.
    "possible_own_catches": _share_of_checks(_HAS_JUDGED | _OBJECTED, _MAY_BE_OWN_CATCH),
}


@dataclass(frozen=True)
class GateFigures:
    gate: str
    kind: str
    is_person: bool
    is_review: bool
    never_judges: bool
    silent_passes: bool
    shows_fixes: bool
    checks: int
    decided: int
    expected: int  # the decided that were meant to fail
    blocked: int
    blocks_fixed: int
    failed: int
    bypassed: int
    no_verdict: int  # the undecided that neither failed nor were bypassed
    findings: int
    fixed: int
    disputed: int
    unknown_fates: int
    fixed_only_here: int
    blocking: int  # findings
    judged_late: int
    misses: int
    minutes: float | None
    minutes_is_lower_bound: bool
    median_minutes: float | None
    median_wait: float | None
    cost_usd: float | None
    cost_is_lower_bound: bool
    priced_checks: int
    last_failed_at: datetime | None
    evidence: Evidence


def figures_by(
    part: pl.Expr, checks: pl.DataFrame, findings: pl.DataFrame
) -> dict[str, list[GateFigures]]:
    """The figures of each gate in each part of these checks, which are in the order of time."""
    marked = _with_findings(checks.with_columns(part=part), findings)
    evidence = _evidence(marked)
    found = defaultdict(list)
    for row in _figures(marked).to_dicts():
        name = row.pop("part")
        found[name].append(GateFigures(**row, evidence=evidence[name, row["gate"]]))
    return found


def with_unknown_resolutions(checks: pl.DataFrame, session_ids: list[str]) -> pl.DataFrame:
    """The runs of these sessions have gaps too, since their export does not say how they ended."""
    is_unknown = _IS_RUN & pl.col("session_id").is_in(session_ids)
    return checks.with_columns(HAS_GAPS | is_unknown)


def _with_findings(checks: pl.DataFrame, findings: pl.DataFrame) -> pl.DataFrame:
    """The checks, each with the counts of its findings."""
    reviews = checks.filter(IS_REVIEW).select("check_id", "gate", has_judged=_HAS_JUDGED)
    findings = findings["check_id", "blocking", "fate", "fault_id"].join(reviews, on="check_id")
    finders = findings.group_by("fault_id").agg(finders=pl.col("gate").unique())
    findings = findings.join(finders, on="fault_id", how="left")
    # A review that failed or gave no verdict blocked nothing, whatever it listed.
    fate, blocking = pl.col("fate"), pl.col("blocking") & pl.col("has_judged")
    is_fixed, is_disputed = fate == Fate.FIXED.value, fate == Fate.DISPUTED.value
    is_refused = fate.is_in([Fate.DISPUTED.value, Fate.IGNORED.value]).fill_null(False)
    is_own = pl.col("finders").list.len().fill_null(1) == 1
    counts = {
        "findings": pl.len(),
        "fixed": is_fixed.sum(),
        "disputed": is_disputed.sum(),
        "unknown_fates": fate.is_null().sum(),
        "fixed_only_here": (is_fixed & is_own).sum(),
        "perhaps_only_here": (is_own & ~is_refused).sum(),
        "blocking": blocking.sum(),
        "blocking_disputed": (blocking & is_disputed).sum(),
    }
    each = findings.group_by("check_id").agg(**counts, finders=pl.col("finders").explode())
    own = checks.select("check_id").join(each, on="check_id", how="left", maintain_order="left")
    return checks.with_columns(own.with_columns(pl.col(*counts).fill_null(0)))


def _figures(checks: pl.DataFrame) -> pl.DataFrame:
    cost = pl.col("cost_usd")
    is_unpriced = cost.is_null() & _HAS_JUDGED
    is_bypassed = pl.col("rule").eq_missing("bypassed")
    return checks.group_by(_GATE, maintain_order=True).agg(
        pl.col("findings", "fixed", "disputed", "unknown_fates", "fixed_only_here").sum(),
        pl.col("blocking").sum(),
        **TOTALS,
        is_person=_IS_PERSON.any(),
        is_review=IS_REVIEW.any(),
        silent_passes=pl.col("silent_passes").any(),
        shows_fixes=~HAS_GAPS.all(),
        decided=IS_DECIDED.sum(),
        expected=(IS_DECIDED & IS_EXPECTED).sum(),
        blocks_fixed=(IS_BLOCKED & _IS_CATCH).sum(),
        bypassed=is_bypassed.sum(),
        no_verdict=(~IS_DECIDED & ~IS_FAILED & ~is_bypassed).sum(),
        judged_late=pl.col("was_judged_late").sum(),
        misses=pl.col("caught_by").count(),
        minutes=known_sum(_MINUTES).round(3),
        minutes_is_lower_bound=(
            IS_DECIDED & _MINUTES.is_null() | (pl.col("minutes") > _MINUTES)
        ).any(),
        median_minutes=_MINUTES.median(),
        median_wait=pl.coalesce("waited_minutes", "minutes")
        .filter(_IS_PERSON & ~_IS_LATE)
        .median(),
        cost_usd=known_sum(cost).round(6),
        cost_is_lower_bound=(pl.col("cost_is_lower_bound") | is_unpriced).any(),
        priced_checks=cost.count(),
        last_failed_at=pl.col("checked_at").filter(IS_FAILED).max(),
    )


def known_sum(values: pl.Expr) -> pl.Expr:
    """NULL, and not zero, where none is known."""
    return pl.when(values.count() > 0).then(values.sum())


def _evidence(checks: pl.DataFrame) -> dict[tuple[str, str], Evidence]:
    tallies = checks.group_by(*_GATE, "session_id", maintain_order=True).agg(
        pl.concat_list(count.sum(), total.sum()).alias(name)
        for name, (count, total) in _SHARES.items()
    )
    is_droppable = (pl.col("judge") == Judge.MODEL.value) & ~pl.col("gate_type").is_in(_INSURANCE)
    gates = checks.group_by(_GATE).agg(
        still_fails=IS_FAILED.filter(_RAN).tail(RECENT_CHECKS).any(),
        silent_passes=pl.col("silent_passes").any(),
        has_objected=_OBJECTED.any(),
        own_catches=(_IS_BARE_CATCH | (pl.col("fixed_only_here") > 0)).sum(),
        covered_by=pl.col("finders").explode().drop_nulls().unique(),
        may_be_dropped=is_droppable.all(),
        minutes=_MINUTES.sum(),
        dollars=pl.col("cost_usd").sum(),
    )
    failed_lately = _failed_lately(checks)
    evidence = {}
    for row in gates.join(tallies.group_by(_GATE).agg(*_SHARES), on=_GATE).to_dicts():
        part, gate = row.pop("part"), row.pop("gate")
        if row.pop("silent_passes") and (part, gate) not in failed_lately:
            row["still_fails"] = False
        row |= {name: Share(row[name]) for name in _SHARES}
        row["covered_by"] = frozenset(row["covered_by"]) - {gate}
        evidence[part, gate] = Evidence(**row)
    return evidence


def _failed_lately(checks: pl.DataFrame) -> set[tuple[str, ...]]:
    """The gates that failed in most of a project's last sessions, each after its part.

    Where passes leave no record, later sessions without a failure are the only sign of recovery.
    """
    latest, place = pl.col("checked_at").max().over("session_id"), ["part", "project_key"]
    recent = checks.select(*place, "gate", "session_id", "decision", latest=latest).filter(
        pl.col("latest").rank("dense", descending=True).over(place) <= RECENT_SESSIONS
    )
    failed_in = (
        recent.filter(IS_FAILED).group_by(*place, "gate").agg(pl.col("session_id").n_unique())
    )
    return set(failed_in.filter(pl.col("session_id") > RECENT_SESSIONS / 2).select(_GATE).rows())
