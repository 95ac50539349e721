"""What the ledger reads in the logs of the real Codex CLI, whose full path is in $E2E_CODEX."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from gate_ledger import Ledger
from tests.fakes.anthropic import tool_use
from tests.fakes.responses import MODEL, USAGE, ScriptedResponses, call, message, patch, script

BUGGY = "def add(a, b):\n    return a - b\n"
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"
FIX = "*** Update File: calc.py\n@@\n-    return a - b\n+    return a + b"
# With -B, since a fix of the same length in the same second would meet its stale bytecode.
PYTEST = f"{shlex.quote(sys.executable)} -B -m pytest -q"
FINDING = "add subtracts its arguments"
FINDINGS = "SELECT title, blocking, parse_filename(file), line FROM findings"
TOKENS_A_RESPONSE = USAGE["total_tokens"]


class Codex:
    def __init__(self, program, home, folder):
        self.program = program
        self.api = ScriptedResponses(lambda _: self.steps.pop(0))
        self.steps = []  # the model's responses, to whichever thread asks next
        self._home, self._folder = home, folder

    def run(self, arguments, *steps):
        self.steps = list(steps)
        ran = subprocess.run(
            [self.program, *arguments],
            cwd=self._folder,
            env=self.api.environment(self._home),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert not self.steps, "The client stopped before the script did."


@pytest.fixture
def codex(home, repository):
    program = os.environ.get("E2E_CODEX") or pytest.skip("E2E_CODEX does not name a Codex CLI.")
    (repository.folder / "calc.py").write_text(BUGGY)
    (repository.folder / "test_calc.py").write_text(TEST)
    codex = Codex(program, home, repository.folder)
    with codex.api:
        codex.api.configure(home)
        yield codex


@pytest.fixture
def read(run):
    """Updates the default ledger as a person would, with no option, and then queries it."""

    def read(query):
        assert run("update").code == 0
        return Ledger().sql(query).rows()

    return read


def shell(command, **options):
    return call("exec_command", cmd=command, **options)


def review(verdict, *findings):
    answer = {
        "findings": findings,
        "overall_correctness": verdict,
        "overall_explanation": "I read calc.py.",
        "overall_confidence_score": 0.9,
    }
    return message(json.dumps(answer))


def rejection(folder):
    place = {"absolute_file_path": str(folder / "calc.py"), "line_range": {"start": 2, "end": 2}}
    finding = {
        "title": f"[P1] {FINDING}",
        "body": "Every caller gets the wrong sum.",
        "priority": 1,
        "confidence_score": 0.9,
        "code_location": place,
    }
    return review("patch is incorrect", finding)


def test_a_review_a_failing_test_and_a_fix(codex, repository, read):
    checks = "SELECT gate, decision, follow_up, tokens FROM gate_checks ORDER BY checked_at"
    codex.run(["review", "--uncommitted"], shell("cat calc.py"), rejection(repository.folder))
    assert [check[:2] for check in read(checks)] == [("codex-review", "NEEDS_REVISION")]

    steps = shell(PYTEST), patch(FIX), shell(PYTEST), message("Fixed the subtraction in add.")
    codex.run(["exec", "resume", "--last", "Fix what the review found."], *steps)
    codex.run(["review", "--uncommitted"], review("patch is correct"))

    assert read(checks) == [
        ("codex-review", "NEEDS_REVISION", "edited", 2 * TOKENS_A_RESPONSE),
        ("pytest", "NEEDS_REVISION", "recovered", None),
        ("pytest", "APPROVED", None, None),
        ("codex-review", "APPROVED", None, TOKENS_A_RESPONSE),
    ]
    assert read("SELECT source, project FROM sessions") == [("codex", str(repository.folder))] * 2
    usage = "SELECT model, input_tokens, cache_read_tokens, output_tokens FROM responses"
    assert read(usage) == [(MODEL, 600, 400, 50)] * 7
    assert read(FINDINGS) == [(FINDING, True, "calc.py", 2)]


def test_commands_and_a_patch_inside_a_script_are_checks_and_an_edit(codex, repository, read):
    source = f"""
        const line = {json.dumps(PYTEST)};
        await tools.exec_command({{cmd: line}});
        const parts = ["*** Begin Patch", {json.dumps(FIX)}, "*** End Patch"];
        await tools.apply_patch(parts.join("\\n"));
        await tools.exec_command({{cmd: line}});
    """
    codex.run(["exec", "--enable", "code_mode", "Fix add."], script(source), message("Fixed."))

    assert "a + b" in (repository.folder / "calc.py").read_text()
    assert read("SELECT gate, decision, follow_up FROM gate_checks ORDER BY checked_at") == [
        ("pytest", "NEEDS_REVISION", "recovered"),
        ("pytest", "APPROVED", None),
    ]


def test_the_guardian_allows_one_command_and_denies_another(codex, repository, read):
    escalated = {"sandbox_permissions": "require_escalated", "justification": "It writes a file."}
    denial = {"outcome": "deny", "risk_level": "high", "rationale": "Nobody asked for tests."}
    codex.run(
        ["exec", "--approve-for-me", "Make a file."],
        shell("touch allowed.txt", **escalated),
        message(json.dumps({"outcome": "allow"})),
        shell(PYTEST, **escalated),
        message(json.dumps(denial)),
        message("Done."),
    )

    assert (repository.folder / "allowed.txt").exists()
    decided = "SELECT gate, decision FROM gate_checks WHERE cycle_id NOT NULL ORDER BY checked_at"
    assert read(decided) == [("codex-guardian", "APPROVED"), ("codex-guardian", "NEEDS_REVISION")]
    assert read("SELECT count(*) FROM responses") == [(5,)]


@pytest.mark.parametrize("ending", ["", " 2>&1 | tail -3"], ids=["id shown", "id cut off"])
def test_a_review_that_claude_code_runs_is_one_check(
    codex, conversation, repository, home, read, ending
):
    variables = shlex.join(f"{name}={value}" for name, value in codex.api.environment(home).items())
    command = f"env {variables} {shlex.quote(codex.program)} review --uncommitted{ending}"
    fixed = {"file_path": str(repository.folder / "calc.py"), "content": BUGGY.replace("-", "+")}
    codex.steps = [shell("cat calc.py"), rejection(repository.folder)]
    conversation.ask(
        "Have Codex review this, and fix what it finds.",
        [tool_use("Bash", {"command": command})],
        [tool_use("Read", {"file_path": fixed["file_path"]})],
        [tool_use("Write", fixed)],
    )

    assert read("SELECT session_id, gate, decision, follow_up, tokens FROM gate_checks") == [
        (conversation.session_id, "codex-review", "NEEDS_REVISION", "edited", 2 * TOKENS_A_RESPONSE)
    ]
    assert read(FINDINGS) == [(FINDING, True, "calc.py", 2)]
