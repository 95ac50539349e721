"""A blank filter, as from an unset shell variable, is refused and never dropped."""

import pytest

from gate_ledger import LedgerError
from gate_ledger.demo.writer import Transcript
from tests.steps import REJECTION, review

NARROWING = ["project", "source", "gate", "since", "until"]
FILTERS = {
    "stats": NARROWING,
    "error_analysis": NARROWING,
    "checks": [*NARROWING, "decision", "follow_up", "error_class", "finding"],
    "findings": NARROWING,
    "checklist": NARROWING,
    "report": NARROWING,
    "stability": [*NARROWING, "task"],
    "compare": [*NARROWING, "task", "at"],
    "compaction": NARROWING,
    "forget": ["project", "session", "before", "source"],
}
blanks = pytest.mark.parametrize("blank", ["", " \t"])


@pytest.fixture
def ledger(shared_ledger_of):
    log = Transcript("s1", cwd="/work/shop")
    log.prompt("Fix the cart")
    review(log, REJECTION)
    return shared_ledger_of(log)


@blanks
def test_every_filter_of_every_command_and_method_is_refused(ledger, run, blank):
    for method, names in FILTERS.items():
        needed = {"by": "model"} if method == "compare" else {}
        command = [method.replace("_", "-"), *(f"--{key}={value}" for key, value in needed.items())]
        for name in names:
            option = "--" + name.replace("_", "-")
            with pytest.raises(LedgerError, match=f"{option} is empty"):
                getattr(ledger, method)(**needed, **{name: blank})
            outcome = run(*command, option, blank)
            assert (outcome.code, outcome.out) == (1, "")
            assert f"{option} is empty" in outcome.err


@blanks
def test_a_blank_id_chooses_nothing(ledger, run, blank):
    for arguments in (
        ["checks", blank],
        ["label", blank, "--not-a-gate"],
        ["label", "--sample", "1", "--gate", blank],
        ["trial", "fork", blank, "--step", "1"],
        ["trial", "report", blank],
        ["trial", "report", "--task", blank],
    ):
        assert "is empty" in run(*arguments).err
    with pytest.raises(LedgerError, match="id is empty"):
        ledger.label(blank, not_a_gate=True)
    assert ledger.sql("from gate_checks").height == 1


@pytest.mark.parametrize("option", ["--session", "--before"])
def test_a_blank_filter_beside_another_forgets_nothing(ledger, run, option):
    assert run("forget", "--project", "shop", option, "", "--yes").code == 1
    assert ledger.sql("from sessions").height == 1
