from datetime import datetime
from pathlib import Path

import pytest

from gate_ledger.demo.writer import Transcript
from tests.report.reading import all_text
from tests.steps import APPROVAL, REJECTION, review, run_tests


def repeat(name, passes, edits=1, **set_up):
    log = Transcript(name, **set_up)
    log.prompt("Make the parser accept ISO dates")
    for _ in range(edits):
        log.edit("parser.py")
    run_tests(log, passes)
    return log


@pytest.fixture
def outcomes(ledger_of):
    """Stores rows of task, arm and outcome, each for a run that ended on green tests."""

    def store(rows):
        ledger = ledger_of(*(repeat(f"s{number}", True) for number in range(len(rows))))
        lines = [f"s{number},{','.join(row)}" for number, row in enumerate(rows)]
        Path("outcomes.csv").write_text("\n".join(["session_id,task,style,outcome", *lines]))
        ledger.stability(outcomes="outcomes.csv")
        return ledger

    return store


def test_stability_figures_worked_out_by_hand(ledger_of):
    logs = [repeat(f"s{n}", n < 3, edits=1 + n // 2) for n in range(4)]
    result = ledger_of(*logs).stability()
    [group] = result.tables["groups"].to_dicts()
    expected = {
        **{"count": 3, "total": 4, "instability": 0.25, "disagreement": 0.5, "inferred": 4},
        **{"pass_2": 0.5, "pass_3": 0.25, "pass_5": None, "bias": 0, "variance": 0.25},
        **{"paths": 2, "edit_distance": pytest.approx(4 / 6), "first_divergence": 2},
    }
    assert {name: group[name] for name in expected} == expected
    assert "only inferred" in " ".join(repr(result).split())


def test_always_failing_is_stable_and_green_tests_can_hide_it(outcomes):
    ledger = outcomes([("t", "terse", "fail")] * 3 + [("t", "full", "pass")] * 2)
    tables = ledger.stability(by="style").tables
    assert tables["groups"]["style", "rate", "instability"].rows() == [
        ("full", 1, 0),
        ("terse", 0, 0),
    ]
    assert tables["overall"]["bias_share"].item() == 1
    assert tables["escapes"]["count", "total"].rows() == [(3, 3)]
    assert ledger.stability().tables["groups"].height == 1  # a column is a factor only when named


def test_a_measure_with_two_regimes_is_warned_of(ledger_of):
    logs = [repeat(f"s{n}", True, edits) for n, edits in enumerate([1, 2, 3, 40, 41, 42])]
    regimes = ledger_of(*logs).stability().tables["regimes"].filter(measure="steps")
    assert regimes["low_mean", "high_mean"].rows() == [(3, 42)]


def test_paired_items_get_mcnemars_test(outcomes, run):
    pairs = (
        [("pass", "pass")] * 18
        + [("pass", "fail")] * 3
        + [("fail", "pass")]
        + [("fail", "fail")] * 2
    )
    outcomes(
        [
            (f"t{n}", arm, outcome)
            for n, pair in enumerate(pairs)
            for arm, outcome in zip("AB", pair, strict=True)
        ]
    )
    tables = run("compare", "A", "B", "--by", "style", "--format", "json").json
    assert [(level["count"], level["total"]) for level in tables["levels"]] == [(21, 24), (19, 24)]
    [found] = tables["comparison"]
    assert (found["p_value"], found["verdict"]) == (0.625, "not_enough_evidence")


def test_fail_on_sets_the_exit_code(outcomes, run):
    outcomes([("t", "old", "pass")] * 10 + [("t", "new", "fail")] * 10)
    worse = run("compare", "old", "new", "--by", "style", "--fail-on", "worse")
    assert worse.code == 1 and "new is worse than old" in worse.out
    assert run("compare", "new", "old", "--by", "style", "--fail-on", "worse").code == 0


def test_a_change_of_model_and_version_together_is_not_comparable(ledger_of):
    old = [repeat(f"a{n}", True, model="m1", version="1") for n in range(8)]
    new = [repeat(f"b{n}", False, model="m2", version="2") for n in range(8)]
    ledger = ledger_of(*old, *new)
    for by, other in (("model", "version"), ("version", "model")):
        [found] = ledger.compare(by=by).tables["comparison"].to_dicts()
        assert (found["verdict"], found["difference"]) == ("not_comparable", None)
        assert other in found["reason"] and found["differing"] == [other]


def test_a_date_compares_checks_and_lists_the_version_that_came_with_it(ledger_of):
    logs = []
    for number in range(20):
        late = number % 2
        logs.append(
            Transcript(f"s{number}", start=datetime(2026, 3 + late, 2), version=f"2.{late}")
        )
        review(logs[-1], REJECTION if late else APPROVAL)
    compared = ledger_of(*logs).compare(at="2026-04-01", metric="first-pass")
    [found] = compared.tables["comparison"].to_dicts()
    assert (found["verdict"], found["difference"], found["differing"]) == ("worse", -1, ["version"])


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("compare", 2, "--by"),
        ("compare A --by style", 2, "--by"),
        ("compare --by stile", 1, "style"),
        ("compare A C --by style", 1, "A, B"),
        ("compare --by style --metric token", 1, "tokens"),
        ("stability --by stile", 1, "style"),
        ("stability --task nope", 1, "task"),
    ],
)
def test_a_mistake_says_what_to_do(arguments, code, message, outcomes, run):
    outcomes([("t", "A", "pass"), ("t", "B", "fail")])
    outcome = run(*arguments.split())
    assert outcome.code == code and message in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        "stability --all",
        "compare --by model",
        "compare --at 2026-01-01 --metric instability",
        "compare --by route --metric tokens",
    ],
)
def test_one_run_is_not_enough_evidence(command, ledger_of, run):
    ledger_of(repeat("s1", True))
    assert "not enough evidence" in run(*command.split()).words.lower()


def test_the_demo_shows_all_three_in_charts_and_in_the_report(demo):
    results = [
        demo.stability(),
        demo.compare(by="model"),
        demo.compare(by="model", metric="tokens"),
    ]
    drawn = {name for result in results for name, chart in result.charts.items() if chart.to_dict()}
    assert {"groups", "risk", "comparison", "levels"} <= drawn
    task = demo.stability().tables["groups"]["task"][0][:20]
    page, shared = (all_text(demo.report(no_text=no_text)) for no_text in (False, True))
    for question in ("Is it flaky?", "change of model", "after a compaction?"):
        assert question in page and question in shared
    assert task in page and task not in shared


def test_a_gate_narrows_runs_to_those_that_used_it(ledger_of):
    logs = [repeat(f"s{number}", True) for number in range(3)]
    for log in logs[:2]:
        review(log, APPROVAL)
    assert ledger_of(*logs).stability(gate="code-reviewer").tables["groups"]["total"].item() == 2


def test_versions_are_compared_in_their_own_order(ledger_of):
    logs = [repeat(f"s{n}", True, version=version) for n, version in enumerate(["2.1.10", "2.1.9"])]
    comparison = ledger_of(*logs).compare(by="version").tables["comparison"]
    assert comparison["a", "b"].rows() == [("2.1.9", "2.1.10")]
