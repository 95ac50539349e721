"""The person's own Claude Code, run as `claude -p` with no tools, hooks or transcript."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from gate_ledger.errors import LedgerError
from gate_ledger.llm import service
from gate_ledger.llm.contract import ModelQuestion, NoAnswer

DEFAULT_MODEL = "haiku"
_ISOLATION = (
    "--no-session-persistence",  # Or the next extract would read these calls as sessions.
    "--safe-mode",
    "--strict-mcp-config",
    *("--tools", ""),
    *("--settings", '{"disableAllHooks":true}'),
)
# The client reads its input as if a person typed it: it would attach the file that an "@path"
# names, and run a leading "/command". The variable stops the first, and the heading the second.
_NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
_HEADING = "The text:\n"


class _Result(msgspec.Struct):
    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    api_error_status: int | None = None
    structured_output: dict[str, Any] | None = None


class Claude:
    concurrency = 2
    terms = (
        "Each question uses your Claude plan's allowance, or is billed to ANTHROPIC_API_KEY if "
        "that is set. Anthropic's terms restrict other tools' use of a Free, Pro or Max login, "
        "so check that they allow this."
    )

    def __init__(self, model: str | None) -> None:
        self.model = model or DEFAULT_MODEL
        self.priced_as = self.model
        url = os.environ.get("ANTHROPIC_BASE_URL")
        # Claude Code's own settings can name another provider, so Anthropic is not certain.
        host = service.host_of(url) if url else "Anthropic or the provider that you set up"
        self.destination = f"{host}, through Claude Code"

    def ask(self, question: ModelQuestion) -> str:
        process = self._run(question)
        result = _result_in(process.stdout)
        if result is None:
            raise LedgerError(
                f"`claude -p` gave no result ({_quotable(process.stderr or process.stdout)}). "
                "Update Claude Code, or choose another --llm."
            )
        if result.is_error or process.returncode != 0:
            raise self._failure(result)
        if result.structured_output is None:
            raise NoAnswer("Claude Code gave no structured answer")
        return json.dumps(result.structured_output)

    def _run(self, question: ModelQuestion) -> subprocess.CompletedProcess[str]:
        program = shutil.which("claude")
        if program is None:
            raise LedgerError(
                "There is no `claude` on PATH. Install Claude Code, or choose another --llm."
            )
        if program.lower().endswith((".cmd", ".bat")):
            raise LedgerError(
                f"{program} is a batch file, and Windows would cut the instructions passed to it. "
                "Install Claude Code with its native installer, or choose another --llm."
            )
        # The client's validator knows only some drafts, and refuses a schema that names another.
        schema = {key: value for key, value in question.schema.items() if key != "$schema"}
        command = [
            *(str(Path(program).absolute()), "-p", *_ISOLATION),
            *("--output-format", "json"),
            *("--json-schema", json.dumps(schema)),
            *("--system-prompt", question.instructions),
            *("--model", self.model),
        ]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty_folder:
            try:
                return subprocess.run(
                    command,
                    input=_HEADING + question.text,
                    env=os.environ | _NO_ATTACHMENTS,
                    cwd=empty_folder,
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    timeout=service.TIMEOUT_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise NoAnswer("no answer came in time") from None
            except OSError as error:
                raise LedgerError(
                    f"Cannot run {program} ({error.strerror}). Install Claude Code again."
                ) from None

    def _failure(self, result: _Result) -> Exception:
        """The exception to raise. It is never TryAgain, since Claude Code retries by itself."""
        message = _quotable(result.result or result.subtype)
        if result.api_error_status in (401, 403) or "/login" in message:
            return LedgerError(
                f"Claude Code is not signed in ({message}). "
                "Run `claude` and sign in, or check ANTHROPIC_API_KEY."
            )
        if result.api_error_status == 404:
            return LedgerError(
                f"Claude Code has no model {self.model!r} ({message}). Name another with --model."
            )
        if result.api_error_status == 429 or "Credit balance" in message:
            return LedgerError(
                f"Claude Code reached a usage limit ({message}). Run the command again later."
            )
        return NoAnswer(f"Claude Code failed: {message}")


def _result_in(output: str) -> _Result | None:
    try:
        # With the `verbose` setting, the client prints every message, and the result last.
        printed = json.loads(output)
        return msgspec.convert(printed[-1] if isinstance(printed, list) else printed, _Result)
    except (ValueError, IndexError, msgspec.ValidationError):
        return None


def _quotable(message: str) -> str:
    return service.quotable(message, os.environ.get("ANTHROPIC_API_KEY", ""))
