"""Does the agent lose its rules in a compaction, more than it does anyway?"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from pathlib import Path

import msgspec
import polars as pl

from gate_ledger.config import Config
from gate_ledger.derive import constraints
from gate_ledger.derive.constraints import (
    FEWEST_OUTPUTS,
    RULE_KINDS,
    THRESHOLD,
    WINDOW,
    Sides,
    Suggestions,
)
from gate_ledger.errors import LedgerError
from gate_ledger.estimates.rates import rate
from gate_ledger.questions.common.scope import IS_RATED, IS_REJECTED, Inputs
from gate_ledger.records.facts import UNDATED, Kind, Message
from gate_ledger.render.result import Tables
from gate_ledger.store import state
from gate_ledger.store.database import Database, literal

TEXT_COLUMNS = ["terms", "vanished"]
POINTS = {"compaction": "ccs", "no compaction": "control_ccs"}  # with the column of their scores
CHECKS_BESIDE = 5  # of each kind, on each side of a compaction
_COUNTS = ["outputs_before", "outputs_after", "mentions_before", "mentions_after"]
_SCORES = {
    "ccs": pl.Float64,
    "control_ccs": pl.Float64,
    **dict.fromkeys(_COUNTS, pl.Int64),
    **dict.fromkeys(["terms_source", *TEXT_COLUMNS], pl.String),
}


def compaction(
    given: Inputs, terms: Sequence[str] = (), window: int = WINDOW, threshold: float = THRESHOLD
) -> Tables:
    _check(terms, window, threshold)
    window = int(window)
    every = given.db.frame("""
        select compaction_id, session_id, agent_id, compacted_at, project, source
        from _internal.compactions
        order by compacted_at, compaction_id
    """)
    chosen = given.scope.narrow(given.db, every, "compacted_at")
    scores = _scores(given.db, chosen, given.config, constraints.distinct(terms), window)
    table = chosen.hstack(scores).select(
        "compaction_id",
        "session_id",
        "ccs",
        (pl.col("ccs") < threshold).alias("alert"),
        pl.exclude("compaction_id", "session_id", "ccs", "project", "source"),
    )
    points = pl.concat(
        table.select("session_id", point=pl.lit(point), ccs=column).drop_nulls("ccs")
        for point, column in POINTS.items()
    )
    beside = _checks_beside(given.checks, every, chosen)
    return {
        "compactions": table,
        "alerts": rate(points, ["point"], pl.col("ccs") < threshold),
        "rejections": rate(beside, ["kind", "period"], IS_REJECTED),
        "settings": pl.DataFrame({"window": [window], "threshold": [float(threshold)]}),
    }


def _check(terms: Sequence[str], window: int, threshold: float) -> None:
    if window < FEWEST_OUTPUTS:
        raise LedgerError(f"--window takes {FEWEST_OUTPUTS} or more outputs, not {window}.")
    if not window <= sys.maxsize or window % 1:
        raise LedgerError(f"--window takes a whole number of outputs up to {sys.maxsize:,}.")
    if not 0 < threshold <= 1:
        raise LedgerError(f"--threshold takes a number above 0 and up to 1, not {threshold}.")
    if not all(term.strip() for term in terms):
        raise LedgerError("A --term is blank. Give a word or a phrase from your rules.")


def _scores(
    db: Database, chosen: pl.DataFrame, config: Config, given: list[str], window: int
) -> pl.DataFrame:
    sessions = _messages(db, chosen["session_id"].unique().to_list(), window)
    by_folder = config.terms_by_folder(db.state(state.PROJECT_FILES) or [])
    points = {
        (session_id, compaction_id): point
        for session_id, messages in sessions.items()
        for compaction_id, point in _points(messages).items()
    }
    rows = []
    for row in chosen.to_dicts():
        sides, suggested = points[row["session_id"], row["compaction_id"]]
        source, terms = ("given", given) if given else _configured(row["project"], by_folder)
        if not terms:
            source, terms = "suggested", suggested
        found = sides.score(terms, window)
        figures = {name: getattr(found, name) for name in ("ccs", *_COUNTS)}
        figures["control_ccs"] = sides.control(terms, window).ccs
        if terms:
            figures |= {"terms_source": source, "terms": ", ".join(terms)}
        rows.append(figures | {"vanished": ", ".join(found.vanished) or None})
    return pl.DataFrame(rows, schema=_SCORES)


def _configured(project: str | None, by_folder: dict[str, list[str]]) -> tuple[str, list[str]]:
    """The terms of the nearest project's file above the session's folder, else the user's."""
    above = (Path(project), *Path(project).parents) if project else ()
    nearest = next((str(folder) for folder in above if str(folder) in by_folder), "")
    return "project" if nearest else "user", by_folder[nearest]


def _points(messages: list[Message]) -> dict[str, tuple[Sides, list[str]]]:
    """By compaction id: its sides, and the terms of rules files and of what its agent was told."""
    rules = Suggestions()
    for position, message in enumerate(messages):
        if message.kind is Kind.RULES:
            rules.add(message, position)
    told: dict[str | None, Suggestions] = defaultdict(lambda: copy(rules))
    sides = constraints.sides_of(messages)
    points: dict[str, tuple[Sides, list[str]]] = {}
    # What is stamped at the moment of a compaction counts as told before it.
    in_order = sorted(
        enumerate(messages), key=lambda p: (p[1].logged_at, p[1].message_key in sides)
    )
    for position, message in in_order:
        if message.message_key in sides:
            point = sides[message.message_key], told[message.agent_id].terms
            points.setdefault(message.message_key.split(":")[1], point)
        elif message.kind is not Kind.RULES:
            told[message.agent_id].add(message, position)
    return points


def _messages(db: Database, session_ids: list[str], window: int) -> dict[str, list[Message]]:
    """Rules, compactions and the outputs near them. Picked by row, to skip other text."""
    if not session_ids:
        return {}
    rows = db.frame(f"""
        with marked as (
            select
                row, session_id, agent_id, kind, logged_at, message_key,
                count(*) filter (kind in ('compaction', 'summary')) over (
                    partition by session_id, agent_id order by logged_at, message_key
                ) as stretch
            from _internal.messages
            where session_id in ({", ".join(map(literal, session_ids))})
                and kind in (
                    'compaction', 'summary', 'assistant', {", ".join(map(literal, RULE_KINDS))}
                )
                and (kind <> 'assistant' or status is distinct from 'error')
        ),
        needed as (
            select row from marked
            window
                side as (
                    partition by session_id, agent_id, stretch, kind
                    order by logged_at, message_key
                    rows between unbounded preceding and unbounded following
                )
            qualify kind <> 'assistant'
                or (stretch > 0 and row_number() over side <= {window:d})
                or (
                    stretch < max(stretch) over (partition by session_id, agent_id)
                    and count(*) over side - row_number() over side < {2 * window:d}
                )
        )
        select
            session_id, agent_id, logged_at, message_key, kind,
            if(kind = 'summary', '', text) as text
        from _internal.messages where row in (from needed)
    """).sort("logged_at", "message_key")
    dated = rows.with_columns(pl.col("logged_at").fill_null(UNDATED))
    sessions = defaultdict(list)
    for message in msgspec.convert(dated.to_dicts(), list[Message]):
        sessions[message.session_id].append(message)
    return sessions


def _checks_beside(checks: pl.DataFrame, every: pl.DataFrame, chosen: pl.DataFrame) -> pl.DataFrame:
    """The compacted agent's nearest rated checks on each side, short of any other compaction."""
    agent = pl.concat_str("session_id", pl.col("agent_id").fill_null(""), separator="/")
    rated = (
        checks.filter(IS_RATED)
        .select("session_id", "checked_at", "kind", "decision", agent=agent)
        .with_row_index()
        .drop_nulls("checked_at")
        .sort("checked_at")
    )
    marks = (
        every.select("compacted_at", "compaction_id", agent=agent)
        .drop_nulls("compacted_at")
        .unique(["agent", "compacted_at"], keep="first", maintain_order=True)
    )
    pairs = pl.concat(
        rated.join_asof(
            marks,
            left_on="checked_at",
            right_on="compacted_at",
            by="agent",
            strategy="forward" if period == "before" else "backward",
            allow_exact_matches=period == "after",
            check_sortedness=False,
        ).with_columns(period=pl.lit(period))
        for period in ("before", "after")
    )
    gap = (pl.col("checked_at") - pl.col("compacted_at")).abs()
    return (
        pairs.drop_nulls("compaction_id")
        .sort(gap, "index", "compaction_id")
        .filter(pl.int_range(pl.len()).over("compaction_id", "kind", "period") < CHECKS_BESIDE)
        .join(chosen, on="compaction_id", how="semi")
    )
