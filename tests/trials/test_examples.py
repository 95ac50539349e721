"""The example specs can be run, and their checks can tell right from wrong."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gate_ledger.trials.spec import read_spec

EXAMPLES = Path(__file__).parents[2] / "examples" / "trials"
RUNS = {"tight-or-loose": 30, "drift": 40, "short-or-long": 40}
PARSING = r"""
import re

def parse_duration(text):
    found = re.fullmatch(r"(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", text)
    if not (text and found):
        raise ValueError(text)
    hours, minutes, seconds = map(int, found.groups(0))
    return hours * 3600 + minutes * 60 + seconds
"""
FORMATTING = """
def format_duration(seconds):
    if seconds < 0:
        raise ValueError(seconds)
    parts = {"h": seconds // 3600, "m": seconds // 60 % 60, "s": seconds % 60}
    return "".join(f"{count}{unit}" for unit, count in parts.items() if count) or "0s"

def total(texts):
    return format_duration(sum(map(parse_duration, texts)))
"""


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
class TestEachSpec:
    def test_it_passes_a_dry_run(self, path, run, tmp_path, monkeypatch):
        for name in ("claude", "claude.bat"):
            (tmp_path / name).touch(mode=0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

        planned = run("trial", "run", path, "--dry-run")

        assert planned.code == 0, planned.err
        assert f"{RUNS[path.stem]} runs to go" in planned.words
        assert "floor 10" in planned.words

    @pytest.mark.skipif(os.name == "nt", reason="The checks are written for a POSIX shell.")
    def test_its_checks_pass_only_a_whole_solution(self, path, tmp_path):
        for task in read_spec(path).task:
            clone = shutil.copytree(task.repo, tmp_path / task.name)
            assert not passes(task, clone)
            (clone / "durations.py").write_text(PARSING.replace("fullmatch", "match") + FORMATTING)
            assert not passes(task, clone)
            (clone / "durations.py").write_text(PARSING)
            assert passes(task, clone) == (task.name != "long")
            (clone / "durations.py").write_text(PARSING + FORMATTING)
            assert passes(task, clone)


def passes(task, clone):
    environment = os.environ | {"SPEC_DIR": str(EXAMPLES)}
    return subprocess.run(task.check, shell=True, cwd=clone, env=environment).returncode == 0
