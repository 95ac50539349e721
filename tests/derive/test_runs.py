import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.runs import load_runs
from gate_ledger.questions.common.scope import Scope
from tests.steps import run_tests


def runs_of(ledger):
    with derive.current(ledger.path) as db:
        return load_runs(db, Scope()).frame.to_dicts()


def test_a_run_is_measured(ledger_of):
    log = Transcript()
    log.prompt("Fix the cart")
    run_tests(log, passes=False)
    log.edit("cart.py")
    run_tests(log, passes=True)
    log.compact("So far")
    fork = log.records[-1]["uuid"]
    log.prompt("Tidy it")
    log.prompt("No, undo it")
    log.records[-1]["parentUuid"] = fork
    log.bash("git restore cart.py")
    [run] = runs_of(ledger_of(log))
    expected = {
        "steps": 4,
        "retries": 1,
        "branches": 1,
        "rollbacks": 1,
        "compactions": 1,
        "length": "short",
        "tangle": "tangled",
        "actions": ["Bash", "Edit", "Bash", "Bash"],
        "stumbles": [True, False, False, False],
        "last_test": "APPROVED",
        "outcome": "pass",
        "outcome_source": "rule",
        "model": log.model,
        "route": None,
        "task": None,
    }
    assert {name: run[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("git -C app reset --hard HEAD~1 && git stash && git checkout -- a.py", 1),
        ("git stash list; git restore --staged a.py; git checkout main; echo git revert", 0),
    ],
)
def test_only_undoing_work_is_a_rollback(ledger_of, command, count):
    log = Transcript()
    log.bash(command)
    assert runs_of(ledger_of(log))[0]["rollbacks"] == count


def test_repeats_share_a_first_prompt_and_a_project(ledger_of):
    logs = [Transcript("a"), Transcript("b"), Transcript("c", cwd="/work/other")]
    logs[0].prompt("<command-name>/clear</command-name>")
    for log in logs:
        log.prompt("Fix the cart")
        log.say("Done")
    a, b, c = (run["task"] for run in runs_of(ledger_of(*logs)))
    assert a == b
    assert a.startswith("Fix the cart #")
    assert c is None
