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
    return Ledger(shutil.copy(_demo_ledger, tmp_path))


@pytest.fixture
def logs(home):
    """Where Claude Code would keep its logs."""
    folder = home / ".claude" / "projects"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def ledger_of(logs, _empty_ledger):
    """Writes transcripts, and returns the default ledger with everything read.

    It starts as a copy of an empty one, so a test of creating a ledger calls `Ledger` itself.
    """

    def build(*transcripts):
        for transcript in transcripts:
            transcript.write(logs)
        ledger = Ledger()
        if not ledger.path.exists():
            ledger.path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(_empty_ledger, ledger.path)
        ledger.extract()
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
