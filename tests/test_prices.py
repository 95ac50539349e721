"""The names under which a model has a price."""

from datetime import date

import pytest

from gate_ledger.prices import list_price, price_of


def price(model):
    return price_of(model, date(2026, 12, 1), "standard", [])


@pytest.mark.parametrize(
    ("name", "model", "factor"),
    [
        ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5", 1.1),
        ("global.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6", 1),
        ("arn:aws:bedrock:r:1:profile/us.anthropic.claude-opus-4-6-v1", "claude-opus-4-6", 1.1),
        ("openai.gpt-5.5", "gpt-5.5", 1.1),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5", 1),
        ("claude-opus-4@20250514", "claude-opus-4-0", 1),
        ("claude-opus-5@default", "claude-opus-5", 1),
        ("anthropic/claude-opus-4.6", "claude-opus-4-6", 1),
        ("anthropic/claude-4.5-sonnet-20250929", "claude-sonnet-4-5", 1),
        ("openai/gpt-5.5", "gpt-5.5", 1),
    ],
)
def test_a_model_has_a_price_under_a_providers_id(name, model, factor):
    tiers, is_lower_bound = price(name)
    assert tiers[0] == pytest.approx([rate * factor for rate in price(model).tiers[0]])
    assert not is_lower_bound


@pytest.mark.parametrize("name", ["shop/coder", "ollama/gpt-5.5", "arn:aws:bedrock:r:1:profile/a1"])
def test_an_id_that_names_no_listed_model_has_none(name):
    assert list_price(name, 1000, 100) is None


@pytest.mark.parametrize(
    ("alias", "model"),
    [
        ("haiku", "claude-haiku-5-5"),
        ("sonnet[1m]", "claude-sonnet-5-6"),
        ("opus", "claude-opus-5-6"),
        ("fable", "claude-fable-5-2"),
        ("codex-auto-review", "gpt-5.6-luna"),
    ],
)
def test_an_alias_costs_at_least_the_cheapest_model_that_it_may_mean(alias, model):
    assert 0 < list_price(alias, 1000, 100) <= list_price(model, 1000, 100)
    assert price(alias).is_lower_bound
