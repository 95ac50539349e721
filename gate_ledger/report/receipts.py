"""The commits that the page lists, each with its receipt and the checks behind it."""

from collections import defaultdict

import polars as pl

from gate_ledger.questions.commits import tables
from gate_ledger.questions.commits.text import receipt_of
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.render.wording import Row

MOST_RECEIPTS = 3000  # the newest; so many take about a megabyte
_PLAIN = ["commit_id", "committed_at", "tests", "lint", "ci", "silenced", "open_findings"]
_TEXTS = ["repository", "sha", "subject", "branch", "tool_use_id"]
_LINE = 200  # characters of a subject


def listed_commits(given: Inputs, has_text: bool) -> list[Row]:
    """Newest first. One that was amended is listed once, as the figures count it."""
    commits = tables.standing_commits(given)
    newest = commits.head(MOST_RECEIPTS)
    evidence = tables.evidence(given.db, newest["commit_id"].to_list())
    checks, findings = evidence["checks"], evidence["findings"]
    if not has_text:
        newest = newest.with_columns(pull_request=None)
        checks = checks.with_columns(title=None, resolution_evidence=None)
        findings = findings.with_columns(title="finding_id")
    checks_of, findings_of = _by_commit(checks), _by_commit(findings)
    rows = commits.select(
        *_PLAIN, *(pl.col(name).str.slice(0, _LINE) for name in _TEXTS if has_text)
    ).with_columns(pl.col("committed_at").dt.strftime("%Y-%m-%d %H:%M"))
    listed = [{name: value for name, value in row.items() if value} for row in rows.to_dicts()]
    for row, commit in zip(listed, newest.to_dicts(), strict=False):
        own = checks_of[commit["commit_id"]]
        row["receipt"] = receipt_of(commit, own, findings_of[commit["commit_id"]])
        row["checks"] = list(dict.fromkeys(check["check_id"] for check in own))
    return list(listed)


def _by_commit(table: pl.DataFrame) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in table.to_dicts():
        rows[row["commit_id"]].append(row)
    return rows
