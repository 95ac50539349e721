"""The figures of Michael Rothrock's gate analysis: one person's 5,109 checks, model-labelled."""

import polars as pl

from gate_ledger.records.vocabulary import ErrorClass
from gate_ledger.render.charts import Study

CREDIT = "The study is Michael Rothrock's analysis of his own 5,109 checks: one person's results."


def _by_class(*rates: float) -> dict[str, float]:
    return {error_class.value: share for error_class, share in zip(ErrorClass, rates, strict=True)}


def _incoherent(share: float) -> dict[str, float]:
    return {ErrorClass.INCOHERENT.value: share}


# By our table, then its group, then the error class.
_FIGURES: dict[str, dict[str | None, dict[str, float] | float]] = {
    "errors": {None: _by_class(716 / 1450, 550 / 1450, 184 / 1450)},
    "errors_by_gate": {
        "review_plan": _by_class(0.54, 0.35, 0.105),
        "review_design": _by_class(0.36, 0.48, 0.16),
        "review_code": _by_class(0.55, 0.29, 0.16),
        "codereview": _by_class(0.44, 0.56, 0),
    },
    "errors_by_sight": {"project": _by_class(0.55, 0.29, 0.16), "files": _by_class(0.44, 0.56, 0)},
    "errors_by_arc": {
        "build": _incoherent(0.094),
        "feature": _incoherent(0.198),
        "release": _incoherent(0.1),
    },
    "errors_by_agents": {
        "0–2": _incoherent(0.126),
        "3–5": _incoherent(0.163),
        "6–10": _incoherent(0.135),
        "11–20": _incoherent(0.145),
        "over 20": _incoherent(0.102),
    },
    "rejection_by_arc": {
        "interactive": 0.365,
        "quick": 0.429,
        "build": 0.422,
        "feature": 0.493,
        "release": 0.524,
    },
    # The study's table by class leaves out rejections that were never re-checked.
    "recovery_by_class_rechecked": {None: _by_class(31 / 85, 31 / 100, 9 / 20)},
    "recovery_after_failure": {None: 25 / 67},
}


_ROWS = [
    (table, group, error_class, float(share))
    for table, groups in _FIGURES.items()
    for group, figure in groups.items()
    for error_class, share in (figure.items() if isinstance(figure, dict) else [(None, figure)])
]


def figures() -> pl.DataFrame:
    return pl.DataFrame(_ROWS, ["beside", "group", "error_class", "study_rate"], orient="row")


def study_beside(name: str) -> Study:
    """The study's rates for one of our tables, by the values of its grouping columns."""
    return {tuple(filter(None, key)): share for table, *key, share in _ROWS if table == name}
