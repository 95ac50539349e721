"""The checks behind a number."""

import polars as pl

from gate_ledger.analysis.scope import Scope, Tables, require
from gate_ledger.model import Decision, LedgerError
from gate_ledger.store.database import Database

_LISTED = ["check_id", "checked_at", "project", "gate", "decision", "title"]


def list_checks(db: Database, scope: Scope, decision: str | None) -> Tables:
    checks = scope.checks(db)
    if decision:
        require(decision.upper(), [str(known) for known in Decision], "decision")
        checks = checks.filter(pl.col("decision") == decision.upper())
    return {"checks": checks.select(_LISTED).reverse()}


def one_check(db: Database, check_id: str) -> Tables:
    findings = """
        select * exclude (session_id, position) from _private.findings
        where check_id = ? order by position
    """
    return {
        "checks": db.frame("from gate_checks where check_id = ?", check_id),
        "findings": db.frame(findings, check_id),
    }


def resolve(db: Database, prefix: str, *, removed_too: bool = False) -> str:
    """The id of the one check whose id starts so."""
    ids = "select check_id from _private.checks"
    if removed_too:
        ids += " union select subject from _private.judgments where author = 'person'"
    query = f"from ({ids}) where starts_with(check_id, ?) order by 1 limit 6"
    found: list[str] = db.column(query, prefix.lower())
    if not found:
        raise LedgerError(f"No check's id starts with {prefix!r}. `gate-ledger checks` lists them.")
    if len(found) > 1:
        raise LedgerError(f"Several checks' ids start with {prefix!r}: {', '.join(found)}.")
    return found[0]
