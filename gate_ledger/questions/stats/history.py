"""The table `history`: one row on the sessions and commits that the summary is about."""

import polars as pl

from gate_ledger.questions.commits.rates import IS_STANDING, commits_in_scope
from gate_ledger.questions.common.blocks import command
from gate_ledger.questions.common.scope import Inputs, nothing_matches
from gate_ledger.records.vocabulary import Checked
from gate_ledger.render.wording import Row

_FEWEST_SESSIONS = 3  # in which most problems must recur
_UNCHECKED = (Checked.FAILED.value, Checked.UNTESTED.value)  # the worse first
_WITHOUT_TEXT = "select session_id from _internal.exported_sessions where not has_text"
_SESSIONS = """
    select session_id, repository, project, source, nullif(started_at, 'epoch') as at
    from sessions where session_id not in (from _internal.trial_sessions)
"""


def history(given: Inputs) -> pl.DataFrame:
    """Its repository is NULL unless there is just one. Its command lists the worst commits."""
    seen = given.checks.select("session_id", "repository", at="checked_at")
    if not given.scope.gate:
        sessions = given.scope.narrow(given.db, given.db.frame(_SESSIONS), "at")
        seen = pl.concat([seen, sessions.select(seen.columns)], how="vertical_relaxed")
    commits = given.once(commits_in_scope).filter(IS_STANDING)
    silenced = commits["silenced"].sum() if commits["silenced"].count() else None
    worst = next((word for word in _UNCHECKED if word in commits["tests"]), None)
    listing = worst and command("commits", "--tests", worst, *given.scope.flags())
    without_text = given.db.column(_WITHOUT_TEXT)
    repository = pl.col("repository").drop_nulls()
    session = pl.col("session_id")
    return seen.select(
        repository=pl.when(repository.n_unique() == 1).then(repository.first()),
        repositories=pl.when(repository.len() > 0).then(repository.n_unique()),
        sessions=session.n_unique(),
        sessions_with_text=session.filter(~session.is_in(without_text)).n_unique(),
        first_at=pl.col("at").min(),
        last_at=pl.col("at").max(),
        silenced=pl.lit(silenced, pl.Int64),
        command=pl.lit(listing, pl.String),
    )


def why_no_advice(looked_at: Row) -> str:
    """Given the row of `history`. It is "" if there was enough to look at for an all-clear."""
    if looked_at["sessions"] and not looked_at["sessions_with_text"]:
        return "An export without text hides most problems. Look in its owner's ledger."
    if looked_at["sessions_with_text"] < _FEWEST_SESSIONS:
        return "It is too early to say: most advice needs the same problem in three sessions."
    return ""


def why_no_remedy(given: Inputs) -> str:
    looked_at = history(given).row(0, named=True)
    if given.scope.is_narrowed and not looked_at["sessions"]:
        return nothing_matches(given.db, "sessions")
    return why_no_advice(looked_at)
