"""Keeps the rates that the views multiply tokens by, for each model, day and speed in use."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import msgspec

from gate_ledger.prices import USUAL_SPEED, price_of
from gate_ledger.store import state
from gate_ledger.store.database import Database, literal


def add_missing_prices(db: Database) -> None:
    """An unknown model gets a row with no rates, so that it is not looked up again."""
    own_prices = db.state(state.PRICES) or []
    missing = db.rows(
        "from _internal.prices_needed except select model, day, speed from _internal.prices"
    )
    rows = [row for model, day, speed in missing for row in _rows(model, day, speed, own_prices)]
    if rows:
        shape = literal(msgspec.json.encode([db.column_types("_internal.prices")]).decode())
        unpacked = f"select unnest(from_json(?, {shape}), recursive := true)"
        db.rows(f"insert into _internal.prices {unpacked}", msgspec.json.encode(rows).decode())


def _rows(
    model: str, day: date, speed: str, own_prices: Sequence[Mapping[str, Any]]
) -> Iterator[dict[str, object]]:
    key = {"model": model, "day": day, "speed": speed}
    tiers, is_lower_bound = price_of(model, day, speed, own_prices)
    if speed != USUAL_SPEED and tiers == price_of(model, day, USUAL_SPEED, own_prices).tiers:
        is_lower_bound |= speed != "flex"  # which alone is cheaper than the usual speed
    if not tiers:
        yield key
        return
    ends = [*list(tiers)[1:], None]
    for (start, rates), end in zip(tiers.items(), ends, strict=True):
        sizes = {"from_tokens": start, "below_tokens": end}
        yield key | sizes | rates._asdict() | {"lacks_speed": is_lower_bound}
