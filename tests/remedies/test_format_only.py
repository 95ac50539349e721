import json
import os
import shutil
import subprocess

import pytest

from tests.agents import Claude, Codex, run
from tests.remedies.deeds import EDIT, LINT_PASSES, lint_fails

UNFORMATTED = run(
    "ruff format --check .", "Would reformat: cart.py\n1 file would be reformatted", 1
)
FORMATS = run("ruff format cart.py", "1 file reformatted")
FORMATTED = run("ruff format --check .", "9 files already formatted")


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


def test_formatting_gets_a_hook_or_a_rule(agent, sessions, remedies):
    sessions(3, UNFORMATTED, FORMATS, FORMATTED)
    [found] = remedies("format_only")
    file, words = {
        Claude: (".claude/settings.json", "*.py) ruff format "),
        Codex: ("AGENTS.md", "run `ruff format FILES`"),
    }[agent]
    assert found.advice.change_file == file
    assert words in found.advice.change


def test_the_change_names_no_worktree(sessions, remedies):
    in_worktree = run("cd .worktrees/tax/api && ruff format cart.py", "1 file reformatted")
    sessions(3, UNFORMATTED, in_worktree)
    [found] = remedies("format_only")
    assert "api" in found.advice.change
    assert "worktrees" not in found.advice.change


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
