from pathlib import Path

import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.config import user_config_file
from gate_ledger.demo.writer import Transcript

VET = '[[gate]]\nname = "vet"\ntype = "lint"\ncommand = ["./vet"]\n'


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def ledger(ledger_of, logs):
    """A ledger whose log has already expired."""
    log = Transcript()
    log.bash("./vet", "2 problems", 1)
    log.bash("pytest", "1 passed in 0.1s")
    ledger = ledger_of(log)
    next(logs.rglob("*.jsonl")).unlink()
    return ledger


def gates():
    Ledger().update()
    return Ledger().sql("select gate from gate_checks order by 1")["gate"].to_list()


def test_definitions_apply_to_history_already_stored(ledger):
    assert gates() == ["pytest"]
    save(user_config_file(), VET + '[[gate]]\nname = "pytest"\nignore = true\n')
    assert gates() == ["vet"]


def test_a_projects_gates_stay_when_the_ledger_is_updated_elsewhere(ledger, tmp_path, monkeypatch):
    project_file = Path("gate-ledger.toml").resolve()
    save(project_file, VET)
    assert gates() == ["pytest", "vet"]
    monkeypatch.chdir(tmp_path)
    assert gates() == ["pytest", "vet"]
    project_file.unlink()
    assert gates() == ["pytest"]


def test_a_question_keeps_the_definitions_of_the_last_build(ledger, run, tmp_path):
    save(tmp_path / "own.toml", VET)
    run("classify", "--config", tmp_path / "own.toml")
    assert "vet" in run("checks").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[gate]\n", "not valid TOML"),
        ("gates = []", "unknown key gates"),
        (VET + "comand = []", "gate #1: unknown key comand"),
        (VET.replace("lint", "linter"), "gate #1 type: 'linter' is not one of"),
        (VET + 'prompt = "("', "not a regular expression"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(text, message, ledger):
    save(user_config_file(), text)
    with pytest.raises(LedgerError, match=message):
        gates()


@pytest.mark.parametrize("command", ["update", "extract"])
@pytest.mark.parametrize("is_current", [True, False])
@pytest.mark.parametrize("text", ["[[gate]\n", VET + 'prompt = "("'])
def test_a_broken_project_file_is_reported_after_the_logs_are_stored(
    command, is_current, text, ledger, logs, run, tmp_path, monkeypatch
):
    project_file = Path("gate-ledger.toml").resolve()
    save(project_file, VET)
    run("update")
    save(project_file, text)
    log = Transcript("later")
    log.bash("./vet", "no problems")
    log.write(logs)
    if not is_current:
        monkeypatch.chdir(tmp_path)
    done = run(command)
    assert done.code == 1 and "stored all the same" in done.err
    assert ledger.sql("from gate_checks where gate = 'vet'").height == 2
    assert run(command).code == 1
