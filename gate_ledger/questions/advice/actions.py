"""The first three things to do: shipped rejections, open remedies, then other gates' faults."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from gate_ledger.questions.advice.remedied import current_scores
from gate_ledger.questions.advice.rules import Ground
from gate_ledger.questions.advice.scorecard import Score, scores
from gate_ledger.questions.common.scope import Inputs, Scope
from gate_ledger.questions.remedies.tables import found, gates_of
from gate_ledger.records.vocabulary import Decision
from gate_ledger.remedies.counting import Remedy, Status
from gate_ledger.render.wording import Row, times
from gate_ledger.shell.quoting import command_line

MOST_ACTIONS = 3
SHIPPED = "shipped_while_open"
# Where an action's kind is not that of its remedy. For a reviewer, it says what is wrong.
_KINDS = {"broken_gate": "failing_gate", "slow_hook": "slow_gate"}
_FLAWS = {
    Ground.FAILING: "failing_gate",
    Ground.SLOW: "slow_gate",
    Ground.NOISY: "noisy_gate",
    Ground.IDLE: "idle_gate",
    Ground.REDUNDANT: "redundant_gate",
}
_COLUMNS = {
    "kind": pl.String,
    "gate": pl.String,
    "checks": pl.Int64,
    **dict.fromkeys(["evidence", "advice", "example", "command"], pl.String),
}


@dataclass(frozen=True)
class Action:
    kind: str
    checks: int
    evidence: str
    advice: str
    gate: str | None = None
    decision: str | None = None  # that the gate's checks behind it have
    change: str = ""  # the text to paste
    remedy: Remedy | None = None

    def command(self, scope: Scope) -> str:
        """The command that lists what is behind it."""
        if self.kind == SHIPPED:
            return scope.command("--shipped")
        if not self.remedy:
            decision = ["--decision", self.decision] if self.decision else []
            return scope.command("--gate", self.gate or "", *decision)
        return command_line(["gate-ledger", "remedies", self.remedy.remedy_id, *scope.flags()])

    def row(self, scope: Scope) -> dict[str, object]:
        return {
            "kind": self.kind,
            "gate": self.gate,
            "checks": self.checks,
            "evidence": self.evidence,
            "advice": f"{self.advice} {self.change}".strip(),
            "example": self.remedy and self.remedy.case.commonest("error"),
            "command": self.command(scope),
        }


def actions(given: Inputs) -> pl.DataFrame:
    """The table `actions`."""
    first = first_actions(given, given.checks, given.once(current_scores))
    rows = [action.row(given.scope) for action in first]
    return pl.DataFrame(rows, schema=_COLUMNS)


def first_actions(given: Inputs, checks: pl.DataFrame, scored: list[Score]) -> list[Action]:
    remedies = [remedy for remedy in given.once(found) if remedy.status is Status.OPEN]
    changes = (_change(remedy, checks, given.once(scores)) for remedy in remedies[:MOST_ACTIONS])
    faults = (_fault(one) for one in scored if one.ground in _FLAWS and not one.remedy_id)
    return [*_shipped(given.once(_shipments), checks), *changes, *faults][:MOST_ACTIONS]


def _shipments(given: Inputs) -> pl.DataFrame:
    return given.db.frame("from _internal.shipments")


def _shipped(shipments: pl.DataFrame, checks: pl.DataFrame) -> Iterator[Action]:
    shipped = shipments.join(checks, on="check_id", how="semi")
    if shipped.height:
        evidence = shipped_sentence(shipped.to_dicts())
        advice = "Read what was left; `gate-ledger guard install` asks before a push."
        yield Action(SHIPPED, shipped.height, evidence, advice)


def shipped_sentence(shipments: Sequence[Row]) -> str:
    count = times(len({row["tool_use_id"] for row in shipments})).capitalize()
    verbs = " or ".join(sorted({row["action"] for row in shipments}))
    return f"{count} a {verbs} was made while a review's rejection was open."


def _fault(score: Score) -> Action:
    """One for which there is no change to paste."""
    gate, is_failing = score.figures, score.ground is Ground.FAILING
    return Action(
        _FLAWS[score.ground],
        gate.failed if is_failing else gate.checks,
        f"{gate.gate}: {score.reason}",
        f"Read a few of its checks, then {score.advice.value} it.",
        gate.gate,
        Decision.API_ERROR.value if is_failing else None,
    )


def _kind(remedy: Remedy, scored: list[Score]) -> str:
    if remedy.kind != "reviewer":
        return _KINDS.get(remedy.kind, remedy.kind)
    return _FLAWS[next(one.ground for one in scored if one.figures.gate == remedy.case.subject)]


def _change(remedy: Remedy, checks: pl.DataFrame, scored: list[Score]) -> Action:
    case, advice = remedy.case, remedy.advice
    gates = gates_of(remedy, checks)
    return Action(
        _kind(remedy, scored),
        sum(sign.times for sign in case.occurrences if sign.check_id),
        advice.problem,
        advice.how.replace("{file}", advice.change_file),
        gates.pop() if len(gates) == 1 else None,
        change=advice.change,
        remedy=remedy,
    )
