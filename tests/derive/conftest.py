import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from tests.sessions import read_sessions


@pytest.fixture
def log():
    log = Transcript()
    log.prompt("Add discounts to the cart")
    return log


@pytest.fixture
def derive(log, logs):
    def derive():
        log.write(logs)
        return derive_session(*read_sessions([logs]), load_catalog(), {})

    return derive
