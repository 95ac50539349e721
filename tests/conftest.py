import gc
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from gate_ledger import Ledger
from gate_ledger.cli.main import main
from gate_ledger.pipeline import derive
from gate_ledger.store import opening

pytest_plugins = ["tests.survived"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

gc.set_threshold(100_000)  # at the usual 700, collecting takes a twentieth of the tests' time

INHERITED = (
    "CLAUDE",
    "CODEX_",
    "ANTHROPIC_",
    "GATE_LEDGER_",
    "GEMINI_",
    "GOOGLE_",
    "OPENAI_",
    "XDG_",
)


def move_to_a_new_home(tmp_path_factory, monkeypatch):
    """An empty home and working folder, so that no test meets the developer's logs or keys."""
    # Not `mktemp`, which lists every earlier folder to number the next.
    base = tmp_path_factory.getbasetemp()
    home, cwd = (Path(tempfile.mkdtemp(prefix=name, dir=base)) for name in ("home", "cwd"))
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    # Shared, since it holds only the charts' script, which takes seconds to bundle.
    monkeypatch.setenv("XDG_CACHE_HOME", str(base / "cache"))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(cwd)
    return home


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    return move_to_a_new_home(tmp_path_factory, monkeypatch)


@pytest.fixture(scope="session")
def _empty_ledger(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        move_to_a_new_home(tmp_path_factory, patch)
        path = Ledger().path
        with opening.writing(path) as db:
            derive.prepare(db)
    return path


@pytest.fixture(scope="session")
def _demo_ledger(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        move_to_a_new_home(tmp_path_factory, patch)
        return Ledger.demo().path


@pytest.fixture
def demo(_demo_ledger, tmp_path):
    """The test's own copy of the demo, which takes seconds to build."""
    return copied(_demo_ledger, tmp_path / "demo.duckdb")


@pytest.fixture
def logs(home):
    """Where Claude Code would keep its logs."""
    folder = home / ".claude" / "projects"
    folder.mkdir(parents=True)
    return folder


def copied(file, path=None):
    ledger = Ledger(path)
    ledger.path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, ledger.path)
    return ledger


@pytest.fixture
def ledger_at(_empty_ledger):
    """Returns the ledger at a path, or the default one.

    A new one is a copy of an empty one, so a test of creating a ledger calls `Ledger` itself.
    """

    def get(path=None):
        ledger = Ledger(path)
        return ledger if ledger.path.exists() else copied(_empty_ledger, path)

    return get


@pytest.fixture
def ledger_of(logs, ledger_at):
    """Writes transcripts, and returns the default ledger with everything read."""

    def build(*transcripts):
        for transcript in transcripts:
            transcript.write(logs)
        ledger = ledger_at()
        ledger.extract()
        return ledger

    return build


@pytest.fixture(scope="session")
def _derived_ledgers():
    return {}


@pytest.fixture
def shared_ledger_of(logs, ledger_of, _derived_ledgers, tmp_path_factory):
    """Like `ledger_of`, but copies the derived ledger of the first test that had the same logs.

    It suits a fixture of many tests that ask questions, and change no rule or setting before it.
    """

    def build(*transcripts):
        for transcript in transcripts:
            transcript.write(logs)
        contents = tuple(file.read_bytes() for file in sorted(logs.rglob("*.json*")))
        if contents in _derived_ledgers:
            return copied(_derived_ledgers[contents])
        ledger = ledger_of()
        with derive.current(ledger.path):
            pass
        _derived_ledgers[contents] = shutil.copy(ledger.path, tmp_path_factory.mktemp("shared"))
        return ledger

    return build


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def words(self):
        """The output without its line breaks and column padding."""
        return " ".join(self.out.split())


@pytest.fixture
def run(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
