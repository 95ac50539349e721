"""The kinds `standing_failure`, `flaky` and `format_only`, in the logs of both agents."""

import json
import os
import shutil
import subprocess
from datetime import datetime, timedelta
from itertools import count

import pytest

from gate_ledger.demo.writer import Transcript
from tests.agents import Claude, Codex, edit, run, say
from tests.sources.codex.rollouts import Rollout

EDIT, OLD = edit("cart.py"), say("That failure is pre-existing.")
PASSED = "9 passed in 0.10s"
PASSES = run("pytest", PASSED)
NO_URL = run("pytest", "E   RuntimeError: Missing SHOP_URL\n1 failed, 8 passed in 0.10s", 1)
LINT_PASSES = run("ruff check .", "All checks passed!")
UNFORMATTED = run(
    "ruff format --check .", "Would reformat: cart.py\n1 file would be reformatted", 1
)
FORMATS = run("ruff format cart.py", "1 file reformatted")
FORMATTED = run("ruff format --check .", "9 files already formatted")


def fails(test="test_tax.py::test_rate"):
    return run("pytest", f"FAILED {test} - assert 1 == 2\n1 failed, 8 passed in 0.10s", 1)


def lint_fails(errors):
    return run("ruff check .", f"old.py:3:1: E402 Import not at top\nFound {errors} errors.", 1)


@pytest.fixture(params=[Claude, Codex])
def agent(request):
    return request.param


@pytest.fixture
def sessions(agent, logs):
    numbers = count()

    def write(how_many, *deeds):
        for number in (next(numbers) for _ in range(how_many)):
            start = datetime(2026, 3, 2, 9) + timedelta(days=number)
            one = agent(logs)
            one.log = Transcript(f"s{number}", start=start) if agent is Claude else Rollout(start)
            one.log.prompt("Round the total")
            one.does(EDIT, *deeds).log.write(logs)

    return write


def test_a_test_excused_in_three_sessions_stands_until_ten_pass(sessions, remedies):
    sessions(2, fails(), OLD)
    assert not remedies("standing_failure")
    sessions(1, fails(), OLD)
    [found] = remedies("standing_failure")
    problem = 'pytest failed in "test_tax.py" in 3 sessions, and that was excused.'
    assert found.advice.problem == problem
    assert not remedies("flaky")
    sessions(10, run("pytest test_other.py", PASSED))
    assert remedies("standing_failure")[0].status == "open"
    sessions(10, PASSES)
    assert [(r.remedy_id, r.status) for r in remedies("standing_failure")] == [
        (found.remedy_id, "gone")
    ]


def test_a_failure_stands_whatever_fails_beside_it(sessions, remedies):
    sessions(1, fails())
    for other in "ab":
        sessions(1, fails(f"test_{other}.py::test_it\nFAILED test_tax.py::test_rate"), OLD)
    [found] = remedies("standing_failure")
    assert found.advice.problem.endswith('"test_tax.py" in 3 sessions, and that was excused in 2.')


def test_different_excused_failures_are_no_standing_one(sessions, remedies):
    for name in "abc":
        sessions(1, fails(f"test_{name}.py::test_rate"), OLD)
    assert not remedies("standing_failure")


@pytest.mark.parametrize(
    ("wrapper", "is_advised"),
    [("doppler run --config ci --", True), ("timeout 60", False), ("SKIP_LIVE=1", False)],
)
def test_the_wrapper_under_which_it_passed(sessions, remedies, wrapper, is_advised):
    sessions(2, NO_URL, OLD)
    sessions(1, run(f"{wrapper} pytest", PASSED))
    sessions(1, NO_URL, OLD)
    [found] = remedies("standing_failure")
    assert "Missing SHOP_URL" in found.advice.problem
    assert (wrapper in found.advice.change) is is_advised


@pytest.mark.parametrize(
    ("how_many", "deeds", "words"),
    [
        (3, [lint_fails(2), OLD], ["excused as old, in 3 sessions."]),
        (2, [lint_fails(161)], ["last with 161 errors."]),
        (3, [lint_fails(2)], []),
        (3, [lint_fails(161), EDIT, LINT_PASSES], []),
        (3, [LINT_PASSES, EDIT, lint_fails(161)], []),
    ],
)
def test_a_linter_with_old_errors(sessions, remedies, how_many, deeds, words):
    sessions(how_many, *deeds)
    problems = [remedy.advice.problem for remedy in remedies("standing_failure")]
    assert all(map(str.endswith, problems, words))
    assert len(problems) == len(words)


@pytest.mark.parametrize(
    ("sequel", "is_flaky"),
    [
        ([PASSES], True),
        ([say("That test is flaky.")], True),
        ([EDIT, PASSES], False),
        ([run("docker compose up -d"), PASSES], False),
        ([run("make db && pytest", PASSED)], False),
        ([run("TZ=UTC pytest", PASSED)], False),
    ],
)
def test_a_test_that_fails_by_chance(sessions, remedies, sequel, is_flaky):
    sessions(3, fails(), *sequel)
    assert ["`test_rate`" in r.advice.change for r in remedies("flaky")] == [True] * is_flaky


def test_flaky_needs_the_same_test(sessions, remedies):
    for name in "abc":
        sessions(1, fails(f"test_tax.py::test_{name}"), PASSES)
    assert not remedies("flaky")


def test_end_to_end_tests_are_flaky_as_a_group(sessions, remedies):
    for name in "abc":
        sessions(1, fails(f"e2e/test_{name}.py::test_{name}"), PASSES)
    assert ["`e2e` tests" in r.advice.change for r in remedies("flaky")] == [True]


@pytest.mark.parametrize(("mends", "count"), [([FORMATS], 1), ([EDIT, FORMATS], 0)])
def test_ci_that_a_formatter_alone_mended(sessions, remedies, mends, count):
    push = run("git push origin cart", "   abc1234..def5678  cart -> cart")
    sessions(3, push, run("gh pr checks 7", "checks\tfail\t20s\t", 1), *mends, push)
    assert len(remedies("format_only")) == count


@pytest.mark.parametrize(("more", "count"), [("", 1), ("mypy.....Failed\n- hook id: mypy", 0)])
def test_pre_commit_rewrites_the_files(sessions, remedies, more, count):
    said = f"black.....Failed\n- hook id: black\n- files were modified by this hook\n{more}"
    sessions(3, run("git commit -am Tax", said, 1))
    assert len(remedies("format_only")) == count


@pytest.mark.parametrize(("comment", "count"), [("", 1), ("  # needs the path above", 0)])
@pytest.mark.parametrize("agent", [Claude])
def test_a_suppression_with_a_reason_is_no_habit_to_end(sessions, remedies, comment, count):
    new = f"import a  # noqa: E402{comment}"
    change = {"file_path": "/work/shop/old.py", "old_string": "import a", "new_string": new}
    sessions(3, lint_fails(1), lambda one: one.log.call("Edit", change), LINT_PASSES)
    assert len(remedies("silencing")) == count


def test_formatting_gets_a_hook_or_a_rule(agent, sessions, remedies):
    sessions(3, UNFORMATTED, FORMATS, FORMATTED)
    [found] = remedies("format_only")
    file, words = {
        Claude: (".claude/settings.json", "*.py) ruff format "),
        Codex: ("AGENTS.md", "run `ruff format FILES`"),
    }[agent]
    assert found.advice.change_file == file
    assert words in found.advice.change


@pytest.mark.parametrize(
    "deeds",
    [
        [UNFORMATTED],
        [UNFORMATTED, FORMATS, *[FORMATTED] * 9],
        [lint_fails(1), FORMATS, LINT_PASSES],
    ],
    ids=["no formatter ran", "rare", "not formatting"],
)
def test_formatting_that_gets_no_remedy(sessions, remedies, deeds):
    sessions(3, *deeds)
    assert not remedies("format_only")


@pytest.mark.parametrize("agent", [Claude])
def test_no_second_hook_that_formats(sessions, remedies):
    ran = {"type": "hook_success", "hookName": "PostToolUse:Edit", "command": "hooks/format.sh"}
    sessions(
        3, lambda a: a.log.add({"type": "attachment", "attachment": ran}), UNFORMATTED, FORMATS
    )
    assert not remedies("format_only")


@pytest.mark.skipif(not (shutil.which("jq") and shutil.which("ruff")), reason="needs jq and ruff")
@pytest.mark.parametrize("agent", [Claude])
def test_the_hook_formats_only_its_own_kind_of_file(sessions, remedies, tmp_path):
    sessions(3, UNFORMATTED, FORMATS)
    [entry] = json.loads(remedies("format_only")[0].advice.change)["hooks"]["PostToolUse"]
    (tmp_path / "shop").mkdir()
    wanted = {"shop/my cart.py": "x = 1\n", "shop/notes.txt": "x=1\n", "other.py": "x=1\n"}
    for name, after in wanted.items():
        (file := tmp_path / name).write_text("x=1\n")
        subprocess.run(
            ["sh", "-c", entry["hooks"][0]["command"]],
            input=json.dumps({"tool_input": {"file_path": str(file)}}).encode(),
            env=os.environ | {"CLAUDE_PROJECT_DIR": str(tmp_path / "shop")},
            check=True,
        )
        assert file.read_text() == after
