"""The report's card on the fates of findings, which are grouped as on the scorecard."""

from operator import itemgetter

import polars as pl

from gate_ledger.estimates.rates import shares
from gate_ledger.questions.common.cards import Card, Rates, ReportPart
from gate_ledger.questions.common.fates import review_findings
from gate_ledger.questions.common.links import FINDINGS, REVIEWS
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.records.vocabulary import Fate
from gate_ledger.render.result import Tables
from gate_ledger.text.counts import counted

_UNDECIDED = "undecided"
_DECIDED = [Fate.FIXED.value, Fate.DISPUTED.value]


def _tables(given: Inputs) -> Tables:
    findings, fate = given.once(review_findings), pl.col("fate")
    grouped = pl.when(fate.is_in(_DECIDED)).then(fate).otherwise(pl.lit(_UNDECIDED))
    known = findings.drop_nulls("fate").with_columns(fate=grouped)
    fates = shares(known, ["gate"], "fate", [*_DECIDED, _UNDECIDED])
    fixed = pl.col("rate").filter(fate == Fate.FIXED.value).first().over("gate")
    return {"fates": fates.sort(fixed, maintain_order=True), "all": findings.select("fate")}


def _left_out(tables: Tables) -> str:
    fates = tables["all"]["fate"]
    findings = counted(len(fates), "finding")
    return f"Left out: {fates.null_count():,} of {findings} whose fate is unknown."


_CARD = Card(
    10,
    "Whose findings get fixed?",
    "What became of each review's findings, of those whose fate the logs show. Fixed does not "
    "prove a finding right, nor undecided wrong.",
    Rates(
        itemgetter("fates"),
        among=FINDINGS.only(REVIEWS).where(fate="known"),
        hit=None,
        needs="findings of one review with a known fate",
        note=_left_out,
    ),
)

REPORT = ReportPart(_tables, [_CARD])
