"""Counts what a model pass changed."""

from pathlib import Path

import polars as pl

from gate_ledger.pipeline import derive

Labels = dict[str, dict[str, object]]  # by their kind, then by the id of the check or finding

_QUERIES = {
    "checks": "select check_id, true from _internal.checks",
    "decisions": "select check_id, nullif(decision, 'UNKNOWN') from _internal.checks",
    "error classes": "select check_id, error_class from _internal.checks",
    "findings": "select finding_id, blocking from _internal.findings",
    "severities": "select finding_id, severity from _internal.findings",
    "classes of findings": "select finding_id, error_class from _internal.findings",
    "fates": "select finding_id, fate from _internal.findings",
}


def labels_in(path: Path) -> Labels:
    with derive.current(path) as db:
        return {
            kind: {key: label for key, label in db.rows(query) if label is not None}
            for kind, query in _QUERIES.items()
        }


def changes(before: Labels, after: Labels) -> pl.DataFrame:
    """A row for each kind of label: how many were added, changed and removed."""
    return pl.DataFrame([{"label": kind} | _counts(before[kind], after[kind]) for kind in before])


def _counts(before: dict[str, object], after: dict[str, object]) -> dict[str, int]:
    both = before.keys() & after.keys()
    return {
        "added": len(after) - len(both),
        "changed": sum(before[key] != after[key] for key in both),
        "removed": len(before) - len(both),
    }
