import socket
import threading

import pytest

from gate_ledger.llm import asking, service


@pytest.fixture(autouse=True)
def short_delays(monkeypatch):
    monkeypatch.setattr(asking, "FIRST_DELAY_SECONDS", 0.001)


@pytest.fixture
def silence(monkeypatch):
    """An `answer` that outlasts the time-out."""
    monkeypatch.setattr(service, "TIMEOUT_SECONDS", 0.3)
    test_ended = threading.Event()
    yield lambda *_: test_ended.wait() and {}
    test_ended.set()


@pytest.fixture
def dead_url():
    """A port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
