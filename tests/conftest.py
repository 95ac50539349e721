import json
import os
from typing import NamedTuple

import pytest
from hypothesis import settings

from gate_ledger import Ledger
from gate_ledger.cli.main import main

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


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home and working folder, so that no test meets the developer's logs or keys."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    # Shared, since it holds only the charts' script, which takes seconds to bundle.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    return folder


@pytest.fixture
def logs(home):
    """Where Claude Code would keep its logs."""
    folder = home / ".claude" / "projects"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def ledger_of(logs):
    """Writes transcripts, and returns the default ledger with everything read."""

    def build(*transcripts):
        for transcript in transcripts:
            transcript.write(logs)
        ledger = Ledger()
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
