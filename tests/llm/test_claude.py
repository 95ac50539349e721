"""The claude backend, with a small program in the client's place."""

import json
import sys
from pathlib import Path

import pytest

from gate_ledger.llm import service
from gate_ledger.llm.asking import backend_for
from tests.llm.questions import GOOD, error_from, reply_from

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-in is a #! script.")

STAND_IN = """#!{python}
import json, os, sys, time
with open({record!r}, "w") as record:
    json.dump([sys.argv, sys.stdin.read(), os.getcwd(), os.listdir()], record)
time.sleep({seconds})
print({output!r})
"""


@pytest.fixture
def claude(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def printing(result, seconds=0):
        program = tmp_path / "claude"
        output = result if isinstance(result, str) else json.dumps(result)
        record = str(tmp_path / "call.json")
        program.write_text(
            STAND_IN.format(python=sys.executable, record=record, seconds=seconds, output=output)
        )
        program.chmod(0o755)
        return backend_for("claude", None, None)

    return printing


def test_the_text_goes_on_stdin_to_a_client_without_tools_in_an_empty_folder(claude, tmp_path):
    assert reply_from(claude({"structured_output": GOOD})).answer == GOOD
    arguments, stdin, folder, files = json.loads((tmp_path / "call.json").read_text())
    assert (stdin, files) == ("The text:\nreview 0", [])
    assert not Path(folder).exists()
    assert {"--safe-mode", "--no-session-persistence", "--strict-mcp-config"} < set(arguments)
    assert arguments[arguments.index("--tools") + 1] == ""


def test_a_batch_file_is_refused_since_its_arguments_end_at_a_line_break(claude, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: "C:/npm/claude.CMD")
    assert "native installer" in error_from(claude({"structured_output": GOOD}))


def test_verbose_output_ends_with_the_result(claude):
    assert reply_from(claude([{"type": "system"}, {"structured_output": GOOD}])).answer == GOOD


@pytest.mark.parametrize(
    ("result", "problem"),
    [
        ({"result": "It is an omission."}, "no structured answer"),
        ({"is_error": True, "subtype": "error_max_structured_output_retries"}, "retries"),
        ({"structured_output": {"label": "OTHER"}}, "schema"),
    ],
)
def test_an_unusable_answer_is_a_problem(claude, result, problem):
    assert problem in reply_from(claude(result)).problem


def test_a_time_out_is_a_problem(claude, monkeypatch):
    monkeypatch.setattr(service, "TIMEOUT_SECONDS", 0.1)
    assert reply_from(claude({}, seconds=60)).problem == "no answer came in time"


@pytest.mark.parametrize(
    ("result", "advice"),
    [
        ({"is_error": True, "result": "Not logged in · Please run /login"}, "sign in"),
        ({"is_error": True, "api_error_status": 404}, "--model"),
        ({"is_error": True, "api_error_status": 429}, "usage limit"),
        ("error: unknown option '--safe-mode'", "Update Claude Code"),
    ],
)
def test_a_lasting_failure_stops_the_run(claude, result, advice):
    assert advice in error_from(claude(result))


def test_a_missing_client_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "no `claude` on PATH" in error_from(backend_for("claude", None, None))
