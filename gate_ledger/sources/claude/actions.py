"""Says what each of Claude Code's calls did, in neutral terms."""

import json
from collections.abc import Callable
from functools import partial

from gate_ledger.records.actions import Action, ActionKind, Change
from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Result, Session
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude import tools
from gate_ledger.sources.claude.answers import Answers
from gate_ledger.sources.claude.finders import finders_of
from gate_ledger.sources.claude.skills import Skills, workflow_agents
from gate_ledger.sources.shell_tools import describe_added_shell
from gate_ledger.sources.source import bare_action


def actions_of(session: Session) -> list[Action]:
    answers = Answers(session)
    skills = Skills(session, answers)
    actions = []
    for call in session.calls:
        action = bare_action(call, session, answers.to)
        action.waits_for_person = call.tool in tools.HUMAN_TOOLS
        if call.tool == "Skill":
            skills.describe_call(action, call)
        else:
            _DESCRIBERS.get(call.tool, _describe_tool)(action, call, answers)
        if action.command and (result := session.results.get(call.tool_use_id)):
            _describe_effects(action, result)
        actions.append(action)
    actions += [*skills.typed(), *workflow_agents(session, answers)]
    actions += list(finders_of(session, answers, actions))
    return sorted(actions, key=lambda action: action.started_at)


def _describe_shell(action: Action, call: Call, answers: Answers) -> None:
    action.kind = ActionKind.SHELL
    action.command, action.title = call.argument("command"), call.argument("description")
    action.shell = tools.SHELL_TOOLS[call.tool]


def _describe_effects(action: Action, result: Result) -> None:
    """What the client saw a command do."""
    seen = json.loads(result.extras or "{}")
    action.commit_made = _text(seen.get("git", {}).get("commit"), "sha") or None
    action.changes = [
        Change(edit["file_path"], edit["old_string"], edit["new_string"])
        for edit in seen.get("edits", ())
    ]


def _describe_edit(action: Action, call: Call, answers: Answers) -> None:
    action.kind = ActionKind.EDIT
    path = call.argument("file_path", "notebook_path")
    if call.tool == "Write":
        action.changes = [Change(path, new=call.argument("content"), is_whole_file=True)]
        return
    parts = call.arguments.get("edits")
    action.changes = [
        Change(path, _text(part, "old_string"), _text(part, "new_string", "new_source"))
        for part in (parts if isinstance(parts, list) and parts else [call.arguments])
    ]


def _text(part: object, *keys: str) -> str:
    values = map(part.get, keys) if isinstance(part, dict) else ()
    return next((value for value in values if isinstance(value, str)), "")


def _describe_read(action: Action, call: Call, answers: Answers) -> None:
    action.kind = ActionKind.READ


def _describe_subagent(action: Action, call: Call, answers: Answers) -> None:
    action.kind, action.name = ActionKind.DELEGATE, call.argument("subagent_type")
    action.title, action.request = call.argument("description"), call.argument("prompt")
    action.recipient, action.alias = call.argument("resume"), call.argument("name")
    action.is_general = action.name in tools.GENERAL_AGENTS
    action.worker = answers.agent_of(call)


def _describe_message(action: Action, call: Call, answers: Answers) -> None:
    action.kind = ActionKind.MESSAGE
    action.title, action.request = call.argument("summary"), call.argument("message", "content")
    if call.argument("type") in ("", "message"):  # the rest is protocol, such as a shutdown
        action.recipient = call.argument("to", "recipient")


def _describe_plan(action: Action, call: Call, answers: Answers) -> None:
    action.kind, action.request = ActionKind.PLAN, answers.plans.text(call)


def _describe_report(action: Action, call: Call, answers: Answers) -> None:
    """The call's input is the review. After fixing, `/code-review` reports each outcome too."""
    findings = call.arguments.get("findings")
    if isinstance(findings, list) and any(
        isinstance(f, dict) and f.get("outcome") for f in findings
    ):
        action.name = ""
    action.title = "Reported findings"
    action.find_answer = partial(Answer, AnswerState.ANSWERED, call.input, call.logged_at)


def _describe_tool(action: Action, call: Call, answers: Answers) -> None:
    action.arguments, action.is_external = call.arguments, call.tool.startswith("mcp__")
    action.request = call.argument("prompt", "step", "plan", "design") or call.input
    describe_added_shell(action, call)


_DESCRIBERS: dict[str, Callable[[Action, Call, Answers], None]] = {
    **dict.fromkeys(tools.SHELL_TOOLS, _describe_shell),
    **dict.fromkeys(tools.EDIT_TOOLS, _describe_edit),
    **dict.fromkeys(tools.LOOKING_TOOLS, _describe_read),
    **dict.fromkeys(tools.SUBAGENT_TOOLS, _describe_subagent),
    **dict.fromkeys(tools.PLAN_TOOLS, _describe_plan),
    "SendMessage": _describe_message,
    "ReportFindings": _describe_report,
}
