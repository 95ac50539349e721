"""The first three things to do: shipped rejections, open remedies, then other gates' faults."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from gate_ledger.questions.advice.remedied import current_scores
from gate_ledger.questions.advice.rules import Advice, Ground
from gate_ledger.questions.advice.scorecard import Score, scores
from gate_ledger.questions.common.blocks import command
from gate_ledger.questions.common.scope import Inputs, Scope
from gate_ledger.questions.remedies.tables import found, gates_of
from gate_ledger.records.vocabulary import Decision
from gate_ledger.remedies.counting import Remedy, Status
from gate_ledger.render.wording import Row
from gate_ledger.text.counts import times

MOST_ACTIONS = 3
SHIPPED = "shipped_while_open"
# Where an action's kind is not that of its remedy.
_KINDS = {"broken_gate": Ground.FAILING, "slow_hook": Ground.SLOW}


class Action(NamedTuple):
    kind: str
    gate: str | None
    checks: int
    evidence: str
    advice: str
    example: str | None
    command: str  # lists what is behind it


_COLUMNS = {name: pl.Int64 if name == "checks" else pl.String for name in Action._fields}


def actions(given: Inputs) -> pl.DataFrame:
    """The table `actions`."""
    first = first_actions(given, given.checks, given.once(current_scores))
    return pl.DataFrame(first, _COLUMNS, orient="row")


def first_actions(given: Inputs, checks: pl.DataFrame, scored: list[Score]) -> list[Action]:
    remedies = [remedy for remedy in given.once(found) if remedy.status is Status.OPEN]
    changes = (_change(given, remedy, checks) for remedy in remedies[:MOST_ACTIONS])
    faults = (
        _fault(score, given.scope)
        for score in scored
        if score.advice in (Advice.FIX, Advice.DROP) and not score.remedy_id
    )
    return [*_shipped(given, checks), *changes, *faults][:MOST_ACTIONS]


def _shipped(given: Inputs, checks: pl.DataFrame) -> Iterator[Action]:
    shipped = given.db.frame("from _internal.shipments").join(checks, on="check_id", how="semi")
    if shipped.height:
        evidence, listing = shipped_sentence(shipped.to_dicts()), given.scope.command("--shipped")
        advice = "Read what was left; `gate-ledger guard install` asks before a push."
        yield Action(SHIPPED, None, shipped.height, evidence, advice, None, listing)


def shipped_sentence(shipments: Sequence[Row]) -> str:
    count = times(len({row["tool_use_id"] for row in shipments})).capitalize()
    verbs = " or ".join(sorted({row["action"] for row in shipments}))
    return f"{count} a {verbs} was made while a review's rejection was open."


def _fault(score: Score, scope: Scope) -> Action:
    """One for which there is no change to paste."""
    gate, is_failing = score.figures, score.ground is Ground.FAILING
    failed = ["--decision", Decision.API_ERROR] if is_failing else []
    return Action(
        kind=score.ground,
        gate=gate.gate,
        checks=gate.failed if is_failing else gate.checks,
        evidence=f"{gate.gate}: {score.reason}",
        advice=f"Read a few of its checks, then {score.advice} it.",
        example=None,
        command=scope.command("--gate", gate.gate, *failed),
    )


def _change(given: Inputs, remedy: Remedy, checks: pl.DataFrame) -> Action:
    case, advice, gates = remedy.case, remedy.advice, gates_of(remedy, checks)
    kind = _KINDS.get(remedy.kind, remedy.kind)
    if kind == "reviewer":  # its kind says what is wrong with it
        kind = next(one.ground for one in given.once(scores) if one.figures.gate == case.subject)
    return Action(
        kind=kind,
        gate=gates.pop() if len(gates) == 1 else None,
        checks=sum(sign.times for sign in case.occurrences if sign.check_id),
        evidence=advice.problem,
        advice=f"{advice.how.replace('{file}', advice.change_file)} {advice.change}".strip(),
        example=case.commonest("error"),
        command=command("remedies", remedy.remedy_id, *given.scope.flags()),
    )
