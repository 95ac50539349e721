"""The rows in which one session's signs are kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby

from gate_ledger.records.facts import Kind
from gate_ledger.records.tables import SignRow
from gate_ledger.remedies import signs
from gate_ledger.remedies.kinds import all_kinds
from gate_ledger.remedies.signs import Seen, Sign
from gate_ledger.work.attempts import Stage

COMMON = ""  # in place of a kind, for the opportunities that all kinds share
_KEPT_APART = 5  # a day's occurrences of one problem that each keep a row, as evidence
_BY_STAGE = {Stage.COMMIT: signs.COMMITS, Stage.PUSH: signs.PUSHES, Stage.MERGE: signs.MERGES}


def sign_rows(seen: Seen) -> Iterator[SignRow]:
    observers = {COMMON: _common} | {name: kind.observe for name, kind in all_kinds().items()}
    for name, observe in observers.items():
        for sign in _merged(observe(seen)):
            sign.session_id = seen.session.session_id
            yield signs.row_of(sign, name)


def _common(seen: Seen) -> Iterator[Sign]:
    moments = defaultdict(list)
    for action in seen.derived.actions:
        for name in {signs.CALLS, signs.calls_like(action)}:
            moments[name].append(action.started_at)
    moments[signs.PROMPTS] = [prompt.logged_at for prompt in seen.session.of_kind(Kind.PROMPT)]
    for shipment in seen.derived.history.shipments.all:
        moments[_BY_STAGE[shipment.stage]].append(shipment.at)
    for check in seen.derived.checks:
        moments[signs.runs_of(check.gate.name)].append(check.checked_at)
    for name in sorted(moments):
        for day in (list(own) for _, own in groupby(sorted(moments[name]), datetime.date)):
            yield Sign(subject=name, at=day[0], last_at=day[-1], times=len(day))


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
