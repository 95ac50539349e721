import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.gates.checks import find_checks
from gate_ledger.sources.claude.source import ClaudeCode
from gate_ledger.work.shipments import Shipments
from tests.sessions import read_sessions


@pytest.fixture
def log():
    transcript = Transcript()
    transcript.prompt("Add a basket to the shop.")
    return transcript


@pytest.fixture
def session(log, tmp_path):
    """Reads the log as it is when called."""

    def read():
        log.write(tmp_path)
        [only] = read_sessions([tmp_path])
        return only

    return read


@pytest.fixture
def checks(session):
    """Finds the log's checks, given the user's own definitions."""

    def find(*definitions):
        read, source = session(), ClaudeCode()
        actions, catalog = source.actions(read), load_catalog(definitions)
        return find_checks(actions, source.hook_runs(read), Shipments(actions), catalog)

    return find


@pytest.fixture
def gates(checks):
    """The same, as a name and a type for each check."""
    return lambda *definitions: [f"{c.gate.name} {c.gate.gate_type}" for c in checks(*definitions)]
