"""What is worth doing about it? At most three things, each with its evidence."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import polars as pl

from gate_ledger.questions.advice.reasons import failures
from gate_ledger.questions.advice.rules import FEWEST_TIMES, Ground
from gate_ledger.questions.advice.scorecard import Score, scores
from gate_ledger.questions.checks import FAILED
from gate_ledger.questions.common.fates import IS_DISPUTED
from gate_ledger.questions.common.scope import Inputs, Scope
from gate_ledger.records.vocabulary import Decision
from gate_ledger.render.wording import counted, times
from gate_ledger.sources.registry import sources_named

MOST_SUGGESTIONS = 3
RECURRING = "recurring_finding"
_DROP_IT = "Drop it, unless a rare catch is worth its cost."
_FAILURES = "select check_id, evidence from _internal.check_texts where decision = ?"
_COLUMNS = {
    "kind": pl.String,
    "gate": pl.String,
    "checks": pl.Int64,
    **dict.fromkeys(["evidence", "advice", "example", "command"], pl.String),
}


@dataclass(frozen=True)
class Suggestion:
    kind: str
    checks: int
    evidence: str
    advice: str
    example: str | None = None  # text from the logs
    # The filters of `checks` that list the checks behind it.
    gate: str | None = None
    decision: str | None = None
    finding: str | None = None
    shipped: bool = False
    check_ids: tuple[str, ...] = ()  # those that `finding` selects

    def command(self, scope: Scope) -> str:
        """The command that lists the checks behind it."""
        values = {"--gate": self.gate, "--decision": self.decision, "--finding": self.finding}
        options = [word for flag, value in values.items() if value for word in (flag, value)]
        if self.shipped:
            options.append("--shipped")
        return scope.command(*options)

    def row(self, scope: Scope) -> dict[str, object]:
        """Its row in the table of actions, where a command stands for its filters."""
        values = asdict(self) | {"command": self.command(scope)}
        return {name: values[name] for name in _COLUMNS}


@dataclass(frozen=True)
class Leads:
    """What suggestions rest on besides the scores, for any part of the checks."""

    shipments: pl.DataFrame
    blocking: pl.DataFrame  # findings
    failures: dict[str, str | None]  # the evidence of each check that failed to run


def leads(given: Inputs) -> Leads:
    blocking = given.findings.filter("blocking", pl.col("gist").is_not_null(), ~IS_DISPUTED)
    return Leads(
        given.db.frame("from _internal.shipments"),
        blocking.select("check_id", "title", "gist"),
        dict(given.db.rows(_FAILURES, Decision.API_ERROR.value)),
    )


def actions(given: Inputs) -> pl.DataFrame:
    """The table `actions`, which has a row for each suggestion."""
    chosen = suggestions(given.once(leads), given.checks, given.once(scores))
    return pl.DataFrame([one.row(given.scope) for one in chosen], schema=_COLUMNS)


def suggestions(known: Leads, checks: pl.DataFrame, scored: list[Score]) -> list[Suggestion]:
    """The most costly first: a fault that shipped, then the gates in the scorecard's order."""
    on_gates = filter(None, (_on_gate(known, score) for score in scored))
    return [*_shipped(known, checks), *on_gates, *_recurring(known, checks)][:MOST_SUGGESTIONS]


def _shipped(known: Leads, checks: pl.DataFrame) -> Iterator[Suggestion]:
    shipped = known.shipments.join(checks, on="check_id", how="semi")
    if shipped.height:
        how_often = times(shipped["tool_use_id"].n_unique()).capitalize()
        verbs = " or ".join(sorted(set(shipped["action"])))
        evidence = f"{how_often} a {verbs} was made while a review's rejection was open."
        advice = "Read what was left; `gate-ledger guard install` asks before a push."
        yield Suggestion("shipped_while_open", shipped.height, evidence, advice, shipped=True)


def _on_gate(known: Leads, score: Score) -> Suggestion | None:
    gate = score.figures
    name, checks = gate.gate, gate.checks
    match score.ground:
        case Ground.FAILING:
            return Suggestion(
                "failing_gate",
                gate.evidence.failures.count,
                f"{name} {failures(gate)}.",
                "Fix it: a run that fails does nothing for you.",
                known.failures.get(gate.last_failure or ""),
                gate=name,
                decision=FAILED,
            )
        case Ground.NOISY:
            return Suggestion(
                "noisy_gate",
                gate.blocked,
                f"Most of what {name} blocks is disputed or unanswered.",
                "Read a few, then narrow what it looks for or have it obeyed.",
                gate=name,
                decision=Decision.NEEDS_REVISION,
            )
        case Ground.SLOW:
            minutes = counted(round(gate.evidence.minutes), "minute")
            evidence = f"{name} ran for {minutes}, and never blocked."
            advice = "Speed it up, or run it in the background."
            return Suggestion("slow_gate", checks, evidence, advice, gate=name)
        case Ground.IDLE:
            evidence = f"No fix is seen from {counted(checks, 'check')} by {name}."
            return Suggestion("idle_gate", checks, evidence, _DROP_IT, gate=name)
        case Ground.REDUNDANT:
            evidence = f"Other gates also found all that {name} got fixed."
            return Suggestion("redundant_gate", checks, evidence, _DROP_IT, gate=name)
        case _:
            return None


def _recurring(known: Leads, checks: pl.DataFrame) -> Iterator[Suggestion]:
    findings = checks.select("check_id", "session_id", "source").join(known.blocking, "check_id")
    gists = findings.group_by("gist").agg(
        checks=pl.col("check_id").n_unique(),
        check_ids=pl.col("check_id").unique().sort(),
        sessions=pl.col("session_id").n_unique(),
        title=pl.col("title").min(),
        sources=pl.col("source").unique(),
    )
    recurring = gists.filter(pl.col("checks") >= FEWEST_TIMES, pl.col("sessions") > 1)
    for row in recurring.sort("checks", "gist", descending=[True, False]).head(1).to_dicts():
        evidence = f"One finding blocked {row['checks']} reviews, in {row['sessions']} sessions."
        files = " and ".join(source.rules_file for source in sources_named(row["sources"]))
        advice = f"Put it in {files}; `gate-ledger checklist` drafts the list."
        yield Suggestion(
            RECURRING,
            row["checks"],
            evidence,
            advice,
            row["title"],
            finding=row["gist"],
            check_ids=tuple(row["check_ids"]),
        )
