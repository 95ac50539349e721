"""The remedies of the repositories in scope, as tables."""

import logging
import re
from collections import defaultdict
from difflib import get_close_matches
from typing import Any

import polars as pl

from gate_ledger.config import Config
from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.questions.remedies.days import day_table
from gate_ledger.questions.remedies.reviews import reviews_by_repository
from gate_ledger.remedies.counting import Remedy, remedies_of, sessions_in
from gate_ledger.remedies.kinds import all_kinds
from gate_ledger.remedies.signs import CALLS, NOTES, Sign, sign_of
from gate_ledger.render.result import Tables

# Most failures happen in one session only, so they are not fetched, nor are their opportunities.
_SIGNS = f"""
    with signs as materialized (from _internal.signs),
    problems as materialized (
        from signs
        where key is not null
        qualify count(distinct session_id) over (partition by repository, kind, subject, key)
            >= ($2::int[])[list_position($1::varchar[], kind)]
    )
    from problems
    union all
    from signs as s
    where key is null and (
        (kind = '' and subject = '{CALLS}')
        or (among = '{NOTES}' and (repository, kind) in (select (repository, kind) from problems))
        or (repository, subject) in (select (repository, among) from problems)
    )
    order by first_at, session_id, kind, subject, key, check_id, tool_use_id, details
"""
_TITLES = "select check_id, title from gate_checks where check_id in (select unnest(?::varchar[]))"
_COMMANDS = """
    select tool_use_id, coalesce(input ->> 'command', input ->> 'cmd', tool) as command
    from tool_calls where tool_use_id in (select unnest(?::varchar[]))
"""
_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["remedy_id", "repository", "kind", "subject", "status"], pl.String),
    **dict.fromkeys(["problem", "change_file", "change"], pl.String),
    **dict.fromkeys(["times", "opportunities", "sessions"], pl.Int64),
    **dict.fromkeys(["minutes", "cost_usd"], pl.Float64),
    **dict.fromkeys(["first_at", "last_at"], pl.Datetime("us")),
    **dict.fromkeys(["later_opportunities", "possible_sessions", "later_sessions"], pl.Int64),
    "how": pl.String,
    "is_recent": pl.Boolean,
}
_EVIDENCE: dict[str, Any] = {
    **dict.fromkeys(["remedy_id", "check_id", "tool_use_id", "session_id"], pl.String),
    "occurred_at": pl.Datetime("us"),
}


log = logging.getLogger(__name__)


def found(given: Inputs) -> list[Remedy]:
    _warn_of_mistyped(given.config)
    kinds = all_kinds()
    fewest = [kind.fewest_sessions for kind in kinds.values()]
    rows = given.scope.narrow(given.db, given.db.frame(_SIGNS, list(kinds), fewest), "first_at")
    repositories: dict[str, dict[str, list[Sign]]] = defaultdict(lambda: defaultdict(list))
    for row in rows.iter_rows(named=True):
        repositories[row["repository"]][row["kind"]].append(sign_of(row))
    for repository, reviews in reviews_by_repository(given).items():
        for name, kind in kinds.items():
            signs = repositories[repository][name]
            signs.extend(kind.gather(reviews))
            signs.sort(key=lambda sign: sign.at)
    remedies = remedies_of(repositories, given.config.ignored_remedies)
    return [r for r in remedies if not given.scope.gate or gates_of(r, given.checks)]


def _warn_of_mistyped(config: Config) -> None:
    """A whole id that fits no remedy here may fit one of another ledger, and so passes."""
    kinds = all_kinds()
    for name in sorted(config.ignored_remedies):
        if name not in kinds and not re.fullmatch("[0-9a-f]{8}", name):
            guess = "".join(f" Did you mean {k!r}?" for k in get_close_matches(name, kinds, n=1))
            log.warning(
                "[remedies] ignore: %r is no kind of remedy, and no whole id.%s", name, guess
            )


def remedy_tables(remedies: list[Remedy]) -> Tables:
    evidence = [
        (remedy.remedy_id, sign.check_id, sign.tool_use_id, sign.session_id, sign.at)
        for remedy in remedies
        for sign in remedy.case.occurrences
    ]
    return {
        "remedies": pl.DataFrame([_row(remedy) for remedy in remedies], schema=_COLUMNS),
        "evidence": pl.DataFrame(evidence, schema=_EVIDENCE, orient="row"),
    }


def list_remedies(given: Inputs) -> Tables:
    return remedy_tables(given.once(found))


def one_remedy(given: Inputs, remedy_id: str) -> Tables:
    """Its evidence also says what each check or call was."""
    remedy = _with_id(given.once(found), remedy_id)
    tables = remedy_tables([remedy]) | {"days": day_table(remedy)}
    evidence = tables["evidence"]
    checks = given.db.frame(_TITLES, evidence["check_id"].drop_nulls().to_list())
    calls = given.db.frame(_COMMANDS, evidence["tool_use_id"].drop_nulls().to_list())
    for known, column in ((checks, "check_id"), (calls, "tool_use_id")):
        evidence = evidence.join(known, on=column, how="left", maintain_order="left")
    what = pl.coalesce("title", "command")
    return tables | {"evidence": evidence.with_columns(what=what).drop("title", "command")}


def _with_id(remedies: list[Remedy], given: str) -> Remedy:
    refuse_blank({"The remedy's id": given})
    fitting = [each for each in remedies if each.remedy_id.startswith(given.strip().lower())]
    if not fitting:
        raise LedgerError(
            f"No remedy has the id {given!r}. `gate-ledger remedies --all` lists them."
        )
    if len(fitting) > 1:
        ids = ", ".join(each.remedy_id for each in fitting)
        raise LedgerError(f"Several remedies' ids fit {given!r}: {ids}.")
    return fitting[0]


def gates_of(remedy: Remedy, checks: pl.DataFrame) -> set[str]:
    if remedy.kind == "slow_hook":  # it counts waits, which are no checks
        events = {sign.details["event"] for sign in remedy.case.occurrences}
        names = [f"hook:{event}:{remedy.case.subject}" for event in events]
        own = pl.col("gate").is_in(names) & (pl.col("repository") == remedy.case.repository)
        return set(checks.filter(own)["gate"])
    return set(checks["gate"].filter(checks["check_id"].is_in(remedy.check_ids)))


def _row(remedy: Remedy) -> dict[str, object]:
    case, advice = remedy.case, remedy.advice
    return {
        "remedy_id": remedy.remedy_id,
        "repository": case.repository,
        "kind": remedy.kind,
        "subject": case.subject,
        "status": remedy.status.value,
        "problem": advice.problem,
        "change_file": advice.change_file,
        "change": advice.change,
        "times": case.times,
        "opportunities": case.chances,
        "sessions": case.sessions,
        "minutes": case.minutes,
        "cost_usd": case.cost_usd,
        "first_at": case.onsets[0],
        "last_at": case.last_at,
        "later_opportunities": sum(sign.times for sign in case.later),
        "possible_sessions": max(case.sessions, sessions_in(case.meanwhile)),
        "later_sessions": sessions_in(case.later),
        "how": advice.how.replace("{file}", advice.change_file),
        "is_recent": remedy.is_recent,
    }
