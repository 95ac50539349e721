"""Should each gate be kept, fixed or dropped, and why?"""

from dataclasses import dataclass, replace

import polars as pl

from gate_ledger.questions.advice.evidence import GateFigures, figures_by, with_unknown_resolutions
from gate_ledger.questions.advice.reasons import reason
from gate_ledger.questions.advice.rules import ADVICE, Advice, Ground, advise
from gate_ledger.questions.common.scope import Inputs

_WITHOUT_RESOLUTIONS = "select session_id from _internal.exported_sessions where not has_commits"
_OF_FATES = ["fixed", "disputed", "fixed_only_here"]
_COLUMNS = {
    **dict.fromkeys(["gate", "advice", "reason"], pl.String),
    **dict.fromkeys(["checks", "undecided", "findings", *_OF_FATES, "misses"], pl.Int64),
    **dict.fromkeys(["minutes", "cost_usd"], pl.Float64),
    **dict.fromkeys(["priced_checks", "unknown_fates"], pl.Int64),
    **dict.fromkeys(["kind", "remedy_id"], pl.String),
}


@dataclass(frozen=True)
class Score:
    figures: GateFigures
    ground: Ground
    remedy_id: str | None = None  # of the remedy that says the same

    @property
    def advice(self) -> Advice:
        return ADVICE[self.ground]

    @property
    def reason(self) -> str:
        return reason(self.figures, self.ground)


def scores(given: Inputs) -> list[Score]:
    """The gates in scope: those to act on, then those to keep, then the rest."""
    return scores_by(pl.lit(""), given).get("", [])


def scores_by(part: pl.Expr, given: Inputs, among: pl.Expr | bool = True) -> dict[str, list[Score]]:
    """The scores that each part of the checks gives by itself."""
    checks = given.checks
    # Whether a gate adds anything depends on the others, so --gate must not hide them.
    beside = replace(given.scope, gate=None).checks(given.db) if given.scope.gate else checks
    wanted = set(checks["gate"].unique())
    beside = with_unknown_resolutions(beside.filter(among), given.db.column(_WITHOUT_RESOLUTIONS))
    parts = figures_by(part, beside, given.findings)
    return {name: _scored(gates, wanted) for name, gates in parts.items()}


def _scored(gates: list[GateFigures], wanted: set[str]) -> list[Score]:
    grounds = advise({gate.gate: gate.evidence for gate in gates})
    return listed([Score(gate, grounds[gate.gate]) for gate in gates if gate.gate in wanted])


def listed(found: list[Score]) -> list[Score]:
    # A hook that never judges is no gate, and is named only if it needs mending.
    found = [one for one in found if one.advice is Advice.FIX or not one.figures.never_judges]
    return sorted(found, key=_place)


def _place(score: Score) -> tuple[int, float, int, str]:
    gate = score.figures
    group = {Advice.KEEP: 1, Advice.NOT_ENOUGH_EVIDENCE: 2}.get(score.advice, 0)
    return group, -gate.evidence.expense, -gate.checks, gate.gate


def scorecard(found: list[Score]) -> pl.DataFrame:
    return pl.DataFrame([_row(score) for score in found], schema=_COLUMNS)


def _row(score: Score) -> dict[str, object]:
    """The gate's figures, with NULL for those that the logs cannot show for such a gate."""
    gate = score.figures
    row = vars(gate) | {
        "advice": score.advice.value,
        "reason": score.reason,
        "undecided": gate.checks - gate.decided,
        "findings": gate.findings if gate.is_review else None,
        "misses": gate.misses if gate.judged_late else None,
        "remedy_id": score.remedy_id,
    }
    if not (gate.is_review and gate.shows_fixes):
        row |= dict.fromkeys([*_OF_FATES, "unknown_fates"])
    return {name: row[name] for name in _COLUMNS}
