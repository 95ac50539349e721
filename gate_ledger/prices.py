"""Vendors' list prices, from the table that comes with genai-prices. It is never updated online.

That library is slow to import, so only the functions that need a price import it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from genai_prices.types import TieredPrices

USUAL_SPEED = "standard"

_NOON = time(12, tzinfo=UTC)  # stands for the whole day, where a vendor has off-peak hours
_BEDROCK = re.compile(r"(?:[a-z-]+\.)?[a-z]+\.(?=[a-z])")  # a region and a vendor open its ids
_VERSION_FIRST = re.compile(r"claude-([4-9]\.\d)-([a-z]+)")  # as OpenRouter has some names
# Names whose model the client or the vendor chooses, each with the listed models that it may mean.
_ALIASES = {
    **{family: rf"claude-{family}-\d.*" for family in ("haiku", "sonnet", "opus", "fable")},
    "codex-auto-review": r"gpt-[\d.]+-luna",  # the guardian
}


class Rates(NamedTuple):
    """US dollars for a million tokens of each kind."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float


# By the smallest request that they apply to, in tokens of input. It is empty for an unknown model.
Tiers = dict[int, Rates]


class Price(NamedTuple):
    tiers: Tiers
    is_lower_bound: bool = False


def list_price(model: str, input_tokens: int, output_tokens: int) -> float | None:
    """The US dollars that one call costs today; None for a model whose price is not known."""
    tiers = price_of(model, datetime.now(UTC).date(), USUAL_SPEED, []).tiers
    if not tiers:
        return None
    rates = tiers[max(size for size in tiers if size <= input_tokens)]
    return (input_tokens * rates.input + output_tokens * rates.output) / 1e6


@cache
def library_version() -> str:
    from importlib.metadata import version

    return version("genai-prices")


def price_of(model: str, day: date, speed: str, own_prices: Sequence[Mapping[str, Any]]) -> Price:
    """A model's rates on a day. The last of the user's own prices for it wins over the list."""
    for price in reversed(own_prices):
        if price["model"].lower() == model.lower():
            return Price({0: _rates(price)})
    name = model.lower().removesuffix("[1m]")
    if name in _ALIASES:
        return Price(_cheapest(_ALIASES[name], day), is_lower_bound=True)
    for listed, provider, is_lower_bound in _listings(name):
        if tiers := _listed_tiers(listed, provider, day, speed):
            return Price(tiers, is_lower_bound)
    return Price({})


def _listings(model: str) -> Iterator[tuple[str, str | None, bool]]:
    """The names and providers to look it up by, best first, and whether it may cost more."""
    route, _, name = model.rpartition("/")
    if prefix := _BEDROCK.match(name):
        yield name, "aws", False
        yield re.sub(r"-v\d(?::\d)?$", "", name[prefix.end() :]), None, True
        return
    if not route or name.startswith("claude-"):  # the vendor's list has more rates than a router's
        own = name.replace("@default", "").replace("@", "-")  # as Vertex names a version
        yield _VERSION_FIRST.sub(r"claude-\2-\1", own), None, False
    if route:
        yield model.removeprefix("openrouter/"), "openrouter", False
    if route == "openai":
        yield name, None, True


def _cheapest(pattern: str, day: date) -> Tiers:
    from genai_prices.data_snapshot import get_snapshot

    vendors = (each for each in get_snapshot().providers if each.id in ("anthropic", "openai"))
    names = (m.id for vendor in vendors for m in vendor.models if re.fullmatch(pattern, m.id))
    listed = (_listed_tiers(name, None, day, USUAL_SPEED) for name in names)
    return min(filter(None, listed), key=lambda tiers: tiers[0], default={})


def _listed_tiers(model: str, provider: str | None, day: date, speed: str) -> Tiers:
    from genai_prices import Usage, calc_price
    from genai_prices.types import TieredPrices

    tier = "priority" if speed == "fast" else speed  # OpenAI's word for it
    try:
        found = calc_price(
            Usage(),
            model,
            provider_id=provider,
            genai_request_timestamp=datetime.combine(day, _NOON),
            price_context={"speed": speed, "service_tier": tier},
        )
    except LookupError:
        return {}
    listed = {kind: getattr(found.model_price, f"{kind}_mtok") for kind in Rates._fields}
    prices = {kind: price for kind, price in listed.items() if price is not None}
    if not {"input", "output"} <= prices.keys():
        return {}
    tiered = (price for price in prices.values() if isinstance(price, TieredPrices))
    sizes = {0, *(tier.start + 1 for price in tiered for tier in price.tiers)}
    return {
        size: _rates({kind: _at_size(price, size) for kind, price in prices.items()})
        for size in sorted(sizes)
    }


def _at_size(price: "Decimal | TieredPrices", input_tokens: int) -> Decimal:
    if isinstance(price, Decimal):
        return price
    reached = [tier.price for tier in price.tiers if input_tokens > tier.start]
    return reached[-1] if reached else price.base


def _rates(given: Mapping[str, Any]) -> Rates:
    """A use of the cache that has no price of its own costs what the plainer use does."""
    write = given.get("cache_write", given["input"])
    return Rates(
        input=float(given["input"]),
        output=float(given["output"]),
        cache_read=float(given.get("cache_read", given["input"])),
        cache_write=float(write),
        cache_write_1h=float(given.get("cache_write_1h", write)),
    )
