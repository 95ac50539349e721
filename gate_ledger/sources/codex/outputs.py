"""Takes the client's header off a call's output, and reads what that header says."""

import re

from msgspec import Struct

from gate_ledger.sources.codex.records import field, text_field, texts_of
from gate_ledger.sources.decoding import json_object
from gate_ledger.text.patterns import compile_lazily

# The values of Result.status
RUNNING, FAILED = "running", "failed"

_HEADER = compile_lazily(
    r"(?:Command: [\s\S]{0,20000}?\n(?=Chunk ID: ))?"
    r"((?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines|Script)"
    r"\b.{0,80}\n){1,8})Output:\n?"
)
_EXIT_CODE = compile_lazily(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.M)
_STILL_RUNNING = compile_lazily(r"^(Process|Script) running with \w+ ID (\w{1,40})$", re.M)
_TRUNCATED = compile_lazily(r"\AWarning: truncated output .*\n(?:Total output lines: .*\n)?\n")
# Early versions said this of any command that failed in the sandbox.
_SANDBOXED = compile_lazily(
    r"failed in sandbox \w+ with execution error: sandbox denied exec error, "
    r"exit code: (-?\d{1,10}), stdout: "
)
_ABORTED = compile_lazily(r"Wall time: .{1,40}\n(?=aborted by user)")
_FAILURE = compile_lazily(
    r"(?:\w+ (?:verification |spawn )?failed\b|failed (?:in sandbox|to parse function)"
    r"|execution error:|unsupported (?:custom tool )?call|aborted\b|error: "
    r"|(?:exec command|patch) rejected|(?:Command|Tool call) blocked by \w+ hook"
    r"|This action was rejected)"
)
_BLOCKS = ("text", "image", "audio")  # of an MCP tool's answer. Only the first kind is kept.


class Output(Struct):
    text: str
    exit_code: int | None = None
    status: str | None = None
    task_id: str | None = None  # the process or the script that is still running


def process(number: object) -> str:
    return f"process:{number}"


def script(number: object) -> str:
    return f"script:{number}"


def read_output(output: object) -> Output:
    blocks = texts_of(field(output, "content") or output)
    first = blocks[0] if blocks else ""
    if header := _HEADER.match(first):
        return _with_header(header[1], [*filter(None, [first[header.end() :]]), *blocks[1:]])
    if aborted := _ABORTED.match(first):
        return Output(first[aborted.end() :], status=FAILED)
    if failed := _SANDBOXED.match(first):
        return Output(first[failed.end() :].replace(", stderr: ", "\n", 1), int(failed[1]))
    wrapped = json_object(first) if first.startswith('{"output":') else {}
    if isinstance(exit_code := field(wrapped, "metadata", "exit_code"), int):
        return Output(text_field(wrapped, "output"), exit_code)
    return Output("\n".join(blocks), status=FAILED if _FAILURE.match(first) else None)


def tool_answer(text: str) -> Output:
    """An MCP tool's answer, which may be written as JSON: its whole result, or only its blocks."""
    result = json_object(f'{{"content": {text}}}' if text.startswith("[") else text)
    blocks = result.get("content")
    if not isinstance(blocks, list) or not any(field(block, "type") in _BLOCKS for block in blocks):
        return Output(text)
    return Output("\n".join(texts_of(blocks)), status=FAILED if result.get("isError") else None)


def _with_header(header: str, blocks: list[str]) -> Output:
    output = _printed(blocks) if header.startswith("Script") else Output("\n".join(blocks))
    if exited := _EXIT_CODE.search(header):
        output.exit_code = int(exited[1])
    elif running := _STILL_RUNNING.search(header):
        task = process if running[1] == "Process" else script
        output.status, output.task_id = RUNNING, task(running[2])
    elif header.startswith(("Script failed", "Script terminated")):
        output.status = FAILED
    return output


def _printed(blocks: list[str]) -> Output:
    """What a script printed. Only a command's whole result, as JSON, says how the command ended."""
    results = [_command_result(block) for block in blocks]
    text = "\n".join(
        result.text if result else block for result, block in zip(results, blocks, strict=True)
    )
    whole = [result for result in results if result]
    if not whole:
        return tool_answer(text)
    if len(whole) != 1:
        return Output(text)
    return Output(text, whole[0].exit_code, whole[0].status, whole[0].task_id)


def _command_result(block: str) -> Output | None:
    block = _TRUNCATED.sub("", block)
    result = json_object(block) if block.startswith("{") else {}
    if not isinstance(text := result.get("output"), str):
        return None
    if isinstance(exit_code := result.get("exit_code"), int):
        return Output(text, exit_code)
    number = result.get("session_id")
    return Output(text, None, RUNNING, process(number)) if isinstance(number, int) else None
