"""The dollars and minutes of responses, checks and runs."""

import subprocess
import sys
from datetime import datetime

import pytest
from pytest import approx

from gate_ledger import Ledger, LedgerError
from gate_ledger.config import user_config_file
from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import derive
from gate_ledger.prices import Price
from gate_ledger.store import pricing

SONNET = "claude-sonnet-4-5-20250929"
OWN_PRICE = '[[price]]\nmodel = "Shop-Coder"\ninput = {}\noutput = 4\n'
CHECK_COST = "select cost_usd, cost_is_lower_bound from gate_checks"


def respond(log, stop_reason="end_turn", **usage):
    log.say("Done.")
    log.records[-1]["message"] |= {"usage": usage, "stop_reason": stop_reason}
    return log


def cache_writes(five_minutes, one_hour):
    split = {"ephemeral_5m_input_tokens": five_minutes, "ephemeral_1h_input_tokens": one_hour}
    return {"cache_creation_input_tokens": five_minutes + one_hour, "cache_creation": split}


def rows(ledger, query):
    return ledger.sql(query).rows()


def set_prices(text):
    user_config_file().parent.mkdir(parents=True, exist_ok=True)
    user_config_file().write_text(text, encoding="utf-8")


def review(log, subagent_type="code-reviewer"):
    return log.agent("Review the code changes", subagent_type=subagent_type)


def finish(log, call, seconds=60, **details):
    log.result(call, "APPROVED", seconds=seconds, details={"status": "completed", **details})


def test_each_response_has_the_rates_of_its_model_day_size_and_speed(ledger_of):
    march, april, december = datetime(2026, 3, 2), datetime(2026, 4, 2), datetime(2026, 12, 28)
    long = {"input_tokens": 1, "cache_read_input_tokens": 200_000}
    cases = [
        (SONNET, march, {"input_tokens": 2000, "output_tokens": 1000}, 0.021, False),
        (SONNET, march, cache_writes(4000, 1000), 0.021, False),
        (SONNET, march, {"cache_creation_input_tokens": 4000}, 0.015, True),
        (SONNET, march, {"output_tokens": 1000, "stop_reason": None}, 0.015, True),
        ("claude-opus-4-6", march, {"cache_read_input_tokens": 200_000}, 0.1, False),
        ("claude-opus-4-6", march, long, 0.20001, False),
        ("claude-opus-4-6", april, long, 0.100005, False),
        ("claude-opus-4-8", april, {"output_tokens": 1000, "speed": "standard"}, 0.025, False),
        ("claude-opus-4-8", april, {"output_tokens": 1000, "speed": "fast"}, 0.05, False),
        (SONNET, april, {"output_tokens": 1000, "speed": "fast"}, 0.015, True),
        ("gpt-5.5", december, {"output_tokens": 1000, "speed": "fast"}, 0.075, False),
        ("gpt-5.5", december, {"output_tokens": 1000, "speed": "flex"}, 0.015, False),
        ("gpt-5.5", december, {"output_tokens": 1000, "speed": "ultrafast"}, 0.03, True),
        ("gpt-6.2-sol", december, {"input_tokens": 1000, "speed": "ultrafast"}, 0.006, False),
        ("haiku", april, {"output_tokens": 1000}, 0.0005, True),
        ("shop-coder", april, {"output_tokens": 1000, "stop_reason": None}, None, False),
    ]
    logs = [
        respond(Transcript(f"s{number:02}", model=model, start=day), **usage)
        for number, (model, day, usage, _, _) in enumerate(cases)
    ]
    ledger = ledger_of(*logs)
    for view in ("responses", "runs"):
        found = rows(
            ledger, f"select cost_usd, cost_is_lower_bound from {view} order by session_id"
        )
        assert found == [(approx(dollars), is_bound) for *_, dollars, is_bound in cases]


def test_a_run_with_an_unpriced_response_has_no_cost(ledger_of):
    log = respond(Transcript(model=SONNET), output_tokens=1000)
    log.model = "shop-coder"
    assert rows(ledger_of(respond(log, output_tokens=9)), "select cost_usd from runs") == [(None,)]


def test_own_prices_follow_the_settings(ledger_of):
    log = respond(Transcript(model="shop-coder"), output_tokens=1000, **cache_writes(0, 1000))
    for settings, dollars in [
        (OWN_PRICE.format(1), 0.005),
        (OWN_PRICE.format(2), 0.006),
        ("", None),
    ]:
        set_prices(settings)
        assert rows(ledger_of(log), "select cost_usd from responses") == [(approx(dollars),)]


@pytest.mark.parametrize("price", ["-1", "nan", "inf", '"cheap"'])
def test_a_price_must_be_an_amount(ledger_of, price):
    set_prices(OWN_PRICE.format(price))
    with pytest.raises(LedgerError, match="price"):
        ledger_of(respond(Transcript(), output_tokens=1))


def test_another_version_of_the_price_list_prices_again(ledger_of, monkeypatch):
    ledger = ledger_of(respond(Transcript(model=SONNET), output_tokens=1000))
    assert rows(ledger, "select cost_usd from responses") == [(approx(0.015),)]
    monkeypatch.setattr(pricing, "price_of", lambda *_: Price({}))
    monkeypatch.setattr(derive, "library_version", lambda: "99")
    assert rows(ledger, "select cost_usd from responses") == [(None,)]


def test_the_price_list_is_not_loaded_for_a_model_and_day_that_were_looked_up(ledger_of, logs):
    models = [SONNET, "shop-coder"]
    ledger_of(*(respond(Transcript(f"a-{m}", model=m), output_tokens=1) for m in models)).stats()
    for model in models:
        respond(Transcript(f"b-{model}", model=model), output_tokens=1).write(logs)
    script = (
        "import sys; from gate_ledger import Ledger; ledger = Ledger(); ledger.extract();"
        "print(ledger.sql('select count(cost_usd) from responses').item(),"
        "'genai_prices' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["2", "False"]


def test_a_review_costs_what_its_reviewer_used(ledger_of):
    log = Transcript(model=SONNET)
    call = review(log)
    reviewer = log.subagent(call)
    respond(respond(reviewer, output_tokens=1000), output_tokens=3000)
    finish(log, call, agentId=reviewer.agent_id, totalTokens=50_000, resolvedModel=SONNET)
    assert rows(ledger_of(log), CHECK_COST) == [(approx(0.06), False)]


@pytest.mark.parametrize(
    ("subagent_type", "told", "cost"),
    [
        ("general-purpose", {}, (approx(0.15), True)),
        ("code-reviewer", {"resolvedModel": "claude-haiku-4-5[1m]"}, (approx(0.05), True)),
        ("code-reviewer", {}, (None, False)),
    ],
)
def test_the_count_told_to_the_asker_is_a_lower_bound(ledger_of, subagent_type, told, cost):
    log = Transcript(model=SONNET)
    finish(log, review(log, subagent_type), totalTokens=50_000, **told)
    assert rows(ledger_of(log), CHECK_COST) == [cost]


def test_a_notification_tells_the_count_too(ledger_of):
    log = Transcript(model=SONNET)
    log.notify(log.agent("Review the code changes", background=True), "APPROVED")
    message = log.records[-1]["message"]
    usage = "</result>\n<usage>total_tokens: 50000</usage>"
    message["content"] = message["content"].replace("</result>", usage)
    assert rows(ledger_of(log), CHECK_COST) == [(approx(0.15), True)]


def test_idle_time_is_not_the_gates_and_a_persons_wait_is_apart(ledger_of):
    log, day = Transcript(), 86_400
    finish(log, review(log), seconds=day, totalDurationMs=120_000)  # a prompt waited first
    finish(log, review(log), seconds=day, totalDurationMs=day * 1000)  # the machine slept
    log.bash("pytest", "3 passed", seconds=day)
    log.bash("pytest", "3 passed", seconds=1200)
    call = review(log)
    reviewer = log.subagent(call)
    for minutes in (5, 1430):
        reviewer.wait(minutes)
        reviewer.say("Reading on.")
    finish(log, call, seconds=day, agentId=reviewer.agent_id)
    plan = log.call("ExitPlanMode", {"plan": "# Add a basket"}, None)
    log.result(plan, "User has approved your plan. You can now start coding.", seconds=7200)
    query = "select round(minutes), round(waited_minutes) from gate_checks order by checked_at"
    assert rows(ledger_of(log), query) == [
        (2, None),
        (None, None),
        (None, None),
        (20, None),
        (10, None),
        (120, 120),
    ]


def test_compare_takes_fewer_dollars_as_better(ledger_of):
    logs = [
        respond(Transcript(f"{model}-{n}", model=model), output_tokens=1000 + n)
        for model in ("claude-opus-4-6", "claude-haiku-4-5")
        for n in range(12)
    ]
    ledger_of(*logs)
    result = Ledger().compare("claude-opus-4-6", "claude-haiku-4-5", by="model", metric="cost_usd")
    row = result.tables["comparison"].row(0, named=True)
    assert (row["verdict"], row["difference"]) == ("better", approx(-0.02, abs=0.001))
