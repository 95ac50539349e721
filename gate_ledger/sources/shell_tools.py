"""Tools that the user added and that run a command line, such as an MCP server's shell."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.text.patterns import compile_lazily

# Many tools have a `command` that is a verb of their own, so the name must speak of running too.
_RUNS = compile_lazily(r"(?i)shell|bash|terminal|exec|process|(?<![a-z])run(?![a-z])")


def describe_added_shell(action: Action, call: Call) -> None:
    """Makes the action a shell command, if its tool is such a one."""
    if not (action.is_external and _RUNS.search(call.tool.rpartition("__")[2])):
        return
    is_script = call.argument("language") in ("shell", "bash", "sh", "zsh")
    if line := call.argument("code") if is_script else call.argument("command", "cmd"):
        action.kind, action.command = ActionKind.SHELL, line
        action.find_answer = partial(_as_output, action.find_answer)


def _as_output(find_answer: Callable[[], Answer]) -> Answer:
    """Such a tool may report a command that failed as an error of its own."""
    answer = find_answer()
    has_output = answer.state is AnswerState.FAILED and "\n" in answer.text.strip()
    if has_output and not answer.text.startswith("MCP error"):
        return replace(answer, state=AnswerState.ANSWERED, exit_code=1)
    return answer
