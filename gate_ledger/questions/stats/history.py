"""The table `history`: one row on the sessions and commits that the summary is about."""

import polars as pl

from gate_ledger.questions.commits.rates import worth_reading
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.shell.quoting import command_line

_SESSIONS = """
    select session_id, repository, project, source, nullif(started_at, 'epoch') as at
    from sessions where session_id not in (from _internal.trial_sessions)
"""


def history(given: Inputs) -> pl.DataFrame:
    """Its repository is NULL unless there is just one."""
    seen = given.checks.select("session_id", "repository", at="checked_at")
    if not given.scope.gate:
        sessions = given.scope.narrow(given.db, given.db.frame(_SESSIONS), "at")
        seen = pl.concat([seen, sessions.select(seen.columns)], how="vertical_relaxed")
    silenced, words = worth_reading(given)
    command = command_line(["gate-ledger", *words, *given.scope.flags()]) if words else None
    repository = pl.col("repository").drop_nulls()
    return seen.select(
        repository=pl.when(repository.n_unique() == 1).then(repository.first()),
        repositories=pl.when(repository.len() > 0).then(repository.n_unique()),
        sessions=pl.col("session_id").n_unique(),
        first_at=pl.col("at").min(),
        last_at=pl.col("at").max(),
        silenced=pl.lit(silenced, pl.Int64),
        command=pl.lit(command, pl.String),
    )
