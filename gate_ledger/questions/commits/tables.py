"""The list of commits, and the tables of a receipt."""

import json
import re
from pathlib import Path

import polars as pl

from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.questions.commits import checkout
from gate_ledger.questions.commits.matching import Code, Match, MatchedBy, match_all
from gate_ledger.questions.commits.rates import CHECKS_BEHIND, IS_STANDING, commits_in_scope
from gate_ledger.questions.common.scope import Inputs, known_word, project_name
from gate_ledger.records.vocabulary import Checked
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import Row
from gate_ledger.sources.repositories import checkout_of
from gate_ledger.store.database import Database

UNKNOWN = "unknown"  # what --tests calls a NULL
ID_MARK = "id:"  # before a commit_id, which would else pass for a hash
_HASH = re.compile("[0-9a-f]{4,64}")
_LOGGED = """
    select c.*, i.project, i.is_replaced, coalesce(r.logged_at, c.committed_at) as answered_at
    from commits as c
    join _internal.commits as i using (commit_id)
    left join (
        select tool_use_id, max(logged_at) as logged_at from _internal.commit_answers group by all
    ) as r on r.tool_use_id = c.tool_use_id
    where c.committed_at is not null
    order by c.committed_at, commit_id
"""
_CHECKS = f"""
    select commit_id, role, check_id, gate, title, decision, resolution_evidence
    from ({CHECKS_BEHIND}) join gate_checks using (check_id)
    where commit_id in (select unnest(?::varchar[]))
    order by checked_at, check_id, commit_id, role
"""
_FINDINGS = """
    select commit_id, finding_id, title, file, line, fate
    from _internal.commit_findings as o join findings using (finding_id)
    where commit_id in (select unnest(?::varchar[]))
    qualify row_number() over (partition by commit_id, o.fault_id order by finding_id) = 1
    order by finding_id, commit_id
"""


def list_commits(given: Inputs, tests: str | None) -> Tables:
    """An amended commit is listed in its last form only, as it is counted."""
    refuse_blank({"--tests": tests})
    commits = standing_commits(given)
    if tests:
        tests = known_word(tests, [*Checked, UNKNOWN], "verdict of tests")
        commits = commits.filter(pl.col("tests").fill_null(UNKNOWN) == tests)
    return {"commits": commits.select(*given.db.column_types("commits"))}


def standing_commits(given: Inputs) -> pl.DataFrame:
    """Those in scope that no amendment replaced, newest first."""
    return given.once(commits_in_scope).filter(IS_STANDING)


def receipt(db: Database, revisions: str) -> Tables:
    """One row for each commit that is named, whether or not a log covers it."""
    refuse_blank({"The hash or range": revisions})
    named = revisions.strip()
    rows = [_with_id(db, named)] if named.startswith(ID_MARK) else _rows_of(db, named)
    schema = db.frame("select *, '' as matched_by, '' as code from commits limit 0").schema
    table = pl.DataFrame(rows, schema)
    return {"commits": table} | evidence(db, table["commit_id"].drop_nulls().to_list())


def _with_id(db: Database, named: str) -> dict[str, object]:
    start = named.removeprefix(ID_MARK).lower()
    found = db.frame("from commits where starts_with(commit_id, ?)", start)
    if found.height != 1:
        raise LedgerError(
            f"{found.height:,} logged commits fit {named!r}. Give it as `gate-ledger commits` "
            "lists it, or the whole commit_id."
        )
    return _row(Match(found.row(0, named=True), MatchedBy.ID, Code.SAME))


def _rows_of(db: Database, revisions: str) -> list[dict[str, object]]:
    logged = db.frame(_LOGGED).to_dicts()
    try:
        commits = checkout.commits_named(revisions)
    except LedgerError:
        if not (known := _with_hash(logged, revisions.lower())):
            raise
        return [_row(Match(known, MatchedBy.HASH, Code.SAME))]
    here = _repositories_here(logged)
    logged = [row | {"is_here": row["repository"] in here} for row in logged]
    hashes = [row["sha"] for row in logged if row["is_here"] and row["sha"]]
    versions = checkout.earlier_versions(filter(_HASH.fullmatch, hashes))
    return [
        _row(match) | {"sha": commit.sha, "subject": commit.subject}
        for commit, match in zip(commits, match_all(commits, versions, logged), strict=True)
    ]


def evidence(db: Database, commit_ids: list[str]) -> Tables:
    """The checks behind these commits, and the findings that they left open."""
    return {"checks": db.frame(_CHECKS, commit_ids), "findings": db.frame(_FINDINGS, commit_ids)}


def _row(match: Match) -> dict[str, object]:
    row = {**(match.logged or {}), "matched_by": match.by, "code": match.code}
    if match.code is Code.CHANGED:  # these were said of other code
        row |= dict.fromkeys(["tests", "tests_check_id", "lint", "lint_check_id", "ci"])
    return row


def _with_hash(logged: list[dict[str, object]], sha: str) -> Row | None:
    """The log may hold more of a hash than was typed, or less."""
    if not _HASH.fullmatch(sha):
        return None
    found = [
        row
        for row in logged
        if isinstance(known := row["sha"], str) and (known.startswith(sha) or sha.startswith(known))
    ]
    if len(found) > 1:
        raise LedgerError(
            f"{len(found)} logged commits fit {sha!r}. Give more of the hash, in its checkout."
        )
    return found[0] if found else None


def _repositories_here(logged: list[dict[str, object]]) -> set[object]:
    """The ledger's names for this checkout's repository, which may be a clone or a worktree."""
    told = json.loads(checkout_of(str(Path.cwd())) or "{}")
    root, remote = Path(told.get("root") or Path.cwd()), told.get("remote") or ""
    names = {name.lower() for name in (root.name, remote, project_name(remote))}
    return {
        row["repository"]
        for row in logged
        if str(row["repository"]).lower() in names or Path(str(row["project"])).is_relative_to(root)
    }
