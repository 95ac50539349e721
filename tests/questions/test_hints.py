"""The commands that the lists and the first screen suggest ask about the same work."""

import shlex

import pytest

from gate_ledger.shell.quoting import command_line


@pytest.mark.parametrize(
    ("question", "suggested"),
    [("stats", "stats --all"), ("stats", "remedies"), ("remedies", "remedies ID")],
)
def test_a_hint_has_the_filters_and_the_ledger_on_one_line(demo, run, question, suggested):
    flags = ["--source", "claude-code", "--ledger", str(demo.path)]
    lines = run(question, *flags).out.splitlines()
    assert f"   gate-ledger {suggested} {command_line(flags)}" in lines


def test_the_hint_under_a_remedy_leads_to_its_check(demo, run):
    evidence = demo.remedies().tables["evidence"].drop_nulls("check_id").row(0, named=True)
    flags = ["--source", "claude-code", "--ledger", str(demo.path)]
    assert f"checks ID {command_line(flags)}" in run("remedies", evidence["remedy_id"], *flags).out
    assert run("checks", evidence["check_id"], *flags).code == 0


@pytest.mark.parametrize("question", ["checks", "findings", "commits"])
def test_the_hint_under_a_list_leads_to_its_first_row(demo, run, question):
    _, first, *_, hint = run(question, "--project", "shop", "--ledger", demo.path).out.splitlines()
    _, command, _, *flags = shlex.split(hint)
    assert flags == ["--ledger", str(demo.path)]
    assert run(command, first.split()[0], *flags).code == 0
