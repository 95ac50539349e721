"""The rows in which one session's signs are kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import json

from gate_ledger.records.actions import ActionKind
from gate_ledger.records.facts import Kind
from gate_ledger.records.tables import SignRow
from gate_ledger.remedies import signs
from gate_ledger.remedies.kinds import all_kinds
from gate_ledger.remedies.signs import Seen, Sign, opportunity
from gate_ledger.work.attempts import Stage

COMMON = ""  # in place of a kind, for the opportunities that all kinds share
_KEPT_APART = 5  # a day's occurrences of one problem that each keep a row, as evidence
_BY_ACTION = {
    ActionKind.SHELL: signs.COMMANDS,
    ActionKind.EDIT: signs.EDITS,
    ActionKind.DELEGATE: signs.HAND_OVERS,
}
_BY_STAGE = {Stage.COMMIT: signs.COMMITS, Stage.PUSH: signs.PUSHES, Stage.MERGE: signs.MERGES}


def sign_rows(seen: Seen) -> Iterator[SignRow]:
    observers = {COMMON: _common} | {name: kind.observe for name, kind in all_kinds().items()}
    for name, observe in observers.items():
        for sign in _merged(observe(seen)):
            yield SignRow(
                session_id=seen.session.session_id,
                kind=name,
                subject=sign.subject,
                key=sign.key,
                among=sign.among,
                first_at=sign.at,
                last_at=sign.last_at,
                times=sign.times,
                minutes=sign.minutes,
                cost_usd=sign.cost_usd,
                check_id=sign.check_id,
                tool_use_id=sign.tool_use_id,
                details=json.encode(sign.details).decode() if sign.details else None,
            )


def _common(seen: Seen) -> Iterator[Sign]:
    for action in seen.derived.actions:
        yield opportunity(action, signs.CALLS)
        if name := _BY_ACTION.get(action.kind):
            yield opportunity(action, name)
    for prompt in seen.session.of_kind(Kind.PROMPT):
        yield opportunity(prompt.logged_at, signs.PROMPTS)
    for shipment in seen.derived.history.shipments.all:
        yield opportunity(shipment.at, _BY_STAGE[shipment.stage])
    for check in seen.derived.checks:
        yield opportunity(check, signs.runs_of(check.gate.name))


def _merged(found: Iterable[Sign]) -> Iterator[Sign]:
    """A hook may run thousands of times a day, so like signs of one day share a row."""
    alike: dict[tuple[object, ...], list[Sign]] = defaultdict(list)
    for sign in found:
        kept = alike[sign.subject, sign.key, sign.at.date(), *sign.details.items()]
        if len(kept) < (1 if sign.key is None else _KEPT_APART):
            kept.append(sign)
        else:
            _add(sign, kept[-1])
    return (sign for kept in alike.values() for sign in kept)


def _add(sign: Sign, total: Sign) -> None:
    total.at, total.last_at = min(total.at, sign.at), max(total.last_at, sign.last_at)
    total.times += sign.times
    if sign.minutes is not None:
        total.minutes = (total.minutes or 0) + sign.minutes
    if sign.cost_usd is not None:
        total.cost_usd = (total.cost_usd or 0) + sign.cost_usd
