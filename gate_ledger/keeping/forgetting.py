"""Chooses sessions, and forgets them in the ledger and in the reports and archives beside it."""

import shutil
from pathlib import Path

import polars as pl

from gate_ledger.config import Config
from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.blocks import command
from gate_ledger.questions.common.period import Moment, start_of
from gate_ledger.questions.common.scope import Scope, folders_named
from gate_ledger.render.result import Tables
from gate_ledger.report import publishing
from gate_ledger.sources.registry import refuse_unknown_source
from gate_ledger.store import drafts, forgetting, forks, helpers, opening, trials
from gate_ledger.store.database import Database
from gate_ledger.store.reports import SUFFIXES, filtered_reports, is_report, report_beside

_SESSIONS = """
    with checks as (select session_id, count(*) as checks from gate_checks group by all)
    select session_id, project, started_at, ended_at, coalesce(checks, 0) as checks, source
    from _internal.session_ids
    left join (select * exclude (source) from sessions) using (session_id)
    left join _internal.session_sources using (session_id)
    left join checks using (session_id)
    order by started_at, session_id
"""
# A fork opens at the same moment as its original, and the ledger keeps what they share once.
_HOLDING_SHARED_HISTORY = """
    with openings as (
        select session_id, project, started_at, min(logged_at) as first_own,
            session_id in (select unnest($1::varchar[])) as goes
        from sessions
        left join (from _internal.messages where logged_at > 'epoch') using (session_id)
        group by all
    )
    select distinct holder.session_id
    from openings as holder join openings as chosen using (project, started_at)
    where chosen.goes and not holder.goes
        and holder.first_own < coalesce(chosen.first_own, 'infinity')
    order by all
"""


def chosen(
    db: Database, project: str | None, session: str | None, before: Moment, source: str | None
) -> tuple[Tables, list[forks.Shared]]:
    """Whole sessions, since half of one would leave wrong cycles and follow-ups."""
    refuse_blank({"--project": project, "--session": session, "--before": before})
    refuse_unknown_source(source)
    if not (project or session or before or source):
        raise LedgerError("Say what to forget, with --project, --session, --before or --source.")
    every = sessions = db.frame(_SESSIONS)
    if session:
        sessions = _named(sessions, session)
    if before:
        sessions = sessions.filter(pl.col("ended_at") < start_of(before, "--before"))
    if source:
        sessions = sessions.filter(source=source)
    nearby: list[str] = []
    if project:
        folders = folders_named(db, project)
        nearby = _near_project(db, sessions, project, folders)
        sessions = sessions.filter(pl.col("project").is_in(folders))
    parents = helpers.possible_parents(db)
    ids = _with_helpers(db, set(sessions["session_id"]), set(every["session_id"]), parents)
    shared = forks.shared_history(db, ids)
    sharers = {row.keeper for row in shared} | set(db.column(_HOLDING_SHARED_HISTORY, ids))
    reasons = dict.fromkeys(nearby, "project")
    reasons |= dict.fromkeys(helpers.started_by(db, ids), "started")
    for helper, possible in parents.items():
        if not possible.isdisjoint(ids):
            reasons[helper] = "helper"
        elif helper in ids:
            reasons |= dict.fromkeys(possible, "parent")
    tables = {
        "sessions": every.filter(pl.col("session_id").is_in(ids)),
        "judgments": forgetting.judgments_lost(db, ids, shared),
        "shared_history": pl.DataFrame({"session_id": sorted(sharers)}, {"session_id": pl.String}),
        "staying": _staying(every.filter(~pl.col("session_id").is_in(ids)), reasons),
    }
    return tables, shared


def _near_project(
    db: Database, sessions: pl.DataFrame, project: str, folders: list[str]
) -> list[str]:
    """Those that --project selects in other commands, and those begun below its folders."""
    below = tuple(folder.rstrip("/\\") + slash for folder in folders for slash in "/\\")
    begun = sessions.select("session_id", "project").drop_nulls().rows()
    selected = Scope(project=project).narrow(db, sessions, "started_at")["session_id"]
    return [*selected, *(id_ for id_, folder in begun if folder.startswith(below))]


def _with_helpers(
    db: Database, ids: set[str], every: set[str], parents: dict[str, set[str]]
) -> list[str]:
    """A helper that may as well have served a kept session stays."""
    wider = ids | (helpers.named_by(db, sorted(ids)) & every)
    wider |= {helper for helper, possible in parents.items() if possible <= ids}
    return sorted(ids) if wider == ids else _with_helpers(db, wider, every, parents)


def _staying(kept: pl.DataFrame, reasons: dict[str, str]) -> pl.DataFrame:
    reason = pl.col("session_id").replace_strict(reasons, default=None, return_dtype=pl.String)
    return kept.select("session_id", "project", reason=reason).drop_nulls("reason")


def _named(sessions: pl.DataFrame, start: str) -> pl.DataFrame:
    found = sessions.filter(pl.col("session_id") == start)
    if found.is_empty():
        found = sessions.filter(pl.col("session_id").str.starts_with(start))
    if found.height != 1:
        problem = f"{found.height} sessions start with" if found.height else "There is no session"
        listing = command("sql", "from sessions")
        raise LedgerError(f"{problem} {start!r}. For their ids, run `{listing}`.")
    return found


def clear_leftovers(ledger: Path) -> None:
    """What killed commands left may hold the text of any session."""
    if opening.exists(ledger):
        with opening.exclusive(ledger):  # which empties the ledger's scratch folder
            pass
    drafts.clear_abandoned(ledger)
    drafts.warn_of_unnoted(ledger.parent, Path.cwd())


def forget(
    ledger: Path, config: Config, session_ids: list[str], shared: list[forks.Shared], scope: Scope
) -> None:
    """The ledger goes last: while it has the sessions, running this again completes the work."""
    try:
        reports = _remove_reports(ledger)
        for archive in trials.archives_of(ledger).glob("*"):
            if archive.name in session_ids:
                shutil.rmtree(archive)
    except OSError as error:
        raise LedgerError(
            f"Could not remove {error.filename}: {error.strerror}. The ledger is unchanged. "
            "Close any program that has the file open, and run `forget` again."
        ) from None
    forgetting.erase(ledger, session_ids, shared)
    with derive.current(ledger):  # so that other programs find the views again
        pass
    for form, no_text in reports:
        publishing.write(ledger, config, scope, None, form, no_text=no_text)


def _remove_reports(ledger: Path) -> list[tuple[str, bool]]:
    """Returns the form of each unfiltered one, and whether it was without text."""
    reports = {
        (form, no_text): path
        for form in SUFFIXES
        for no_text in (False, True)
        if is_report(path := report_beside(ledger, form, no_text=no_text))
    }
    for path in [*reports.values(), *filter(is_report, filtered_reports(ledger))]:
        path.unlink()
    return list(reports)
