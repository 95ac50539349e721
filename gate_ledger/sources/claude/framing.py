"""Takes the client's own wording off a result, and reads what that wording says."""

import html
import re
import textwrap
from datetime import datetime, timedelta

from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Result
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude.user_text import between
from gate_ledger.text.colours import plain
from gate_ledger.text.patterns import compile_lazily

_CLOSING_NOTES = compile_lazily(
    r"(?:^(?:(?:Shell cwd was reset to|\[This command modified) .*+"
    r"|\[(?:rerun|result-id): \w{1,12}\])(?:\n|\Z)){1,3}\Z",
    re.M,
)
_EXIT_CODE = compile_lazily(r"(?:Error: )?Exit code (\d{1,4})\n?")
_LINE_NUMBER = compile_lazily(r"^ {0,6}\d{1,7}[→\t]", re.M)
_TRAILER = compile_lazily(r"^(?:agentId: \S|<usage>|Full transcript available at:)", re.M)
_FEEDBACK = compile_lazily(r"the user said:\n|reason for the rejection: ")
_HOOK_BLOCK = compile_lazily(
    r"(?:Error: )?(?:PreToolUse:\S{1,200} hook (?:blocking )?error:? ?"
    r"|Hook PreToolUse:\S{1,200} denied this tool\.?|\S{1,200} operation blocked by hook:\s?-? ?)"
)
_DENIED = ("The user doesn't want to proceed", "The user doesn't want to take this action")
_CANCELLED = (
    "[Request interrupted by user",
    "API Error: Request was aborted",
    "<tool_use_error>",
    "Permission to use",
    "Permission for this action",
    "Claude requested permissions",
    "This command requires approval",
    "Tool permission request failed",
    "Interrupted by user",
)
_RECEIPTS = (
    "Async agent launched successfully",
    "Command running in background with ID:",
    "Command was manually backgrounded",
    "Spawned successfully.",
    "Workflow launched in background",
)
_MOVED = ("Command did not complete within its", 'MCP tool "')
_TASK_ID = compile_lazily(r"(?:agentId: |agent_id: |ID: |as task )([\w@.-]{0,200}\w)")
_UNESCAPED = compile_lazily(r"<|&(?!(?:lt|gt|amp|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)")
_FORK_LAUNCHED = compile_lazily(r'Skill "[^"]{1,200}" launched \(forked')
_FORK_COMPLETED = compile_lazily(
    r'\ASkill "[^"]{1,200}" completed \(forked execution\)\.\s*Result:'
)


def unescaped(text: str) -> str:
    """A notification's text without XML entities. Older clients did not escape it."""
    return text if "&" not in text or _UNESCAPED.search(text) else html.unescape(text)


def starts_teammate(result: Result) -> bool:
    text = result.text or ""
    return result.status == "teammate_spawned" or text.startswith("Spawned successfully")


def is_receipt(result: Result) -> bool:
    text = result.text or ""
    moved = text.startswith(_MOVED) and "moved to the background" in text[:1000]
    launched = result.status in ("async_launched", "teammate_spawned")
    return launched or moved or text.startswith(_RECEIPTS) or bool(_FORK_LAUNCHED.match(text))


def task_id_of(result: Result) -> str | None:
    """The subagent or background task that a call started."""
    if result.task_id:
        return result.task_id
    text = result.text or ""
    trailer = text.rfind("\nagentId: ", max(0, len(text) - 1000))
    named = _TASK_ID.search(text[:1000]) if is_receipt(result) else None
    named = named or (_TASK_ID.match(text, trailer + 1) if trailer >= 0 else None)
    return named[1] if named else None


def hook_block(result: Result) -> tuple[str, str] | None:
    """The command ("" if unnamed) and the reason of a PreToolUse hook that stopped the call."""
    text = result.text or ""
    lead = _HOOK_BLOCK.match(text) if result.is_error else None
    if not lead:
        return ("", text) if result.denial == "hook" else None
    rest = text[lead.end() :].strip()
    command, closed, reason = rest[1:].partition("]: ")
    return (command, reason) if rest.startswith("[") and closed else ("", rest)


def hook_crashed(result: Result) -> bool:
    """Whether that hook broke, and stopped the call only because it is set to fail closed."""
    return 'blocking because onFailure is "block"' in (result.text or "")


def refusal(result: Result) -> Answer | None:
    """The answer to a call that was stopped, by a hook, a person or the client."""
    text, at = result.text or "", result.logged_at
    if block := hook_block(result):
        state = AnswerState.CANCELLED if hook_crashed(result) else AnswerState.BLOCKED
        return Answer(state, block[1], at)
    if text.startswith(_DENIED):
        said = _FEEDBACK.search(text[:1000])
        feedback = (
            text[said.end() :].partition("\n\nNote: The user's next message")[0] if said else ""
        )
        return Answer(AnswerState.DENIED, feedback.strip(), at)
    stopped = result.is_error and (result.denial or text.startswith(_CANCELLED))
    if stopped or text.startswith(_CANCELLED[0]) or result.status == "interrupted":
        return Answer(AnswerState.CANCELLED, text, at)
    return None


def command_answer(result: Result, called_at: datetime) -> Answer:
    text, at = plain(result.text or ""), result.logged_at
    exited = _EXIT_CODE.match(text) if result.is_error else None
    output = text[exited.end() :] if exited else text
    has_notes = any(start in output[-1000:] for start in ("Shell cwd", "[re", "[This"))
    if has_notes and (notes := _CLOSING_NOTES.search(output, max(0, len(output) - 1000))):
        output = output[: notes.start()].removesuffix("\n")
    if _CANCELLED[0] in output[:200]:
        # The client says this of any kill, but no person is so quick.
        if exited and timedelta() < at - called_at < timedelta(seconds=1):
            return Answer(AnswerState.FAILED, f"Killed as it started: exit code {exited[1]}", at)
        return Answer(AnswerState.CANCELLED, output, at)
    if result.is_error and "Command timed out after" in output[:200]:
        return Answer(AnswerState.FAILED, output, at)
    # Old clients mark a failure without giving its code.
    exit_code = int(exited[1]) if exited else int(result.is_error)
    silent = output.startswith(("(Bash completed with no output)", "(No content)"))
    is_cut = output.startswith("<persisted-output>")
    return Answer(AnswerState.ANSWERED, "" if silent else output, at, exit_code, is_cut=is_cut)


def report(text: str) -> str:
    """A subagent's own words, without hand-back frame, harness notes or usage trailer."""
    text = _FORK_COMPLETED.sub("", text)
    if trailer := _TRAILER.search(text, max(0, len(text) - 1000)):
        text = text[: trailer.start()]
    start = text.find("[Subagent hand-back]", 0, 2000)
    if start == 0 or (start > 0 and text[start - 1] == "\n"):
        text = textwrap.dedent(text[start:].partition("\n")[2])
    if text.startswith("[harness: subagent output matched"):
        text = text.partition("\n")[2]
    return plain(text).strip()


def task_output(text: str) -> tuple[str | None, int | None, str]:
    """The status, exit code and output in a result of TaskOutput or an older tool like it."""
    head = text.partition("<output>")[0].partition("<stdout>")[0]
    code = between(head, "exit_code") or ""
    streams = (between(text, tag, outermost=True) for tag in ("output", "stdout", "stderr"))
    output = "\n".join(stream for stream in streams if stream)
    return (
        between(head, "status"),
        int(code) if code.isdecimal() and len(code) < 5 else None,
        output,
    )


def without_line_numbers(text: str) -> str:
    return _LINE_NUMBER.sub("", text.partition("\n<system-reminder>")[0])
