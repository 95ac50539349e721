"""The commands that the plugin's skill names exist, and give its answers in little space."""

import re
import shlex

import pytest

from gate_ledger.demo.writer import Transcript
from tests.skill import RECIPES, SKILL, filled, names_in

LONGEST_ANSWER = 30_000  # characters, beyond which Claude Code cuts a command's output
# What each command must say for the skill to answer. A branch needs a checkout: see test_plugin.py.
ANSWERS = {
    "stats --project 'REPOSITORY'": r"REPOSITORY: \d+ sessions",
    "remedies --project 'REPOSITORY'": r"To change in REPOSITORY .* add to CLAUDE\.md",
    "remedies REMEDY_ID": r"status open\. It happened in .* Evidence",
    "remedies --all --project 'REPOSITORY'": r"To change in REPOSITORY",
    "compare --at DAY --project 'REPOSITORY'": r"after against before",
    "stats --all --project 'REPOSITORY'": r"Scorecard .* drop .* keep ",
    "checks --gate 'GATE'": r"GATE",
    "findings --blocking --fate FATE --project 'REPOSITORY'": r"GATE yes FATE",
    "checks --shipped --project 'REPOSITORY'": r"For one in full",
    "checks CHECK_ID": r"Finding .* fate FATE",
    "checklist --llm none": r"Before asking for review in REPOSITORY",
    "sql": r"gate_checks .*minutes",
}


@pytest.fixture
def names(demo):
    return names_in(demo)


@pytest.mark.parametrize("line", [line for line in RECIPES if "main..HEAD" not in line])
def test_each_recipe_gives_a_small_answer(demo, run, names, line):
    command = line.removeprefix("gate-ledger ")
    expected = r"-reviewer \d+" if command.startswith('sql "') else ANSWERS[command]

    ran = run(*shlex.split(filled(command, names)), "--ledger", demo.path)

    assert ran.code == 0
    assert re.search(filled(expected, names), ran.words)
    assert len(ran.out) < LONGEST_ANSWER


def test_the_commands_in_its_prose_run(run, logs):
    Transcript().write(logs)
    lines = re.findall(r"`gate-ledger ([^`]+)`", SKILL)
    assert {run(*shlex.split(line)).code for line in lines} == {0}


def test_it_is_allowed_no_tool_but_the_program():
    allowed = SKILL.partition("allowed-tools:\n")[2].partition("---")[0].splitlines()
    assert allowed and all(line.startswith("  - Bash(gate-ledger ") for line in allowed)
