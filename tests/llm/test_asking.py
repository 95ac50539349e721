import json
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from gate_ledger import LedgerError
from gate_ledger.llm import asking
from gate_ledger.llm.asking import MAX_FAILURES_IN_A_ROW, ask_all
from gate_ledger.llm.contract import TryAgain
from tests.fakes.openai import FakeOpenAI
from tests.llm.questions import GOOD, error_from, questions

ANSWER = json.dumps(GOOD)
PATIENCE = 30  # Seconds; reached only by a failing test.


class Scripted:
    destination = "the service"

    def __init__(self, answer, concurrency):
        self.answer, self.concurrency, self.asked = answer, concurrency, []

    def ask(self, question):
        self.asked.append(question.key)
        return self.answer(question.key)


def test_no_questions_make_no_request():
    assert list(ask_all(Scripted(None, 1), [])) == []


def test_the_first_question_goes_alone_and_the_rest_side_by_side():
    three_at_once = threading.Barrier(3, timeout=PATIENCE)

    def answer(key):
        if key != "0":
            three_at_once.wait()
        return ANSWER

    backend = Scripted(answer, 3)
    replies = ask_all(backend, questions(7))
    assert next(replies).answer == GOOD
    assert backend.asked == ["0"]
    assert sorted(reply.question.key for reply in replies) == list("123456")


def test_replies_under_way_are_yielded_before_the_error_and_nothing_else_starts():
    both_started, failing = threading.Barrier(2, timeout=PATIENCE), []

    def answer(key):
        if key == "1":
            failing.append(threading.current_thread())
            both_started.wait()
            raise LedgerError("quota")
        if key == "2":
            both_started.wait()
            failing[0].join(PATIENCE)
        return ANSWER

    backend, keys = Scripted(answer, 2), []
    with pytest.raises(LedgerError, match="quota"):
        for reply in ask_all(backend, questions(9)):
            keys.append(reply.question.key)
    assert keys == ["0", "2"]
    assert sorted(backend.asked) == ["0", "1", "2"]


def test_a_delay_holds_back_other_questions_too(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(asking, "time", clock)
    monkeypatch.setattr(asking, "MAX_TRIES", 1)
    asked_at = {}

    def answer(key):
        asked_at[key] = clock.now
        if key == "0":
            raise TryAgain("busy", 0.01)
        return ANSWER

    replies = ask_all(Scripted(answer, 2), questions(3))
    assert "busy" in next(replies).problem
    threading.Timer(0.2, setattr, (clock, "now", 0.01)).start()
    assert [reply.answer for reply in replies] == [GOOD, GOOD]
    assert asked_at == {"0": 0.0, "1": 0.01, "2": 0.01}


def test_many_failures_in_a_row_stop_the_run():
    backend = Scripted(lambda key: "{}", 1)
    assert "in a row" in error_from(backend)
    assert len(backend.asked) == MAX_FAILURES_IN_A_ROW


def test_scattered_failures_do_not():
    backend = Scripted(lambda key: "{}" if int(key) % 3 else ANSWER, 1)
    assert len(list(ask_all(backend, questions(30)))) == 30


@pytest.mark.skipif(sys.platform == "win32", reason="Sends a POSIX signal.")
def test_ctrl_c_does_not_wait_for_a_request_under_way(silence):
    script = (
        "import signal, sys; from gate_ledger.llm import asking\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "backend = asking.backend_for('openai', 'small', sys.argv[1])\n"
        "list(asking.ask_all(backend, [asking.ModelQuestion('k', 'i', 't', {})]))"
    )

    def interrupt(*_):
        process.send_signal(signal.SIGINT)
        return silence()

    with FakeOpenAI(interrupt) as fake:
        process = subprocess.Popen([sys.executable, "-c", script, fake.url])
        try:
            assert process.wait(PATIENCE) == -signal.SIGINT
        finally:
            process.kill()
