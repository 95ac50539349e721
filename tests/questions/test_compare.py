"""Which runs and checks `compare` sets against each other."""

from datetime import datetime
from pathlib import Path

import pytest

from gate_ledger import LedgerError
from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, review, run_tests


def run_of(name, prompt, passes, model):
    log = Transcript(name, model=model)
    log.prompt(prompt)
    run_tests(log, passes)
    return log


def test_given_outcomes_are_not_compared_with_inferred_ones(ledger_of):
    logs = [run_of(f"{model}{n}", "Parse dates", True, model) for model in "ab" for n in range(8)]
    ledger = ledger_of(*logs)
    lines = [
        f"{model}{n},dates,{given}" for model, given in (("a", "fail"), ("b", "")) for n in range(8)
    ]
    Path("outcomes.csv").write_text("\n".join(["session_id,task,outcome", *lines]))
    ledger.stability(outcomes="outcomes.csv")
    [found] = ledger.compare("a", "b", by="model").tables["comparison"].to_dicts()
    assert found["verdict"] == "not_comparable"
    assert "outcome_source" in found["reason"]


def test_runs_of_different_tasks_show_no_instability(ledger_of):
    logs = [
        run_of(f"{model}{n}", f"Job {model}{n}", model == "a" or n % 2, model)
        for model in "ab"
        for n in range(4)
    ]
    compared = ledger_of(*logs).compare("a", "b", by="model", metric="instability")
    assert compared.tables["comparison"]["verdict", "difference"].rows() == [
        ("not_enough_evidence", None)
    ]


def test_a_period_takes_its_checks_from_sessions_that_began_before_it(ledger_of):
    log = Transcript(start=datetime(2026, 3, 31, 23))
    log.prompt("Add discounts")
    log.wait(120)
    review(log, APPROVAL)
    compared = ledger_of(log).compare(by="model", metric="first-pass", since="2026-04-01")
    assert compared.tables["levels"]["total"].to_list() == [1]


def test_a_factor_named_like_a_column_of_the_result_is_refused(ledger_of):
    ledger = ledger_of(*(run_of(f"s{n}", "Parse dates", True, "a") for n in range(4)))

    def give(*names):
        lines = [f"s{n},dates,pass" + f",level{n % 2}" * len(names) for n in range(4)]
        header = ",".join(["session_id,task,outcome", *names])
        Path("outcomes.csv").write_text("\n".join([header, *lines]))
        return ledger.stability(outcomes="outcomes.csv", by=names[0]).tables

    tables = give("team")
    of_stability = {*tables["groups"].columns, *tables["regimes"].columns}
    of_stability -= {"task", "team", "length", "tangle"}  # which runs have already
    give("team", "mean", *of_stability)
    for name in of_stability:
        with pytest.raises(LedgerError, match=f"my_{name},"):
            ledger.stability(by=name)
    for metric in ("pass-rate", "steps"):
        for name in ledger.compare(by="team", metric=metric).tables["levels"].columns[1:]:
            with pytest.raises(LedgerError, match=f"my_{name},"):
                ledger.compare(by=name, metric=metric)
    assert ledger.compare(by="paths", strata="count").tables["levels"].height == 2
