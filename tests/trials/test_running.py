import json
import os
import sys
from pathlib import Path

import psutil
import pytest

from gate_ledger import Ledger
from gate_ledger.store.trials import archives_of
from gate_ledger.trials.git import git

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in agent runs POSIX commands")

AUTHOR = ("-c", "user.name=Test", "-c", "user.email=test@example.com")


@pytest.fixture
def spec(tmp_path, monkeypatch):
    """Writes a spec over a repository with one file. Each arm is given as its prompt."""
    Path("value").write_text("0\n")
    for command in (["init"], ["add", "."], [*AUTHOR, "commit", "-m", "Start"]):
        git(Path.cwd(), *command)
    agent = tmp_path / "agent"
    agent.write_text(f"#!{sys.executable}\n" + Path(__file__).with_name("agent.py").read_text())
    agent.chmod(0o755)
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))

    def write(repeats=1, top="", task="", **arms):
        text = f'name = "t"\nrepeats = {repeats}\nagent = "{agent}"\n{top}\n'
        text += f'[[task]]\nname = "one"\nrepo = "{Path.cwd()}"\nprompt = "true"\n'
        text += f'check = "grep -q 1 value"\n{task}\n'
        for name, prompt in arms.items():
            text += f'[[arm]]\nname = "{name}"\nprompt = {json.dumps(prompt)}\n'
        (tmp_path / "spec.toml").write_text(text)
        return tmp_path / "spec.toml"

    return write


def calls():
    file = Path(os.environ["CALLS"])
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def outcomes():
    return Ledger().sql("select arm, outcome from runs order by all").rows()


def test_our_check_decides_and_an_agents_failure_is_an_error(spec, run):
    file = spec(right="echo 1 > value\npytest --none", wrong="echo 2 > value", broken="crash")
    assert run("trial", "run", file, "--yes", "--jobs", 2).code == 0
    assert outcomes() == [("broken", "error"), ("right", "pass"), ("wrong", "fail")]
    assert git(Path.cwd(), "status", "--porcelain") == b""
    assert not any("permission" in word.lower() for call in calls() for word in call[:-1])
    coverage = Ledger().update().tables["coverage"]
    assert coverage["checks", "in_trials"].rows() == [(0, 1)]
    assert Ledger().stability().tables["coverage"]["runs"].item() == 0
    assert Ledger().compare(by="arm").tables["levels"]["total"].sum() == 2


def test_a_clone_has_no_remote(spec, run):
    run("trial", "run", spec(look='test -z "$(git remote)" && echo 1 > value'), "--yes")
    assert outcomes() == [("look", "pass")]


def test_nothing_is_spent_without_a_yes(spec, run):
    file = spec(3, a="true", b="true")
    assert "6 runs to go" in run("trial", "run", file, "--dry-run").out
    assert "--yes" in run("trial", "run", file).err
    refused = run("trial", "run", file, "--yes", "--max-cost", "nan")  # by us, or by a newer Typer
    assert refused.code != 0 and "--max-cost" in refused.err
    assert calls() == [] and not Ledger().path.exists()


def test_a_capped_trial_resumes_from_the_same_commit(spec, run):
    file = spec(3, a="true")
    assert "2 runs not started" in run("trial", "run", file, "--yes", "--max-cost", 0.2).err
    Path("value").write_text("1\n")
    git(Path.cwd(), *AUTHOR, "commit", "-am", "Later")
    run("trial", "run", file, "--yes")
    assert len(calls()) == 3 and outcomes() == [("a", "fail")] * 3
    assert "another name" in run("trial", "run", spec(3, a="false"), "--yes").err


def test_a_time_out_is_an_error_and_ends_even_a_detached_process(spec, run, tmp_path):
    program = "import os, time; os.setsid(); time.sleep(99)"
    detach = f"{sys.executable} -c '{program}' & echo $! > {tmp_path}/pid"
    run("trial", "run", spec(top="timeout_minutes = 0.04", slow=f"{detach}\nsleep 99"), "--yes")
    assert outcomes() == [("slow", "error")]
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_fork_starts_from_a_steps_files_under_each_intervention(spec, run, tmp_path):
    steps = "echo 5 > value\necho 6 > value; printf '\\0' > new\nrm new; echo 7 > value"
    run("trial", "run", spec(task='measure = "cat value new"', first=steps), "--yes")
    parent = Ledger().sql("select run_id from runs").item()
    count = tmp_path / "count"
    arms = [
        "--nudge",
        "echo 1 > value",
        "--brief",
        "test -s new && echo 1 > value",
        "--rollback",
        1,
    ]
    arms += ["--select", 2, "--selector", f"echo x >> {count}; wc -l < {count}"]
    forked = run(
        "trial", "fork", parent[:8], "--step", 2, "--repeats", 1, "--yes", "--jobs", 2, *arms
    )
    assert forked.code == 0 and len(calls()) == 7
    query = """
        select left(arm, 4), outcome, attributes ->> 'measure', attributes ->> 'cost'
        from _private.outcomes where task like '%:2' order by all
    """
    assert Ledger().sql(query).rows() == [
        ("best", "fail", "6.0", "0.5"),
        ("brie", "pass", "1.0", "0.25"),
        ("cont", "fail", "6.0", "0.25"),
        ("nudg", "pass", "1.0", "0.25"),
        ("roll", "fail", "5.0", "0.25"),
    ]
    assert "steps are 1 to 3" in run("trial", "fork", parent, "--step", 9).err
    Ledger().forget(session=parent, yes=True)
    assert not (archives_of(Ledger().path) / parent).exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"top": "repeat = 2"}, "unknown key repeat"),
        ({"repeats": 0}, "less than the minimum"),
        ({"task": 'commit = "nope"'}, "nope"),
        ({"task": 'setup = "exit 3"'}, "`setup` exited with 3"),
    ],
)
def test_a_mistake_in_the_spec_costs_nothing(change, message, spec, run):
    outcome = run("trial", "run", spec(a="true", **change), "--yes")
    assert outcome.code == 1 and message in outcome.err
    assert calls() == []
